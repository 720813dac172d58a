/* The sliced, sectored L2. With several partitions every line has a home in one, and the others keep copies
 * for their own GPCs. Cycles here leave out the fixed trip to L2 and back, which the crossbar adds.
 *
 *     l2.c            a request's way through the partitions, and its answer
 *     l2_slice.c      one slice: its port, its tags, misses, back-pressure and write-backs
 *     l2_policies.c   cache hints, and a plug-in's insertion, replacement and prefetcher
 *     l2_contents.c   changes that take no time, such as warming
 *     l2_host_prefetch.c   speeds up the host, and changes no result */
#ifndef SMSIM_MEMORY_L2_H
#define SMSIM_MEMORY_L2_H

#include "sim/model/memory/dram_channel.h"
#include "sim/model/memory/miss_table.h"
#include "sim/model/memory/page_homes.h"

/* A fetch's id is below L2_FETCH_IDS. */
enum { L2_UNAWAITED_FETCH = 0, L2_FETCH_IDS = 1 << 29 };

/* What L2 is wired to. None of these may call back into L2 at once. */
typedef struct {
    /* The answer to a queued request has its data `now`, and may leave at `ready`. */
    void (*answer)(void *context, Ticket ticket, Cycle ready, Cycle now);
    /* Call l2_fill with the read's id when its data arrives. */
    void (*fetch)(void *context, const DramRequest *read, Cycle now);
    /* Returns false if DRAM has no room yet. Then call l2_write_back_taken once it has taken the data. */
    bool (*write_back)(void *context, const DramRequest *write, uint32_t slice, Cycle now);
    /* Whether a prefetcher may fetch the line. */
    bool (*is_in_dram)(void *context, uint64_t line);
    void *context;
} L2Neighbours;

typedef struct L2Slice L2Slice;

typedef struct {
    Port replies;
    Port writes;
} PartitionLinks;

typedef struct {
    const GpuConfig *config;
    L2Neighbours neighbours;
    L2Slice *slices;
    L2Layout layout;
    PageHomes homes;
    MissTable misses;
    RecordPool stalled;
    uint32_t miss_entries;    /* of a slice */
    uint32_t dirtied_sectors; /* a mask for stores: none if they write through */
    uint32_t dirty_ways;      /* the most in a set */
    bool has_line_policy;     /* a plug-in's insertion or replacement */
    bool has_prefetcher;
    bool exceeds_host_cache;
    PartitionLinks *links; /* into each partition */
    Port *die_links;       /* into each die; NULL if there is only one */
    Port all_slices;
    Ticks sector_time; /* in one slice, at its share of the whole rate */
    Ticks lone_sector_time;
    Ticks all_slices_times[LINE_SECTORS + 1]; /* by the count of sectors */
    Ticks link_sector_time;
    Ticks link_write_time; /* of a sector */
    Ticks atomic_time;
    Ticks fp64_atomic_time;
    Ticks float_repeat_time;
    Ticks store_header_time;
    Cycle link_cycles;
    Ticks die_sector_time;
    Cycle die_cycles;
    uint32_t persisting_ways; /* of each set */
} L2;

/* One request on its way through L2. The sender fills in the first five, and zeroes the rest. */
typedef struct {
    const Request *request;
    L2Location location;
    Cycle not_before; /* the answer leaves no sooner */
    uint16_t sm;      /* or NOT_AN_SM */
    uint8_t partition;

    uint8_t sectors; /* that are asked of the home slice */
    uint8_t missed;  /* those of them that it had to fetch */
    bool reached_home;
    uint32_t copy_entry; /* as in Recipient */
    L2Line *copy;        /* the line that the answer fills, until it needs an entry */
} L2Visit;

/* To the farthest partition and back, when nothing is in the way. */
static inline Cycle l2_farthest_trip_cycles(const GpuConfig *config)
{
    uint32_t link_cycles = config->l2_partitions > 1 ? config->interconnect_partition_latency_cycles : 0;
    link_cycles += config_die_cycles(config);
    return (Cycle)config_l2_trip_cycles(config) + config_of_l2_cycles(config, link_cycles);
}

static inline L2Location l2_place_of(const L2 *l2, uint64_t line)
{
    return page_homes_locate(&l2->homes, &l2->layout, line);
}

void l2_init(L2 *l2, const GpuConfig *config, L2Neighbours neighbours);
void l2_free(L2 *l2);

/* These three must be called in order of cycle. The first returns when the answer may leave, or QUEUED. */
Cycle l2_access(L2 *l2, L2Visit *visit, Cycle now);
void l2_fill(L2 *l2, uint32_t id, Cycle now);
void l2_write_back_taken(L2 *l2, uint32_t slice, Cycle now);

/* These only ready the host's caches, in two steps each: for a request that will come soon, and for a fill.
 * They are worth calling if exceeds_host_cache is set. */
void l2_host_prefetch_index(const L2 *l2, L2Location location, uint32_t partition);
void l2_host_prefetch_set(const L2 *l2, L2Location location, uint32_t partition);
void l2_host_prefetch_entry(const L2 *l2, uint32_t id);
void l2_host_prefetch_fill(const L2 *l2, uint32_t id);

/* The rest take no time and cause no traffic. */
/* Sets aside whole ways, up to l2.persisting_fraction. Other lines use them while they are free. */
void l2_set_aside(L2 *l2, uint64_t bytes);
void l2_reset_persisting(L2 *l2);
/* Reads or writes whole sectors in their home partition, and counts the traffic that this would cause. */
void l2_count_access(L2 *l2, uint64_t line, uint32_t sectors, bool writes, Counters *counters);
void l2_flush(L2 *l2);
/* Leaves a line as it is after these sectors were read and written, from a mask of partitions. */
void l2_warm(L2 *l2, uint64_t line, uint32_t read, uint32_t written, uint32_t partitions);
/* Whether the line's home partition has a valid sector of it. That does not count as a use. */
bool l2_holds(L2 *l2, uint64_t line);
/* Gives an empty L2 of the same layout the other's valid and dirty sectors, in the same order of use. */
void l2_copy_contents(L2 *to, const L2 *from);
void l2_copy_from_host(L2 *l2, uint64_t address, uint64_t bytes);

#endif
