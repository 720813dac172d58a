/* Address translation, which a request passes before L2. Each TPC has a small, fully associative L1 TLB.
 * Behind them are one L2 TLB and a few page walkers. An entry is made at its miss and holds the cycle from
 * which it is valid, so later requests to the page wait for the same walk. A cache flush leaves all this as
 * it is. */
#ifndef SMSIM_MEMORY_TLB_H
#define SMSIM_MEMORY_TLB_H

#include "sim/model/config/gpu_config.h"
#include "sim/model/memory/request.h"
#include "sim/model/memory/tags.h"

enum { TLB_HINT_BITS = 6 };

typedef struct {
    uint64_t page;
    Cycle valid_from;
    uint64_t last_use;
} L1TlbEntry;

typedef struct {
    L1TlbEntry *entries; /* NULL until the first use */
    /* By a hash of the page: the entry that last held such a page. It spares the host most searches. */
    uint8_t hints[1 << TLB_HINT_BITS];
} L1Tlb;

typedef struct {
    L1Tlb *l1; /* by TPC */
    uint32_t tpcs;
    uint32_t l1_entries;
    uint32_t l1_shift; /* these two turn a line into what an entry translates */
    uint32_t l2_shift;
    uint64_t uses;
    Cycle l1_miss_cycles;
    TagArray l2; /* an entry's data is the cycle from which it is valid */
    Cycle walk_cycles;
    Cycle *walk_ends; /* a ring, as walks end in the order in which they start */
    uint32_t walkers;
    uint32_t next_walker;
    uint64_t latest_warmed;
    bool
        is_replay; /* a profiler's earlier pass has filled the L2 TLB's free entries with the pages to come */
} Tlb;

void tlb_init(Tlb *tlb, const GpuConfig *config);
void tlb_free(Tlb *tlb);

/* Takes requests in order of cycle. Returns when this one may go on to L2: `now` after a hit in the L1 TLB.
 */
Cycle tlb_translate(Tlb *tlb, uint32_t tpc, uint64_t line, Cycle now, Counters *counters);
/* Gives the line an entry in the L2 TLB, in no time. */
void tlb_warm(Tlb *tlb, uint64_t line);
/* Copies the entries of one L2 TLB into another. */
void tlb_copy_contents(Tlb *to, const Tlb *from);

#endif
