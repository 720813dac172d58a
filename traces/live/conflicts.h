/* Finds a word that one warp writes and another reads, with nothing to say which comes first. Only reads that
 * steer a path count. If one execution has no such word, every order of the warps gives the same steps. */
#ifndef SMSIM_LIVE_CONFLICTS_H
#define SMSIM_LIVE_CONFLICTS_H

#include "base/sparse.h"
#include "traces/stream.h"

enum { ACCESSOR_LAUNCHES = 1 << 16 };

/* Two warps of a block are in order if they have passed different numbers of barriers. The numbers wrap
 * round. */
typedef struct {
    uint64_t launch : 16; /* from 1 */
    uint64_t block : 24;
    uint64_t barriers : 16;
    uint64_t warp : 6;
    uint64_t other_warps : 1; /* have read it too */
    uint64_t other_blocks : 1;
} Accessor;

/* Who last wrote and read each word of one memory. Zero-initialise it. */
typedef struct {
    SparseArray sides[2]; /* of reads and of writes */
} Shadow;

typedef struct {
    bool within_launch;
    uint32_t
        other_launch; /* the latest that it met, or 0; whether they were in order is for the caller to say */
} Conflicts;

Conflicts shadow_access(Shadow *shadow, Accessor accessor, const WarpStep *step, uint32_t lane_bytes,
                        bool reads, bool writes);
void shadow_free(Shadow *shadow);

#endif
