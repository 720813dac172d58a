#include "sim/engine/sampling/sampling.h"

#include "base/tallies.h"
#include "sim/engine/sampling/few_sms.h"
#include "sim/engine/sampling/repeats.h"
#include "sim/engine/sampling/skipping.h"
#include "sim/model/gpu/placeholders.h"

#include <math.h>

enum { LEAST_WARM_WAVES = 3 };
/* With less traffic than this share of DRAM's bandwidth, it hardly matters when L2 fills. */
#define LIGHT_TRAFFIC 0.2
#define FILLS_TO_BE_WARM 1.25

typedef struct {
    Sampler calls;
    Repeats repeats;
} Sampling;

static Cycle scaled(Cycle cycles, double factor)
{
    return (Cycle)llround((double)cycles * factor);
}

/* A trace can be read again, so a launch whose work differs is simulated after all. A program's has then run.
 */
static void begin_launch(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now)
{
    run->sample = alloc_zeroed(1, sizeof(GridSample));
    Series *series = repeats_series(&((Sampling *)sampler)->repeats, run->kernel);
    uint64_t instructions = 0;
    if (!series->skips_left || !skip_launch(gpu, run, now, &instructions))
        return;
    bool differs = instructions && !series_has_such_work(series, instructions);
    series->skips_left = differs ? 0 : series->skips_left - 1;
    if (differs && !gpu->workload->feed)
        return;
    const KernelResult *model = series->model;
    double factor = differs ? (double)instructions / (double)model->counters.warp_instructions : 1;
    Cycle model_cycles = kernel_cycles(model) - model->launch_cycles;
    run->result.counters = model->counters;
    counters_scale(&run->result.counters, factor);
    run->result.used_control_bits = model->used_control_bits;
    run->result.estimate =
        (Estimate){.method = ESTIMATE_FROM_LAUNCH,
                   .uncertainty_cycles = model->estimate.uncertainty_cycles + series->drift_cycles +
                                         fabs(factor - 1) * (double)model_cycles};
    placeholders_begin(gpu, run, gpu->config->block_launch_cycles + scaled(model_cycles, factor), 1);
}

/* Returns false while L2 is still filling in a way that will change the kernel's speed. */
static bool is_warm(const Gpu *gpu, const KernelRun *run, WaveCost *cost, Cycle now)
{
    const GridSample *sample = run->sample;
    const Counters *traffic = &run->result.counters;
    double waves = (double)sample->dispatched / (double)sample->wave_blocks;
    double new_bytes = (double)(traffic->dram_read_bytes + traffic->l2_sectors[ACCESS_STORE] * SECTOR_BYTES);
    double fills = new_bytes / (gpu->config->l2_size_kib * 1024.0);
    double peak_bytes = gpu->config->dram_bandwidth_gbs * (double)(now - run->first_dispatch) /
                        config_cycles_of_ns(gpu->config, 1);
    bool matters = !sample->few_sms && new_bytes > LIGHT_TRAFFIC * peak_bytes &&
                   fills * (double)sample->blocks / (double)sample->dispatched > 0.5;
    *cost = (WaveCost){(double)(now - sample->latest_wave_cycle),
                       (double)kernel_run_instructions(run) / (waves - 1), matters ? waves / fills : 0};
    return waves >= LEAST_WARM_WAVES && (!matters || fills >= FILLS_TO_BE_WARM);
}

/* The last whole wave and the rest are always simulated, as the GPU empties then. */
static uint64_t waves_to_skip(const Gpu *gpu, KernelRun *run, Cycle now)
{
    GridSample *sample = run->sample;
    if (sample->warm_blocks)
        return wave_plan_next(&sample->plan, now);
    WaveCost cost;
    uint64_t waves_left = (sample->blocks - sample->dispatched) / sample->wave_blocks;
    if (!waves_left || !is_warm(gpu, run, &cost, now))
        return 0;
    sample->warm_blocks = sample->dispatched;
    sample->traffic_when_warm = run->result.counters;
    return wave_plan_begin(&sample->plan, waves_left - 1, cost, now);
}

static void block_sent(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now)
{
    (void)sampler;
    GridSample *sample = run->sample;
    if (run->reader->scope != SCOPE_BLOCK || run->launch.cluster_blocks)
        return;
    if (!sample->blocks) {
        sample->blocks = kernel_grid_blocks(run->kernel);
        sample->wave_blocks = (uint64_t)gpu->config->gpu_sms * run->result.occupancy.blocks_per_sm;
    }
    sample->dispatched++;
    sample->dispatched_to_few += (sample->dispatched - 1) % gpu->config->gpu_sms < 2;
    uint64_t skipped = 0;
    if (sample->dispatched % sample->wave_blocks == 0) {
        skipped = waves_to_skip(gpu, run, now) * sample->wave_blocks;
        sample->latest_wave_cycle = now;
    }
    sample->skipped += skipped;
    skip_blocks(gpu, run, sample->few_sms ? few_sms_blocks_between(run, skipped) : skipped, now);
    if (run->blocks_read == kernel_grid_blocks(run->kernel))
        run->skipped_cycles = (Cycle)llround(sample->plan.skipped_cycles);
}

static void look(Sampler *sampler, Gpu *gpu, Cycle now)
{
    (void)sampler;
    KernelRun *run = gpu->front_end.running;
    if (run && run->sample && run->sample->dispatched)
        few_sms_check(gpu, run, now);
}

/* The warm-up's traffic is not typical, so what was skipped is taken to be like what came after. */
static void extend_traffic(Counters *traffic, const GridSample *sample)
{
    double factor = (double)sample->skipped / (double)(sample->dispatched - sample->warm_blocks);
    Counters more = *traffic, warm_up = sample->traffic_when_warm;
    counters_scale(&more, factor);
    counters_scale(&warm_up, factor);
    counters_add(traffic, &more);
    tallies_subtract(traffic, &warm_up, sizeof warm_up);
}

static void scale_counts(Sampler *sampler, KernelRun *run)
{
    (void)sampler;
    const GridSample *sample = run->sample;
    if (!run->result.finished || (!sample->skipped && !sample->few_sms))
        return;
    double simulated = (double)kernel_run_instructions(run);
    double factor = (simulated - sample->dropped_instructions) / simulated *
                    (double)kernel_grid_blocks(run->kernel) / (double)sample->dispatched;
    run->result.estimate =
        (Estimate){sample->few_sms ? ESTIMATE_FROM_SMS : ESTIMATE_FROM_WAVES, (uint64_t)simulated,
                   wave_plan_uncertainty(&sample->plan) + (sample->few_sms ? few_sms_uncertainty(run) : 0)};
    timed_program_scale_counts(&run->launch.program, factor);
    counters_scale(&run->launch.sm_counters->counters, factor);
    if (sample->few_sms)
        counters_scale(&run->result.counters, factor);
    else
        extend_traffic(&run->result.counters, sample);
}

static void end_launch(Sampler *sampler, Gpu *gpu, KernelRun *run)
{
    KernelResult *result = &run->result;
    few_sms_end(gpu, run);
    if (result->estimate.method == ESTIMATE_NONE)
        result->estimate.simulated_instructions = result->counters.warp_instructions;
    /* Each state was rounded on its own. */
    result->counters.warp_cycles = 0;
    for (int stall = 0; stall < STALL_COUNT; stall++)
        result->counters.warp_cycles += result->counters.stalls[stall];
    if (result->estimate.method != ESTIMATE_FROM_LAUNCH)
        series_add_simulated(repeats_series(&((Sampling *)sampler)->repeats, run->kernel), result);
    free(run->sample);
}

Sampler *sampling_new(void)
{
    Sampling *sampling = alloc_zeroed(1, sizeof *sampling);
    sampling->calls = (Sampler){begin_launch, block_sent, NULL, scale_counts, end_launch, look, 0};
    return &sampling->calls;
}

void sampling_free(Sampler *sampler)
{
    if (sampler)
        repeats_free(&((Sampling *)sampler)->repeats);
    free(sampler);
}
