#include "sim/cuda/stand_ins/timer.h"

#include "base/tallies.h"
#include "sim/cuda/stand_ins/trials.h"
#include "sim/model/gpu/placeholders.h"
#include "sim/model/memory/request.h"

/* The shorter of two trials has about this many instructions and sectors, if its pipeline allows. */
#define TRIAL_WORK 1e6
enum { LONGER_TRIAL = 3, TALLIES = sizeof(Counters) / sizeof(uint64_t) };

typedef struct {
    StandInTimer calls;
    Trials trials;
    KernelResult result;
} Timer;

/* A weighted sum of trials, for one plan. */
typedef struct {
    Trials *trials;
    const Plan *plan;
    uint64_t few_steps;
    double cycles;
    double tallies[TALLIES];
    SmsimError *error;
} Sum;

static void add_trial(Sum *sum, double weight, uint64_t blocks, uint64_t steps)
{
    Measurement trial;
    if (weight == 0 || sum->error->status != SMSIM_OK ||
        !trials_measure(sum->trials, sum->plan, (uint32_t)blocks, steps, &trial, sum->error))
        return;
    sum->cycles += weight * (double)(trial.cycles - trial.launch_cycles);
    for (size_t i = 0; i < TALLIES; i++)
        sum->tallies[i] += weight * (double)tally_at(&trial.counters, i * sizeof(uint64_t));
}

/* What the steps beyond the first few add to so many blocks. */
static void add_further_steps(Sum *sum, double weight, uint64_t blocks)
{
    uint64_t steps = sum->plan->steps, few = sum->few_steps, more = min_u64(steps, LONGER_TRIAL * few);
    double times = steps > few ? weight * (double)(steps - few) / (double)(more - few) : 0;
    add_trial(sum, times, blocks, more);
    add_trial(sum, -times, blocks, few);
}

static void add_blocks(Sum *sum, uint64_t blocks)
{
    bool is_short = sum->plan->steps <= LONGER_TRIAL * sum->few_steps;
    add_trial(sum, 1, blocks, is_short ? sum->plan->steps : sum->few_steps);
    if (!is_short)
        add_further_steps(sum, 1, blocks);
}

/* Until L2 is full, writes cost no DRAM traffic. That matters only where they are much of the traffic. */
static uint64_t waves_to_settle(const Plan *plan, uint64_t wave, const GpuConfig *gpu)
{
    enum { MINOR_SHARE = 8 };
    const OpenKernel *kernel = &plan->kernel;
    double read = kernel->a_step_bytes + kernel->b_step_bytes;
    if ((double)plan->steps * read > (double)MINOR_SHARE * kernel->d_bytes)
        return 1;
    return (uint64_t)ceil(gpu->l2_size_kib * 1024.0 / ((double)wave * kernel->d_bytes));
}

/* If L2 cannot hold a wave's results, a trial ends by waiting for DRAM. That wait varies, and would outweigh
 * the few steps by which two short trials differ. */
static double trial_work(const OpenKernel *kernel, uint64_t blocks, const GpuConfig *gpu)
{
    enum { TIMES_AS_LONG = 5 };
    bool waits_for_dram = (double)blocks * kernel->d_bytes > gpu->l2_dirty_fraction * gpu->l2_size_kib * 1024;
    return TRIAL_WORK * (waits_for_dram ? TIMES_AS_LONG : 1);
}

/* Returns how many blocks the sum stands for. */
static uint64_t add_grid(Sum *sum, uint64_t wave, const GpuConfig *gpu)
{
    const OpenKernel *kernel = &sum->plan->kernel;
    uint64_t blocks = plan_blocks(sum->plan), waves = blocks / wave;
    double step_work =
        (double)min_u64(blocks, wave) *
        (kernel->step_instructions + 2.0 * (kernel->a_step_bytes + kernel->b_step_bytes) / SECTOR_BYTES);
    uint64_t units = max_u64(
        (uint64_t)(trial_work(kernel, min_u64(blocks, wave), gpu) / step_work / kernel->steps_to_settle), 1);
    sum->few_steps = min_u64(sum->plan->steps, units * kernel->steps_to_settle);
    uint64_t first = waves_to_settle(sum->plan, wave, gpu);
    uint64_t further =
        max_u64(first / 2, (uint64_t)ceil(TRIAL_WORK / 2 / step_work / (double)sum->few_steps));
    if (blocks <= (first + further) * wave) {
        add_blocks(sum, blocks);
        return blocks;
    }
    double times = (double)(waves - first) / (double)further;
    add_trial(sum, 1 - times, first * wave, sum->few_steps);
    add_trial(sum, times, (first + further) * wave, sum->few_steps);
    add_further_steps(sum, (double)waves, wave);
    /* The last wave lasts as long as its busiest SM. */
    uint64_t rest =
        min_u64(wave, round_up((uint32_t)(blocks % wave), round_up(gpu->gpu_sms, kernel->cluster_blocks)));
    if (rest)
        add_blocks(sum, rest);
    return waves * wave + rest;
}

static void describe_kernel(KernelResult *result, const Plan *plan, const Measurement *probe)
{
    uint32_t cluster = plan->kernel.cluster_blocks;
    result->kernel =
        (Kernel){.grid = {(uint32_t)min_u64(plan_blocks(plan), INT32_MAX / cluster * cluster), 1, 1},
                 .block = {plan->kernel.threads, 1, 1},
                 .shared_bytes = probe->shared_bytes,
                 .registers = probe->registers,
                 .barriers = probe->barriers,
                 .choices.cluster = {cluster > 1 ? cluster : 0, cluster > 1, cluster > 1}};
    result->occupancy = probe->occupancy;
    result->used_control_bits = probe->used_control_bits;
    result->launch_cycles = probe->launch_cycles;
}

static bool add_launch(Timer *timer, const Plan *plan, SmsimError *error)
{
    const GpuConfig *gpu = &timer->trials.bench.config->values;
    KernelResult *result = &timer->result;
    uint32_t cluster = plan->kernel.cluster_blocks;
    /* Only the compiled kernel says how many of its blocks an SM holds. */
    Measurement probe;
    if (!trials_measure(&timer->trials, plan, cluster, 1, &probe, error))
        return false;
    if (!result->end_cycle)
        describe_kernel(result, plan, &probe);
    uint64_t wave = wave_blocks(&probe.occupancy, gpu);
    Sum sum = {.trials = &timer->trials, .plan = plan, .error = error};
    double share = (double)plan_blocks(plan) / (double)add_grid(&sum, wave, gpu);
    result->end_cycle += probe.launch_cycles + (Cycle)fmin(fmax(round(sum.cycles), 1), 0x1p52);
    for (size_t i = 0, at = 0; i < TALLIES; i++, at += sizeof(uint64_t))
        tally_set(&result->counters, at,
                  tally_at(&result->counters, at) +
                      (uint64_t)fmin(fmax(round(sum.tallies[i] * share), 0), 0x1p56));
    return error->status == SMSIM_OK;
}

static const KernelResult *time_call(StandInTimer *calls, const Kernel *stand_in, SmsimError *error)
{
    Timer *timer = (Timer *)calls;
    KernelResult *result = &timer->result;
    Problem problem;
    if (!problem_decode(stand_in->problem, &problem)) {
        error_set(error, SMSIM_BAD_INPUT, place_of(stand_in->path),
                  "Check the call's sizes. If this is a trace, record it again.",
                  "%.200s has sizes that no GPU could hold", stand_in->name);
        return NULL;
    }
    Plan plans[MOST_PLANS];
    size_t count = plans_for(&problem, &timer->trials.bench.config->values, plans);
    *result = (KernelResult){0};
    timer->trials.bench.caller = stand_in->name;
    for (size_t i = 0; i < count; i++) {
        if (!add_launch(timer, &plans[i], error))
            return NULL;
    }
    result->counters.warp_cycles = 0;
    for (int stall = 0; stall < STALL_COUNT; stall++)
        result->counters.warp_cycles += result->counters.stalls[stall];
    return result;
}

StandInTimer *stand_in_timer_new(const Config *config, const SmsimOptions *options)
{
    Timer *timer = alloc_uninitialised(1, sizeof *timer);
    *timer =
        (Timer){.calls = {time_call}, .trials.bench = {.config = config, .is_cold = options->cold_cache}};
    return &timer->calls;
}

void stand_in_timer_free(StandInTimer *timer)
{
    if (timer)
        trials_free(&((Timer *)timer)->trials);
    free(timer);
}
