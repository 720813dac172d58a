/* What bulk copies of plain ranges and of tensors share. Data for shared memory lands as its mbarrier is
 * told, and data for global memory with its warp's group. */
#ifndef SMSIM_EXEC_BULK_H
#define SMSIM_EXEC_BULK_H

#include "isa/exec/addresses.h"
#include "isa/exec/deliveries.h"

/* in->kind is the SassAsync, in->value an operation of update.h or PLAIN_COPY. */
enum { PLAIN_COPY = EXCH, MULTICASTS = 1, TELLS_PAIR = 2, CHOOSES_ROWS = 4, BULK_ALIGNMENT = 16 };

static inline uint32_t uniform_word(const ExecWarp *warp, const ExecInstr *in, size_t operand, size_t word)
{
    return source(warp, in, operand)[word].u[0];
}

void bulk_take_modifiers(Decoder *d);
void bulk_skip_cache_hint(Decoder *d);

/* Faults, and returns NULL, if the range is out of bounds or does not start at a multiple of `alignment`. */
uint8_t *bulk_locate(ExecWarp *warp, const ExecInstr *in, Access range, uint32_t alignment);

/* The blocks that get a copy to this shared address. A mask of them is in the last operand's upper half. */
uint32_t bulk_ranks(const ExecWarp *warp, const ExecInstr *in, uint32_t address);
/* Sends the data to the mbarrier of one of them. */
void bulk_send(ExecWarp *warp, const ExecInstr *in, const BulkTransfer *transfer, uint32_t rank,
               Delivery *data);
/* Tells the caller. */
void bulk_report(ExecWarp *warp, const BulkTransfer *transfer);

#endif
