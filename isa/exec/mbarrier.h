/* mbarriers. On sm_80, as ptxas initialises and tests it, the word is:
 *
 *        63    62             32 31 30 29               0
 *     [phase][ -pending count   ][    ][ -expected count ] */
#ifndef SMSIM_EXEC_MBARRIER_H
#define SMSIM_EXEC_MBARRIER_H

#include "isa/exec/state.h"

static inline uint64_t mbarrier_arrive_sm80(uint64_t old)
{
    uint64_t counted = old + bit(32);
    bool completes = (counted ^ old) >> 63;
    return completes ? counted | ((old & low_bits(30)) | bit(30)) << 32 : counted;
}

/* From sm_90 on: a new mbarrier that expects so many arrivals. */
uint64_t mbarrier_initial_word(uint32_t arrivals);

/* For an update that takes time to get there. Its offset is a shared address, with a rank. In a timed launch
 * it waits in that block until mbarrier_deliver. */
void mbarrier_send(ExecWarp *warp, const ExecInstr *in, uint32_t lane, MbarrierUpdate update);
/* Applies the oldest update that waits for this offset, if there is one. */
bool mbarrier_deliver(ExecBlock *block, uint32_t offset);

/* Whether the warp's next instruction, a SYNCS that may wait, would fail and has no other lanes to give way
 * to. */
bool mbarrier_would_wait(ExecWarp *warp);

#endif
