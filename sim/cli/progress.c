#include "sim/cli/progress.h"

#include "base/clock.h"
#include "base/numeric.h"
#include "base/text.h"
#include "sim/cli/signals.h"

#include <stdio.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.2
#define CLEAR_LINE "\r\033[K"

static bool update(void *context, const SmsimProgress *progress)
{
    ProgressLine *line = context;
    if (progress->notice) {
        progress_end(line);
        line->shown = false;
        fprintf(stderr, "smsim: note: %s\n", progress->notice);
    } else if (progress->program_is_running) {
        progress_end(line);
        line->shown = false;
        line->next_seconds = wall_seconds() + REDRAW_SECONDS;
    } else if (line->on_terminal && wall_seconds() >= line->next_seconds) {
        line->next_seconds = wall_seconds() + REDRAW_SECONDS;
        line->shown = true;
        fprintf(stderr, CLEAR_LINE "kernel %zu of %zu, %.0f%% of the blocks",
                (size_t)min_u64(progress->kernels_done + 1, progress->kernels), progress->kernels,
                100 * ratio((double)progress->blocks_done, (double)progress->blocks));
        if (progress->cycle)
            fprintf(stderr, ", cycle %s", grouped(progress->cycle).text);
    }
    return !signals_ask_to_stop();
}

bool progress_of_jobs(void *context, size_t done, size_t count)
{
    ProgressLine *line = context;
    double seconds = wall_seconds() - line->start_seconds;
    if (line->on_terminal && done) {
        line->shown = true;
        fprintf(stderr, CLEAR_LINE "%zu of %zu done, about %.0f s left", done, count,
                seconds / (double)done * (double)(count - done));
    }
    return !signals_ask_to_stop();
}

void progress_begin_jobs(ProgressLine *line)
{
    *line = (ProgressLine){.on_terminal = isatty(STDERR_FILENO),
                           .start_seconds = wall_seconds(),
                           .next_seconds = wall_seconds() + REDRAW_SECONDS};
    signals_catch();
}

void progress_begin(ProgressLine *line, SmsimOptions *options)
{
    progress_begin_jobs(line);
    options->progress = update;
    options->progress_context = line;
}

void progress_end(const ProgressLine *line)
{
    if (line->shown)
        fputs(CLEAR_LINE, stderr);
}
