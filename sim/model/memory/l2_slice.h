/* One slice of L2, for L2's own files.
 *
 * A hit only books the slice's port. A miss takes a miss entry until its data has come, and so does a
 * write-back while DRAM has no room for it. A request that needs an entry and finds none free stalls the
 * slice: all that come after it wait in order, hits too. SMs feel that as they run out of requests in flight.
 */
#ifndef SMSIM_MEMORY_L2_SLICE_H
#define SMSIM_MEMORY_L2_SLICE_H

#include "sim/model/memory/l2.h"
#include "sim/model/memory/tags.h"
#include "sim/model/policies/hooks.h"

typedef struct WrittenBytes WrittenBytes;

enum { SUMMED_LINES = 4 };

/* A line whose floating-point updates wait for each other's sums. */
typedef struct {
    uint64_t line;
    Port adder;
} SummedLine;

struct L2Slice {
    Port port;
    uint32_t used_entries;
    uint32_t number; /* among all partitions' slices */
    RecordList stalled;
    TagArray tags;
    WrittenBytes *written;
    PolicyUnit *policies;
    SummedLine summed[SUMMED_LINES];
};

typedef struct {
    uint32_t next;
    Request request;
    L2Visit visit;
    Cycle arrival;
} StalledVisit;

void slice_open(const L2 *l2, L2Slice *slice);
void slice_free(L2Slice *slice);

/* A slice gets its storage on first use. */
static inline L2Slice *slice_at(L2 *l2, uint32_t partition, L2Location location)
{
    L2Slice *slice = &l2->slices[partition * l2->layout.partition_slices.value + location.slice];
    if (RARELY(!slice->tags.words))
        slice_open(l2, slice);
    return slice;
}

static inline L2Line *slice_line(const L2Slice *slice, uint32_t position)
{
    return tags_data(&slice->tags, position);
}

/* NULL if the line is absent. It does not count as a use. */
static inline L2Line *slice_peek(L2Slice *slice, L2Location location, uint64_t line)
{
    uint32_t position = tags_peek(&slice->tags, location.set, line);
    return position == NO_POSITION ? NULL : slice_line(slice, position);
}

/* The position of the line to clean after one in this set has become dirty, or NO_POSITION. */
static inline uint32_t slice_excess_dirty_line(const L2 *l2, const L2Slice *slice, uint32_t set)
{
    union {
        L2Line line;
        uint64_t bits;
    } dirty = {.line = {.dirty = ALL_SECTORS}};
    return l2->dirty_ways < l2->config->l2_ways
               ? tags_oldest_beyond(&slice->tags, set, dirty.bits, l2->dirty_ways)
               : NO_POSITION;
}

/* Returns when the port starts to read that many sectors. */
Cycle slice_reserve_read(L2 *l2, L2Slice *slice, uint32_t sectors, Cycle now);
/* Finds or makes the request's line, and writes back the one that it evicts. */
TagLookup slice_look_up(L2 *l2, L2Slice *slice, const L2Visit *visit, Cycle now);
/* As slice_look_up, but a plug-in may choose the insertion and the victim. NULL if the load bypasses L2. */
L2Line *slice_claim_line(L2 *l2, L2Slice *slice, const L2Visit *visit, Cycle now);

/* Whether the request needs a miss entry, and none is free. */
bool slice_lacks_entry_for(L2 *l2, L2Slice *slice, const L2Visit *visit);
/* Whether a request that arrives now must wait. */
static inline bool slice_is_stalled_for(L2 *l2, L2Slice *slice, const L2Visit *visit)
{
    return RARELY(slice->stalled.first || slice->used_entries >= l2->miss_entries) &&
           (slice->stalled.first || slice_lacks_entry_for(l2, slice, visit));
}
void slice_stall(L2 *l2, L2Slice *slice, L2Visit *visit, Cycle now);
/* Serves visit->sectors in the line's home slice. Returns when the answer may leave it, or QUEUED. */
Cycle slice_serve(L2 *l2, L2Slice *slice, L2Visit *visit, Cycle now);

/* Where the visit's answer goes if it comes later. A copy that waits for it gets its entry here. */
Recipient visit_recipient(L2 *l2, L2Visit *visit);
/* Makes the sectors invalid in every partition but the home and `kept_partition`. */
void l2_drop_copies(L2 *l2, L2Location location, uint64_t line, uint32_t sectors, uint32_t kept_partition);

/* From l2_policies.c. */
L2Line *l2_claim_line_by_policy(L2 *l2, L2Slice *slice, const L2Visit *visit, Cycle now);
/* applypriority and discard. */
void l2_change_line(L2 *l2, const L2Visit *visit);
/* What follows a request's lookup: persisting, the rest of a 256-byte fetch, and a plug-in's prefetcher. */
void l2_follow_up(L2 *l2, const L2Visit *visit, Cycle now);

#endif
