#include "sim/engine/sampling/work.h"

#include <math.h>

/* Typical cycles of an SM for one of each. They are the same for every GPU, so that the sample is too. */
static const double costs[WORK_KINDS] = {
    [WORK_PLAIN] = 0.25,       [WORK_FP64] = 2,       [WORK_SFU] = 2,      [WORK_TENSOR] = 4,
    [WORK_MEMORY] = 1,         [WORK_CONTROL] = 0.25, [WORK_SECTORS] = 1,  [WORK_SHARED_PASSES] = 1,
    [WORK_ATOMIC_REPEATS] = 2, [WORK_CHAIN] = 1,      [WORK_OVERHANG] = 1, [WORK_MISSES] = 3};

WorkKind work_kind_of(SassClass class)
{
    switch (class) {
    case SASS_FP64:
    case SASS_CONVERT64: return WORK_FP64;
    case SASS_SFU: return WORK_SFU;
    case SASS_MMA: return WORK_TENSOR;
    case SASS_SHUFFLE:
    case SASS_LOAD:
    case SASS_STORE:
    case SASS_ATOMIC:
    case SASS_REDUCTION:
    case SASS_ASYNC_COPY:
    case SASS_TEXTURE: return WORK_MEMORY;
    case SASS_BRANCH:
    case SASS_CONVERGENCE:
    case SASS_SLEEP:
    case SASS_NOP:
    case SASS_HOPPER_ASYNC: return WORK_CONTROL;
    default: return WORK_PLAIN;
    }
}

Work work_of_block(const BlockWork *block, uint32_t blocks_per_sm)
{
    enum { INSTRUCTION_LATENCY = 3, REQUEST_LATENCY = 100 };
    Work work = {.of = {[WORK_SECTORS] = (double)block->global_sectors,
                        [WORK_SHARED_PASSES] = (double)block->shared_passes,
                        [WORK_ATOMIC_REPEATS] = (double)block->atomic_repeats}};
    for (SassClass class = 0; class < SASS_CLASS_COUNT; class ++)
        work.of[work_kind_of(class)] += (double)block->by_class[class];
    double latency = INSTRUCTION_LATENCY +
                     REQUEST_LATENCY * ratio((double)block->global_requests, (double)block->instructions);
    work.of[WORK_CHAIN] = (double)block->longest_warp_instructions * latency / blocks_per_sm;
    return work;
}

void work_add(Work *sum, const Work *more, double times)
{
    for (int kind = 0; kind < WORK_KINDS; kind++)
        sum->of[kind] += times * more->of[kind];
}

double work_instructions(const Work *work)
{
    double instructions = 0;
    for (int kind = 0; kind < WORK_INSTRUCTION_KINDS; kind++)
        instructions += work->of[kind];
    return instructions;
}

double work_progress(const Work *work)
{
    return work_instructions(work) - work->of[WORK_CONTROL];
}

bool work_has_much_traffic(const Work *work)
{
    const double sectors_per_instruction = 0.25;
    return work->of[WORK_SECTORS] > sectors_per_instruction * work_instructions(work);
}

double work_effort(const Work *work)
{
    return work_instructions(work) + 0.5 * work->of[WORK_SECTORS];
}

double work_cost(const Work *work)
{
    double cost = 0;
    for (int kind = 0; kind < WORK_KINDS; kind++)
        cost += costs[kind] * work->of[kind];
    return cost;
}

double work_distance(const Work *a, const Work *b)
{
    double apart = 0, whole = 0;
    for (int kind = 0; kind < WORK_KINDS; kind++) {
        apart += costs[kind] * fabs(a->of[kind] - b->of[kind]);
        whole += costs[kind] * fmax(a->of[kind], b->of[kind]);
    }
    return ratio(apart, whole);
}
