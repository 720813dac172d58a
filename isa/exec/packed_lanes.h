/* Moving a warp's data between its lanes' own places in memory and the packed form, in which lane i has the
 * i-th run of `bytes`. */
#ifndef SMSIM_EXEC_PACKED_LANES_H
#define SMSIM_EXEC_PACKED_LANES_H

#include "isa/exec/state.h"

enum { MOST_LANE_BYTES = 16, MOST_PACKED_BYTES = WARP_LANES * MOST_LANE_BYTES };

/* What is done to the values in memory; update.h has the operations and the types. */
typedef struct {
    uint32_t operation;
    uint32_t type;
    bool flushes;
    uint8_t element_bytes; /* where it is applied to a range or a vector */
} Update;

/* Lane i, if it is among `lanes`, has the `bytes` at host + offsets[i]. That is 1, 2, 4, 8 or 16. */
typedef struct {
    uint8_t *host;
    const uint32_t *offsets;
    uint32_t lanes;
    uint32_t bytes;
} LanePlaces;

void packed_gather(const LanePlaces *from, uint8_t *packed);
/* Lanes go in order, so the last wins where they overlap. */
void packed_scatter(const LanePlaces *to, const uint8_t *packed);
bool packed_equal(const LanePlaces *places, const uint8_t *packed);
/* Applies each lane's operand, and puts the old value in its place. Returns whether memory changed. */
bool packed_update(const LanePlaces *places, Update how, uint8_t *packed);
/* Undoes packed_update, last lane first. */
void packed_restore(const LanePlaces *places, const uint8_t *packed);

/* The same as packed_update for a plain range. `old` may be `operands`, or NULL. */
void range_update(uint8_t *place, size_t bytes, Update how, const uint8_t *operands, uint8_t *old);

#endif
