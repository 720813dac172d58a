/* The textbook faults of a kernel, found from its counters: what each is, where, and about what it costs. */
#ifndef SMSIM_DETAIL_FLAWS_H
#define SMSIM_DETAIL_FLAWS_H

#include "sim/model/stats/result.h"

#include <jansson.h>

enum { MOST_FLAWS = 7 };

typedef struct {
    const char *id;
    const char *title;
    const char *advice;
    char *evidence;
    const InstructionResult *instr; /* the worst of the worst line; NULL for a flaw of the grid */
    double percent;                 /* of the time that the blocks run */
} Flaw;

typedef struct {
    Flaw all[MOST_FLAWS]; /* the costliest first */
    size_t count;
} Flaws;

/* `code` has all of the launch's instructions, and must outlive the flaws. It may be `kernel` itself. */
Flaws flaws_find(const KernelResult *kernel, const KernelResult *code, const GpuConfig *gpu);
/* "Divergence at app.cu:7, costing about 90% of its time:", which the evidence follows. The caller frees it.
 */
char *flaw_heading(const Flaw *flaw);
json_t *flaws_json(const Flaws *flaws);
void flaws_free(Flaws *flaws);

#endif
