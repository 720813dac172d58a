/* What crosses the interconnect between an SM and L2. */
#ifndef SMSIM_MEMORY_REQUEST_H
#define SMSIM_MEMORY_REQUEST_H

#include "isa/sass/cache_hints.h"
#include "sim/model/stats/counters.h"

enum { SECTOR_BYTES = 32, LINE_SECTORS = 4, LINE_BYTES = SECTOR_BYTES * LINE_SECTORS, ALL_SECTORS = 0xf };
#define WHOLE_SECTOR UINT32_MAX
/* Lines from here on are not in a program's global memory. */
#define FIRST_PRIVATE_LINE (1ULL << 55)
#define FIRST_PROFILER_LINE (FIRST_PRIVATE_LINE | 1ULL << 54)
/* Cache lines keep their ready cycle in a 48-bit field. */
#define LINE_READY_MASK 0xffffffffffffULL

/* The bytes that a warp touches in one line. */
typedef struct {
    uint64_t line;                /* address / LINE_BYTES */
    uint32_t bytes[LINE_SECTORS]; /* a bit for each byte of each sector */
    uint8_t sectors;
    uint8_t updates; /* atomics: the most lanes on one address */
} LineAccess;

typedef struct {
    Cycle cycle; /* when it leaves the SM */
    LineAccess access;
    Counters *counters;
    uint32_t launch;      /* its number */
    uint32_t pc;          /* of the instruction, in bytes; 0 where there is none */
    uint16_t warp;        /* its place in the SM */
    uint16_t id;          /* the SM's, returned with the reply */
    uint16_t fetch_bytes; /* a load's prefetch hint */
    AccessKind kind : 8;
    CacheAction action; /* of a load */
    Eviction eviction;
    bool has_gpu_scope : 1;  /* a load that must see other SMs' stores */
    bool is_prefetch : 1;    /* no warp waits for its data */
    bool is_speculative : 1; /* a plug-in's prefetch, whose address may be anything */
    bool resident : 1;       /* known to be in L2 */
    bool persists : 1;       /* in its launch's access policy window */
    bool is_merged : 1;      /* a store that travels inside an earlier one to the same sectors */
    bool is_float : 1;       /* these two for an atomic */
    bool is_fp64 : 1;
} Request;

/* In place of a cycle: the request waits in a queue, and its reply comes later. */
#define QUEUED NEVER

/* What the memory system keeps of a queued request in order to answer it. */
typedef struct {
    uint32_t launch;
    uint16_t sm;
    uint16_t id;
    uint8_t kind;          /* an AccessKind */
    uint8_t reply_sectors; /* how many the reply carries */
} Ticket;

/* For a request of a copy engine, and one that no instruction made. */
enum { NOT_AN_SM = UINT16_MAX, NOT_A_WARP = UINT16_MAX };

static inline uint32_t sector_count(uint32_t sectors)
{
    static const uint8_t counts[ALL_SECTORS + 1] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return counts[sectors];
}

/* How many sectors it takes to L2, or asks of it. */
static inline uint32_t sent_sector_count(const Request *request)
{
    return request->is_merged ? 0 : sector_count(request->access.sectors);
}

static inline uint32_t reply_sector_count(const Request *request)
{
    bool returns_data =
        request->kind == ACCESS_LOAD ? request->action == CACHE_ACCESS : request->kind == ACCESS_ATOMIC;
    return returns_data ? sector_count(request->access.sectors) : 0;
}

static inline Ticket ticket_of(const Request *request, uint32_t sm)
{
    return (Ticket){request->launch, (uint16_t)sm, request->id, (uint8_t)request->kind,
                    (uint8_t)reply_sector_count(request)};
}

static inline uint32_t whole_sectors(const uint32_t bytes[LINE_SECTORS])
{
    unsigned whole = 0;
    for (unsigned i = 0; i < LINE_SECTORS; i++)
        whole |= (unsigned)(bytes[i] == WHOLE_SECTOR) << i;
    return whole;
}

static inline uint32_t widen_to_fetch_size(uint32_t sectors, uint32_t fetch_bytes)
{
    if (fetch_bytes >= LINE_BYTES)
        return ALL_SECTORS;
    return fetch_bytes > SECTOR_BYTES ? sectors | (sectors & 5) << 1 | (sectors & 10) >> 1 : sectors;
}

#endif
