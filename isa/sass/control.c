#include "isa/sass/control.h"

#include "isa/sass/generations.h"

enum { FIELD_BITS = 21, HIGH_WORD_SHIFT = 41, LONGEST_STALL_WITHOUT_YIELD = 11 };

static uint8_t field(uint64_t bits, unsigned first, unsigned count)
{
    return (uint8_t)((bits >> first) & ((1U << count) - 1));
}

static SassControl decode(uint64_t bits)
{
    return (SassControl){
        .stall = field(bits, 0, 4),
        .yield = field(bits, 4, 1) == 0,
        .write_counter = field(bits, 5, 3),
        .read_counter = field(bits, 8, 3),
        .wait_mask = field(bits, 11, 6),
        .reuse_mask = field(bits, 17, 3),
    };
}

SassControl sass_control_from_high_word(uint64_t high_word)
{
    return decode(high_word >> HIGH_WORD_SHIFT);
}

SassControl sass_control_from_bundle(uint64_t control_word, uint32_t position)
{
    return decode(control_word >> (FIELD_BITS * position));
}

/* As the envytools and nouveau projects read it. */
SassControl sass_control_from_hint(uint64_t control_word, uint32_t position, uint32_t sm_version)
{
    enum { PAIRS = 0x04, WAITS = 0x20, WAITS_LONG = 0x80, LONGEST_GAP = 31 };
    uint32_t hint = field(control_word, (sm_version < 32 ? 4 : 2) + 8 * position, 8);
    uint32_t gap = hint & WAITS_LONG ? 2 * (hint & 15) + 1 : hint & WAITS ? (hint & 31) + 1 : hint != PAIRS;
    return decode((gap < LONGEST_GAP ? gap : LONGEST_GAP) | SASS_NO_COUNTER << 5 | SASS_NO_COUNTER << 8);
}

uint32_t sass_hint_gap(SassControl control)
{
    return sass_control_bits(control) & 31;
}

uint32_t sass_control_bits(SassControl control)
{
    return (uint32_t)(control.stall | !control.yield << 4 | control.write_counter << 5 |
                      control.read_counter << 8 | control.wait_mask << 11 | control.reuse_mask << 17);
}

/* The special cases are as Huerta et al. (MICRO 2025) measured them. */
uint32_t sass_control_issue_gap(SassControl control, uint32_t sm_version, uint32_t drain_cycles)
{
    /* Before Volta, ptxas puts this one where a result needs six cycles. */
    enum { LEAVES_FOR_SIX = 13 };
    if (!control.yield && control.stall == LEAVES_FOR_SIX &&
        sass_generation(sm_version)->scheduling != SCHEDULING_INLINE)
        return 6;
    if (!control.yield)
        return control.stall > LONGEST_STALL_WITHOUT_YIELD ? 2 : control.stall;
    if (control.stall == 0)
        return drain_cycles;
    return control.stall == 1 ? 2 : control.stall;
}
