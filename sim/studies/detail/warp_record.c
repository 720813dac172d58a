#include "sim/studies/detail/warp_record.h"

#include "base/alloc.h"
#include "sim/studies/detail/causes.h"
#include "sim/studies/detail/patterns.h"

/* Until a warp has a wait in the window, no record refers to its issues, so the older ones can go. */
static void forget_old_issues(WarpRecord *warp)
{
    if (warp->wait_count || warp->issue_count < 2 * (size_t)ISSUES_LOOKED_BACK)
        return;
    warp->issue_count -= ISSUES_LOOKED_BACK;
    memmove(warp->issues, warp->issues + ISSUES_LOOKED_BACK, warp->issue_count * sizeof(IssueRecord));
}

static void add_issue(WarpRecord *warp, LaunchDetail *launch, const Event *event, const GpuConfig *config)
{
    const Execution *execution = event->execution;
    launch->latest_issue = event->cycle;
    if (event->cycle >= launch->end)
        return;
    IssueRecord issue = {
        .instr = event->instr,
        .lanes = execution->step.lanes,
        .cycle = event->cycle,
        .start = execution->start - launch->origin,
        .sources_read = execution->sources_read ? execution->sources_read - launch->origin : 0,
        .gate = execution->gate,
        .operands_late_cycles = execution->operands_late_cycles,
        .pattern = NO_RECORD,
        .traffic = execution->traffic,
    };
    issue.ready = max_u64(event->end_cycle ? event->end_cycle : issue.sources_read, issue.start + 1);
    if (event->cycle < launch->first) {
        forget_old_issues(warp);
    } else {
        launch->issues++;
        patterns_note(launch, &issue, &execution->step, config);
    }
    warp->issues = alloc_reserve(warp->issues, &warp->issue_capacity, warp->issue_count + 1, sizeof issue);
    warp->issues[warp->issue_count++] = issue;
}

static void add_result(WarpRecord *warp, const Event *event)
{
    IssueRecord *oldest = NULL;
    for (size_t i = warp->issue_count; i-- && warp->issue_count - i <= ISSUES_LOOKED_BACK;) {
        IssueRecord *issue = &warp->issues[i];
        if (issue->ready == NEVER && issue->instr == event->instr &&
            (event->cycle == NEVER || event->cycle == issue->cycle))
            oldest = issue;
    }
    if (oldest)
        oldest->ready = event->end_cycle;
}

static void add_wait(WarpRecord *warp, LaunchDetail *launch, const Event *event)
{
    if (event->stall == STALL_SELECTED || event->end_cycle <= launch->first)
        return;
    WaitRecord wait = {
        .instr = event->instr, .stall = event->stall, .from = event->cycle, .until = event->end_cycle};
    WaitRecord *last = warp->wait_count ? &warp->waits[warp->wait_count - 1] : NULL;
    cause_find(&wait, warp, event->saturated);
    if (last && last->until == wait.from && last->stall == wait.stall && last->instr == wait.instr &&
        (last->cause == CAUSE_SATURATION) == (wait.cause == CAUSE_SATURATION)) {
        /* Adjacent waits of one kind are joined. The later one's cause is kept, as that is what held the warp
         * longest. */
        wait.from = last->from;
        *last = wait;
    } else if (wait.from < launch->end) {
        warp->waits = alloc_reserve(warp->waits, &warp->wait_capacity, warp->wait_count + 1, sizeof wait);
        warp->waits[warp->wait_count++] = wait;
        launch->waits++;
    }
}

void warp_record_add(WarpRecord *warp, LaunchDetail *launch, const Event *event, const GpuConfig *config)
{
    if (event->kind == EVENT_ISSUE)
        add_issue(warp, launch, event, config);
    else if (event->kind == EVENT_RESULT)
        add_result(warp, event);
    else if (event->cycle < launch->end ||
             (warp->wait_count && warp->waits[warp->wait_count - 1].until == event->cycle))
        add_wait(warp, launch, event);
}

void warp_record_number_rows(WarpRecord *warp, const Map *rows)
{
    for (size_t i = 0; i < warp->issue_count; i++) {
        warp->issues[i].row = map_get(rows, (uintptr_t)warp->issues[i].instr);
        warp->issues[i].instr = NULL;
    }
    for (size_t i = 0; i < warp->wait_count; i++) {
        warp->waits[i].row = map_get(rows, (uintptr_t)warp->waits[i].instr);
        warp->waits[i].instr = NULL;
    }
}

void warp_record_free(WarpRecord *warp)
{
    if (!warp)
        return;
    free(warp->issues);
    free(warp->waits);
    free(warp);
}
