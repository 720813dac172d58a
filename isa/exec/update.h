/* What an atomic, a reduction or a reducing copy does to one value in memory. */
#ifndef SMSIM_EXEC_UPDATE_H
#define SMSIM_EXEC_UPDATE_H

#include "isa/exec/compare.h"
#include "isa/exec/mbarrier.h"
#include "isa/exec/packed_lanes.h"

#define UPDATE_OPERATIONS "ADD|MIN|MAX|INC|DEC|AND|OR|XOR|EXCH|CAS|CAST|ARRIVE"
enum { ADD, MIN, MAX, INC, DEC, AND, OR, XOR, EXCH, CAS, CAS_TEST, ARRIVE };
#define UPDATE_TYPES "32|S32|64|S64|F32|F64|F16x2|BF16x2"
enum { U32, S32, U64, S64, F32, F64, FP16_PAIR, BF16_PAIR };

#define PLAIN_STORE ((Update){.operation = EXCH})

static __attribute__((noinline, unused)) uint64_t update_pair(Update how, uint32_t old, uint32_t operand)
{
    const NarrowFormat *format = how.type == FP16_PAIR ? &fp16_format : &bf16_format;
    uint32_t result = 0;
    for (uint32_t shift = 0; shift < 32; shift += 16) {
        float a = narrow_value(format, old >> shift), b = narrow_value(format, operand >> shift);
        result |=
            narrow_bits(format,
                        how.operation == ADD ? (double)a + b : pick_float(a, b, how.operation == MIN, false),
                        FE_TONEAREST)
            << shift;
    }
    return result;
}

ALWAYS_INLINE uint64_t update_float(Update how, uint64_t old, uint64_t operand)
{
    if (how.type == F64)
        return bits_of_double(double_of_bits(old) + double_of_bits(operand));
    if (how.type != F32)
        return update_pair(how, (uint32_t)old, (uint32_t)operand);
    if (!how.flushes)
        return canonical_bits(float_of_bits((uint32_t)old) + float_of_bits((uint32_t)operand));
    return flush_subnormal(canonical_bits(float_of_bits(flush_subnormal((uint32_t)old)) +
                                          float_of_bits(flush_subnormal((uint32_t)operand))));
}

ALWAYS_INLINE uint64_t update_value(Update how, uint64_t old, uint64_t operand, uint64_t replacement)
{
    if (how.type >= F32)
        return update_float(how, old, operand);
    uint64_t bias = how.type == S32 ? bit(31) : how.type == S64 ? bit(63) : 0;
    switch (how.operation) {
    case ADD: return old + operand;
    case MIN: return min_u64(old ^ bias, operand ^ bias) ^ bias;
    case MAX: return max_u64(old ^ bias, operand ^ bias) ^ bias;
    case INC: return old >= operand ? 0 : old + 1;
    case DEC: return old == 0 || old > operand ? operand : old - 1;
    case AND: return old & operand;
    case OR: return old | operand;
    case XOR: return old ^ operand;
    case EXCH: return operand;
    case ARRIVE: return mbarrier_arrive_sm80(old);
    default: return old == operand ? replacement : old;
    }
}

#endif
