/* Reruns an input with each resource improved in turn, and ranks them by the cycles saved. */
#ifndef SMSIM_EXPLAIN_EXPLAIN_H
#define SMSIM_EXPLAIN_EXPLAIN_H

#include "sim/model/stats/kernel_groups.h"
#include "sim/studies/explain/producers.h"
#include "sim/studies/explain/what_ifs.h"

typedef struct {
    const WhatIf *what_ifs[2]; /* the second is NULL, except in a pair; both are in a run with a seed */
    uint64_t seed;
    char *settings;
    Cycle *cycles; /* by kernel; NULL if it failed */
    char *failure;
} Trial;

typedef struct {
    SmsimResult *baseline;
    Producers producers;
    KernelGroup *kernels;
    size_t kernel_count;
    Trial *trials;
    size_t trial_count;
} Explanation;

typedef struct {
    const char *input;
    const SmsimOptions *options;
    uint32_t workers;
    bool (*progress)(void *context, size_t done, size_t count);
    void *progress_context;
} ExplainRequest;

/* Free the explanation whatever this returns. */
bool explain(Explanation *explanation, const ExplainRequest *request, SmsimError *error);
void explanation_free(Explanation *explanation);

typedef struct {
    const Trial *trial;
    Cycle cycles;
    double saved_percent;
    bool is_within_spread;
} Ranked;

/* A saving under this is not called a bottleneck. */
#define NOTABLE_PERCENT 5.0

/* The most cycles between any two of the kernel's runs that differ only in their seeds. */
Cycle explanation_spread(const Explanation *explanation, size_t kernel);
/* The trials of one resource, or those of two, that gave a result: best first. The caller frees the array. */
Ranked *explanation_rank(const Explanation *explanation, size_t kernel, bool pairs, size_t *count);

#endif
