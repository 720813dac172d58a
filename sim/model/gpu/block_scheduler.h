/* Chooses an SM for each block: the one with room for the most blocks of that kernel, ties in a fixed order.
 * It keeps its own account of what each SM holds. */
#ifndef SMSIM_GPU_BLOCK_SCHEDULER_H
#define SMSIM_GPU_BLOCK_SCHEDULER_H

#include "sim/model/gpu/occupancy.h"
#include "sim/model/policies/hooks.h"

#define NO_SM SMSIM_NONE

typedef struct SmAccount SmAccount;

/* What block_policy.c keeps. The arrays are by SM, unless they say otherwise. */
typedef struct {
    PolicyUnit *unit;         /* NULL, as are the arrays, if no plug-in has a hook here */
    const Occupancy *refused; /* the kernel whose next block is held back until room is taken or freed */
    uint32_t *resident;
    uint32_t *limits;
    uint32_t *room;
    uint8_t *room_by_rank;
} BlockPolicy;

/* Where the next block may go. Zeros leave it free. */
typedef struct {
    uint32_t first_sm;
    uint32_t sms;
    uint32_t die;         /* from 1 */
    uint32_t most_blocks; /* of its kernel on one SM */
} Confinement;

typedef struct {
    const GpuConfig *config;
    Confinement confinement;
    uint32_t least_carveout_bytes; /* so that inputs which share an SM all fit beside the first to come */
    const Occupancy *current;      /* of the kernel being placed */
    SmAccount *accounts;
    uint32_t *sm_by_rank;
    uint32_t usable_sms;   /* the first so many by rank */
    uint8_t *room_by_rank; /* for blocks of the current kernel */
    bool is_stale;         /* that room was worked out under another confinement */
    uint32_t gpc;          /* of the cluster being placed */
    bool places_pairs;     /* its blocks go two by two to the SMs of one TPC; the caller sets this */
    uint32_t partner;      /* the SM for the second of those two; 0 between pairs */
    uint64_t resident_blocks;
    BlockPolicy policy;
} BlockScheduler;

void block_scheduler_init(BlockScheduler *scheduler, const GpuConfig *config);
void block_scheduler_free(BlockScheduler *scheduler);

/* It holds for all blocks until the next call. */
void block_scheduler_confine(BlockScheduler *scheduler, Confinement confinement);
/* The occupancy's address identifies the kernel. Returns NO_SM if the block fits nowhere. A cluster goes to
 * the GPC with the most room, once all of it fits there. */
uint32_t block_scheduler_place(BlockScheduler *scheduler, const Occupancy *occupancy, bool starts_cluster);
/* Its three steps: work out each SM's room for that kernel; choose by that room, or by less; take the room.
 */
void block_scheduler_select(BlockScheduler *scheduler, const Occupancy *occupancy);
uint32_t block_scheduler_choose(BlockScheduler *scheduler, const uint8_t *room_by_rank, bool starts_cluster);
void block_scheduler_take(BlockScheduler *scheduler, uint32_t sm);

void block_scheduler_release(BlockScheduler *scheduler, uint32_t sm, const Occupancy *occupancy);
/* How many of that kernel's blocks the SM has. */
uint32_t block_scheduler_held(const BlockScheduler *scheduler, uint32_t sm, const Occupancy *occupancy);
uint32_t block_scheduler_rank(const BlockScheduler *scheduler, uint32_t sm);
/* What the SM's present carve-out leaves for L1. */
uint32_t block_scheduler_l1_bytes(const BlockScheduler *scheduler, uint32_t sm);

#endif
