#include "sim/model/gpu/block_dispatch.h"

#include "base/vectorised.h"
#include "sim/model/gpu/block_policy.h"
#include "sim/model/gpu/confinement.h"
#include "sim/model/gpu/placeholders.h"

enum { MOST_SEEDED_DELAY_CYCLES = 32 };

static void end_if_last_block(Gpu *gpu, KernelRun *run, Cycle now)
{
    if (run->blocks_in_flight || !run->all_blocks_read || run->stores_queued)
        return;
    /* The closing fence follows the last store. Its own time is part of the launch cost. */
    run->end = max_u64(now + 1, run->last_store_done) + run->skipped_cycles;
    front_end_wake_at(&gpu->front_end, run->end);
}

void front_end_stores_done(Gpu *gpu, KernelRun *run, Cycle now)
{
    if (run->end == NEVER)
        end_if_last_block(gpu, run, now);
}

static bool read_block(Gpu *gpu, KernelRun *run)
{
    bool read = kernel_run_read_block(run, gpu->config, gpu->error);
    if (gpu->workload->unknown.count == 0 || gpu->options->unknown_opcodes_as_alu)
        return read;
    workload_report_unknown_opcodes(gpu->workload, gpu->error);
    return false;
}

/* Reads the first block, unless the sampler has no block simulated. */
static bool open_launch(Gpu *gpu, KernelRun *run, Cycle now)
{
    gpu_settle(gpu, now);
    if (!kernel_run_open(run, gpu->config, gpu->error))
        return false;
    if (gpu->sampler && gpu->sampler->begin_launch)
        gpu->sampler->begin_launch(gpu->sampler, gpu, run, now);
    return run->placeholders.blocks || read_block(gpu, run);
}

/* With gpu.seed, each SM starts on a launch a little late. Its blocks stay in order. */
static Cycle start_of(Gpu *gpu, const Block *block, Cycle now)
{
    const GpuConfig *config = gpu->config;
    Cycle start = now + config->block_launch_cycles, *latest = &gpu->inboxes[block->sm].latest_start;
    if (config->gpu_seed && block->is_first_on_sm)
        start += scramble((uint64_t)scramble((uint64_t)config->gpu_seed << 32 | block->launch->number) << 32 |
                          block->sm) %
                 MOST_SEEDED_DELAY_CYCLES;
    return *latest = max_u64(*latest, start);
}

static void send_block(Gpu *gpu, KernelRun *run, uint32_t sm, Cycle now)
{
    Block *block = run->next_block;
    run->next_block = NULL;
    run->blocks_in_flight++;
    run->blocks_to_trigger++;
    block->is_early = run->is_early;
    block->sm = sm;
    block->is_first_on_sm = !run->has_used_sm[sm];
    run->has_used_sm[sm] = true;
    block->start = start_of(gpu, block, now);
    block->l1_lines = block_scheduler_l1_bytes(&gpu->front_end.scheduler, sm) / LINE_BYTES;
    if (!gpu->sms[sm])
        gpu->sms[sm] = sm_new(gpu->config, sm);
    const Observer *observer = gpu->observer;
    if (observer)
        gpu->sms[sm]->observer =
            !observer->follows || observer->follows(observer->context, run->launch.number, sm) ? observer
                                                                                               : NULL;
    inbox_add_block(&gpu->inboxes[sm], block);
}

/* The two blocks of a .cta_group::2 product share a TPC, where the GPU is made of whole ones. */
static bool runs_on_pairs(const GpuConfig *config, const Launch *launch)
{
    return launch->program.runs_on_pairs && launch->cluster_blocks && launch->cluster_blocks % 2 == 0 &&
           config->gpu_sms_per_tpc == 2 && config->gpu_sms % 2 == 0;
}

/* Returns when to go on with blocks that are left: NEVER if that takes room on an SM. */
static Cycle place_blocks(Gpu *gpu, KernelRun *run, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    while (!run->all_blocks_read) {
        /* A cluster is placed all at once. */
        bool starts_cluster = !run->next_block || run->next_block->rank == 0;
        if (port_free_cycle(&front->dispatcher) > now && starts_cluster)
            return port_free_cycle(&front->dispatcher);
        if (!run->reader && !run->placeholders.blocks && !open_launch(gpu, run, now))
            break;
        block_scheduler_confine(&front->scheduler, confinement_of(gpu, run));
        if (run->placeholders.blocks) {
            placeholders_dispatch(gpu, run, now);
            break;
        }
        if (!run->next_block) {
            end_if_last_block(gpu, run, now);
            break;
        }
        front->scheduler.places_pairs = runs_on_pairs(gpu->config, &run->launch);
        uint32_t sm = block_policy_is_set(gpu->config)
                          ? block_policy_place(gpu, run, now)
                          : block_scheduler_place(&front->scheduler, &run->result.occupancy, starts_cluster);
        if (sm == NO_SM)
            break;
        port_reserve(&front->dispatcher, now, ticks_of(gpu->config->block_dispatch_interval_cycles));
        send_block(gpu, run, sm, now);
        if (run->sample && gpu->sampler->block_sent)
            gpu->sampler->block_sent(gpu->sampler, gpu, run, now);
        if (!read_block(gpu, run))
            break;
    }
    return NEVER;
}

Cycle block_dispatch(Gpu *gpu, Cycle now)
{
    Cycle next = NEVER;
    uint64_t held_up = 0; /* by tenant: each input of a shared GPU has a queue of its own */
    for (KernelRun *run = gpu->front_end.running; run; run = run->next) {
        if (held_up & bit(run->result.tenant))
            continue;
        /* One that is still being launched holds up no other. */
        bool is_launched = run->first_dispatch <= now;
        if (!run->all_blocks_read)
            next = min_u64(next, is_launched ? place_blocks(gpu, run, now) : run->first_dispatch);
        if (run->dispatch_end > now)
            return min_u64(next, run->dispatch_end);
        if (is_launched && !run->all_blocks_read)
            held_up |= bit(run->result.tenant);
    }
    return next;
}

/* The launch cost that hides the other kernels' fence has been paid already, so the fence counts here. */
static void release_early_blocks(Gpu *gpu, KernelRun *run, Cycle now)
{
    run->is_early = false;
    Due due = {.cycle = now + l2_farthest_trip_cycles(gpu->config) + gpu->config->block_launch_cycles,
               .kind = DUE_GRID_RELEASE,
               .is_remote = true,
               .offset = run->launch.number};
    for (uint32_t sm = 0; sm < gpu->config->gpu_sms; sm++) {
        if (!run->placeholders.blocks &&
            block_scheduler_held(&gpu->front_end.scheduler, sm, &run->result.occupancy))
            inbox_add_due(&gpu->inboxes[sm], due);
    }
}

/* A kernel that started early could keep the only slot, or the SMs, from the children that it waits for. */
static bool may_trigger(const Gpu *gpu, const KernelRun *run)
{
    return !gpu->result->serial && !run->has_children && !run->placeholders.blocks;
}

void block_dispatch_signal(Gpu *gpu, Cycle now)
{
    CommandOrder *order = &gpu->front_end.order;
    for (KernelRun *run = gpu->front_end.running; run; run = run->next) {
        if (run->is_early && !command_order_is_early(order, run->command))
            release_early_blocks(gpu, run, now);
        if (run->all_blocks_read && run->dispatch_end <= now)
            command_order_reach(order, run->command,
                                !run->blocks_to_trigger && may_trigger(gpu, run) ? DEPENDS_ON_TRIGGER
                                                                                 : DEPENDS_ON_BLOCKS_STARTED);
    }
}

void front_end_observe_block(const Gpu *gpu, const Block *block)
{
    observer_send(gpu->observer, (Event){.kind = EVENT_BLOCK,
                                         .cycle = block->start,
                                         .end_cycle = block->end,
                                         .kernel = block->launch->number,
                                         .block = block->number,
                                         .sm = block->sm});
}

OUT_OF_LINE void front_end_block_done(Gpu *gpu, Block *block)
{
    front_end_observe_block(gpu, block);
    FrontEnd *front = &gpu->front_end;
    KernelRun *run = front->runs[block->launch->number];
    if (run->skipped_cycles)
        placeholders_hold(run, block->sm, block->end + 1 + run->skipped_cycles);
    else
        block_scheduler_release(&front->scheduler, block->sm, &run->result.occupancy);
    if (run->sample && gpu->sampler->block_done)
        gpu->sampler->block_done(gpu->sampler, run, block);
    front->progress.blocks_done++;
    front_end_wake_at(front, block->end + 1);
    if (policy_is_set(gpu->config, HOOK_BLOCK_END))
        block_policy_block_done(gpu, run, block);
    run->blocks_in_flight--;
    run->blocks_to_trigger -= !block->has_triggered;
    end_if_last_block(gpu, run, block->end);
    block_free(block);
}
