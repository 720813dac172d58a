#include "sim/model/sm/pipes.h"

#include <math.h>
#include <string.h>

enum { STEP_INPUT_BITS = 16 * 8 * 8 * 16, FP16_BITS = 16, LONGEST_SLEEP_NS = 1000000 };

typedef struct {
    GateId gate;
    Pipe pipe;
    double lanes; /* of the whole SM */
    uint32_t latency_cycles;
    Stall result_stall;
} Unit;

static Unit fma_unit(const GpuConfig *config, bool heavy, double lanes, uint32_t latency_cycles)
{
    GateId gate = heavy && config->sm_fp32_split ? GATE_FMA_HEAVY : GATE_FMA;
    return (Unit){gate, PIPE_FMA, lanes, latency_cycles, STALL_WAIT};
}

static double fma_half_lanes(const GpuConfig *config)
{
    return config->sm_fp32_lanes / (config->sm_fp32_split ? 2.0 : 1.0);
}

static Unit int_unit(const GpuConfig *config)
{
    if (config->sm_int32_pipe == INT32_ON_FMA)
        return fma_unit(config, true, config->sm_int32_lanes, config->latency_int32_cycles);
    return (Unit){GATE_ALU, PIPE_ALU, config->sm_int32_lanes, config->latency_int32_cycles, STALL_WAIT};
}

static Unit fp64_unit(const GpuConfig *config)
{
    return (Unit){GATE_FP64, PIPE_FP64, config->sm_fp64_lanes, config->latency_fp64_cycles,
                  config->sm_fp64_shared ? STALL_SHORT_SCOREBOARD : STALL_WAIT};
}

static Unit xu_unit(const GpuConfig *config, uint32_t latency_cycles)
{
    return (Unit){GATE_XU, PIPE_XU, config->sm_sfu_lanes, latency_cycles, STALL_SHORT_SCOREBOARD};
}

static double tensor_multiplies_per_cycle(const GpuConfig *config, const SassMma *mma)
{
    if (mma->type == MMA_FP64)
        return config->tensor_cores * config->tensor_fp64_fma_per_core;
    return (double)config->tensor_cores * config->tensor_fp16_fma_per_core * FP16_BITS / mma->input_bits *
           (mma->fp32_accumulator ? config->tensor_fp32_accumulate_rate : 1) *
           (mma->warpgroup ? 1 : config->tensor_mma_sync_rate);
}

static Unit mma_unit(const GpuConfig *config, const SassMma *mma)
{
    Unit unit = {GATE_TENSOR, PIPE_TENSOR, tensor_multiplies_per_cycle(config, mma), 0, STALL_WAIT};
    if (unit.lanes == 0) /* DMMA, where the tensor cores lack it */
        unit = fp64_unit(config);
    double busy_cycles = (double)mma->multiplies * config->sm_schedulers / unit.lanes;
    double steps = (double)mma->multiplies * mma->input_bits / STEP_INPUT_BITS;
    unit.lanes = unit.lanes * WARP_LANES / mma->multiplies;
    if (mma->warpgroup)
        return (Unit){GATE_TENSOR, PIPE_TENSOR, unit.lanes, config->tensor_warpgroup_latency_cycles,
                      STALL_GMMA};
    unit.lanes = fmin(unit.lanes, (double)WARP_LANES * config->sm_schedulers / config->tensor_least_cycles);
    double latency = config->tensor_base_latency_cycles + config->tensor_step_latency_cycles * steps;
    unit.latency_cycles = (uint32_t)fmin(ceil(fmax(latency, busy_cycles + 1)), UINT32_MAX);
    return unit;
}

static Unit texture_unit(const GpuConfig *config)
{
    return (Unit){GATE_TEXTURE, PIPE_TEX, config->texture_units, config->texture_latency_cycles,
                  STALL_LONG_SCOREBOARD};
}

static Unit memory_unit(const GpuConfig *config, const SassInstr *sass)
{
    if (sass->memory.is_surface)
        return texture_unit(config);
    if (sass->memory.space == SPACE_SHARED)
        return (Unit){GATE_SHARED, PIPE_LSU, config->lsu_lanes, config->shared_latency_cycles,
                      STALL_SHORT_SCOREBOARD};
    return (Unit){GATE_GLOBAL, PIPE_LSU, config->lsu_lanes, config->l1_latency_cycles, STALL_LONG_SCOREBOARD};
}

static Unit adu_unit(const GpuConfig *config, uint32_t latency_cycles)
{
    return (Unit){GATE_ADU, PIPE_ADU, config->sm_special_lanes, latency_cycles, STALL_SHORT_SCOREBOARD};
}

static Unit async_unit(const GpuConfig *config, SassAsync kind)
{
    if (kind == ASYNC_NONE || kind > ASYNC_REMOTE_STORE)
        return (Unit){GATE_ADU, PIPE_ADU, config->sm_special_lanes, config->latency_special_register_cycles,
                      sass_async_is_bulk(kind) ? STALL_LONG_SCOREBOARD : STALL_SHORT_SCOREBOARD};
    return adu_unit(config, config->mbarrier_latency_cycles);
}

uint32_t pipes_sleep_cycles(const GpuConfig *config, uint64_t ns)
{
    return (uint32_t)config_cycles_of_ns(config, (double)min_u64(ns, LONGEST_SLEEP_NS));
}

static Unit unit_of(const SassInstr *sass, const GpuConfig *config)
{
    switch (sass->class) {
    case SASS_INT: return int_unit(config);
    case SASS_COMPARE:
    case SASS_SHIFT:
        return (Unit){GATE_ALU, PIPE_ALU,
                      config->sm_int32_lanes *
                          (sass->class == SASS_SHIFT ? config->sm_shift_rate : config->sm_compare_rate),
                      config->latency_int32_cycles, STALL_WAIT};
    case SASS_IMAD:
        if (config->sm_imad_pipe == IMAD_ON_XU)
            return xu_unit(config, config->latency_imad_cycles);
        return fma_unit(config, true, fma_half_lanes(config) * config->sm_imad_rate,
                        config->latency_imad_cycles);
    case SASS_FP32: return fma_unit(config, false, fma_half_lanes(config), config->latency_fp32_cycles);
    case SASS_FP16:
        if (config->sm_fp16_pipe == FP16_ON_FMA)
            return fma_unit(config, true, config->sm_fp16_lanes, config->latency_fp16_cycles);
        return (Unit){GATE_FP16, PIPE_FP16, config->sm_fp16_lanes, config->latency_fp16_cycles, STALL_WAIT};
    case SASS_FP64: return fp64_unit(config);
    case SASS_CONVERT64: /* as fast as the slower of the two units */
        return config->sm_fp64_lanes < config->sm_sfu_lanes ? fp64_unit(config)
                                                            : xu_unit(config, config->latency_sfu_cycles);
    case SASS_SFU:
        if (sass->opcode->flags & SASS_COUNTS_BITS && config->sm_popcount_lanes)
            return (Unit){GATE_ALU, PIPE_ALU, config->sm_popcount_lanes, config->latency_int32_cycles,
                          STALL_WAIT};
        return xu_unit(config, config->latency_sfu_cycles);
    case SASS_MMA: return mma_unit(config, &sass->mma);
    case SASS_UNIFORM:
        if (config->sm_uniform_lanes == 0)
            return int_unit(config);
        return (Unit){GATE_UNIFORM, PIPE_UNIFORM, config->sm_uniform_lanes, config->latency_uniform_cycles,
                      STALL_WAIT};
    case SASS_BRANCH:
    case SASS_CONVERGENCE:
        return (Unit){GATE_CBU, PIPE_CBU, config->sm_branch_lanes, config->latency_branch_cycles, STALL_WAIT};
    case SASS_SLEEP: return adu_unit(config, pipes_sleep_cycles(config, sass->immediate));
    case SASS_FENCE:
        return adu_unit(config, sass->memory.whole_gpu ? config_l2_hit_cycles(config)
                                                       : config->latency_block_fence_cycles);
    case SASS_SPECIAL:
    case SASS_BARRIER:
    case SASS_CACHE_CONTROL: return adu_unit(config, config->latency_special_register_cycles);
    case SASS_HOPPER_ASYNC: return async_unit(config, sass->async);
    case SASS_SHUFFLE:
        return (Unit){GATE_SHARED, PIPE_LSU, config->lsu_shuffle_lanes, config->latency_shuffle_cycles,
                      STALL_SHORT_SCOREBOARD};
    case SASS_LOAD:
    case SASS_STORE:
    case SASS_ATOMIC:
    case SASS_REDUCTION:
    case SASS_ASYNC_COPY: return memory_unit(config, sass);
    case SASS_CONSTANT_LOAD:
        return (Unit){GATE_CONSTANT, PIPE_ADU, config->sm_special_lanes, config->constant_latency_cycles,
                      STALL_SHORT_SCOREBOARD};
    case SASS_TEXTURE: return texture_unit(config);
    case SASS_ASYNC_COMMIT:
    case SASS_COUNTER_WAIT:
    case SASS_NOP:
    case SASS_CLASS_COUNT: break;
    }
    return (Unit){GATE_NONE, PIPE_NONE, INFINITY, 1, STALL_WAIT};
}

static bool is_shared_by_subcores(GateId gate, const GpuConfig *config)
{
    return gate == GATE_SHARED || gate == GATE_GLOBAL || gate == GATE_TEXTURE ||
           (gate == GATE_FP64 && config->sm_fp64_shared);
}

const char *pipes_missing_unit(const SassInstr *sass, const GpuConfig *config)
{
    enum { ADA = 89 };
    if (sass->class == SASS_MMA && config->tensor_cores == 0)
        return "tensor cores";
    if (sass->class == SASS_MMA && sass->mma.warpgroup && config->tensor_warpgroup_queue_entries == 0)
        return "tensor cores that a warpgroup shares";
    if (sass->class == SASS_MMA && sass->mma.type == MMA_FP8 && config_sm_version(config) < ADA)
        return "FP8 tensor cores";
    if (sass_async_is_bulk(sass->async) && config->tma_queue_entries == 0)
        return "tensor memory accelerator";
    return NULL;
}

static IssueRoute route_of(const TimedInstr *instr, const GpuConfig *config)
{
    if (instr->pipe == PIPE_LSU)
        return ROUTE_LSU;
    if (instr->gate == GATE_CONSTANT || instr->gate == GATE_TEXTURE || instr->sass->mma.warpgroup)
        return ROUTE_OWN_UNIT;
    return is_shared_by_subcores(instr->gate, config) ? ROUTE_SHARED_PIPE : ROUTE_PIPE;
}

static Stall throttle_of(GateId gate)
{
    switch (gate) {
    case GATE_XU:
    case GATE_ADU:
    case GATE_SHARED:
    case GATE_CONSTANT: return STALL_MIO_THROTTLE;
    case GATE_GLOBAL: return STALL_LG_THROTTLE;
    case GATE_TEXTURE: return STALL_TEX_THROTTLE;
    default: return STALL_MATH_PIPE_THROTTLE;
    }
}

void pipes_bind(TimedInstr *instr, const GpuConfig *config)
{
    Unit unit = unit_of(instr->sass, config);
    uint32_t copies = is_shared_by_subcores(unit.gate, config) ? 1 : config->sm_schedulers;
    instr->gate = unit.gate;
    instr->pipe = unit.pipe;
    instr->interval = ticks_of(WARP_LANES * copies / unit.lanes);
    instr->latency_cycles = unit.latency_cycles;
    instr->result_stall = unit.result_stall;
    instr->route = route_of(instr, config);
    instr->throttle = (uint8_t)throttle_of(unit.gate);
    bool is_split = unit.pipe == PIPE_FMA && config->sm_fp32_split;
    instr->light_gate = (uint8_t)(is_split ? GATE_FMA : NO_HALF);
    instr->heavy_gate = (uint16_t)(is_split ? GATE_FMA_HEAVY : unit.gate);
}

Ticks pipes_busy_time(const TimedInstr *instr, const GpuConfig *config)
{
    if (is_shared_by_subcores(instr->gate, config))
        return instr->interval * config->sm_schedulers;
    return instr->pipe == PIPE_FMA && config->sm_fp32_split ? instr->interval / 2 : instr->interval;
}
