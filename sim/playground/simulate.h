/* What the playground's worker calls. Each returns JSON that stays valid until the next call. */
#ifndef SMSIM_PLAYGROUND_SIMULATE_H
#define SMSIM_PLAYGROUND_SIMULATE_H

#include <stdint.h>

/* Gives a report's run, or an object with `error`. `settings` has a KEY=VALUE on each line. The last three
 * are for a listing, and otherwise 0. */
const char *playground_simulate(const char *path, const char *gpu, const char *settings, uint32_t warps,
                                uint32_t blocks, uint32_t repeat);

/* The worker supplies this. The share is from 0 to 1. */
void playground_tell_progress(double share);

#endif
