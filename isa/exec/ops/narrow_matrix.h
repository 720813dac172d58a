#ifndef SMSIM_EXEC_OPS_NARROW_MATRIX_H
#define SMSIM_EXEC_OPS_NARROW_MATRIX_H

#include "isa/exec/lanes.h"

/* For OMMA, and for the QMMA of sm_120, which adds differently from Ada's. */
void FOR_HOST(narrow_matrix_decode)(Decoder *d);

#endif
