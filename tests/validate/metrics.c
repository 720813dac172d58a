/* The metrics against Nsight Compute's definitions: its profiling guide, `ncu --query-metrics`, and the
 * reports of an RTX A4500 among its samples. */
#include "sim/model/stats/metrics.h"
#include "tests/support/simulate.h"

static Sample sample_of(const char *listing, Run run)
{
    const SmsimResult *result = simulate_text(listing, run);
    const KernelResult *kernel = result->kernels;
    return (Sample){&result->config.values, &kernel->counters, kernel->end_cycle - kernel->start_cycle};
}

#define VALUE(name) metric_value(&sample, name)

Test(metrics, an_access_counts_as_in_the_sample_reports)
{
    /* transposeCoalesced reads columns of a tile, and addConstDouble3 one member of a double3. */
    Sample sample =
        sample_of("LDS R0, [R2] // stride=128\nLDG.E.64 R4, [R2] // stride=24\n", (Run){.gpu = "rtx3070"});
    assert_equal(VALUE("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"), 65011712 / 2097152);
    assert_equal(VALUE("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"), 2359296 / 98304);
    assert_equal(VALUE("l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"), 1);
}

Test(metrics, l2s_total_takes_in_the_fabric_and_a_store_always_hits)
{
    for (int partitioned = 0; partitioned < 2; partitioned++) {
        Sample sample = sample_of("LDG.E R0, [R2] // stream\nSTG.E [R4], R0 // stream\n",
                                  (Run){.gpu = partitioned ? "a100" : "rtx3070", .repeat = 2048});
        double fabric = VALUE("lts__t_sectors_srcunit_ltcfabric.sum");
        cr_assert_eq(fabric > 0, partitioned);
        assert_equal(VALUE("lts__t_sectors.sum"), VALUE("lts__t_sectors_srcnode_gpc.sum") + fabric);
        assert_equal(VALUE("lts__t_sectors.sum"),
                     VALUE("lts__t_sectors_op_read.sum") + VALUE("lts__t_sectors_op_write.sum"));
        assert_equal(VALUE("lts__t_sectors_srcnode_gpc_op_write.sum"), 2048 * 4);
        assert_between(VALUE("lts__t_sector_hit_rate.pct"), 49, 51, "addConstDouble has 50.14");
    }
}

Test(metrics, issue_slots_are_those_of_the_whole_sm_and_the_stalls_add_up)
{
    Sample sample =
        sample_of(FOUR("FADD", "R0, R1") "LDS R0, [R2]\n", (Run){.gpu = "rtx3070", .repeat = 100});
    double slots = 100 * VALUE("sm__inst_executed.avg.per_cycle_active") / 4, sum = 0;
    assert_between(VALUE("sm__issue_active.avg.pct_of_peak_sustained_active"), slots - 1e-9, slots + 1e-9,
                   "issue");
    for (Stall stall = 0; stall < STALL_COUNT; stall++)
        sum += VALUE(
            formatted("smsp__average_warps_issue_stalled_%s_per_issue_active.ratio", stall_name(stall)));
    assert_between(VALUE("smsp__average_warp_latency_per_inst_issued.ratio"), sum - 1e-9, sum + 1e-9,
                   "stalls");
}

Test(metrics, wgmma_reads_shared_memory_but_is_no_load)
{
    Sample sample = sample_of("HGMMA.64x32x16.F32 R24, gdesc[UR4], R24\n", (Run){.gpu = "h100", .warps = 4});
    enum { WAVEFRONTS = (64 + 32) * 16 * 2 / 128 };
    assert_equal(VALUE("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_gmma.sum"), WAVEFRONTS);
    assert_equal(VALUE("l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"), WAVEFRONTS);
    assert_equal(VALUE("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"), 0);
}
