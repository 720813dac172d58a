#include "sim/engine/sampling/few_sms.h"

#include "sim/engine/sampling/gpu_share.h"
#include "sim/engine/sampling/skipping.h"

#include <math.h>

enum { KEPT_SMS = 2, LEAST_BUSY_SMS = 4 * KEPT_SMS, PILOT_INSTRUCTIONS = 16000000 };

struct FewSms {
    GpuConfig config;
    Progress dropped_at;
    double rate_before; /* instructions of an SM in a cycle */
    double rate_after;
};

bool few_sms_keep(const Gpu *gpu, uint32_t sm)
{
    return block_scheduler_rank(&gpu->front_end.scheduler, sm) < KEPT_SMS;
}

static void drop_blocks(Gpu *gpu, KernelRun *run, Block **list, Cycle now)
{
    while (*list) {
        Block *block = *list;
        *list = block->next;
        skip_rest_of_block(gpu, run, block->trace, now);
        block_scheduler_release(&gpu->front_end.scheduler, block->sm, &run->result.occupancy);
        run->blocks_in_flight--;
        block_free(block);
    }
}

static void drop_sm(Gpu *gpu, KernelRun *run, uint32_t index, Cycle now)
{
    Sm *sm = gpu->sms[index];
    inbox_empty_into(&gpu->inboxes[index], sm);
    sm_stop(sm, now);
    drop_blocks(gpu, run, &sm->finished, now);
    drop_blocks(gpu, run, &sm->arriving, now);
    sm_free(sm);
    gpu->sms[index] = NULL;
    gpu->sm_next_cycles[index] = NEVER;
}

static Progress progress_of(const KernelRun *run, Cycle now)
{
    const Counters *traffic = &run->result.counters;
    return (Progress){now, kernel_run_instructions(run), traffic->l2_sectors[ACCESS_LOAD],
                      traffic->dram_read_bytes / SECTOR_BYTES};
}

static double rate_between(Progress from, Progress to, uint32_t sms)
{
    return ratio((double)(to.instructions - from.instructions) / sms, (double)(to.cycle - from.cycle));
}

static void drop_other_sms(Gpu *gpu, KernelRun *run, uint32_t busy_sms, Progress now)
{
    GridSample *sample = run->sample;
    FewSms *few = sample->few_sms = alloc_uninitialised(1, sizeof *few);
    *few = (FewSms){gpu_share(gpu->config, KEPT_SMS, busy_sms), now,
                    rate_between(sample->halfway, now, busy_sms), 0};
    memory_use_share(&gpu->memory, &few->config,
                     ratio((double)(now.dram_sectors - sample->halfway.dram_sectors),
                           (double)(now.l2_sectors - sample->halfway.l2_sectors)));
    for (uint32_t sm = 0; sm < gpu->config->gpu_sms; sm++) {
        if (gpu->sms[sm] && !few_sms_keep(gpu, sm))
            drop_sm(gpu, run, sm, now.cycle);
    }
    gpu->front_end.scheduler.usable_sms = KEPT_SMS;

    sample->dropped_instructions =
        (double)now.instructions * (1 - (double)sample->dispatched_to_few / (double)sample->dispatched);
    uint64_t unsent = sample->blocks - sample->dispatched;
    sample->dispatched = sample->dispatched_to_few;
    sample->blocks = sample->dispatched + min_u64(unsent, KEPT_SMS * ((unsent + busy_sms - 1) / busy_sms));
    sample->wave_blocks = KEPT_SMS * (uint64_t)run->result.occupancy.blocks_per_sm;
}

void few_sms_check(Gpu *gpu, KernelRun *run, Cycle now)
{
    GridSample *sample = run->sample;
    FewSms *few = sample->few_sms;
    if (few && few->rate_after == 0 &&
        now - few->dropped_at.cycle >= few->dropped_at.cycle - sample->halfway.cycle)
        few->rate_after = rate_between(few->dropped_at, progress_of(run, now), KEPT_SMS);
    uint32_t busy_sms = (uint32_t)min_u64(sample->blocks, gpu->config->gpu_sms);
    if (few || busy_sms < LEAST_BUSY_SMS || run->blocks_in_flight != sample->dispatched)
        return;
    Progress progress = progress_of(run, now);
    if (progress.instructions < PILOT_INSTRUCTIONS / 2)
        sample->halfway = progress;
    else if (progress.instructions >= PILOT_INSTRUCTIONS)
        drop_other_sms(gpu, run, busy_sms, progress);
}

uint64_t few_sms_blocks_between(const KernelRun *run, uint64_t skipped)
{
    const GridSample *sample = run->sample;
    uint64_t unread = kernel_grid_blocks(run->kernel) - run->blocks_read;
    uint64_t wanted = sample->blocks - sample->dispatched - sample->skipped;
    return wanted ? skipped + (unread - skipped - wanted) * (skipped + 1) / (wanted + skipped) : unread;
}

double few_sms_uncertainty(const KernelRun *run)
{
    const FewSms *few = run->sample->few_sms;
    double rate_after = few->rate_after > 0
                            ? few->rate_after
                            : rate_between(few->dropped_at, progress_of(run, run->end), KEPT_SMS);
    return fabs(ratio(rate_after, few->rate_before) - 1) * (double)(run->end - few->dropped_at.cycle);
}

void few_sms_end(Gpu *gpu, KernelRun *run)
{
    FewSms *few = run->sample->few_sms;
    if (!few)
        return;
    memory_use_whole(&gpu->memory);
    gpu->front_end.scheduler.usable_sms = gpu->config->gpu_sms;
    free(few);
    run->sample->few_sms = NULL;
}
