#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"

Test(occupancy, agrees_with_the_programming_guide_worked_out_apart)
{
    static const struct {
        const char *gpu;
        uint32_t threads, registers, shared_bytes, blocks;
        Limit limiter;
    } cases[] = {
        {"v100", 256, 32, 0, 8, LIMIT_WARPS},
        {"v100", 256, 33, 0, 6, LIMIT_REGISTERS}, /* 1280 a warp: 12 warps in each quarter */
        {"v100", 32, 16, 0, 32, LIMIT_BLOCKS},
        {"v100", 128, 16, 32769, 2, LIMIT_SHARED}, /* one byte over a third of 96 KiB */
        {"a100", 128, 16, 40960, 4, LIMIT_SHARED}, /* 41 KiB with the driver's share, of 164 */
        {"a100", 128, 16, 40961, 3, LIMIT_SHARED},
        {"orin-nano-4gb", 1024, 32, 0, 1, LIMIT_WARPS},
        {"h100", 96, 168, 0, 4, LIMIT_REGISTERS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Kernel kernel = {.block = {cases[i].threads, 1, 1},
                         .registers = cases[i].registers,
                         .shared_bytes = cases[i].shared_bytes};
        Occupancy occupancy = occupancy_of(&kernel, &load_config(cases[i].gpu, "")->values);
        cr_expect(occupancy.blocks_per_sm == cases[i].blocks && occupancy.limiter == cases[i].limiter,
                  "case %zu", i);
    }
}

Test(blocks, spread_over_the_sms_and_wait_for_room)
{
    const char *body = repeated("1 R0 FFMA 3 R0 R1 R2 0 0\n", 500);
    char *trace = TRACE(((TraceLaunch){.blocks = 12, .shared_bytes = 100000}), body);
    Timeline timeline = record_timeline(write_file("input", trace), (Run){.gpu = "orin-nano-4gb"});
    int resident[4] = {0};
    int started[4] = {0};
    for (const Event *event = timeline.events; event < timeline.events + timeline.count; event++) {
        started[event->sm] += event->kind == EVENT_WARP_START;
        resident[event->sm] += (event->kind == EVENT_WARP_START) - (event->kind == EVENT_WARP_END);
        cr_assert(resident[event->sm] <= 1);
    }
    cr_assert(started[0] == 3 && started[1] == 3 && started[2] == 3 && started[3] == 3);
}

static SmsimResult *two_kernels(uint32_t first_stream, uint32_t second_stream, Run run)
{
    const char *body = repeated("1 R0 FFMA 3 R0 R1 R2 0 0\n", 100);
    write_file("kernel-1.traceg", TRACE((TraceLaunch){.stream = first_stream}, body));
    write_file("kernel-2.traceg",
               replaced(TRACE((TraceLaunch){.stream = second_stream}, body), "test", "_Z5otherv"));
    return simulate(scratch_path(""), run);
}

static bool overlap(const SmsimResult *result)
{
    return result->kernels[1].start_cycle < result->kernels[0].end_cycle;
}

Test(streams, only_kernels_of_different_named_streams_overlap)
{
    cr_assert(overlap(two_kernels(1, 2, (Run){0})));
    cr_assert_not(overlap(two_kernels(1, 1, (Run){0})));
    cr_assert_not(overlap(two_kernels(0, 2, (Run){0})));
    cr_assert_not(overlap(two_kernels(1, 0, (Run){0})));
    cr_assert_not(overlap(two_kernels(1, 2, (Run){.options.serial = true})));
}

Test(launches, a_name_selects_a_kernel_and_never_changes_its_time)
{
    SmsimResult *both = two_kernels(0, 0, (Run){0});
    SmsimResult *one = two_kernels(0, 0, (Run){.options.kernel_regex = "^other\\("});
    assert_equal(one->kernel_count, 1);
    assert_equal(smsim_result_cycles(one), both->kernels[0].end_cycle);
    assert_contains(refusal(scratch_path(""), (Run){.options.kernel_regex = "absent"}), "no kernel's name");
}

Test(launches, a_kernel_ends_when_its_last_store_has_reached_l2)
{
    Run run = {"rtx3080", "l2.latency_cycles=1000 tlb.miss_ns=0"};
    assert_between((double)(cycles_of_text("STG.E [R2.64], R0\n", run) - cycles_of_text("NOP\n", run)), 950,
                   1050, "the store's trip");
}

Test(launches, the_launch_cost_is_included_and_reported_apart)
{
    SmsimResult *result = simulate_text("NOP\n", (Run){"a100", "gpu.launch_cycles=5000"});
    assert_equal(result->kernels[0].launch_cycles, 5000);
    assert_equal(smsim_result_cycles(result),
                 cycles_of_text("NOP\n", (Run){"a100", "gpu.launch_cycles=1000"}) + 4000);
}
