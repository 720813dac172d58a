/* The forms of F2FP that Blackwell added: six-bit and four-bit numbers, scales, and stochastic rounding. */
#ifndef SMSIM_EXEC_SMALL_CONVERSION_H
#define SMSIM_EXEC_SMALL_CONVERSION_H

#include "isa/exec/decoder.h"

/* Returns false, having taken nothing, for any other form. */
bool small_conversion_decode(Decoder *d);

#endif
