/* The launches of a kernel with one set of sizes are a series. A launch needs no simulation once others of
 * its series with like work have been simulated, on a GPU that they had to themselves. Ever fewer of them are
 * simulated again, which narrows the interval. */
#ifndef SMSIM_SAMPLING_REPEATS_H
#define SMSIM_SAMPLING_REPEATS_H

#include "sim/engine/sampling/counts.h"
#include "sim/engine/sampling/interval.h"
#include "sim/engine/sampling/work.h"

typedef struct {
    Work work;
    bool knows_misses;
} LaunchWork;

typedef struct {
    LaunchWork work;
    Interval time; /* from its first block's dispatch */
    LaunchCounts counts;
    uint64_t uses;
} SimulatedLaunch;

typedef struct {
    SimulatedLaunch *simulated; /* the latest ones, oldest first */
    size_t count;
    uint64_t launches;
    double survey_effort;
    bool was_announced;
} Series;

/* Zero-initialise it. */
typedef struct {
    Series **series;
    size_t count;
    size_t capacity;
    Map by_launch; /* from 1 */
} Repeats;

Series *repeats_series(Repeats *repeats, const Kernel *kernel);
void repeats_free(Repeats *repeats);

/* Takes over the counts. */
void series_add(Series *series, SimulatedLaunch launch);
/* Returns the latest launch that is like this one, or NULL if this one is to be simulated. */
const SimulatedLaunch *series_predict(Series *series, const LaunchWork *work, Interval *time);

#endif
