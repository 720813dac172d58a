/* Loads and stores of 256 bits. Each half has registers of its own, and in->value is a mask of the words that
 * are moved. */
#ifndef SMSIM_EXEC_WIDE_TRANSFER_H
#define SMSIM_EXEC_WIDE_TRANSFER_H

#include "isa/exec/decoder.h"

enum { WIDE_TRANSFER_WORDS = 8, WIDE_TRANSFER_BYTES = 4 * WIDE_TRANSFER_WORDS };

/* These return false, having taken nothing, for any other size. */
bool wide_transfer_decode_load(Decoder *d);
bool wide_transfer_decode_store(Decoder *d);

/* Gives one lane of a load what it has read. */
void wide_transfer_put(ExecWarp *warp, const ExecInstr *in, size_t lane,
                       const uint32_t words[WIDE_TRANSFER_WORDS]);

#endif
