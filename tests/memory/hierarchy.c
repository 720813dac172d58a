#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"

Test(memory, a_pointer_chase_sees_each_level_of_a_v100)
{
    /* Jia et al. 2019 for L1; gpu-benches, at 1380 MHz, for the others. */
    Run run = {"v100", "gpu.clock_mhz=1380"};
    assert_between(cycles_per_repeat("LDG.E R2, [R2] // stride=0\n", run), 28, 28, "L1");
    assert_between(cycles_per_repeat("LDG.E.STRONG.GPU R2, [R2] // stride=0\n", run), 212, 214, "L2");
    assert_between(cycles_per_repeat("LDG.E R2, [R2] // stride=4096 lanes=0x1 stream\n", run), 415, 435,
                   "DRAM");
}

/* In gpu-benches, the best read is an A40's, at 680 of 696 GB/s. */
static void check_streaming(const char *name)
{
    static const char *const kernels[] = {"LDG.E.128 R4, [R2] // stream\nFADD R0, R4, R0\n",
                                          "LDG.E.128 R4, [R2] // stream\nLDG.E.128 R8, [R12] // stream\nFADD "
                                          "R4, R4, R8\nSTG.E.128 [R14], R4 // stream\n"};
    const GpuConfig *gpu = &load_config(name, "")->values;
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        /* Three L2s' worth, and what the same again adds: by then every dirty line pushes another out. */
        uint32_t blocks = gpu->gpu_sms * 3;
        double repeat_bytes = (i ? 3.0 : 1.0) * blocks * 16 * 512;
        uint32_t repeat = max_u32(16, (uint32_t)(1.5 * gpu->l2_size_kib * 1024 / repeat_bytes));
        double cycles = cycles_per_repeat(kernels[i], (Run){name, "", 16, blocks, repeat});
        assert_between(repeat_bytes / cycles * gpu->gpu_clock_mhz / 1000 / gpu->dram_bandwidth_gbs, 0.80,
                       0.98, formatted("%s, kernel %zu", name, i));
    }
}

Test(memory, streaming_gets_80_to_98_percent_of_the_rated_bandwidth)
{
    skip_if_sanitized();
    check_streaming("rtx3070");
    check_streaming("orin-nano-4gb");
}

Test(more_generations, streaming_gets_80_to_98_percent_of_hbms_rated_bandwidth)
{
    skip_unless_slow_tests_are_wanted();
    check_streaming("v100");
    check_streaming("a100");
    check_streaming("h100");
}

Test(memory, latency_grows_under_load)
{
    const char *chase = "LDG.E.128 R4, [R4] // stream\n";
    double idle = cycles_per_repeat(chase, (Run){.gpu = "orin-nano-4gb", .repeat = 20});
    cr_assert_gt(cycles_per_repeat(chase, (Run){"orin-nano-4gb", "", 16, 12, 20}), 2 * idle);
}

Test(memory, sectors_follow_the_stride)
{
    static const unsigned sectors_by_stride[][2] = {{0, 1}, {4, 4}, {8, 8}, {32, 32}, {128, 32}};
    for (size_t i = 0; i < COUNT_OF(sectors_by_stride); i++) {
        char *load = formatted("LDG.E R0, [R2] // stride=%u\n", sectors_by_stride[i][0]);
        const L1Counters *loads =
            &simulate_text(load, (Run){.repeat = 2})->kernels[0].counters.global[ACCESS_LOAD];
        assert_equal(loads->sectors, 2 * sectors_by_stride[i][1]);
    }
}

Test(memory, a_warm_l2_keeps_copies_and_earlier_kernels_and_a_cold_one_does_not)
{
    write_file("kernel-1.traceg",
               ONE_WARP("1 R4 LDG.E 1 R2 4 1 0x10000 4 0\n1 R4 LDG.E 1 R2 4 1 0x20000 4 0\n"));
    char *list = write_file("kernelslist.g", "MemcpyHtoD,0x10000,128\nkernel-1.traceg\nkernel-1.traceg\n");
    SmsimResult *warm = simulate(list, (Run){0});
    assert_equal(warm->kernels[0].counters.dram_read_bytes, 128);
    assert_equal(warm->kernels[1].counters.dram_read_bytes, 0);
    cr_assert_geq(simulate(list, (Run){.options.cold_cache = true})->kernels[1].counters.dram_read_bytes,
                  256);
}

Test(memory, half_of_an_a100s_lines_are_in_the_far_partition)
{
    const char *load = "LDG.E R0, [R2] // stream\n";
    const Counters *counters =
        &simulate_text(load, (Run){.gpu = "a100", .repeat = 2048})->kernels[0].counters;
    assert_between((double)counters->l2_far_sectors[ACCESS_LOAD] / (2048 * 4), 0.45, 0.55, "far share");
    assert_equal(simulate_text(load, (Run){.gpu = "v100", .repeat = 2048})
                     ->kernels[0]
                     .counters.l2_far_sectors[ACCESS_LOAD],
                 0);
}

Test(memory, atomics_on_one_address_take_turns)
{
    /* The SM's port must not be the limit. */
    Run run = {"v100", "interconnect.sm_header_cycles=0 interconnect.sm_write_bytes_per_cycle=64",
               .warps = 32};
    cr_assert_gt(cycles_per_repeat("RED.E.ADD [R2], R0 // stride=0\n", run),
                 8 * cycles_per_repeat("RED.E.ADD [R2], R0 // stride=4\n", run));
}

Test(memory, only_the_first_touch_of_a_region_walks_the_page_table)
{
    /* Jia et al. 2018: 1029 cycles against 375 on a V100. The third array is in a region of its own. */
    const char *loads =
        "LDG.E R4, [R2]\nLDG.E R4, [R4]\nLDG.E R5, [R4+0x100000]\nLDG.E R6, [R5]\nFADD R0, R6, R6\n";
    Run run = {"v100", "gpu.clock_mhz=1380 dram.refresh=none"};
    assert_between((double)(issue_distance(loads, run, 1, 2) - issue_distance(loads, run, 2, 3)), 640, 670,
                   "a walk");
}

Test(memory, a_load_with_gpu_scope_passes_the_near_copy_on_an_a100_but_not_on_an_h100)
{
    const char *load = "LDG.E.STRONG.GPU R0, [R2]\nFADD R1, R0, R1\n";
    /* 1024 warps read 4 sectors each, of which about half are far. */
    for (int hopper = 0; hopper < 2; hopper++) {
        const SmsimResult *result =
            simulate_text(load, (Run){hopper ? "h100" : "a100", "gpu.sms=1", 32, 32, 10});
        assert_between((double)result->kernels[0].counters.l2_far_sectors[ACCESS_LOAD] /
                           (hopper ? 2048 : 20480),
                       0.8, 1.2, "far sectors");
    }
}

Test(memory, scattered_stores_reach_the_rate_measured_on_an_orin)
{
    /* Its direct transpose stores 16,777,216 words in 8.88 ms. */
    double cycles = cycles_per_repeat("STG.E [R2], R0 // stride=128\n", (Run){"orin-nano-super", "", 8, 8});
    assert_between(64 * 32 / cycles / (16777216 / 8.88e-3 / 1020e6), 0.95, 1.1, "share of its rate");
}

Test(memory, hoppers_l2_keeps_its_own_clock)
{
    /* 248 cycles at the base clock, by Accel-Sim's l2_lat; 280 at 1980 MHz, by gpu-benches. */
    const char *chase = "LDG.E.STRONG.GPU R2, [R2] // stride=0\n";
    assert_between(cycles_per_repeat(chase, (Run){"h100", "gpu.clock_mhz=1590"}), 246, 252, "base");
    assert_between(cycles_per_repeat(chase, (Run){.gpu = "h100"}), 278, 284, "boost");
}

/* How many cycles longer a kernel takes when a page walk takes 1,000 more. */
static Cycle cost_of_slower_walks(const char *listing)
{
    const char *set = "gpu.clock_mhz=1000 tlb.entry_mib=1 tlb.l1_entry_kib=1024 tlb.walkers=16 tlb.miss_ns=";
    Run fast = {"v100", formatted("%s5000", set), .repeat = 1},
        slow = {"v100", formatted("%s6000", set), .repeat = 1};
    return simulate_text(listing, slow)->kernels[0].end_cycle -
           simulate_text(listing, fast)->kernels[0].end_cycle;
}

Test(memory, a_kernel_ends_only_when_its_queued_stores_have_reached_l2)
{
    assert_equal(cost_of_slower_walks("STG.E [R2], R0\n"), 1000);
    /* 32 walks take 16 walkers two rounds. */
    assert_equal(cost_of_slower_walks("STG.E [R2], R0 // stride=1048576\n"), 2000);
}

/* Accel-Sim's l2_lat has 248 cycles at H100's base clock, and gpu-benches 280 at the boost clock. */
Test(hierarchy, only_a_part_of_a_trip_to_l2_is_in_its_own_clock)
{
    assert_between(config_l2_hit_cycles(&load_config("h100", "gpu.clock_mhz=1590")->values), 246, 250,
                   "base");
    assert_between(config_l2_hit_cycles(&load_config("h100", "")->values), 278, 282, "boost");
}
