#include "sim/model/stats/metrics.h"

#include "base/alloc.h"

#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

static double count(const Sample *sample, size_t offset)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)sample->counters + offset, sizeof value);
    return (double)value;
}

/* The sum of a counter that is kept for each kind of access. */
static double all_kinds(const Sample *sample, size_t offset)
{
    double sum = 0;
    for (size_t kind = 0; kind < ACCESS_KINDS; kind++)
        sum += count(sample, offset + kind * sizeof(uint64_t));
    return sum;
}

static double l1_total(const Sample *sample, size_t member)
{
    double sum = count(sample, offsetof(Counters, texture) + member);
    for (size_t kind = 0; kind < ACCESS_KINDS; kind++) {
        size_t offset = kind * sizeof(L1Counters) + member;
        sum += count(sample, offsetof(Counters, global) + offset) +
               count(sample, offsetof(Counters, local) + offset);
    }
    return sum;
}

static double cycles_over(const Sample *sample, size_t in_nanoseconds)
{
    return (double)sample->cycles * (in_nanoseconds ? 1000 / sample->config->gpu_clock_mhz : 1);
}

static double per_sm(const Sample *sample, size_t offset)
{
    return count(sample, offset) / sample->config->gpu_sms;
}

static double per_active_cycle(const Sample *sample, size_t offset)
{
    return ratio(count(sample, offset), (double)sample->counters->sm_active_cycles);
}

static double per_instruction(const Sample *sample, size_t offset)
{
    return ratio(count(sample, offset), (double)sample->counters->warp_instructions);
}

static double percent_of_warp_places(const Sample *sample, size_t offset)
{
    return 100 * per_active_cycle(sample, offset) / config_max_warps(sample->config);
}

static double percent_of_issue_slots(const Sample *sample, size_t offset)
{
    return 100 * per_active_cycle(sample, offset) / sample->config->sm_schedulers;
}

double pipe_busy_percent(const Sample *sample, size_t pipe)
{
    return percent_of_issue_slots(sample, offsetof(Counters, pipe_busy) + pipe * sizeof(Ticks)) /
           TICKS_PER_CYCLE;
}

static double percent_of_l1_sectors(const Sample *sample, size_t member)
{
    return 100 * ratio(l1_total(sample, member), l1_total(sample, offsetof(L1Counters, sectors)));
}

static double all_shared_passes(const Sample *sample, size_t offset)
{
    return all_kinds(sample, offset) +
           (double)(sample->counters->warpgroup_passes + sample->counters->async_passes);
}

static double all_shared_conflicts(const Sample *sample, size_t offset)
{
    return all_kinds(sample, offset) + (double)sample->counters->async_conflicts;
}

/* A sector that goes on to the other partition is looked up in both, and Nsight Compute counts both. */
static double l2_lookups(const Sample *sample, size_t kind)
{
    return (double)(sample->counters->l2_sectors[kind] + sample->counters->l2_far_sectors[kind]);
}

static double all_l2_lookups(const Sample *sample, size_t first_kind)
{
    double sum = 0;
    for (size_t kind = first_kind; kind < ACCESS_KINDS; kind++)
        sum += l2_lookups(sample, kind);
    return sum;
}

/* It takes a store for a hit wherever it passes. */
static double percent_of_l2_lookups(const Sample *sample, size_t offset)
{
    return 100 * ratio(count(sample, offset) + (double)sample->counters->l2_far_sectors[ACCESS_STORE],
                       all_l2_lookups(sample, 0));
}

static double per_issue(const Sample *sample, size_t stall)
{
    return ratio((double)sample->counters->stalls[stall], (double)sample->counters->stalls[STALL_SELECTED]);
}

enum { DRAM_BYTES, DRAM_BYTES_PER_SECOND, DRAM_PERCENT_OF_PEAK };

static double dram_traffic(const Sample *sample, size_t unit)
{
    double bytes = count(sample, offsetof(Counters, dram_read_bytes)) +
                   count(sample, offsetof(Counters, dram_write_bytes));
    double bytes_per_ns = ratio(bytes, cycles_over(sample, true));
    if (unit == DRAM_PERCENT_OF_PEAK)
        return 100 * bytes_per_ns / sample->config->dram_bandwidth_gbs;
    return unit == DRAM_BYTES ? bytes : bytes_per_ns * 1e9;
}

static double dram_reads(const Sample *sample, size_t unused)
{
    (void)unused;
    const uint64_t *reads = sample->counters->dram_reads;
    return (double)(reads[ROW_HIT] + reads[ROW_MISS] + reads[ROW_CONFLICT]);
}

static double per_dram_read(const Sample *sample, size_t offset)
{
    return ratio(count(sample, offset), dram_reads(sample, 0));
}

static double percent_of_dram_reads(const Sample *sample, size_t offset)
{
    return 100 * per_dram_read(sample, offset);
}

static double cycles_per_dram_read(const Sample *sample, size_t offset_of_ticks)
{
    return per_dram_read(sample, offset_of_ticks) / TICKS_PER_CYCLE;
}

#define OF(member) offsetof(Counters, member)
/* clang-format off */
#define PIPE_METRICS(name, pipe, unit) \
    {"sm__inst_executed_pipe_" name ".sum", count, OF(pipe_instructions[pipe]), "Warp instructions sent to " unit}, \
    {"sm__inst_executed_pipe_" name ".avg.pct_of_peak_sustained_active", pipe_busy_percent, pipe, \
     "Share of active cycles in which that pipe was busy"}
#define L1_METRICS(name, counters, kind) \
    {"l1tex__t_requests_pipe_" name ".sum", count, OF(counters) + offsetof(L1Counters, requests), \
     "Warp-wide " kind " that reached L1"}, \
    {"l1tex__t_sectors_pipe_" name ".sum", count, OF(counters) + offsetof(L1Counters, sectors), \
     "The 32-byte sectors that they asked for"}, \
    {"l1tex__t_sectors_pipe_" name "_lookup_hit.sum", count, OF(counters) + offsetof(L1Counters, hit_sectors), \
     "Of those, the hits"}
#define SHARED_METRICS(name, kind, accesses) \
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_" name ".sum", count, OF(shared_passes[kind]), \
     "Passes through shared memory for " accesses}, \
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_" name ".sum", count, OF(shared_conflicts[kind]), \
     "Of those, the ones that bank conflicts added"}
#define L2_METRICS(name, kind, accesses) \
    {"lts__t_sectors_op_" name ".sum", l2_lookups, kind, "Sectors looked up in L2 for " accesses}, \
    {"lts__t_sectors_srcnode_gpc_op_" name ".sum", count, OF(l2_sectors[kind]), "Of those, the ones from the SMs"}
#define STALL_METRIC(id, name, letter, meaning) \
    {STALL_METRIC_PREFIX name "_per_issue_active.ratio", per_issue, STALL_##id, \
     "Warp-cycles in this state for each issue: " meaning},
/* clang-format on */

const Metric metrics[] = {
    {"gpc__cycles_elapsed.avg", cycles_over, false, "SM cycles from the launch to the end"},
    {"gpc__cycles_elapsed.max", cycles_over, false, "The same, as all GPCs share a clock"},
    {"gpu__time_duration.sum", cycles_over, true, "The same in nanoseconds"},
    {"sm__cycles_active.avg", per_sm, OF(sm_active_cycles),
     "Active cycles of an SM: those with a warp on it"},
    {"sm__inst_executed.sum", count, OF(warp_instructions), "Warp instructions, with those predicated off"},
    {"smsp__inst_executed.sum", count, OF(warp_instructions), "The same"},
    {"smsp__thread_inst_executed_pred_on.sum", count, OF(thread_instructions),
     "Instructions of active lanes"},
    {"smsp__thread_inst_executed_pred_on_per_inst_executed.ratio", per_instruction, OF(thread_instructions),
     "Active lanes in an instruction"},
    {"sm__inst_executed.avg.per_cycle_active", per_active_cycle, OF(warp_instructions),
     "An SM's IPC while active"},
    {"sm__issue_active.avg.pct_of_peak_sustained_active", percent_of_issue_slots, OF(stalls[STALL_SELECTED]),
     "Share of active cycles in which a scheduler issued"},
    {"sm__warps_active.avg.per_cycle_active", per_active_cycle, OF(warp_cycles), "Warps on an active SM"},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", percent_of_warp_places, OF(warp_cycles),
     "Achieved occupancy"},
    {"smsp__average_warp_latency_per_inst_issued.ratio", per_instruction, OF(warp_cycles),
     "A warp's cycles for each of its instructions"},
    PIPE_METRICS("alu", PIPE_ALU, "the integer and logic pipe"),
    PIPE_METRICS("fma", PIPE_FMA, "the FP32 pipe, both halves where it is split"),
    PIPE_METRICS("fp16", PIPE_FP16, "the FP16 pipe"),
    PIPE_METRICS("fp64", PIPE_FP64, "the FP64 pipe"),
    PIPE_METRICS("xu", PIPE_XU, "the special function unit"),
    PIPE_METRICS("tensor", PIPE_TENSOR, "the tensor cores"),
    PIPE_METRICS("uniform", PIPE_UNIFORM, "the uniform datapath"),
    PIPE_METRICS("cbu", PIPE_CBU, "the branch unit"),
    PIPE_METRICS("adu", PIPE_ADU, "the unit for special registers, barriers and indexed constants"),
    PIPE_METRICS("lsu", PIPE_LSU, "the load/store unit"),
    PIPE_METRICS("tex", PIPE_TEX, "the texture unit"),
    {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active", pipe_busy_percent, PIPE_FP64,
     "Share of active cycles in which the FP64 pipe was busy"},
    {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active", pipe_busy_percent, PIPE_TENSOR,
     "Share of active cycles in which the tensor cores were busy"},
    {"smsim__tensor_fp16_multiplies.sum", count, OF(tensor_work),
     "Multiply-adds in the tensor cores; one of another type counts by its width against FP16's"},
    {"smsim__tensor_memory_column_cycles.sum", count, OF(tensor_memory_column_cycles),
     "Columns of tensor memory that were allocated, summed over the cycles"},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", all_shared_passes, OF(shared_passes),
     "All passes through shared memory"},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", all_shared_conflicts, OF(shared_conflicts),
     "Of those, the ones that bank conflicts added"},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ldgsts.sum", count, OF(async_passes),
     "Passes through shared memory for the writes of cp.async and st.async"},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ldgsts.sum", count, OF(async_conflicts),
     "Of those, the ones that bank conflicts added"},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_gmma.sum", count, OF(warpgroup_passes),
     "Passes through shared memory for the operands of wgmma"},
    SHARED_METRICS("ld", ACCESS_LOAD, "loads"),
    SHARED_METRICS("st", ACCESS_STORE, "stores"),
    SHARED_METRICS("atom", ACCESS_ATOMIC, "atomics"),
    L1_METRICS("lsu_mem_global_op_ld", global[ACCESS_LOAD], "global loads"),
    L1_METRICS("lsu_mem_global_op_st", global[ACCESS_STORE], "global stores"),
    L1_METRICS("lsu_mem_global_op_atom", global[ACCESS_ATOMIC], "global atomics"),
    L1_METRICS("lsu_mem_global_op_red", global[ACCESS_REDUCTION], "global atomics with no result"),
    L1_METRICS("lsu_mem_local_op_ld", local[ACCESS_LOAD], "local loads"),
    L1_METRICS("lsu_mem_local_op_st", local[ACCESS_STORE], "local stores"),
    L1_METRICS("tex_mem_texture", texture, "texture fetches"),
    {"l1tex__t_requests.sum", l1_total, offsetof(L1Counters, requests), "All warp-wide requests to L1"},
    {"l1tex__t_sectors.sum", l1_total, offsetof(L1Counters, sectors), "The sectors that they asked for"},
    {"l1tex__t_sector_hit_rate.pct", percent_of_l1_sectors, offsetof(L1Counters, hit_sectors),
     "Share of those that hit"},
    {"lts__t_sectors.sum", all_l2_lookups, 0, "All sectors looked up in L2"},
    {"lts__t_sectors_srcnode_gpc.sum", all_kinds, OF(l2_sectors), "Of those, the ones from the SMs"},
    {"lts__t_sectors_srcunit_ltcfabric.sum", all_kinds, OF(l2_far_sectors),
     "And the ones from L2's other partition"},
    {"smsim__l2_sectors_other_die.sum", count, OF(die_sectors), "Of those, the ones from another die"},
    L2_METRICS("read", ACCESS_LOAD, "loads"),
    L2_METRICS("write", ACCESS_STORE, "stores"),
    L2_METRICS("atom", ACCESS_ATOMIC, "atomics"),
    L2_METRICS("red", ACCESS_REDUCTION, "atomics with no result"),
    {"lts__t_sector_hit_rate.pct", percent_of_l2_lookups, OF(l2_hit_sectors),
     "Share of L2's lookups that hit; a store always does"},
    {"smsim__l2_sectors_hit_pending.sum", count, OF(l2_pending_hit_sectors),
     "Of those hits, the sectors whose fill was still on its way"},
    {"smsim__l2_requests_stalled.sum", count, OF(l2_stalled_requests),
     "Requests that waited at an L2 slice with no free miss entry"},
    {"smsim__l2_stall_cycles.sum", count, OF(l2_stall_cycles), "The cycles that they waited, added up"},
    {"smsim__tlb_l1_misses.sum", count, OF(tlb_l1_misses), "Misses in the L1 TLBs"},
    {"smsim__tlb_walks.sum", count, OF(tlb_walks), "Misses in the L2 TLB, each a walk of the page table"},
    {"smsim__tlb_wait_cycles.sum", count, OF(tlb_wait_cycles),
     "Cycles that requests waited for a translation, added up"},
    {"dram__bytes_read.sum", count, OF(dram_read_bytes), "Bytes read from DRAM, with any inline check bits"},
    {"dram__bytes_write.sum", count, OF(dram_write_bytes), "Bytes written to DRAM, likewise"},
    {"dram__bytes.sum", dram_traffic, DRAM_BYTES, "Both together"},
    {"dram__bytes.sum.per_second", dram_traffic, DRAM_BYTES_PER_SECOND, "The same for each second"},
    {"dram__throughput.avg.pct_of_peak_sustained_elapsed", dram_traffic, DRAM_PERCENT_OF_PEAK,
     "The same as a share of the peak"},
    {"smsim__dram_reads.sum", dram_reads, 0, "Requests to read DRAM, each for part or all of a line"},
    {"smsim__dram_row_hits.sum", count, OF(dram_reads[ROW_HIT]), "Of those, the ones whose row was open"},
    {"smsim__dram_row_misses.sum", count, OF(dram_reads[ROW_MISS]),
     "The ones whose bank had no row open, as after a refresh"},
    {"smsim__dram_row_conflicts.sum", count, OF(dram_reads[ROW_CONFLICT]),
     "And the ones that had to close another row"},
    {"smsim__dram_row_hit_rate.pct", percent_of_dram_reads, OF(dram_reads[ROW_HIT]),
     "Share of DRAM's reads whose row was open"},
    {"smsim__dram_queue_cycles.avg", cycles_per_dram_read, OF(dram_queue_time),
     "SM cycles from a read's arrival in its channel to its first burst"},
    {"smsim__dram_read_latency.avg", per_dram_read, OF(dram_read_cycles),
     "SM cycles from that arrival until its data is in L2"},
    {"lts__t_sectors_aperture_sysmem.sum", count, OF(host_sectors),
     "Sectors that the SMs asked of the host's memory, over the link"},
    {"pcie__read_bytes.sum", count, OF(link_read_bytes), "Bytes that the kernel took from the link"},
    {"pcie__write_bytes.sum", count, OF(link_write_bytes), "Bytes that it sent over the link"},
    {"smsim__managed_faults.sum", count, OF(page_faults),
     "Pages of managed memory that it faulted on; Nsight Compute lacks these three"},
    {"smsim__managed_fault_batches.sum", count, OF(fault_batches), "The batches in which they were served"},
    {"smsim__managed_bytes_migrated.sum", count, OF(migrated_bytes),
     "Bytes of managed memory that came from the host for it"},
    STALL_TABLE(STALL_METRIC)};
const size_t metric_count = COUNT_OF(metrics);

size_t metric_index(const char *name)
{
    size_t i = 0;
    while (i < metric_count && strcasecmp(metrics[i].name, name) != 0)
        i++;
    return i;
}

double metric_value(const Sample *sample, const char *name)
{
    size_t i = metric_index(name);
    assert(i < metric_count);
    return metrics[i].formula(sample, metrics[i].argument);
}
