/* Which launches of a kernel that is launched again and again need no simulation. Once two in a row agree,
 * more and more are left out between those that are simulated; one that disagrees starts it over. */
#ifndef SMSIM_ENGINE_REPEATS_H
#define SMSIM_ENGINE_REPEATS_H

#include "base/map.h"
#include "sim/model/stats/result.h"

typedef struct {
    const KernelResult *model; /* the latest that was simulated */
    double drift_cycles;       /* from the one before it */
    uint32_t interval;
    uint32_t skips_left;
} Series;

/* Zero-initialise it. */
typedef struct {
    Series *series;
    size_t count;
    size_t capacity;
    Map by_launch; /* from 1 */
} Repeats;

/* Of the launches with this kernel and these sizes. It holds until the next call. */
Series *repeats_series(Repeats *repeats, const Kernel *kernel);
void repeats_free(Repeats *repeats);

/* The result must stay where it is. */
void series_add_simulated(Series *series, const KernelResult *result);
bool series_has_such_work(const Series *series, uint64_t instructions);

#endif
