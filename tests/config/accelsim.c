#include "tests/support/accelsim_config.h"
#include "tests/support/command.h"
#include "tests/support/simulate.h"

#define IMPORT(...) SMSIM("config", "--from-accelsim", __VA_ARGS__)

static char *imported_with(const char *more_options)
{
    char *more = write_file("more.config", more_options);
    return exits_with(0, IMPORT(GPGPUSIM_CONFIG, "--from-accelsim", TRACE_CONFIG, "--from-accelsim", more))
        .out;
}

static char *value_of(const char *ini_path, const char *name)
{
    SmsimError error;
    const ConfigKey *key = config_key_find(name, place_of(name), &error);
    cr_assert(key, "%s", error.cause);
    return keep(config_key_format(key, &load_config(ini_path, "")->values));
}

Test(accelsim_config, options_become_keys)
{
    static const char *const expected[][2] = {
        {"gpu.sms", "6"}, /* 3 clusters of 2 */
        {"gpu.clock_mhz", "1000"},
        {"gpu.launch_cycles", "700"},
        {"gpu.max_concurrent_kernels", "1"},
        {"sm.max_threads", "1024"},
        {"sm.max_blocks", "12"},
        {"sm.registers", "32768"},
        {"sm.schedulers", "2"},
        {"sm.register_banks", "4"}, /* 8 for 2 sub-cores */
        {"sm.fp32_lanes", "64"},    /* 2 units, each a warp a cycle */
        {"sm.int32_lanes", "32"},   /* 2 units, each a warp in 2 cycles */
        {"sm.fp64_lanes", "2"},
        {"sm.sfu_lanes", "8"},
        {"sm.branch_lanes", "16"},
        {"shared.size_kib", "48"},
        {"l1.size_kib", "80"},
        {"l1.ways", "32"},
        {"l1.max_pending_requests", "96"},
        {"l2.slices", "6"},
        {"l2.size_kib", "288"}, /* 6 x 32 sets x 12 ways x 128 bytes */
        {"l2.filled_by_copies", "false"},
        {"dram.channels", "3"},
        {"dram.bus_bits", "96"},
        {"dram.bandwidth_gbs", "60"}, /* 12 bytes x 4 x 1250 MHz */
        {"dram.banks", "8"},
        {"dram.row_cycle_ns", "40"}, /* 50 cycles of 0.8 ns */
        {"dram.activate_to_read_ns", "12"},
        {"dram.activate_to_write_ns", "8"}, /* tRCD less tCWL and one */
        {"dram.write_to_read_ns", "4"},
        {"dram.bank_groups", "1"},
        {"dram.interleave_bytes", "512"},
    };
    char *ini = write_file("imported.ini", imported_with(""));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        cr_expect_str_eq(value_of(ini, expected[i][0]), expected[i][1], "%s is %s", expected[i][0],
                         value_of(ini, expected[i][0]));
}

Test(accelsim_config, drams_scheduler_and_queues_become_keys)
{
    static const char *const expected[][2] = {
        {"dram.scheduler", "fcfs"},           {"dram.read_queue_entries", "16"},
        {"dram.write_queue_entries", "64"},   {"dram.write_high_fraction", "0.75"},
        {"dram.write_low_fraction", "0.25"},  {"dram.bank_groups", "4"},
        {"dram.read_to_precharge_ns", "2.4"}, {"dram.row_cycle_ns", "32"}};
    char *ini =
        write_file("imported.ini",
                   imported_with("-gpgpu_dram_scheduler 0\n-gpgpu_frfcfs_dram_sched_queue_size 16\n"
                                 "-dram_seperate_write_queue_enable 1\n-dram_write_queue_size 128:96:32\n"
                                 "-gpgpu_dram_timing_opt 16:1:3:12:28:12:40:12:2:3:10:4:2:3\n"));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        cr_expect_str_eq(value_of(ini, expected[i][0]), expected[i][1], "%s is %s", expected[i][0],
                         value_of(ini, expected[i][0]));
}

Test(accelsim_config, a_later_option_wins_and_latencies_follow_one_for_one)
{
    static const char *const changes[][2] = {
        {"-gpgpu_smem_latency 32", "shared.latency_cycles"},
        {"-gpgpu_l1_latency 40", "l1.latency_cycles"},
        {"-gpgpu_l2_rop_latency 160", "l2.latency_cycles"},
        {"-dram_latency 210", "dram.latency_ns"},
        {"-trace_opcode_latency_initiation_sp 15,1", "latency.fp32_cycles"}};
    char *before = write_file("before.ini", imported_with(""));
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        char *after = write_file(formatted("after-%zu.ini", i), imported_with(changes[i][0]));
        assert_between(strtod(value_of(after, changes[i][1]), NULL) -
                           strtod(value_of(before, changes[i][1]), NULL),
                       9.99, 10.01, changes[i][0]);
    }
}

Test(accelsim_config, what_has_no_counterpart_is_listed)
{
    char *list = strstr(imported_with(""), "# No counterpart");
    cr_assert(list);
    assert_contains(list, "-gpgpu_pipeline_widths");
    assert_contains(list, "-visualizer_enabled");
    cr_assert_null(strstr(list, "-gpgpu_n_mem"));
    assert_contains(exits_with(0, IMPORT(write_file("typo.config", "\n-gpgpu_n_clustrs 4\n"))).err,
                    "typo.config:2: -gpgpu_n_clustrs has no effect; did you mean -gpgpu_n_clusters?");
    cr_assert_str_empty(exits_with(0, IMPORT(write_file("real.config", "-gpgpu_flush_l1_cache 1\n"))).err);
}

Test(accelsim_config, an_empty_file_alone_is_refused)
{
    assert_contains(exits_with(2, IMPORT(write_file("empty.config", "# none\n"))).err,
                    "empty.config: it has no options");
}

Test(accelsim_config, a_file_as_people_save_it_gives_the_same_keys)
{
    char *clean = read_file(GPGPUSIM_CONFIG, NULL);
    char *expected = exits_with(0, IMPORT(GPGPUSIM_CONFIG)).out;
    const char *saved[] = {replaced(clean, "\n", "\r\n"), formatted("\xef\xbb\xbf%s", clean),
                           replaced(clean, "\n", " \n\n\t"), replaced(clean, "-gpgpu_", "-GPGPU_")};
    for (size_t i = 0; i < COUNT_OF(saved); i++)
        cr_expect_str_eq(exits_with(0, IMPORT(write_file("gpgpusim.config", saved[i]))).out, expected, "%zu",
                         i);
}

Test(accelsim_config, an_unknown_generation_needs_a_gpu_to_stand_in)
{
    static const char *const cases[][2] = {
        {"-gpgpu_compute_capability_major 14\n-gpgpu_compute_capability_minor 0", "14.0"},
        {"-gpgpu_compute_capability_major 4", "4.0"},
        {"-gpgpu_compute_capability_major 7\n-gpgpu_compute_capability_minor 10", "7.10"},
        {"-gpgpu_ptx_force_max_capability 130", "13.0"},
        {"-gpgpu_ptx_force_max_capability 13", "1.3"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_file("new.config", formatted("%s\n-gpgpu_shader_cta 7\n", cases[i][0]));
        const char *message = formatted("new.config:1: compute capability %s is not modelled", cases[i][1]);
        assert_contains(exits_with(2, IMPORT(path)).err, message);
        Finished import = exits_with(0, SMSIM("config", "--gpu", "rtx4090", "--from-accelsim", path));
        assert_contains(import.err, message);
        assert_contains(import.out, "max_blocks = 7");
        assert_contains(import.out, "compute_capability = 8.9");
    }
}

Test(accelsim_config, a_bad_file_is_refused_with_its_line)
{
    const char *cases[][2] = {
        {"-gpgpu_n_clusters many", "-gpgpu_n_clusters is 'many'; expected a number"},
        {"-gpgpu_n_clusters=4", "has an = sign"},
        {"-gpgpu_n_clusters 0", "makes gpu.sms 0"},
        {"-gpgpu_shader_core_pipeline 2048:64", "warps of 32 threads"},
        {"-gpgpu_cache:dl2 none", "always has an L2"},
        {"-gpgpu_dram_timing_opt \"nbk=8", "never closed"},
        {"gpgpu_n_clusters 4", "expected an option"},
        {formatted("-config %s", scratch_path("bad.config")), "more than 64 configuration files"},
        {formatted("-a %s", repeated("x", 5000)), "longer than 4096 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *message =
            exits_with(2, IMPORT(write_file("bad.config", formatted("#\n%s\n", cases[i][0])))).err;
        assert_contains(message, "bad.config:2: ");
        assert_contains(message, cases[i][1]);
    }
}
