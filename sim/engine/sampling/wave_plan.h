/* Which waves of a large grid to simulate, and what the others would have taken. A wave is as many blocks as
 * the GPU holds at once.
 *
 *     [ head ][ ..... w## .. ][ . w## ...... ] ... [ heavy ] ... [ ... w## . ][ tail ]
 *
 * The grid is cut into strata, each with a stretch of simulated waves at a scattered place. A stretch's first
 * waves (w) refill the SMs, and the others (#) are measured. A further stretch goes wherever the work is
 * unlike that of every measured wave. A wave that is left out gets the time of the measured ones that are
 * nearest in work and in place. */
#ifndef SMSIM_SAMPLING_WAVE_PLAN_H
#define SMSIM_SAMPLING_WAVE_PLAN_H

#include "sim/engine/sampling/interval.h"
#include "sim/engine/sampling/work.h"

typedef struct {
    double read;
    double written;
} DramBytes;

typedef struct {
    Work work;
    double longest_cost; /* of a wave whose blocks were all as heavy as its heaviest */

    bool is_simulated;
    bool is_measured;
    bool may_outlast; /* one of its blocks may still run when the grid's last has ended */

    /* Of a simulated wave: from the mean cycle at which its blocks were sent to that of the next such wave.
     * Each of those took the place of one of these, so this is how long a place was held. */
    double cycles;
    DramBytes dram;     /* that moved while its blocks were being sent */
    bool was_disturbed; /* by another kernel or a very long block, which held some places */
} Wave;

/* Give the waves their work, and zero the rest. Returns the effort of those that it chooses to simulate. */
double wave_plan_choose(Wave *waves, size_t count);
/* What to add for the others, once the simulated ones have their times. */
Interval wave_plan_estimate(const Wave *waves, size_t count);
/* Likewise. The first waves are no guide to these, as L2 writes nothing back until it has filled. */
DramBytes wave_plan_dram_bytes(const Wave *waves, size_t count);

#endif
