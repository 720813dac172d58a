#include "sim/engine/sampling/wave_plan.h"

#include "base/alloc.h"

#include <math.h>

enum { USUAL_STRETCHES = 12, MOST_STRETCHES_AT_FIRST = 64 };
/* About a second's simulation, which is not worth saving. */
#define CHEAP_INSTRUCTIONS 3e6
/* The standard error that the number of stretches aims at. */
#define WANTED_ERROR 0.009

/* From the steps between neighbours, as a trend across the grid is followed and causes no error. */
static double variance(const WavePlan *plan)
{
    return ratio(plan->sum_of_squared_steps, 2 * (double)plan->stretches);
}

static uint64_t begin_stratum(WavePlan *plan, Cycle now)
{
    double mean = ratio(plan->sum_of_wave_cycles, (double)plan->stretches);
    double stretches =
        fmax((double)plan->least_stretches, ratio(variance(plan), pow(mean * WANTED_ERROR, 2)));
    uint64_t length = max_u64((uint64_t)ceil((double)plan->waves / stretches), plan->stretch_waves);
    length = plan->waves_left < length + plan->stretch_waves ? plan->waves_left : length;
    plan->waves_left -= length;
    plan->gap_waves = length - min_u64(length, plan->stretch_waves);
    /* At a scattered place, so that a grid's own period does not bias it. */
    plan->gap_waves_after = scramble(plan->stretches + 1) % (plan->gap_waves + 1);
    plan->waves_into_stretch = 0;
    plan->timed_from = now;
    return plan->gap_waves - plan->gap_waves_after;
}

uint64_t wave_plan_begin(WavePlan *plan, uint64_t waves, WaveCost cost, Cycle now)
{
    *plan = (WavePlan){.waves = waves, .waves_left = waves, .latest_wave_cycles = cost.cycles};
    double affordable_waves = CHEAP_INSTRUCTIONS / cost.instructions;
    if (affordable_waves < 1) {
        plan->stretch_waves = 1;
        plan->least_stretches = max_u64(1, (uint64_t)(USUAL_STRETCHES * affordable_waves));
    } else {
        plan->stretch_waves =
            max_u64(2, (uint64_t)fmin(2 * cost.waves_to_fill_l2, (double)waves / (3 * USUAL_STRETCHES)));
        plan->least_stretches = (uint64_t)fmin(
            fmax(affordable_waves / (double)plan->stretch_waves, USUAL_STRETCHES), MOST_STRETCHES_AT_FIRST);
    }
    if ((double)waves <= affordable_waves)
        plan->waves_left = 0;
    return begin_stratum(plan, now);
}

uint64_t wave_plan_next(WavePlan *plan, Cycle now)
{
    if (!plan->waves_left && !plan->gap_waves)
        return 0;
    uint64_t warming_waves = plan->stretch_waves / 2;
    if (++plan->waves_into_stretch == warming_waves)
        plan->timed_from = now;
    if (plan->waves_into_stretch < plan->stretch_waves)
        return 0;
    double wave_cycles = (double)(now - plan->timed_from) / (double)(plan->stretch_waves - warming_waves);
    plan->stretches++;
    plan->sum_of_wave_cycles += wave_cycles;
    plan->sum_of_squared_steps += pow(wave_cycles - plan->latest_wave_cycles, 2);
    plan->latest_wave_cycles = wave_cycles;
    plan->sum_of_squared_gaps += pow((double)plan->gap_waves, 2);
    plan->skipped_cycles += (double)plan->gap_waves * wave_cycles;
    uint64_t rest_of_gap = plan->gap_waves_after;
    return rest_of_gap + begin_stratum(plan, now);
}

double wave_plan_uncertainty(const WavePlan *plan)
{
    static const double student_t[] = {0, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.2};
    return student_t[min_u64(plan->stretches, COUNT_OF(student_t) - 1)] *
           sqrt(variance(plan) * plan->sum_of_squared_gaps);
}
