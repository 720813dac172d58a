/* The sectored L1 data cache, and the SM's end of the interconnect.
 *
 *     l1.c            the cache: what a read, a write and a fill do to its lines
 *     l1_requests.h   its miss entries (MSHRs): each request in flight, and the loads that wait for it
 *     l1_policies.c   where a plug-in decides on insertion, prefetching and replacement
 *     l1_returns.c    the SM's side: how a finished load reaches its warp */
#ifndef SMSIM_SM_L1_H
#define SMSIM_SM_L1_H

#include "sim/model/memory/request.h"
#include "sim/model/memory/tags.h"
#include "sim/model/policies/hooks.h"
#include "sim/model/sm/block.h"
#include "sim/model/sm/pool.h"

typedef struct Sm Sm;

enum { MAX_INSTRUCTION_LINES = 4 * WARP_LANES, MAX_FETCH_REQUESTS = 72, REQUEST_ID_BITS = 16 };
#define NO_INDEX UINT16_MAX
/* The state of this many SMs fits the host CPU's cache, so prefetching it gains nothing. */
enum { FEW_SMS = 8 };

/* One warp instruction that waits for replies. */
typedef struct {
    Warp *warp;
    const TimedInstr *instr;
    Cycle issued;
    Cycle data_cycle; /* when the data that has come so far is in L1 */
    uint32_t latency_cycles;
    uint16_t replies_left;
    uint16_t group_slot;
    uint16_t next_in_order;
    bool is_in_order;
} Load;

/* With l1.misses_in_order, the loads that missed, oldest first. Only the first can finish. */
typedef struct {
    uint16_t length;
    uint16_t first;
    uint16_t last;
} MissOrder;

/* A load that merged with a request for which another load was already waiting. */
typedef struct {
    uint16_t load;
    uint16_t next;
} Waiter;

typedef enum __attribute__((packed)) { FOR_DATA, FOR_CODE, FOR_TRANSFER, FOR_MERGED_STORE } Requester;

/* A request in flight. An SM has hundreds, which are the largest part of its state, so they are kept small.
 */
typedef struct {
    uint32_t position; /* a load's L1 line or NO_POSITION, a store's warp's serial, or a transfer's number */
    uint16_t load;     /* the first to wait for it, or NO_INDEX */
    uint16_t merged;   /* the list of the other loads, latest first, or NO_INDEX */
    uint16_t storing_warp; /* its slot in the SM, or NO_INDEX */
    uint8_t sectors;       /* that the reply carries */
    Requester requester;
} Pending;

typedef struct {
    uint8_t valid; /* a bit for each sector, UNUSED_PREFETCH and LOCAL_DIRTY */
    uint8_t awaited;
    uint64_t ready : 48; /* when its latest fill was written */
    uint64_t fills;      /* 16 bits for each awaited sector: the request that brings it */
} L1Line;

enum { UNUSED_PREFETCH = 1 << LINE_SECTORS, LOCAL_DIRTY = 2 << LINE_SECTORS };

/* A recent store that left some sector incomplete, so that further stores may join it. */
typedef struct {
    uint64_t line;
    uint64_t open_until : 48;
    uint8_t sectors;
} OpenStore;

enum { OPEN_STORES = 64 };

typedef struct {
    Pool load_pool;
    Load *loads;
    Pool pending_pool;
    Pending *pendings;
    uint32_t waits; /* pairs of a load and a request that it waits for, and the loads in miss_order */
    uint32_t transfer_requests; /* TMA's, which have a limit of their own */
    uint32_t merged_stores;     /* which travel in another's request */
    uint32_t fetch_bytes;
    MissOrder miss_order;

    Port out_port;
    Port in_port;
    Ticks packet_times[LINE_SECTORS + 1]; /* at the out port, by the sectors of data */
    Ticks in_sector_time;
    Request *outbox; /* in order of cycle */
    uint32_t outbox_count;
    uint32_t reply_count;
    uint64_t *replies; /* a heap */
    uint32_t read_only_positions;
    bool has_hooks;
    bool warms_host_cache; /* by prefetching the tag sets before a lookup */

    TagArray tags;
    TagArray read_only_tags; /* Kepler's; its lines have the first positions */
    Pool waiter_pool;
    Waiter *waiters;
    const GpuConfig *config;
    PolicyUnit *policies;
    uint32_t sm;
    OpenStore open_stores[OPEN_STORES]; /* by the line's low bits */
} L1;

/* What one instruction asks of L1, apart from its lines. */
typedef struct {
    Request request;      /* what its requests have in common; `cycle` is when its lines are looked up */
    TagArray *tags;       /* NULL if it is not cached */
    Counters *counters;   /* the SM's, for plug-ins */
    uint32_t load;        /* NO_INDEX if no warp waits for data */
    uint32_t warp_serial; /* a store's acknowledgement names it */
    Eviction eviction;
    bool no_allocate;
} L1Access;

/* `policies` may be NULL. */
void l1_init(L1 *l1, const GpuConfig *config, uint32_t sm, PolicyUnit *policies);
void l1_free(L1 *l1);
void l1_invalidate(L1 *l1);

/* These two return how many sectors hit. A sector that is on its way counts as a hit. */
uint32_t l1_read(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t count);
uint32_t l1_write(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t count);
/* Atomics are done in L2. */
void l1_send_atomics(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t count);
/* A prefetch, an applypriority or a discard. No warp waits for it. Returns whether it sent a request. */
bool l1_control_line(L1 *l1, const L1Access *access, uint64_t line, uint32_t sectors);
/* Writes a reply's data to its line. Returns which sectors that filled: none if the line has been evicted. */
uint32_t l1_fill(L1 *l1, uint32_t position, uint32_t request, Cycle ready);

static inline L1Line *l1_line_at(const L1 *l1, uint32_t position)
{
    return position < l1->read_only_positions ? tags_data(&l1->read_only_tags, position)
                                              : tags_data(&l1->tags, position - l1->read_only_positions);
}

/* Sends a request past the cache, for code, constants or TMA. Returns its id. */
uint32_t l1_send(L1 *l1, Launch *launch, const LineAccess *access, AccessKind kind, Cycle cycle);
void l1_wait_for(L1 *l1, uint32_t load, uint32_t request);
/* A load that waits for replies will not finish before those that came here earlier. */
void l1_keep_in_order(L1 *l1, uint32_t load);

static inline bool l1_is_saturated(const L1 *l1, const GpuConfig *config)
{
    /* Loads that merge with a request in flight need no request of their own, so more of them may wait. */
    enum { WAITS_PER_REQUEST = 8 };
    return l1->pending_pool.used - l1->transfer_requests - l1->merged_stores >=
               config->l1_max_pending_requests ||
           l1->waits + l1->merged_stores >= config->l1_max_pending_requests * WAITS_PER_REQUEST;
}

static inline uint64_t l1_reply(uint32_t request, Cycle cycle)
{
    return cycle << REQUEST_ID_BITS | request;
}

void l1_expect_reply(L1 *l1, uint64_t reply);

static inline Cycle l1_next_reply(const L1 *l1)
{
    return l1->reply_count ? l1->replies[0] >> REQUEST_ID_BITS : NEVER;
}

/* A load is begun, given its lines, and ended. It completes then, or when its last reply comes. */
uint32_t l1_begin_load(L1 *l1, Warp *warp, Cycle start, uint32_t latency_cycles);
void l1_end_load(L1 *l1, uint32_t load);
/* Handles the replies that are due. */
void l1_receive(Sm *sm, Cycle now);

#endif
