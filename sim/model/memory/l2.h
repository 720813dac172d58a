/* The sliced, sectored, write-back L2, and the DRAM behind it.
 * With several partitions every line has a home in one, and the others keep copies for their own GPCs.
 * Cycles here leave out the constant trip to and from L2; the interconnect adds it. */
#ifndef SMSIM_MEMORY_L2_H
#define SMSIM_MEMORY_L2_H

#include "sim/model/memory/dram.h"
#include "sim/model/memory/tags.h"

typedef struct L2Slice L2Slice;

/* A line has the same slice, set and tag in every partition. */
typedef struct {
    uint64_t tag;
    uint32_t set;
    uint16_t slice;
    uint16_t home;
} L2Location;

typedef struct {
    Divisor partition_slices;
    Divisor partitions;
    Divisor sets;          /* of a slice */
    uint32_t stripe_shift; /* these two from lines */
    uint32_t partition_shift;
} L2Layout;

L2Location l2_locate(const L2Layout *layout, uint64_t line);

typedef struct {
    const GpuConfig *config;
    L2Slice *slices;
    L2Layout layout;
    Port *links; /* into each partition */
    Port all_slices;
    Ticks sector_time; /* in one slice, at its share of the whole rate */
    Ticks lone_sector_time;
    Ticks link_sector_time;
    Ticks atomic_time;
    Ticks store_header_time;
    Cycle link_cycles;
    bool limits_misses;
    double misses_per_sector;
    double misses_allowed;
    uint32_t persisting_ways; /* of each set */
    Dram dram;
} L2;

/* To the farthest partition and back, when nothing is in the way. */
static inline Cycle l2_farthest_trip_cycles(const GpuConfig *config)
{
    uint32_t link_cycles = config->l2_partitions > 1 ? config->interconnect_partition_latency_cycles : 0;
    return (Cycle)config_l2_trip_cycles(config) + config_of_l2_cycles(config, link_cycles);
}

void l2_init(L2 *l2, const GpuConfig *config);
void l2_free(L2 *l2);

/* Serves a request from a GPC of `partition`, and returns when its reply starts back. */
Cycle l2_access(L2 *l2, const Request *request, L2Location location, uint32_t partition, Cycle arrival);

/* Readies the host's caches for a request that comes a dozen or so later. */
void l2_prefetch(const L2 *l2, L2Location location, uint32_t partition);

/* For a few SMs that stand for many: beyond this share of the sectors read, a miss finds its data there, as
 * one of the others would have fetched it. */
void l2_limit_misses(L2 *l2, double misses_per_sector);

/* These take no time and cause no traffic. */
/* Sets aside whole ways, as far as l2.persisting_fraction allows. Other lines use them while they are free.
 */
void l2_set_aside(L2 *l2, uint64_t bytes);
/* Makes a line that was just used persist in its home partition, if anything is set aside. */
void l2_persist(L2 *l2, L2Location location);
void l2_reset_persisting(L2 *l2);
/* Reads or writes whole sectors in their home partition, and counts the traffic that this would cause. */
void l2_count_access(L2 *l2, uint64_t line, uint32_t sectors, bool writes, Counters *counters);
void l2_flush(L2 *l2);
/* Leaves a line as it is after these sectors were read and written, from a mask of partitions. */
void l2_warm(L2 *l2, uint64_t line, uint32_t read, uint32_t written, uint32_t partitions);
void l2_copy_from_host(L2 *l2, uint64_t address, uint64_t bytes);

#endif
