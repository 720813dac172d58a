#include "sim/studies/measured/derivation.h"

#include <stdio.h>

enum { RACING_WARPS = 16 };
/* What the other instructions of blackwell_tcgen05's loops take in the model. */
enum { COMMIT_LOOP_CYCLES = 120, LOAD_LOOP_CYCLES = 13 };

static void derive_lanes(Derivation *d, const char *name, const char *figure_name)
{
    derive_key(d, name, nearest_unit_count(figure(d, figure_name)), "measured", figure_name);
}

/* Warps are dealt round the schedulers, so the first that slows warp 0 gives their number. */
static double scheduler_count(const Derivation *d)
{
    for (int warp = 1; warp < RACING_WARPS; warp++) {
        if (figure_at(d, "scheduler.with_warp_0", warp) > 1.4 * figure(d, "scheduler.with_warp_0"))
            return warp;
    }
    return NAN;
}

static void derive_pipes(Derivation *d)
{
    derive_lanes(d, "sm.fp32_lanes", "pipes.ffma_rate");
    derive_lanes(d, "sm.int32_lanes", "pipes.iadd_rate");
    derive_lanes(d, "sm.fp64_lanes", "pipes.dfma_rate");
    derive_lanes(d, "sm.sfu_lanes", "pipes.rsqrt_rate");
    derive_directly(d, "latency.int32_cycles", "pipes.permute_latency");
    derive_directly(d, "latency.fp32_cycles", "pipes.ffma_latency");
    derive_directly(d, "latency.imad_cycles", "pipes.imad_latency");
    derive_directly(d, "latency.fp64_cycles", "pipes.dfma_latency");
    derive_directly(d, "latency.sfu_cycles", "pipes.rsqrt_latency");
    derive_directly(d, "latency.shuffle_cycles", "pipes.shuffle_latency");
    derive_key(d, "latency.barrier_cycles", figure_at(d, "barriers.barrier", 1), "measured",
               "barriers.barrier");
    derive_directly(d, "latency.block_fence_cycles", "barriers.block_fence");
    if (d->base.sm_light_alu_lanes)
        derive_lanes(d, "sm.light_alu_lanes", "pipes.clamp_rate");
    /* For these the compiler gives every other HFMA2 to the tensor cores, so the figures are of no one pipe.
     */
    uint32_t version = config_sm_version(&d->config->values);
    if (version == 80 || version == 87 || version == 90 || version / 10 == 10)
        return;
    derive_lanes(d, "sm.fp16_lanes", "pipes.hfma2_rate");
    derive_directly(d, "latency.fp16_cycles", "pipes.hfma2_latency");
}

static void derive_tensor_cores(Derivation *d)
{
    if (d->base.tensor_cores == 0)
        return;
    double to_half =
        fmax(figure(d, "tensor_cores.m8n8k4_f16_rate"),
             fmax(figure(d, "tensor_cores.m16n8k8_f16_rate"), figure(d, "tensor_cores.m16n8k16_f16_rate")));
    double to_float =
        fmax(figure(d, "tensor_cores.m16n8k8_f16_f32_rate"), figure(d, "tensor_cores.m16n8k16_f16_f32_rate"));
    derive_key(d, "tensor.fp16_fma_per_core",
               nearest_unit_count(to_half / d->base.tensor_cores / d->base.tensor_mma_sync_rate), "measured",
               "the best FP16 rate of tensor_cores");
    if (config_sm_version(&d->config->values) >= 75)
        derive_key(d, "tensor.fp32_accumulate_rate", exp2(round(log2(to_float / to_half))), "measured",
                   "the best rates of tensor_cores");
}

static double tcgen05(const Derivation *d, const char *name, double x)
{
    char whole[64];
    snprintf(whole, sizeof whole, "blackwell_tcgen05.%s", name);
    return figure_at(d, whole, x);
}

/* A product has 128 rows and 32 bytes of depth. With A in shared memory, a narrow one waits for its operands.
 */
static void derive_tensor_memory(Derivation *d)
{
    enum { ROWS = 128, DEPTH = 16, ROW_BYTES = 32, NARROW = 32, WIDE = 256, WORDS = 8 };
    if (d->base.tcgen05_memory_columns == 0)
        return;
    double widest = tcgen05(d, "tensor_a_interval", WIDE), narrow = tcgen05(d, "shared_a_interval", NARROW);
    double per_core = nearest_unit_count(ROWS * WIDE * DEPTH / widest / d->base.tensor_cores);
    double one_word = tcgen05(d, "load_latency", 1), more = tcgen05(d, "load_latency", WORDS) - one_word;
    if (!isnan(per_core))
        derive_key(d, "tensor.mma_sync_rate",
                   d->config->values.tensor_fp16_fma_per_core * d->base.tensor_mma_sync_rate / per_core,
                   "measured", "the best FP16 rate of tensor_cores, over that of blackwell_tcgen05");
    derive_key(d, "tensor.fp16_fma_per_core", per_core, "measured", "blackwell_tcgen05.tensor_a_interval");
    derive_key(d, "tcgen05.operand_bytes_per_cycle", (ROWS + NARROW) * ROW_BYTES / narrow, "measured",
               "blackwell_tcgen05.shared_a_interval");
    derive_key(d, "tcgen05.pair_operand_rate",
               narrow / tcgen05(d, "pair_shared_a_interval", NARROW) * (ROWS + NARROW / 2.0) /
                   (ROWS + NARROW),
               "measured", "blackwell_tcgen05.pair_shared_a_interval");
    derive_key(d, "tcgen05.commit_cycles", tcgen05(d, "tensor_a_latency", WIDE) - widest - COMMIT_LOOP_CYCLES,
               "fitted", "blackwell_tcgen05.tensor_a_latency");
    derive_key(d, "tcgen05.pair_commit_cycles",
               tcgen05(d, "pair_tensor_a_latency", WIDE) - tcgen05(d, "tensor_a_latency", WIDE), "measured",
               "blackwell_tcgen05.pair_tensor_a_latency");
    derive_key(d, "tcgen05.load_latency_cycles", one_word - ceil(more / (WORDS - 1)) - LOAD_LOOP_CYCLES,
               "fitted", "blackwell_tcgen05.load_latency");
}

static void derive_constant_cache(Derivation *d)
{
    double hit = figure_at(d, "constant_cache.latency", 0.5),
           miss = figure_at(d, "constant_cache.latency", 16), kib = NAN;
    const Measurements *all = d->measurements;
    for (const Figure *point = all->figures; point < all->figures + all->count; point++) {
        if (strcmp(point->name, "constant_cache.latency") == 0 && point->value < hit + (miss - hit) / 4)
            kib = fmax(kib, point->x);
    }
    derive_key(d, "constant.size_kib", floor(kib), "measured", "the first step of constant_cache.latency");
    derive_key(d, "constant.latency_cycles", hit, "measured", "constant_cache.latency");
    derive_key(d, "constant.miss_cycles", miss - hit, "measured", "the first step of constant_cache.latency");
}

void derive_sm(Derivation *d)
{
    derive_directly(d, "sm.max_threads", "device.sm_threads");
    derive_directly(d, "sm.max_blocks", "device.sm_blocks");
    derive_directly(d, "sm.registers", "device.sm_registers");
    derive_key(d, "sm.schedulers", scheduler_count(d), "measured", "scheduler.with_warp_0");
    derive_pipes(d);
    derive_tensor_cores(d);
    derive_tensor_memory(d);
    derive_constant_cache(d);
}
