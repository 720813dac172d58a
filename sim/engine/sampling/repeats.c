#include "sim/engine/sampling/repeats.h"

#include "base/alloc.h"

#include <math.h>

enum { LONGEST_INTERVAL = 64 };
#define AGREEMENT 0.015

Series *repeats_series(Repeats *repeats, const Kernel *kernel)
{
    const uint32_t sizes[] = {kernel->grid[0],  kernel->grid[1],  kernel->grid[2],     kernel->block[0],
                              kernel->block[1], kernel->block[2], kernel->shared_bytes};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        key = (key + sizes[i]) * 0x9e3779b97f4a7c15ULL;
    for (const char *c = kernel->name; *c; c++)
        key = (key + (uint8_t)*c) * 0x9e3779b97f4a7c15ULL;
    uint32_t *number = map_slot(&repeats->by_launch, key);
    if (!*number) {
        repeats->series =
            alloc_reserve(repeats->series, &repeats->capacity, repeats->count + 1, sizeof(Series));
        repeats->series[repeats->count++] = (Series){0};
        *number = (uint32_t)repeats->count;
    }
    return &repeats->series[*number - 1];
}

void repeats_free(Repeats *repeats)
{
    free(repeats->series);
    map_free(&repeats->by_launch);
}

static bool agree(uint64_t a, uint64_t b)
{
    return fabs((double)a - (double)b) <= AGREEMENT * (double)b;
}

bool series_has_such_work(const Series *series, uint64_t instructions)
{
    return agree(instructions, series->model->counters.warp_instructions);
}

void series_add_simulated(Series *series, const KernelResult *result)
{
    const KernelResult *before = series->model;
    bool is_steady = before && agree(kernel_cycles(result), kernel_cycles(before)) &&
                     series_has_such_work(series, result->counters.warp_instructions);
    series->drift_cycles = before ? fabs((double)kernel_cycles(result) - (double)kernel_cycles(before)) : 0;
    series->skips_left = series->interval =
        is_steady ? min_u32(max_u32(2 * series->interval, 2), LONGEST_INTERVAL) : 0;
    series->model = result;
}
