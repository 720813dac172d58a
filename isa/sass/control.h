/* Scheduling control bits, Maxwell to Blackwell. The same 21 bits serve all of them:
 *
 *     20    17 16       11 10      8 7       5    4    3     0
 *     [ reuse ][wait mask ][ read   ][ write  ][ stay ][ stall ]
 *                           counter   counter
 *
 * From Volta on they are bits 41 to 61 of an instruction's high word. Before that, one 64-bit word holds
 * three such fields for the three instructions that follow it. */
#ifndef SMSIM_SASS_CONTROL_H
#define SMSIM_SASS_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

enum { SASS_COUNTERS = 6, SASS_NO_COUNTER = 7 };

typedef struct {
    uint8_t stall;
    bool yield;
    uint8_t write_counter; /* held until the result is written */
    uint8_t read_counter;  /* held until the sources are read */
    uint8_t wait_mask;
    uint8_t reuse_mask; /* operands A, B and C */
} SassControl;

SassControl sass_control_from_high_word(uint64_t high_word);
SassControl sass_control_from_bundle(uint64_t control_word, uint32_t position);

/* Kepler has a byte for each of seven instructions. It only says how long to wait before the next one, so it
 * is kept as five bits in `stall` and `yield`; sass_hint_gap reads them. */
SassControl sass_control_from_hint(uint64_t control_word, uint32_t position, uint32_t sm_version);
uint32_t sass_hint_gap(SassControl control);

/* The 21 bits again. */
uint32_t sass_control_bits(SassControl control);

/* Cycles from this instruction's issue to the warp's next; 0 pairs the two. Code 0 stalls for `drain_cycles`.
 */
uint32_t sass_control_issue_gap(SassControl control, uint32_t sm_version, uint32_t drain_cycles);

#endif
