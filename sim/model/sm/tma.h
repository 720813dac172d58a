/* The tensor memory accelerator. It takes an SM's bulk copies in order, and turns each into requests for
 * lines of L2, past L1. */
#ifndef SMSIM_SM_TMA_H
#define SMSIM_SM_TMA_H

#include "sim/model/sm/l1.h"

typedef struct BulkCopy BulkCopy;

typedef struct {
    Cycle next_cycle;
    Pool pool;
    BulkCopy *transfers; /* made on first use */
    uint32_t first;      /* of those with requests left to make */
    uint32_t last;
    uint32_t queued;
    Port setup;
    Port requests;
} Tma;

void tma_free(Tma *tma);
void tma_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);
void tma_step(Sm *sm, Cycle now);
/* `ready` is when the reply has come through the SM's port. */
void tma_receive(Sm *sm, const Pending *request, Cycle ready, Cycle now);

#endif
