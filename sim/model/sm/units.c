#include "sim/model/sm/units.h"

#include "isa/sass/generations.h"
#include "isa/sass/tcgen05.h"

#include <math.h>
#include <string.h>

enum { STEP_INPUT_BITS = 16 * 8 * 8 * 16, FP16_BITS = 16, LONGEST_SLEEP_NS = 1000000 };

#define FIXED STALL_WAIT
#define SHORT STALL_SHORT_SCOREBOARD
#define LONG STALL_LONG_SCOREBOARD
#define GMMA STALL_GMMA
#define IS(kind) (sass->class == SASS_##kind)
#define NAMED(text) (strcmp(sass->opcode->name, text) == 0)

const char *gate_name(GateId gate)
{
    static const char *const names[GATE_COUNT] = {
#define UNIT(id, name, ...) name,
#define WORK(...)
#include "sim/model/sm/units.def"
#undef UNIT
#undef WORK
    };
    return names[gate];
}

static double fma_half_lanes(const GpuConfig *config)
{
    return config->sm_fp32_lanes / (config->sm_fp32_split ? 2.0 : 1.0);
}

static double fp32_lanes(const GpuConfig *config, const SassInstr *sass)
{
    return fma_half_lanes(config) / (sass->opcode->flags & SASS_TWO_FLOATS ? 2 : 1);
}

/* A 64-bit form takes two turns. */
static double light_alu_lanes(const GpuConfig *config, const SassInstr *sass)
{
    bool is_wide = (sass->result_count && sass->results[0].count > 1) ||
                   (sass->source_count && sass->sources[0].count > 1);
    return config->sm_light_alu_lanes / (is_wide ? 2.0 : 1.0);
}

static double tensor_memory_cycles(const GpuConfig *config, const SassInstr *sass)
{
    return (double)sass->immediate * WARP_LANES * TENSOR_CELL_BYTES / config->tcgen05_load_bytes_per_cycle;
}

static double tensor_memory_lanes(const GpuConfig *config, const SassInstr *sass)
{
    return WARP_LANES * config->sm_schedulers / tensor_memory_cycles(config, sass);
}

static uint32_t tensor_memory_latency(const GpuConfig *config, const SassInstr *sass)
{
    return config->tcgen05_load_latency_cycles + (uint32_t)ceil(tensor_memory_cycles(config, sass));
}

static double imad_lanes(const GpuConfig *config, const SassInstr *sass)
{
    return fma_half_lanes(config) * config->sm_imad_rate *
           (sass->gives_upper_half ? config->sm_wide_imad_rate : 1);
}

/* A unit that the sub-cores share cannot promise a latency. */
static Stall fp64_result(const GpuConfig *config)
{
    return config->sm_fp64_shared ? SHORT : FIXED;
}

static double fp64_lanes(const GpuConfig *config)
{
    return config->sm_fp64_lanes * (config->sm_fp64_shared ? config->sm_fp64_rate : 1);
}

/* Multiply-adds a cycle in an SM's tensor cores. */
static double tensor_rate(const GpuConfig *config, const SassMma *mma)
{
    if (mma->type == MMA_FP64)
        return config->tensor_cores * config->tensor_fp64_fma_per_core;
    return (double)config->tensor_cores * config->tensor_fp16_fma_per_core * FP16_BITS / mma->input_bits *
           (mma->fp32_accumulator && !mma->is_scaled ? config->tensor_fp32_accumulate_rate : 1) *
           (mma->warpgroup ? 1 : config->tensor_mma_sync_rate);
}

static double mma_rate(const GpuConfig *config, const SassMma *mma)
{
    double rate = tensor_rate(config, mma);
    return rate > 0 ? rate : config->sm_fp64_lanes;
}

static double mma_peak_lanes(const GpuConfig *config, const SassMma *mma)
{
    return mma_rate(config, mma) * WARP_LANES / mma->multiplies;
}

static double mma_lanes(const GpuConfig *config, const SassMma *mma)
{
    return fmin(mma_peak_lanes(config, mma),
                (double)WARP_LANES * config->sm_schedulers / config->tensor_least_cycles);
}

static uint32_t mma_latency(const GpuConfig *config, const SassMma *mma)
{
    double busy_cycles = (double)mma->multiplies * config->sm_schedulers / mma_rate(config, mma);
    double steps = (double)mma->multiplies * mma->input_bits / STEP_INPUT_BITS;
    double latency = config->tensor_base_latency_cycles + config->tensor_step_latency_cycles * steps;
    return (uint32_t)fmin(ceil(fmax(latency, busy_cycles + 1)), UINT32_MAX);
}

static bool uses_mbarrier(const SassInstr *sass)
{
    return sass->async != ASYNC_NONE && sass->async <= ASYNC_REMOTE_STORE;
}

static bool reads_thread_index(const SassInstr *sass)
{
    return NAMED("S2R") && strstr(sass->text, "SR_TID");
}

uint32_t units_sleep_cycles(const GpuConfig *config, uint64_t ns)
{
    return (uint32_t)config_cycles_of_ns(config, (double)min_u64(ns, LONGEST_SLEEP_NS));
}

typedef struct {
    GateId gate;
    double lanes;
    uint32_t latency_cycles;
    Stall result_stall;
} Work;

static Work work_of(const SassInstr *sass, const GpuConfig *config)
{
#define UNIT(...)
#define WORK(instructions, unit, lanes, latency, result)                                                     \
    if (instructions)                                                                                        \
        return (Work){GATE_##unit, lanes, latency, result};
#include "sim/model/sm/units.def"
#undef UNIT
#undef WORK
    return (Work){GATE_NONE, INFINITY, 1, FIXED};
}

bool units_takes_both_halves(const SassInstr *sass, const GpuConfig *config)
{
    return IS(FP16) && config->sm_fp32_split && config->sm_fp16_pipe == FP16_ON_BOTH_HALVES;
}

UnitUse units_use_of(const SassInstr *sass, const GpuConfig *config)
{
    Work work = work_of(sass, config);
    UnitUse use = {.gate = work.gate == GATE_FMA_HEAVY && !config->sm_fp32_split ? GATE_FMA : work.gate,
                   .unit = unit_behind(work.gate, config),
                   .latency_cycles = work.latency_cycles,
                   .result_stall = work.result_stall};
    IssueRoute route = use.unit.route;
    bool is_shared = route == ROUTE_SHARED_PIPE || route == ROUTE_LSU || route == ROUTE_TEXTURE ||
                     (route == ROUTE_CONSTANT && config->sm_special_shared);
    bool is_half = (config->sm_fp32_split && (use.gate == GATE_FMA || use.gate == GATE_FMA_HEAVY) &&
                    !units_takes_both_halves(sass, config)) ||
                   (config->sm_light_alu_lanes && use.gate == GATE_ALU);
    use.interval = ticks_of(WARP_LANES * (is_shared ? 1 : config->sm_schedulers) / work.lanes);
    use.busy_time = is_shared ? use.interval * config->sm_schedulers : use.interval / (is_half ? 2 : 1);
    if (sass->mma.warpgroup)
        use.unit.route = ROUTE_WARPGROUP;
    return use;
}

const char *units_missing(const SassInstr *sass, const GpuConfig *config)
{
    if (IS(MMA) && config->tensor_cores == 0)
        return "tensor cores";
    if (IS(MMA) && sass->mma.warpgroup && config->tensor_warpgroup_queue_entries == 0)
        return "tensor cores that a warpgroup shares";
    if (IS(MMA) && sass->mma.type == MMA_FP8 && !sass_generation(config_sm_version(config))->has_fp8)
        return "FP8 tensor cores";
    if (IS(MMA) && (sass->mma.type == MMA_FP4 || sass->mma.is_scaled) &&
        config_sm_version(config) < SASS_BLACKWELL)
        return "tensor cores with block scaling";
    if ((IS(TENSOR_MEMORY) || sass_async_is_tcgen05(sass->async)) &&
        (!config->tcgen05_memory_columns || !config->tensor_cores))
        return "tensor cores with tensor memory";
    if (sass_async_is_bulk(sass->async) && config->tma_queue_entries == 0)
        return "tensor memory accelerator";
    return NULL;
}
