#include "sim/studies/validate/departure.h"

#include "sim/model/memory/request.h"
#include "sim/model/stats/metrics.h"

#include <math.h>

#define LEAST_DEPARTURE 0.05
/* A count that is small beside the kernel's instructions is held to this share of them, not to itself. */
#define LEAST_SHARE_OF_INSTRUCTIONS 0.01

typedef struct {
    double instructions;
    double stall_cycles; /* for each issue */
} Scales;

/* Rates and percentages of peak only restate the cycles, so they get 0. So do the counts of pipes, which
 * hardware divides up in another way, and the total of shared memory's passes, where it also counts shuffles
 * and reads of a thread's index. */
static double departure_of(const char *name, Pair pair, Scales scales)
{
    double difference = fabs(pair.simulated - pair.hardware);
    if (starts_with(name, STALL_METRIC_PREFIX))
        return ratio(difference, scales.stall_cycles);
    if (ends_with(name, "hit_rate.pct"))
        return difference / 100;
    if (!ends_with(name, ".sum") || starts_with(name, "gpu__") ||
        starts_with(name, "sm__inst_executed_pipe_") || ends_with(name, "wavefronts_mem_shared.sum"))
        return 0;
    double least =
        LEAST_SHARE_OF_INSTRUCTIONS * scales.instructions * (strstr(name, "bytes") ? SECTOR_BYTES : 1);
    return ratio(difference, fmax(fmax(pair.simulated, pair.hardware), least));
}

size_t largest_departure(const ComparedKernel *kernel)
{
    const Pair *counters = kernel->counters;
    double simulated_stalls = 0, measured_stalls = 0, instructions = 0;
    for (size_t i = 0; i < metric_count; i++) {
        if (isnan(counters[i].hardware))
            continue;
        bool is_stall = starts_with(metrics[i].name, STALL_METRIC_PREFIX);
        simulated_stalls += is_stall ? counters[i].simulated : 0;
        measured_stalls += is_stall ? counters[i].hardware : 0;
        if (ends_with(metrics[i].name, "__inst_executed.sum"))
            instructions = counters[i].hardware;
    }
    Scales scales = {instructions, fmax(simulated_stalls, measured_stalls)};
    size_t largest = metric_count;
    double most = LEAST_DEPARTURE;
    for (size_t i = 0; i < metric_count; i++) {
        double departure =
            isnan(counters[i].hardware) ? 0 : departure_of(metrics[i].name, counters[i], scales);
        largest = departure > most ? i : largest;
        most = fmax(most, departure);
    }
    return largest;
}
