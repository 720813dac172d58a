#include "sim/studies/explain/what_ifs.h"

#include "base/alloc.h"

#include <math.h>

const WhatIf what_ifs[] = {
    {"fp32", "the FP32 pipe", "twice the FP32 lanes", "sm.fp32_lanes*2", BLAME_PIPE, PIPE_FMA,
     "Do less arithmetic, or move it to FP16 or the tensor cores."},
    {"int32", "the INT32 pipe", "twice the INT32 lanes", "sm.int32_lanes*2 sm.light_alu_lanes*2", BLAME_PIPE,
     PIPE_ALU, "Work out indices once, outside the loop."},
    {"fp16", "the FP16 pipe", "twice the FP16 lanes", "sm.fp16_lanes*2", BLAME_PIPE, PIPE_FP16,
     "Work on half2 pairs, or use the tensor cores."},
    {"fp64", "the FP64 pipe", "twice the FP64 lanes", "sm.fp64_lanes*2", BLAME_PIPE, PIPE_FP64,
     "Use float where it will do; a literal without its f makes a double."},
    {"sfu", "the special function unit", "twice the SFU lanes", "sm.sfu_lanes*2", BLAME_PIPE, PIPE_XU,
     "Use fewer divisions, transcendentals and conversions."},
    {"tensor", "the tensor cores", "tensor cores twice as fast",
     "tensor.fp16_fma_per_core*2 tensor.fp64_fma_per_core*2 tensor.least_cycles*0.5 "
     "tensor.warpgroup_least_cycles*0.5",
     BLAME_PIPE, PIPE_TENSOR, "Only narrower inputs or sparsity make them faster."},
    {"tensor_operands", "the reading of tcgen05's operands", "tcgen05's operands read twice as fast",
     "tcgen05.operand_bytes_per_cycle*2 tcgen05.least_cycles*0.5", BLAME_NONE, 0,
     "Use wider products, share each between two SMs, or keep A in tensor memory."},
    {"uniform", "the uniform pipe", "twice the uniform lanes", "sm.uniform_lanes*2", BLAME_PIPE, PIPE_UNIFORM,
     "Take work that is the same for all threads out of the loop."},
    {"branches", "branches", "branches twice as fast",
     "sm.branch_lanes*2 latency.branch_cycles*0.5 latency.taken_branch_cycles*0.5", BLAME_PIPE, PIPE_CBU,
     "Unroll short loops, and keep a warp's lanes on one path."},
    {"special", "special registers and indexed constants", "a special-register unit twice as fast",
     "sm.special_lanes*2 latency.special_register_cycles*0.5 constant.latency_cycles*0.5", BLAME_PIPE,
     PIPE_ADU, "Give each thread more work, and have a warp's lanes read the same constant."},
    {"texture", "the texture unit", "twice the texture units", "texture.units*2", BLAME_PIPE, PIPE_TEX,
     "Use plain loads where no filtering is needed."},
    {"load_store", "the path to shared memory and L1", "a load/store path twice as wide",
     "lsu.lanes*2 lsu.shuffle_lanes*2 lsu.address_cycles*0.5 lsu.register_bytes_per_cycle*2 "
     "shared.pass_cycles*0.5 l1.pass_cycles*0.5 l1.request_cycles*0.5",
     BLAME_PIPE, PIPE_LSU, "Keep values in registers, so that each load feeds more arithmetic."},
    {"issue", "issue slots", "twice the schedulers", "sm.schedulers*2", BLAME_ISSUES, 0,
     "Execute fewer instructions: unroll loops and use wider loads."},
    {"arithmetic_latency", "chains of dependent arithmetic", "half the arithmetic latencies",
     "latency.int32_cycles*0.5 latency.fp32_cycles*0.5 latency.imad_cycles*0.5 latency.fp16_cycles*0.5 "
     "latency.fp64_cycles*0.5 latency.uniform_cycles*0.5 latency.cross_pipe_cycles*0.5 "
     "latency.guard_cycles*0.5 latency.sfu_cycles*0.5 tensor.base_latency_cycles*0.5 "
     "tensor.step_latency_cycles*0.5",
     BLAME_STALL, STALL_WAIT, "Give each thread independent chains, or run more warps."},
    {"register_banks", "register bank conflicts", "four times the register banks", "sm.register_banks*4",
     BLAME_STALL, STALL_DISPATCH_STALL,
     "The compiler assigns the banks; another unrolling may suit it better."},
    {"occupancy", "occupancy", "room for twice the blocks on an SM",
     "sm.max_threads*2 sm.max_blocks*2 sm.registers*2 shared.size_kib*2", BLAME_NONE, 0,
     "`smsim occupancy` shows what would fit."},
    {"barriers", "barriers", "barriers and fences twice as fast",
     "latency.barrier_cycles*0.5 latency.block_fence_cycles*0.5 cluster.barrier_cycles*0.5", BLAME_STALL,
     STALL_BARRIER, "Do more between barriers, or use shuffles within a warp."},
    {"bank_conflicts", "bank conflicts in shared memory", "no bank conflicts", "ideal.banks=true",
     BLAME_CONFLICTS, 0, "Pad the array's rows, or swizzle the index."},
    {"shared_latency", "the latency of shared memory", "half the latency of shared memory and shuffles",
     "shared.latency_cycles*0.5 latency.shuffle_cycles*0.5", BLAME_STALL, STALL_SHORT_SCOREBOARD,
     "Load several values before using the first, or run more warps."},
    {"coalescing", "uncoalesced accesses", "every access coalesced", "ideal.coalescing=true",
     BLAME_EXCESS_SECTORS, 0,
     "Have neighbouring lanes touch neighbouring addresses, through shared memory if need be."},
    {"atomics", "atomics that take turns", "atomics twice as fast",
     "l2.atomic_cycles*0.5 shared.atomic_passes*0.5", BLAME_ATOMICS, 0,
     "Add up within a warp or a block first."},
    {"instruction_cache", "the instruction caches", "instruction caches four times as large",
     "icache.l0_size_kib*4 icache.l1_size_kib*4", BLAME_STALL, STALL_NO_INSTRUCTION,
     "Unroll and inline less."},
    {"constant_cache", "the constant cache", "a constant cache four times as large", "constant.size_kib*4",
     BLAME_STALL, STALL_IMC_MISS, "Put large tables in shared or global memory."},
    {"l1_size", "the size of L1", "an L1 four times as large", "l1.size_kib*4 l1.read_only_kib*4",
     BLAME_L2_SECTORS, 0, "Work in tiles that fit L1 or shared memory."},
    {"l2_size", "the size of L2", "an L2 four times as large", "l2.size_kib*4", BLAME_L2_SECTORS, 0,
     "Use data again sooner: tile the loops, or fuse the kernels."},
    {"l2_bandwidth", "the bandwidth between the SMs and L2", "twice the bandwidth to L2",
     "l2.bytes_per_cycle*2 l2.slice_bytes_per_cycle*2 l2.store_header_cycles*0.5 "
     "interconnect.sm_read_bytes_per_cycle*2 interconnect.sm_write_bytes_per_cycle*2 "
     "interconnect.tpc_bytes_per_cycle*2 interconnect.gpc_bytes_per_cycle*2 "
     "interconnect.partition_bytes_per_cycle*2 interconnect.partition_write_bytes_per_cycle*2 "
     "interconnect.sm_header_cycles*0.5",
     BLAME_L2_SECTORS, 0, "Keep what a block uses again in shared memory or registers."},
    {"memory_latency", "memory latency", "half the latency of L1, L2 and DRAM",
     "l1.latency_cycles*0.5 l2.latency_cycles*0.5 interconnect.partition_latency_cycles*0.5 "
     "dram.latency_ns*0.5 tlb.miss_ns*0.5 texture.latency_cycles*0.5",
     BLAME_STALL, STALL_LONG_SCOREBOARD,
     "Keep more loads in flight: more warps, or more independent loads in each."},
    {"dram_bandwidth", "DRAM bandwidth", "twice the DRAM bandwidth", "dram.bandwidth_gbs*2 dram.channels*2",
     BLAME_L2_SECTORS, 0, "Move fewer bytes: narrower types, or fused kernels."},
    {"bulk_copies", "the tensor memory accelerator", "bulk copies twice as fast",
     "tma.interval_cycles*0.5 tma.latency_cycles*0.5 tma.request_cycles*0.5 tma.row_cycles*0.5", BLAME_NONE,
     0, "Copy larger tiles, further ahead."},
    {"launch", "the cost of launching", "half the cost of launching kernels and blocks",
     "gpu.launch_cycles*0.5 graph.kernel_ns*0.5 gpu.device_launch_ns*0.5 block.launch_cycles*0.5 "
     "block.dispatch_interval_cycles*0.5",
     BLAME_NONE, 0, "Give each kernel, and each block, more work."},
};
const size_t what_if_count = COUNT_OF(what_ifs);

/* The caller frees the text. */
static char *scaled_value(const ConfigKey *key, const char *now, double factor)
{
    double value = fmin(fmax(strtod(now, NULL) * factor, key->least), key->most);
    return text_format("%.12g", key->type == KEY_WHOLE ? ceil(value) : value);
}

static void apply_change(char *change, Config *config, Text *settings)
{
    SmsimError ignored;
    char *operand = change + strcspn(change, "*=");
    bool scales = *operand == '*';
    *operand++ = '\0';
    const ConfigKey *key = config_key_find(change, place_of(NULL), &ignored);
    char *now = config_key_format(key, &config->values),
         *value = scales ? scaled_value(key, now, strtod(operand, NULL)) : copy_string(operand);
    if (strcmp(now, value) != 0 && config_set(config, key, value, "set: explain", &ignored))
        text_append(settings, "%s%s=%s", settings->length ? " " : "", key->name, value);
    free(value);
    free(now);
}

/* More shared memory must not come out of L1. */
static void keep_l1(const GpuConfig *before, Config *config, Text *settings)
{
    if (!before->l1_unified || config->values.shared_size_kib == before->shared_size_kib)
        return;
    char *change = text_format("l1.size_kib=%u", config->values.l1_size_kib + config->values.shared_size_kib -
                                                     before->shared_size_kib);
    apply_change(change, config, settings);
    free(change);
}

char *what_if_apply(const char *changes, Config *config)
{
    GpuConfig before = config->values;
    Text settings = {0};
    char *copy = copy_string(changes);
    for (char *rest = copy, *change; (change = strsep(&rest, " "));)
        apply_change(change, config, &settings);
    free(copy);
    keep_l1(&before, config, &settings);
    return settings.data;
}

/* Where FP16 or integer work takes the FP32 pipe's turn, it still has lanes of its own. */
static Pipe lanes_of(const InstructionResult *instr)
{
    return instr->class == SASS_FP16 ? PIPE_FP16 : instr->class == SASS_INT ? PIPE_ALU : instr->pipe;
}

uint64_t blame_weight(const WhatIf *what_if, const InstructionResult *instr)
{
    bool is_atomic = instr->class == SASS_ATOMIC || instr->class == SASS_REDUCTION;
    switch (what_if->blame) {
    case BLAME_NONE: return 0;
    case BLAME_ISSUES: return instr->executed;
    case BLAME_PIPE:
        return (int)lanes_of(instr) != what_if->which
                   ? 0
                   : max_u64(instr->pipe_busy, instr->traffic.passes * TICKS_PER_CYCLE);
    case BLAME_STALL: return instr->stalls[what_if->which];
    case BLAME_CONFLICTS: return is_atomic ? 0 : instr->traffic.conflicts;
    case BLAME_EXCESS_SECTORS: return instr->traffic.excess_sectors;
    case BLAME_L2_SECTORS: return instr->traffic.l2_sectors;
    case BLAME_ATOMICS: return is_atomic ? instr->executed : 0;
    }
    return 0;
}

const char *blame_measure(Blame blame)
{
    static const char *const measures[] = {[BLAME_NONE] = "",
                                           [BLAME_ISSUES] = "instructions issued",
                                           [BLAME_PIPE] = "unit's busy time",
                                           [BLAME_STALL] = "waiting",
                                           [BLAME_CONFLICTS] = "conflicts",
                                           [BLAME_EXCESS_SECTORS] = "excess sectors",
                                           [BLAME_L2_SECTORS] = "traffic to L2",
                                           [BLAME_ATOMICS] = "atomics"};
    return measures[blame];
}
