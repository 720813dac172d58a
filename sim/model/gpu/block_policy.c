#include "sim/model/gpu/block_policy.h"

#include <inttypes.h>

static SmsimBlock describe(const Gpu *gpu, const KernelRun *run, Cycle now)
{
    const BlockScheduler *scheduler = &gpu->front_end.scheduler;
    const Occupancy *occupancy = &run->result.occupancy;
    for (uint32_t sm = 0; sm < gpu->config->gpu_sms; sm++)
        scheduler->policy.resident[sm] = block_scheduler_held(scheduler, sm, occupancy);
    SmsimBlock block = {.cycle = now,
                        .block = run->next_block->number,
                        .launch = run->launch.number,
                        .warps = run->launch.block_warps,
                        .blocks_per_sm = occupancy->blocks_per_sm,
                        .cluster_blocks = occupancy->cluster_blocks,
                        .sms = gpu->config->gpu_sms,
                        .resident = scheduler->policy.resident};
    memcpy(block.position, run->next_block->trace->id, sizeof block.position);
    memcpy(block.grid, run->kernel->grid, sizeof block.grid);
    return block;
}

/* Leaves policy.room_by_rank with the room that the limits allow, and returns the built-in choice within it.
 */
static uint32_t choose_within_limits(BlockScheduler *scheduler, bool starts_cluster)
{
    BlockPolicy *policy = &scheduler->policy;
    for (uint32_t rank = 0; rank < scheduler->config->gpu_sms; rank++) {
        uint32_t sm = scheduler->sm_by_rank[rank],
                 allowed = policy->limits[sm] - min_u32(policy->limits[sm], policy->resident[sm]);
        policy->room_by_rank[rank] = (uint8_t)min_u32(scheduler->room_by_rank[rank], allowed);
    }
    return block_scheduler_choose(scheduler, policy->room_by_rank, starts_cluster);
}

static void lift_limits(BlockScheduler *scheduler)
{
    for (uint32_t sm = 0; sm < scheduler->config->gpu_sms; sm++)
        scheduler->policy.limits[sm] = NO_LIMIT;
}

/* A cluster keeps the limits under which it was found to fit. */
static uint32_t throttle(BlockScheduler *scheduler, const SmsimBlock *block, bool starts_cluster,
                         Counters *counters)
{
    BlockPolicy *policy = &scheduler->policy;
    if (!policy_is_set(scheduler->config, HOOK_BLOCK_THROTTLER))
        lift_limits(scheduler);
    else
        for (uint32_t sm = 0; starts_cluster && sm < block->sms; sm++)
            policy->limits[sm] = policy_throttle_blocks(policy->unit, block, sm, counters);
    uint32_t usual = choose_within_limits(scheduler, starts_cluster);
    if (usual != NO_SM || scheduler->resident_blocks)
        return usual;
    lift_limits(scheduler);
    return choose_within_limits(scheduler, starts_cluster);
}

static uint32_t ask_for_sm(BlockScheduler *scheduler, const SmsimBlock *block, uint32_t usual,
                           Counters *counters)
{
    BlockPolicy *policy = &scheduler->policy;
    for (uint32_t rank = 0; rank < block->sms; rank++) {
        uint32_t sm = scheduler->sm_by_rank[rank];
        bool is_open = block->cluster_blocks ? config_gpc_of_sm(scheduler->config, sm) == scheduler->gpc
                                             : rank < scheduler->usable_sms;
        policy->room[sm] = is_open ? policy->room_by_rank[rank] : 0;
    }
    return policy_place_block(policy->unit, block, policy->room, usual, counters);
}

static void report_refusal(const Gpu *gpu, const KernelRun *run)
{
    const PluginSet *set = &gpu->config->plugins;
    const Plugin *plugin = &set->plugins[set->owners[HOOK_BLOCK_PLACEMENT]];
    error_set(gpu->error, SMSIM_BAD_INPUT, place_of(plugin->file[0] ? plugin->file : plugin->name),
              "Return an SM whose `room` is not 0, such as `usual`.",
              "place_block gave block %" PRIu64 " of launch %u no SM, though the GPU is empty",
              (uint64_t)run->next_block->number, run->launch.number + 1);
}

uint32_t block_policy_place(Gpu *gpu, KernelRun *run, Cycle now)
{
    BlockScheduler *scheduler = &gpu->front_end.scheduler;
    bool starts_cluster = run->next_block->rank == 0;
    block_scheduler_select(scheduler, &run->result.occupancy);
    /* How often the front end wakes is no part of the model, so the plug-in is asked only when the block fits
     * and something has changed. */
    if (scheduler->policy.refused == &run->result.occupancy ||
        block_scheduler_choose(scheduler, scheduler->room_by_rank, starts_cluster) == NO_SM)
        return NO_SM;
    SmsimBlock block = describe(gpu, run, now);
    uint32_t usual = throttle(scheduler, &block, starts_cluster, &run->result.counters), sm = usual;
    if (usual != NO_SM && policy_is_set(gpu->config, HOOK_BLOCK_PLACEMENT))
        sm = ask_for_sm(scheduler, &block, usual, &run->result.counters);
    sm = sm == NO_SM && !starts_cluster ? usual : sm;
    if (sm != NO_SM)
        block_scheduler_take(scheduler, sm);
    else if (scheduler->resident_blocks)
        scheduler->policy.refused = &run->result.occupancy;
    else
        report_refusal(gpu, run);
    return sm;
}

void block_policy_block_done(Gpu *gpu, KernelRun *run, const Block *block)
{
    SmsimFinishedBlock finished = {block->start,       block->end, block->number,
                                   run->launch.number, block->sm,  block->policy_note};
    policy_block_done(gpu->front_end.scheduler.policy.unit, &finished, &run->result.counters);
}
