/* `smsim config --from`, on made-up tables for a card that is not built in. */
#include "tests/support/command.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

static const char figures[] = "source,benchmark,figure,x,value\n"
                              "hardware,device,compute_capability,0,8.6\n"
                              "hardware,device,sms,0,82\n"
                              "hardware,device,clock,0,1800.4\n"
                              "hardware,device,memory_bus,0,384\n"
                              "hardware,device,memory_clock,0,9.751e+06\n"
                              "hardware,pipes,ffma_rate,0,121.5\n"
                              "hardware,pipes,dfma_latency,0,52.2\n"
                              "hardware,memory_latency,l2,0,230\n"
                              "hardware,memory_latency,dram,0,590\n"
                              "hardware,memory_bandwidth,dram_read,0,468\n";

static Finished derive(int exit_code, const char *micro, const char *status_rows)
{
    write_file("card/device.csv",
               "key,value\nformat,1\nsource,hardware\nname,\"Made-up \"\"X\"\", 24 GB\"\n");
    write_file("card/status.csv", formatted("source,part,program,outcome,seconds\n%s", status_rows));
    write_file("card/micro.csv", micro);
    return exits_with(exit_code, SMSIM("config", "--from", scratch_path("card")));
}

Test(config_from, works_out_keys_and_says_where_each_came_from)
{
    Finished run = derive(0, figures, "");
    const Config *config = load_config(write_file("card.ini", run.out), "");
    const GpuConfig *gpu = &config->values;
    cr_assert_str_eq(config->base, "rtx-a6000");
    cr_assert_str_eq(gpu->gpu_description, "Made-up \"X\", 24 GB");
    assert_equal(gpu->gpu_sms, 82);
    assert_equal(gpu->sm_fp32_lanes, 128);
    assert_equal(gpu->latency_fp64_cycles, 52);
    assert_equal(gpu->sm_dependences, DEPENDENCES_CONTROL_BITS);
    assert_between(gpu->dram_latency_ns, 197.0, 197.2,
                   "360 cycles at 1.8 GHz, less (45 + 60.4)^2 / 3800 for refresh");
    assert_between(gpu->dram_bandwidth_gbs, 936, 936.2, "19.5 GT/s on 48 bytes");
    assert_between(gpu->dram_overhead_fraction, 0.099, 0.101, "842 of 936 GB/s");
    assert_contains(run.out, "# measured: memory_latency.l2");
    assert_contains(run.err, "keep the values of rtx-a6000: host.link_gbs");
}

Test(config_from, only_a_mig_slice_starts_from_one)
{
    char *small_hopper = replaced(replaced(figures, "8.6", "9.0"), "sms,0,82", "sms,0,16");
    assert_contains(derive(0, small_hopper, "").err, "keep the values of h100-pcie:");
    write_file("card/device.csv",
               "key,value\nformat,1\nsource,hardware\nname,NVIDIA H100 80GB HBM3 MIG 1g.10gb\n");
    assert_contains(exits_with(0, SMSIM("config", "--from", scratch_path("card"))).err,
                    "keep the values of h100-mig-1g.10gb:");
}

Test(config_from, one_simulated_row_marks_every_value)
{
    Finished run = derive(0, replaced(figures, "hardware,pipes,ffma", "simulated,pipes,ffma"), "");
    assert_contains(run.out, "# assumed: from a simulated device, memory_latency.l2");
    cr_assert_null(strstr(run.out, "measured: memory_latency"));
}

Test(config_from, leaves_out_a_benchmark_that_failed_and_a_value_out_of_range)
{
    Finished run = derive(0, replaced(figures, "l2,0,230", "l2,0,-5"), "hardware,sass,pipes,failed,1\n");
    const GpuConfig *gpu = &load_config(write_file("card.ini", run.out), "")->values,
                    *base = &load_config("rtx-a6000", "")->values;
    assert_equal(gpu->latency_fp64_cycles, base->latency_fp64_cycles);
    assert_equal(gpu->l2_latency_cycles, base->l2_latency_cycles);
    assert_contains(run.err, "pipes failed its checks");
    assert_contains(run.err, "l2.latency_cycles: memory_latency.l2 gives -5");
}

Test(config_from, tables_may_have_been_through_a_spreadsheet)
{
    char *expected = derive(0, figures, "").out;
    char *european = replaced(replaced(replaced(figures, ",", ";"), ".", ","), "\n", "\r\n");
    cr_assert_str_eq(derive(0, formatted("\xef\xbb\xbfMy card;;;;\r\n%s;;;;\r\n", european), "").out,
                     expected);
    cr_assert_str_eq(derive(0, replaced(figures, ",", "\t"), "").out, expected);
}

Test(config_from, bad_input_is_refused_with_its_place)
{
    assert_contains(derive(2, replaced(figures, "121.5", "fast"), "").err, "micro.csv:7: the value, 'fast'");
    assert_contains(derive(2, formatted("%shardware,device,sms,0,80\n", figures), "").err,
                    "micro.csv:12: device.sms is already given");
    assert_contains(derive(2, formatted("%shardware,dev", figures), "").err,
                    "micro.csv:12: the row has only 2");
    assert_contains(derive(2, replaced(figures, "8.6", "13"), "").err, "sm_130");
    assert_contains(derive(2, "a,b\n", "").err, "no line names the columns");
    assert_contains(exits_with(2, SMSIM("config", "--from", write_file("cut.tar.gz", "\x1f\x8b"))).err,
                    "cannot unpack");
}

Test(config_from, whatever_the_figures_it_gives_a_configuration_that_loads_or_a_refusal)
{
    static const char *const values[] = {"82", "384", "121.5", "230", "590", "468", "1800.4", "9.751e+06"};
    static const char *const odd[] = {"0", "-1", "0.001", "1", "7", "1e9", "1e300"};
    Random random = {4};
    derive(0, figures, "");
    for (int i = 0; i < 40; i++) {
        size_t first = random_below(&random, COUNT_OF(values)),
               second = (first + 1 + i % 7) % COUNT_OF(values);
        char *changed = replaced(figures, values[first], random_item(&random, odd));
        write_file("card/micro.csv", replaced(changed, values[second], random_item(&random, odd)));
        Finished run = SMSIM("config", "--from", scratch_path("card"));
        if (run.exit_code == 0)
            load_config(write_file("card.ini", run.out), "");
        else
            exits_with(2, run);
    }
}
