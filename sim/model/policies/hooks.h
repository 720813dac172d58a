/* How the hardware asks a user's policies. Each function calls the plug-in, makes a wild answer harmless, and
 * charges the plug-in's counts to `counters`, which may be NULL. The contracts are in smsim_policy.h.
 * Call one only if policy_is_set says that its hook is in use. */
#ifndef SMSIM_POLICIES_HOOKS_H
#define SMSIM_POLICIES_HOOKS_H

#include "sim/model/config/gpu_config.h"
#include "sim/model/stats/counters.h"

static inline bool policy_is_set(const GpuConfig *config, Hook hook)
{
    return __builtin_expect(plugins_have(&config->plugins, hook), 0);
}

/* The plug-ins' state in one SM, L2 slice, DRAM channel or block scheduler. One thread at a time may use it.
 */
typedef struct PolicyUnit PolicyUnit;

/* NULL if no plug-in has a hook in this kind of unit. */
PolicyUnit *policy_unit_new(const GpuConfig *config, SmsimUnitKind kind, uint32_t index);
/* Accepts NULL. */
void policy_unit_free(PolicyUnit *unit);
/* Moves the plug-ins' pending counts to `counters`, or drops them if that is NULL. Call it after a scheduling
 * hook: only its answer says which launch to charge. */
void policy_charge(PolicyUnit *unit, Counters *counters);

/* Returns an index into issue->warps, or SMSIM_ISSUE_NOTHING. Call policy_charge next. */
size_t policy_schedule_warp(PolicyUnit *sm, const SmsimIssue *issue);
uint64_t policy_read_registers(PolicyUnit *sm, const SmsimOperands *operands, Counters *counters);

/* `cache` is an SM for L1, or a slice for L2. Only a load gets SMSIM_BYPASS, which is counted here. */
SmsimInsertion policy_insert(PolicyUnit *cache, const SmsimAccess *access, Counters *counters);

typedef struct {
    uint64_t line;    /* address / 128; below 2^42, so never a private line */
    uint32_t sectors; /* not 0 */
} WantedLine;

/* Asks the prefetcher, and returns the number of lines in `wanted`. The caller skips those that the cache has
 * or awaits, and counts each other one in CachePolicyCounters as sent or dropped. Useful prefetches are
 * counted here, from access->was_prefetched.
 */
uint32_t policy_prefetch(PolicyUnit *cache, const SmsimAccess *access,
                         WantedLine wanted[SMSIM_MAX_PREFETCHES], Counters *counters);

/* For tags_use_policy; its `evict` is NULL if the hook is not in use. `cache` may be NULL. */
const SmsimReplacement *policy_replacement(PolicyUnit *cache);
/* Replacement hooks see this access, and count for this launch, during the lookups between these two calls.
 * Outside them they see an access that no warp made. */
void policy_begin_access(PolicyUnit *cache, const SmsimAccess *access);
void policy_end_access(PolicyUnit *cache, Counters *counters);

/* `place` comes with the built-in answer and the counts, and leaves in range. Any thread may call these. A
 * mapping need not be one-to-one, so tag a line with its whole number. Map a request once and keep the
 * answer.
 */
void policy_map_l2(const GpuConfig *config, uint64_t address, SmsimL2Place *place);
void policy_map_dram(const GpuConfig *config, uint64_t address, SmsimDramPlace *place);

/* Returns an index into queue->requests. Call policy_charge next. */
size_t policy_schedule_dram(PolicyUnit *channel, const SmsimDramQueue *queue);

uint32_t policy_throttle_blocks(PolicyUnit *gpu, const SmsimBlock *block, uint32_t sm, Counters *counters);
/* Returns an SM with room, or SMSIM_NONE. */
uint32_t policy_place_block(PolicyUnit *gpu, const SmsimBlock *block, const uint32_t *room, uint32_t usual,
                            Counters *counters);
/* Both are HOOK_BLOCK_END. */
uint64_t policy_block_note(PolicyUnit *sm, const SmsimFinishedBlock *block, Counters *counters);
void policy_block_done(PolicyUnit *gpu, const SmsimFinishedBlock *block, Counters *counters);

#endif
