/* The resources that `explain` improves, one at a time. */
#ifndef SMSIM_EXPLAIN_WHAT_IFS_H
#define SMSIM_EXPLAIN_WHAT_IFS_H

#include "sim/model/stats/result.h"

/* Which instructions use a resource, and by what measure. */
typedef enum {
    BLAME_NONE,
    BLAME_ISSUES,
    BLAME_PIPE,
    BLAME_STALL,
    BLAME_CONFLICTS,
    BLAME_EXCESS_SECTORS,
    BLAME_L2_SECTORS,
    BLAME_ATOMICS,
} Blame;

typedef struct {
    const char *id;
    const char *subject;     /* "It is limited by ..." */
    const char *improvement; /* "With ..., it would take" */
    const char *changes;     /* KEY*FACTOR or KEY=VALUE, separated by spaces */
    Blame blame;
    int which; /* the pipe or the stall */
    const char *advice;
} WhatIf;

extern const WhatIf what_ifs[];
extern const size_t what_if_count;

/* Changes `config`, and returns the changes as settings for --set, separated by spaces. The caller frees
 * them. Returns NULL if nothing can be changed. */
char *what_if_apply(const char *changes, Config *config);

uint64_t blame_weight(const WhatIf *what_if, const InstructionResult *instr);
/* "... causes 60% of the ..." */
const char *blame_measure(Blame blame);

#endif
