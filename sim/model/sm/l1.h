/* The sectored L1 data cache, and the SM's end of the interconnect: every request in flight and who waits for
 * it. */
#ifndef SMSIM_SM_L1_H
#define SMSIM_SM_L1_H

#include "sim/model/memory/request.h"
#include "sim/model/memory/tags.h"
#include "sim/model/sm/block.h"
#include "sim/model/sm/pool.h"

typedef struct Sm Sm;

enum { MAX_INSTRUCTION_LINES = 4 * WARP_LANES, MAX_FETCH_REQUESTS = 72, REQUEST_ID_BITS = 16 };
#define NO_INDEX UINT16_MAX

/* One warp instruction that waits for replies. */
typedef struct {
    Warp *warp;
    const TimedInstr *instr;
    Cycle issued;
    Cycle data_cycle; /* when the data that has come so far is in L1 */
    uint32_t latency_cycles;
    uint16_t replies_left;
    uint16_t group_slot;
} Load;

typedef struct {
    uint16_t load;
    uint16_t next;
} Waiter;

/* A request in flight. Hundreds of these an SM are the largest part of its state, so they are kept small. */
typedef struct {
    uint32_t position; /* a load's L1 line or NO_POSITION, a store's warp's serial, or a transfer's number */
    uint16_t first_waiter;
    uint16_t storing_warp; /* its place in the SM, or NO_INDEX */
    uint8_t sectors;       /* that the reply carries */
    bool is_code : 1;
    bool is_transfer : 1;
} Pending;

typedef struct {
    uint64_t ready : 48;
    uint64_t valid : LINE_SECTORS;
    uint64_t awaited : LINE_SECTORS;
    uint64_t fills; /* 16 bits for each awaited sector: the request that brings it */
} L1Line;

typedef struct {
    TagArray tags;
    TagArray read_only_tags; /* Kepler's; its lines have the first positions */
    uint32_t read_only_positions;
    uint32_t fetch_bytes;
    Eviction l2_eviction; /* of the requests that are sent now */

    Pool load_pool;
    Load *loads;
    Pool waiter_pool;
    Waiter *waiters;
    Pool pending_pool;
    Pending *pendings;
    uint32_t transfer_requests; /* those of the pendings that have a limit of their own */

    Port out_port;
    Port in_port;
    Ticks out_sector_time;
    Ticks in_sector_time;
    Request *outbox; /* in order of cycle */
    uint32_t outbox_count;
    uint64_t *replies; /* a heap */
    uint32_t reply_count;
} L1;

void l1_init(L1 *l1, const GpuConfig *config);
void l1_free(L1 *l1);
void l1_invalidate(L1 *l1);
bool l1_is_saturated(const L1 *l1, const GpuConfig *config);

/* A load is begun, given its lines, and ended. It completes then, or when its last reply comes. */
uint32_t l1_begin_load(L1 *l1, Warp *warp, Cycle start, uint32_t latency_cycles);
void l1_end_load(L1 *l1, uint32_t load);
void l1_wait_for(L1 *l1, uint32_t load, uint32_t request);

/* Returns the request's id. */
uint32_t l1_send(L1 *l1, Launch *launch, const LineAccess *access, AccessKind kind, Cycle cycle);
typedef enum { NOT_CACHED, IN_L1, IN_READ_ONLY_CACHE } Caching;
/* These return how many sectors hit. */
uint32_t l1_read(L1 *l1, uint32_t load, const LineAccess *access, Caching caching, Cycle cycle);
uint32_t l1_write(L1 *l1, Warp *warp, const LineAccess *access, AccessKind kind, bool cached, Cycle cycle);
/* A prefetch, an applypriority or a discard, of the whole line. The warp does not wait for it. */
void l1_control_line(L1 *l1, Warp *warp, uint64_t line, Caching caching, Cycle cycle);

static inline L1Line *l1_line_at(const L1 *l1, uint32_t position)
{
    return position < l1->read_only_positions ? tags_data(&l1->read_only_tags, position)
                                              : tags_data(&l1->tags, position - l1->read_only_positions);
}

static inline uint64_t l1_reply(uint32_t request, Cycle cycle)
{
    return cycle << REQUEST_ID_BITS | request;
}

void l1_expect_reply(L1 *l1, uint64_t reply);
/* Handles the replies that are due. */
void l1_receive(Sm *sm, Cycle now);

static inline Cycle l1_next_reply(const L1 *l1)
{
    return l1->reply_count ? l1->replies[0] >> REQUEST_ID_BITS : NEVER;
}

#endif
