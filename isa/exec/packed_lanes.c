#include "isa/exec/packed_lanes.h"

#include "isa/exec/update.h"

typedef enum { GATHER, SCATTER, COMPARE, EXCHANGE } Direction;

/* Returns whether it saw a difference. */
ALWAYS_INLINE bool move_lane(uint8_t *place, uint8_t *packed, size_t bytes, Direction direction)
{
    uint8_t old[MOST_LANE_BYTES];
    if (direction == GATHER) {
        memcpy(packed, place, bytes);
        return false;
    }
    memcpy(old, place, bytes);
    bool differs = direction != SCATTER && memcmp(old, packed, bytes) != 0;
    if (direction != COMPARE)
        memcpy(place, packed, bytes);
    if (direction == EXCHANGE)
        memcpy(packed, old, bytes);
    return differs;
}

ALWAYS_INLINE bool move_lanes_of(LanePlaces places, uint8_t *packed, size_t bytes, Direction direction)
{
    bool differs = false;
    if (places.lanes == UINT32_MAX) {
#pragma GCC unroll 8
        EACH_LANE (i)
            differs |= move_lane(places.host + places.offsets[i], packed + i * bytes, bytes, direction);
    } else {
        EACH_OF (i, places.lanes)
            differs |= move_lane(places.host + places.offsets[i], packed + i * bytes, bytes, direction);
    }
    return differs;
}

ALWAYS_INLINE bool move_lanes(const LanePlaces *places, const uint8_t *packed, Direction direction)
{
    switch (places->bytes) {
    case 1: return move_lanes_of(*places, (uint8_t *)packed, 1, direction);
    case 2: return move_lanes_of(*places, (uint8_t *)packed, 2, direction);
    case 4: return move_lanes_of(*places, (uint8_t *)packed, 4, direction);
    case 8: return move_lanes_of(*places, (uint8_t *)packed, 8, direction);
    default: return move_lanes_of(*places, (uint8_t *)packed, 16, direction);
    }
}

void packed_gather(const LanePlaces *from, uint8_t *packed)
{
    move_lanes(from, packed, GATHER);
}

void packed_scatter(const LanePlaces *to, const uint8_t *packed)
{
    move_lanes(to, packed, SCATTER);
}

bool packed_equal(const LanePlaces *places, const uint8_t *packed)
{
    return !move_lanes(places, packed, COMPARE);
}

void packed_restore(const LanePlaces *places, const uint8_t *packed)
{
    for (size_t i = WARP_LANES; i-- > 0;) {
        if (has_lane(places->lanes, i))
            memcpy(places->host + places->offsets[i], packed + i * places->bytes, places->bytes);
    }
}

ALWAYS_INLINE bool update_element(uint8_t *place, size_t bytes, Update how, const uint8_t *operand,
                                  uint8_t *old)
{
    uint64_t before = 0, value = 0;
    memcpy(&before, place, bytes);
    memcpy(&value, operand, bytes);
    value = update_value(how, before, value, 0) & low_bits(8 * (uint32_t)bytes);
    memcpy(place, &value, bytes);
    if (old)
        memcpy(old, &before, bytes);
    return value != before;
}

/* A lane may have a vector of elements. */
ALWAYS_INLINE bool update_lanes(LanePlaces places, size_t element_bytes, Update how, uint8_t *packed)
{
    bool changed = false;
    EACH_OF (i, places.lanes) {
        uint8_t *place = places.host + places.offsets[i], *own = packed + i * places.bytes;
        for (size_t at = 0; at < places.bytes; at += element_bytes)
            changed |= update_element(place + at, element_bytes, how, own + at, own + at);
    }
    return changed;
}

bool packed_update(const LanePlaces *places, Update how, uint8_t *packed)
{
    if (how.operation == EXCH)
        return move_lanes(places, packed, EXCHANGE);
    if (how.element_bytes == 8)
        return update_lanes(*places, 8, how, packed);
    LanePlaces words = {places->host, places->offsets, places->lanes, 4};
    if (places->bytes == 4 && how.operation == ADD && how.type <= S32)
        return update_lanes(words, 4, (Update){.operation = ADD, .type = U32}, packed);
    if (places->bytes == 4 && how.type == F32 && how.flushes)
        return update_lanes(words, 4, (Update){.type = F32, .flushes = true}, packed);
    return update_lanes(*places, 4, how, packed);
}

void range_update(uint8_t *place, size_t bytes, Update how, const uint8_t *operands, uint8_t *old)
{
    for (size_t at = 0; at < bytes; at += how.element_bytes) {
        if (how.element_bytes == 4)
            update_element(place + at, 4, how, operands + at, old ? old + at : NULL);
        else
            update_element(place + at, how.element_bytes, how, operands + at, old ? old + at : NULL);
    }
}
