/* Merges a warp's addresses into lines, sectors and bytes. */
#ifndef SMSIM_SM_COALESCER_H
#define SMSIM_SM_COALESCER_H

#include "sim/model/sm/l1.h"

enum { COALESCER_HASHES = 256 };

typedef struct {
    LineAccess lines[MAX_INSTRUCTION_LINES + 1]; /* in order of first use, and one to spare */
    uint32_t count;
    uint8_t by_hash[COALESCER_HASHES]; /* a line with that hash, plus one */
} Coalesced;

/* The step has addresses and at least one lane. */
void coalesce_global(Coalesced *out, const WarpStep *step, uint32_t lane_bytes);
/* Also counts, for each line, the most lanes that update one address. */
void coalesce_atomic(Coalesced *out, const WarpStep *step, uint32_t lane_bytes);
/* For ideal.coalescing: keeps `sectors` whole sectors of the access's own lines. `element` numbers its first
 * address, so that neighbouring accesses keep different lines. Returns false if it had no more than that. */
bool coalesce_ideally(Coalesced *lines, uint64_t element, uint32_t sectors);
/* Local memory is interleaved: one line holds the same word of all 32 lanes' stacks. */
void coalesce_local(Coalesced *out, const WarpStep *step, uint32_t lane_bytes, uint64_t warp_number);

/* The most lines that have bytes in any one 4-byte column. */
uint32_t coalesced_deepest_column(const Coalesced *lines);

#endif
