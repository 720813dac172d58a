/* Directed rounding is the host's own, switched on round the operation. */
#ifndef SMSIM_EXEC_OPS_ROUNDING_H
#define SMSIM_EXEC_OPS_ROUNDING_H

#include "isa/exec/lanes.h"

static inline void run_rounded(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    fesetround(in->rounding);
    in->rounded(warp, in, lanes);
    fesetround(FE_TONEAREST);
}

/* Without x87's own mode, which only a long double needs, the switch costs much less. */
static inline void run_rounded_in_vectors(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
#ifdef X86
    enum { FROM_X87_TO_MXCSR = 3 };
    uint32_t control = _mm_getcsr();
    _mm_setcsr(control | (uint32_t)in->rounding << FROM_X87_TO_MXCSR);
    in->rounded(warp, in, lanes);
    _mm_setcsr(control);
#else
    run_rounded(warp, in, lanes);
#endif
}

static inline void take_rounding_mode(Decoder *d)
{
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    d->in->rounding = modes[take_choice(d, "RN|RM|RP|RZ|ROUND|FLOOR|CEIL|TRUNC", 0) % 4];
}

static inline void set_rounded(ExecInstr *in, Operation operation, Operation switcher)
{
    in->rounded = operation;
    in->run = in->rounding == FE_TONEAREST ? operation : switcher;
}

static inline void take_rounding(Decoder *d, Operation operation)
{
    take_rounding_mode(d);
    set_rounded(d->in, operation, run_rounded);
}

/* For an operation that uses no long double and calls no library. */
static inline void take_vector_rounding(Decoder *d, Operation operation)
{
    take_rounding_mode(d);
    set_rounded(d->in, operation, run_rounded_in_vectors);
}

#endif
