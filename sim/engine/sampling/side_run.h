/* Times some of a launch's units on a GPU of their own, beside the run. A program's have no effects there. */
#ifndef SMSIM_SAMPLING_SIDE_RUN_H
#define SMSIM_SAMPLING_SIDE_RUN_H

#include "sim/engine/sampling/counts.h"
#include "sim/engine/sampling/survey.h"

/* Mixes of instructions that differ by less than this are alike. */
#define LIKE_MIX 0.02

typedef struct {
    const GpuConfig *config;
    const uint64_t *units; /* in order; NULL for the first `count` */
    uint64_t count;
    bool copies_l2; /* from the run's GPU, whose configuration it must have */
    bool warms_l2;  /* with what a program's units read, or else with the lines of `outline` */
    const Outline *outline;
    bool is_observed;       /* by the run's observer, as if it were the launch */
    double enough_progress; /* it is stopped there; see work_progress */
    bool needs_usual_mix;   /* but only once its instructions so far are like the launch's */
} SideRequest;

typedef struct {
    double cycle; /* from its first dispatch */
    double progress;
    double l2_reads; /* these are sectors */
    double l2_writes;
    double dram_reads;
    double dram_writes;
} Milestone;

typedef struct {
    Milestone *milestones; /* the last is at its end */
    size_t milestone_count;
    double last_dispatch;
    bool was_stopped;
    double mix_distance; /* from the launch's, where it was stopped */
    LaunchCounts counts;
} SideRun;

/* Returns false if the units cannot be timed so. Free the result whatever this returns. */
bool side_run(Site site, const SideRequest *request, SideRun *result);
void side_run_free(SideRun *run);

static inline Milestone side_run_end(const SideRun *run)
{
    return run->milestones[run->milestone_count - 1];
}

/* The first milestone from that cycle on. */
Milestone side_run_after(const SideRun *run, double cycle);
double side_run_cycle_at(const SideRun *run, double progress);

#endif
