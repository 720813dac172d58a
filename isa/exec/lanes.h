/* Operand access for the opcodes. An operation computes all 32 lanes, and stores the active ones. The common
 * ones are written in the host's vectors, and the rest as plain loops, which the compiler vectorises. */
#ifndef SMSIM_EXEC_LANES_H
#define SMSIM_EXEC_LANES_H

#include "isa/exec/decoder.h"
#include "isa/exec/flow.h"
#include "isa/exec/vectors.h"

#define OPCODE_TABLE(family) const OpcodeRow FOR_HOST(family)[]

/* Defines an Operation that is `body` with its last arguments fixed, so that the compiler drops the rest. */
#define OPERATION(name, body, ...)                                                                           \
    static void name(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)                                    \
    {                                                                                                        \
        body(warp, in, lanes, __VA_ARGS__);                                                                  \
    }

#define EACH_LANE(i) for (size_t i = 0; i < WARP_LANES; i++)
#define EACH_OF(i, lanes) for (uint64_t left = (lanes), i = 0; left && (i = take_lowest_bit(&left), true);)

/* A table, because not every host can shift each element of a vector by its own amount. */
ALWAYS_INLINE uint32_t lane_bit(size_t lane)
{
#define FOUR(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
    static const uint32_t bits[WARP_LANES] = {FOUR(0),  FOUR(4),  FOUR(8),  FOUR(12),
                                              FOUR(16), FOUR(20), FOUR(24), FOUR(28)};
#undef FOUR
    return bits[lane];
}

ALWAYS_INLINE uint32_t all_if(bool condition)
{
    return 0U - condition;
}

ALWAYS_INLINE bool has_lane(uint32_t lanes, size_t lane)
{
    return lanes & lane_bit(lane);
}

ALWAYS_INLINE uint32_t choose(bool condition, uint32_t when_true, uint32_t when_false)
{
    return (when_true & all_if(condition)) | (when_false & ~all_if(condition));
}

ALWAYS_INLINE Lanes *vector_of(const ExecWarp *warp, const Operand *operand)
{
    return warp->files[operand->file] + operand->index;
}

ALWAYS_INLINE Lanes *slot_of(const ExecWarp *warp, const ExecInstr *in, size_t slot)
{
    return (Lanes *)((char *)warp->files[in->files[slot]] + in->offsets[slot]);
}

ALWAYS_INLINE const Lanes *source(const ExecWarp *warp, const ExecInstr *in, size_t position)
{
    return slot_of(warp, in, position);
}

/* A source operand as host vectors. For a wide operand, the next register's vectors follow. */
ALWAYS_INLINE const Words *source_words(const ExecWarp *warp, const ExecInstr *in, size_t position)
{
    return (const Words *)slot_of(warp, in, position);
}

/* For decoders that choose a quicker `run`. */
static inline bool has_sign(const Operand *operand)
{
    return operand->clear || operand->flip;
}

static inline bool has_signs(const ExecInstr *in)
{
    return has_sign(&in->sources[0]) || has_sign(&in->sources[1]) || has_sign(&in->sources[2]);
}

static inline bool is_zero(const Operand *operand)
{
    return operand->file == FILE_POOL && !operand->index && !operand->flip;
}

static inline bool is_same_in_all_lanes(const Operand *operand)
{
    return operand->file != FILE_REGISTERS;
}

/* A source with its signs, for use in a loop. */
typedef struct {
    const Lanes *lanes;
    uint32_t keep;
    uint32_t flip;
    uint32_t plus;
} Signed;

ALWAYS_INLINE Signed signed_source(const ExecWarp *warp, const ExecInstr *in, size_t position)
{
    const Operand *operand = &in->sources[position];
    return (Signed){source(warp, in, position), ~operand->clear, operand->flip, operand->plus_one};
}

ALWAYS_INLINE uint32_t bits_lane(Signed operand, size_t lane)
{
    return (operand.lanes->u[lane] & operand.keep) ^ operand.flip;
}

ALWAYS_INLINE Words bits_vector(Signed operand, size_t vector)
{
    return (((const Words *)operand.lanes)[vector] & operand.keep) ^ operand.flip;
}

ALWAYS_INLINE Words flipped_vector(Signed operand, size_t vector)
{
    return ((const Words *)operand.lanes)[vector] ^ operand.flip;
}

ALWAYS_INLINE uint32_t integer_lane(Signed operand, size_t lane)
{
    return (operand.lanes->u[lane] ^ operand.flip) + operand.plus;
}

ALWAYS_INLINE double double_lane(Signed operand, size_t lane)
{
    return double_of_bits((uint64_t)((operand.lanes[1].u[lane] & operand.keep) ^ operand.flip) << 32 |
                          operand.lanes->u[lane]);
}

ALWAYS_INLINE uint64_t wide_lane(const Lanes *pair, size_t lane)
{
    return (uint64_t)pair[1].u[lane] << 32 | pair[0].u[lane];
}

ALWAYS_INLINE void set_wide_lane(Lanes *pair, size_t lane, uint64_t value)
{
    pair[0].u[lane] = (uint32_t)value;
    pair[1].u[lane] = (uint32_t)(value >> 32);
}

ALWAYS_INLINE uint32_t predicate(const ExecWarp *warp, const ExecInstr *in, size_t position)
{
    return read_predicate(warp, in->predicates[position]);
}

ALWAYS_INLINE uint32_t lanes_equal_to(const Lanes *values, uint32_t value)
{
    uint32_t lanes = 0;
    EACH_VECTOR (v)
        lanes |= lanes_of(((const Words *)values)[v] == value, v);
    return lanes;
}

/* A uniform register is written whole, so its result must be the same in every lane. */
ALWAYS_INLINE void put_register(Lanes *place, uint32_t file, const Words result[VECTORS], uint32_t lanes)
{
    Words *out = (Words *)place;
    if (__builtin_expect(lanes == UINT32_MAX, 1) || file != FILE_REGISTERS) {
        EACH_VECTOR (v)
            out[v] = result[v];
    } else {
        EACH_VECTOR (v)
            out[v] = blend(mask_of(lanes, v), result[v], out[v]);
    }
}

ALWAYS_INLINE void put_words(ExecWarp *warp, const ExecInstr *in, const Words result[VECTORS], uint32_t lanes)
{
    put_register(slot_of(warp, in, RESULT_SLOT), in->files[RESULT_SLOT], result, lanes);
}

ALWAYS_INLINE void put_pair(ExecWarp *warp, const ExecInstr *in, const Words low[VECTORS],
                            const Words high[VECTORS], uint32_t lanes)
{
    Lanes *out = slot_of(warp, in, RESULT_SLOT);
    uint32_t file = in->files[RESULT_SLOT];
    put_register(out, file, low, lanes);
    put_register(out + 1, file, high, lanes);
}

ALWAYS_INLINE void put_wide(ExecWarp *warp, const ExecInstr *in, const Lanes *result, size_t registers,
                            uint32_t lanes)
{
    Lanes *out = slot_of(warp, in, RESULT_SLOT);
    uint32_t file = in->files[RESULT_SLOT];
    for (size_t r = 0; r < registers; r++)
        put_register(out + r, file, (const Words *)&result[r], lanes);
}

ALWAYS_INLINE void put(ExecWarp *warp, const ExecInstr *in, const Lanes *result, uint32_t lanes)
{
    put_words(warp, in, (const Words *)result, lanes);
}

ALWAYS_INLINE void put_same(ExecWarp *warp, const ExecInstr *in, uint32_t value, uint32_t lanes)
{
    Words result[VECTORS];
    EACH_VECTOR (v)
        result[v] = splat(value);
    put_words(warp, in, result, lanes);
}

ALWAYS_INLINE void put_same_wide(ExecWarp *warp, const ExecInstr *in, uint64_t value, uint32_t lanes)
{
    Words low[VECTORS], high[VECTORS];
    EACH_VECTOR (v) {
        low[v] = splat((uint32_t)value);
        high[v] = splat((uint32_t)(value >> 32));
    }
    put_pair(warp, in, low, high, lanes);
}

/* For lanes that may differ: a uniform register gets the first active one. */
ALWAYS_INLINE void put_from_lanes(ExecWarp *warp, const ExecInstr *in, const Lanes *result, uint32_t lanes)
{
    if (in->files[RESULT_SLOT] == FILE_UNIFORM)
        put_same(warp, in, result->u[lowest_bit(lanes)], lanes);
    else
        put(warp, in, result, lanes);
}

ALWAYS_INLINE void put_predicate(ExecWarp *warp, const ExecInstr *in, size_t position, uint32_t value,
                                 uint32_t lanes)
{
    uint32_t index = in->predicate_results[position].index;
    lanes |= all_if(index >= FIRST_UNIFORM_PREDICATE);
    warp->predicates[index] = (value & lanes) | (warp->predicates[index] & ~lanes);
}

ALWAYS_INLINE bool wants_predicate(const ExecInstr *in, size_t position)
{
    return in->predicate_results[position].index != PREDICATE_SINK;
}

ALWAYS_INLINE void report_operands(ExecWarp *warp, uint64_t first, uint64_t second)
{
    ExecOutcome *outcome = &warp->outcome;
    outcome->has_values = outcome->strided = true;
    outcome->space = SPACE_GENERIC;
    outcome->values[0] = first;
    outcome->values[1] = second;
}

#endif
