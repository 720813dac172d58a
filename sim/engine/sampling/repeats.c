#include "sim/engine/sampling/repeats.h"

#include "base/checksum.h"

enum { MOST_KEPT = 48, MOST_AVERAGED = 6, FIRST_USES = 16 };
#define LIKE_LAUNCHES 0.04
/* A launch of this much effort is so long that one of it is enough, even the first, which finds the TLB and
 * the code's lines cold. */
#define LONG_LAUNCH_EFFORT 12e6

Series *repeats_series(Repeats *repeats, const Kernel *kernel)
{
    const uint32_t sizes[] = {kernel->shared_bytes, kernel->registers, kernel_cluster_blocks(kernel),
                              kernel->choices.carveout, kernel->variant};
    uint64_t key = checksum_add(checksum_of(kernel->name), sizes, sizeof sizes);
    key = checksum_add(checksum_add(key, kernel->grid, sizeof kernel->grid), kernel->block,
                       sizeof kernel->block);
    uint32_t *number = map_slot(&repeats->by_launch, key);
    if (!*number) {
        repeats->series =
            alloc_reserve(repeats->series, &repeats->capacity, repeats->count + 1, sizeof(Series *));
        repeats->series[repeats->count++] = alloc_zeroed(1, sizeof(Series));
        *number = (uint32_t)repeats->count;
    }
    return repeats->series[*number - 1];
}

void repeats_free(Repeats *repeats)
{
    for (size_t i = 0; i < repeats->count; i++) {
        Series *series = repeats->series[i];
        for (size_t j = 0; j < series->count; j++)
            launch_counts_free(&series->simulated[j].counts);
        free(series->simulated);
        free(series);
    }
    free(repeats->series);
    map_free(&repeats->by_launch);
}

/* Misses are compared only if both know theirs. */
static Work comparable(const LaunchWork *work, const LaunchWork *other)
{
    Work copy = work->work;
    copy.of[WORK_MISSES] *= work->knows_misses && other->knows_misses;
    return copy;
}

static double distance_between(const LaunchWork *a, const LaunchWork *b)
{
    Work left = comparable(a, b), right = comparable(b, a);
    return work_distance(&left, &right);
}

static bool is_long(const LaunchWork *work)
{
    return work_effort(&work->work) >= LONG_LAUNCH_EFFORT;
}

void series_add(Series *series, SimulatedLaunch launch)
{
    if (series->launches == 1 && !is_long(&launch.work)) {
        launch_counts_free(&launch.counts);
        return;
    }
    if (series->count == MOST_KEPT) {
        launch_counts_free(&series->simulated[0].counts);
        memmove(series->simulated, series->simulated + 1, --series->count * sizeof launch);
    }
    series->simulated = alloc_resize(series->simulated, series->count + 1, sizeof launch);
    series->simulated[series->count++] = launch;
}

/* Each is scaled to this launch's cost. That may be wrong by as much as their work differs. */
static Interval average(SimulatedLaunch *const *like, size_t count, const LaunchWork *work)
{
    double cycles[MOST_AVERAGED], mean = 0, variance = 0, inherited = 0, distance = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) {
        Work own = comparable(work, &like[i]->work), other = comparable(&like[i]->work, work);
        cycles[i] = like[i]->time.cycles * (work_cost(&other) > 0 ? work_cost(&own) / work_cost(&other) : 1);
        mean += cycles[i] / n;
        inherited += like[i]->time.uncertainty / n;
        distance += work_distance(&own, &other) / n;
    }
    for (size_t i = 0; i < count && count > 1; i++)
        variance += pow(cycles[i] - mean, 2) / (n - 1);
    double scatter = student_t(n - 1) * sqrt(variance / n);
    return (Interval){mean, hypot(hypot(scatter, inherited), hypot(distance, LEAST_UNCERTAINTY) * mean)};
}

const SimulatedLaunch *series_predict(Series *series, const LaunchWork *work, Interval *time)
{
    SimulatedLaunch *like[MOST_AVERAGED];
    size_t count = 0;
    for (size_t i = series->count; i-- && count < MOST_AVERAGED;) {
        if (distance_between(work, &series->simulated[i].work) <= LIKE_LAUNCHES)
            like[count++] = &series->simulated[i];
    }
    if (count < (is_long(work) ? 1U : 2U) || like[0]->uses >= (uint64_t)FIRST_USES
                                                                  << 2 * (count - min_u64(count, 2)))
        return NULL;
    like[0]->uses++;
    *time = average(like, count, work);
    return like[0];
}
