#include "sim/engine/sampling/notice.h"

#include "sim/engine/sampling/work.h"
#include "sim/model/gpu/placeholders.h"

#include <math.h>

/* Typical of one host core. docs/performance.md has the measured rates. */
#define LIVE_EFFORT_PER_SECOND 7e6
#define REPLAY_EFFORT_PER_SECOND 12e6
#define LEAST_SECONDS_TO_TELL 3
#define MOST_TRIAL_INSTRUCTIONS 400000000

static void tell(Site site, double effort, bool is_least, const char *reason)
{
    Gpu *gpu = site.gpu;
    double seconds = effort / (site_is_live(site) ? LIVE_EFFORT_PER_SECOND : REPLAY_EFFORT_PER_SECOND);
    if (seconds < LEAST_SECONDS_TO_TELL)
        return;
    bool is_hours = seconds >= 2 * 3600, is_minutes = seconds >= 120;
    char *notice = text_format("%.200s must be simulated whole, as %s. That will take %s %.0f %s",
                               site.run->result.demangled_name, reason, is_least ? "more than" : "about",
                               seconds / (is_hours     ? 3600
                                          : is_minutes ? 60
                                                       : 1),
                               is_hours     ? "hours"
                               : is_minutes ? "minutes"
                                            : "seconds");
    gpu->front_end.progress.notice = notice;
    gpu_report_progress(gpu);
    gpu->front_end.progress.notice = NULL;
    free(notice);
}

void notice_whole(Site site, double effort, const char *reason)
{
    tell(site, effort, false, reason);
}

typedef struct {
    double effort; /* of the blocks that ended */
    uint64_t units;
    uint64_t instructions;
} Trial;

static void add_block(void *context, const BlockWork *block)
{
    Trial *trial = context;
    Work work = work_of_block(block, 1);
    trial->effort += block->is_partial ? 0 : work_effort(&work);
    trial->units += !block->is_partial;
}

static bool is_short(void *context, const UntimedProgress *progress)
{
    ((Trial *)context)->instructions = progress->instructions;
    return progress->instructions < MOST_TRIAL_INSTRUCTIONS;
}

void notice_whole_of_unknown_length(Site site, const char *reason)
{
    Gpu *gpu = site.gpu;
    const Kernel *kernel = site.run->kernel;
    if (!gpu->options->progress)
        return;
    KernelReader *copy = untimed_open_copy(site);
    if (!copy && !site_is_live(site))
        return;
    Trial trial = {0};
    uint64_t blocks = kernel_grid_blocks(kernel);
    untimed_scan(site, copy ? copy : site.run->reader,
                 (UntimedBlocks){.count = blocks,
                                 .is_dry_run = !copy,
                                 .most_instructions = MOST_TRIAL_INSTRUCTIONS,
                                 .report = add_block,
                                 .keep_going = is_short,
                                 .context = &trial});
    if (copy)
        copy->close(copy);
    /* Blocks that draw their work from a queue leave none for the later ones, so only waves count as alike.
     */
    uint64_t unit_blocks = max_u32(kernel_cluster_blocks(kernel), 1), done = trial.units * unit_blocks;
    if (done >= min_u64(blocks, wave_blocks(&site.run->result.occupancy, gpu->config)))
        tell(site, trial.effort * (double)blocks / (double)done, false, reason);
    else
        tell(site, fmax(trial.effort, (double)trial.instructions), true, reason);
}
