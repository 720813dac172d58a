/* The hooks of the issue stage, the DRAM channels, the address maps and the block scheduler. */
#include "sim/model/policies/unit.h"

size_t policy_schedule_warp(PolicyUnit *sm, const SmsimIssue *issue)
{
    Instance *instance = instance_for(sm, HOOK_WARP_SCHEDULER);
    const Plugin *plugin = instance->plugin;
    if (plugin->scheduler)
        return min_u64(plugin->scheduler(instance->unit.context, issue), issue->count - 1);
    size_t choice = plugin->declared.schedule_warp(&instance->unit, issue);
    uint32_t *idle_cycles = &sm->idle_cycles[issue->subcore];
    if (choice != SMSIM_ISSUE_NOTHING) {
        *idle_cycles = 0;
        return min_u64(choice, issue->count - 1);
    }
    if (*idle_cycles == SMSIM_MAX_IDLE_CYCLES)
        return 0;
    ++*idle_cycles;
    return SMSIM_ISSUE_NOTHING;
}

uint64_t policy_read_registers(PolicyUnit *sm, const SmsimOperands *operands, Counters *counters)
{
    Instance *instance = instance_for(sm, HOOK_REGISTER_CACHE);
    uint64_t hits = instance->plugin->declared.read_registers(&instance->unit, operands) &
                    low_bits(operands->source_count);
    if (counters) {
        counters->policy.register_reads += operands->source_count;
        counters->policy.register_cache_hits += (uint64_t)__builtin_popcountll(hits);
    }
    policy_charge(sm, counters);
    return hits;
}

/* A mapping has no unit of its own, so it gets one for the call. */
static const SmsimPlugin *begin_mapping(Instance *instance, const GpuConfig *config, Hook hook)
{
    instance_init(instance, config, &config->plugins.plugins[config->plugins.owners[hook]], SMSIM_GPU, 0);
    return &instance->plugin->declared;
}

void policy_map_l2(const GpuConfig *config, uint64_t address, SmsimL2Place *place)
{
    Instance instance;
    SmsimL2Place answer = *place;
    begin_mapping(&instance, config, HOOK_L2_MAPPING)->l2_map(&instance.unit, address, &answer);
    place->slice = answer.slice % place->slices;
    place->set = answer.set % place->sets;
    place->partition = answer.partition % place->partitions;
}

void policy_map_dram(const GpuConfig *config, uint64_t address, SmsimDramPlace *place)
{
    enum { ROW_BITS = 32 };
    Instance instance;
    SmsimDramPlace answer = *place;
    begin_mapping(&instance, config, HOOK_DRAM_MAPPING)->dram_map(&instance.unit, address, &answer);
    place->channel = answer.channel % place->channels;
    place->bank = answer.bank % place->banks;
    /* A channel may keep the largest numbers to mean that no row is open. */
    if (answer.row != place->row)
        place->row = answer.row & low_bits(ROW_BITS);
}

size_t policy_schedule_dram(PolicyUnit *channel, const SmsimDramQueue *queue)
{
    Instance *instance = instance_for(channel, HOOK_DRAM_SCHEDULER);
    return min_u64(instance->plugin->declared.dram_schedule(&instance->unit, queue), queue->count - 1);
}

uint32_t policy_throttle_blocks(PolicyUnit *gpu, const SmsimBlock *block, uint32_t sm, Counters *counters)
{
    Instance *instance = instance_for(gpu, HOOK_BLOCK_THROTTLER);
    uint32_t limit = instance->plugin->declared.throttle_blocks(&instance->unit, block, sm);
    policy_charge(gpu, counters);
    return limit;
}

uint32_t policy_place_block(PolicyUnit *gpu, const SmsimBlock *block, const uint32_t *room, uint32_t usual,
                            Counters *counters)
{
    Instance *instance = instance_for(gpu, HOOK_BLOCK_PLACEMENT);
    uint32_t sm = instance->plugin->declared.place_block(&instance->unit, block, room, usual);
    policy_charge(gpu, counters);
    return sm < block->sms && room[sm] ? sm : SMSIM_NONE;
}

uint64_t policy_block_note(PolicyUnit *sm, const SmsimFinishedBlock *block, Counters *counters)
{
    Instance *instance = instance_for(sm, HOOK_BLOCK_END);
    SmsimBlockNoteHook hook = instance->plugin->declared.block_note;
    uint64_t note = hook ? hook(&instance->unit, block) : 0;
    policy_charge(sm, counters);
    return note;
}

void policy_block_done(PolicyUnit *gpu, const SmsimFinishedBlock *block, Counters *counters)
{
    Instance *instance = instance_for(gpu, HOOK_BLOCK_END);
    if (instance->plugin->declared.block_done)
        instance->plugin->declared.block_done(&instance->unit, block);
    policy_charge(gpu, counters);
}
