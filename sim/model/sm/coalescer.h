/* Merges a warp's addresses into lines, sectors and bytes. */
#ifndef SMSIM_SM_COALESCER_H
#define SMSIM_SM_COALESCER_H

#include "sim/model/sm/l1.h"

enum { COALESCER_HASHES = 256 };

typedef struct {
    LineAccess lines[MAX_INSTRUCTION_LINES + 1]; /* in order of first use, and one to spare */
    uint32_t count;
    uint8_t by_hash[COALESCER_HASHES]; /* the index of a line with that hash, plus one */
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

/* For a load whose lanes each stay within a 4-byte word. It finds the lines and sectors but not the bytes,
 * and returns what coalesced_deepest_column would. */
uint32_t coalesce_words(Coalesced *out, const WarpStep *step);

/* Of bytes that lie in one line. */
static inline LineAccess line_access_of(uint64_t address, uint32_t bytes)
{
    if (bytes == LINE_BYTES)
        return (LineAccess){
            address / LINE_BYTES, {WHOLE_SECTOR, WHOLE_SECTOR, WHOLE_SECTOR, WHOLE_SECTOR}, ALL_SECTORS, 1};
    uint32_t first = address % LINE_BYTES, end = first + bytes;
    uint64_t low = low_bits(end) & ~low_bits(first);
    uint64_t high = low_bits(max_u32(end, 64) - 64) & ~low_bits(max_u32(first, 64) - 64);
    return (LineAccess){address / LINE_BYTES,
                        {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)},
                        (uint8_t)(bit(divide_up(end, SECTOR_BYTES)) - bit(first / SECTOR_BYTES)),
                        1};
}

static inline uint32_t lines_sector_count(const LineAccess *lines, uint32_t count)
{
    uint32_t sectors = 0;
    for (uint32_t i = 0; i < count; i++)
        sectors += sector_count(lines[i].sectors);
    return sectors;
}

/* The most lines that have bytes in any one 4-byte column, and so the passes that L1's banks need. */
uint32_t coalesced_deepest_column(const Coalesced *lines);

#endif
