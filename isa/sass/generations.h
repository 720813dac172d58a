/* What sets the generations' machine code apart. Their units, sizes and latencies are in configs/. */
#ifndef SMSIM_SASS_GENERATIONS_H
#define SMSIM_SASS_GENERATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* The first SM version of each change of encoding. */
enum { SASS_KEPLER = 30, SASS_MAXWELL = 50, SASS_VOLTA = 70, SASS_HOPPER = 90, SASS_BLACKWELL = 100 };

/* How the compiler tells the scheduler when a warp may go on; control.h has the formats. */
typedef enum {
    SCHEDULING_NONE,
    SCHEDULING_HINTS,   /* a byte for each instruction, in a control word; a scoreboard does the rest */
    SCHEDULING_BUNDLED, /* control bits, in a control word */
    SCHEDULING_INLINE   /* control bits, in the instruction itself */
} SassScheduling;

typedef struct {
    const char *name;
    uint32_t first_sm;
    uint32_t instruction_bytes;
    uint32_t bundle_bytes; /* a control word and the instructions that it is for; 0 without control words */
    SassScheduling scheduling;
    bool has_carry_flag;          /* later code carries through a predicate */
    bool has_fp8;                 /* in its tensor cores */
    uint32_t driver_shared_bytes; /* at the start of a cubin's section for shared memory */
} SassGeneration;

const SassGeneration *sass_generation(uint32_t sm_version);

/* From Hopper on, a target that ends in "a" opens the instructions that later GPUs may lack. */
static inline const char *sass_specific_suffix(uint32_t sm_version)
{
    return sm_version >= SASS_HOPPER ? "a" : "";
}

/* "Volta" for 70, and so on. */
static inline const char *sass_generation_name(uint32_t sm_version)
{
    return sass_generation(sm_version)->name;
}

#endif
