/* LDSM and STSM on matrices of bytes, or of narrower numbers that become bytes. */
#ifndef SMSIM_EXEC_BYTE_MATRICES_H
#define SMSIM_EXEC_BYTE_MATRICES_H

#include "isa/exec/decoder.h"

void byte_matrices_decode(Decoder *d);

#endif
