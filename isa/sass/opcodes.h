/* What kind of work each SASS opcode is. The configuration decides which pipe does that work, and how fast.
 */
#ifndef SMSIM_SASS_OPCODES_H
#define SMSIM_SASS_OPCODES_H

#include "isa/sass/generations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SASS_INT,     /* adds, logic and moves */
    SASS_COMPARE, /* compares and selects: half rate on Maxwell and Pascal */
    SASS_SHIFT,   /* and bit fields */
    SASS_IMAD,
    SASS_FP32,
    SASS_FP16,
    SASS_FP64,
    SASS_SFU,
    SASS_CONVERT64, /* a conversion with a 64-bit side; found from the modifiers */
    SASS_MMA,
    SASS_UNIFORM,
    SASS_BRANCH,      /* may change the PC */
    SASS_CONVERGENCE, /* sets up or saves reconvergence state */
    SASS_SPECIAL,     /* reads a special register, or another slow path with a variable latency */
    SASS_SHUFFLE,
    SASS_LOAD,
    SASS_STORE,
    SASS_ATOMIC,
    SASS_REDUCTION, /* an atomic with no result */
    SASS_ASYNC_COPY,
    SASS_ASYNC_COMMIT,
    SASS_COUNTER_WAIT,
    SASS_CONSTANT_LOAD,
    SASS_TEXTURE,
    SASS_BARRIER,
    SASS_FENCE,
    SASS_CACHE_CONTROL,
    SASS_SLEEP,
    SASS_NOP,
    SASS_HOPPER_ASYNC,  /* async.h has the kinds */
    SASS_TENSOR_MEMORY, /* a load from it or a store to it */
    SASS_CLASS_COUNT
} SassClass;

enum {
    SASS_SETS_PREDICATE = 1 << 0,  /* its results are predicates */
    SASS_USES_PREDICATE = 1 << 1,  /* it reads a predicate, even where the source does not show one */
    SASS_PREDICATE_FIRST = 1 << 2, /* a predicate result may precede the register result */
    SASS_NO_RESULT = 1 << 3,
    SASS_CONVERTS = 1 << 4,
    SASS_IN_SHARED = 1 << 5,
    SASS_IN_LOCAL = 1 << 6,
    SASS_IN_GLOBAL = 1 << 7,
    SASS_MATRIX_ROWS = 1 << 8, /* LDSM and STSM: each lane addresses a 16-byte row */
    SASS_READS_CONSTANT = 1 << 9,
    SASS_PREDICATE_SECOND = 1 << 10, /* predicates that follow the register result are results too */
    SASS_PAIR_RESULT = 1 << 11,      /* it writes two registers unless marked ".32" */
    SASS_COUNTS_BITS = 1 << 12,
    SASS_IN_SURFACE = 1 << 13, /* its address is coordinates, and it goes through the texture unit */
    SASS_RECONVERGES = 1 << 14,
    SASS_TWO_FLOATS = 1 << 15, /* each operand is a pair of FP32 values */
    SASS_IS_LIGHT = 1 << 16,   /* the light half of a split ALU can do it */
};

typedef struct {
    const char *name;
    uint8_t first_sm;
    uint8_t last_sm;
    SassClass class;
    uint32_t flags;
} SassOpcode;

/* The row for this SM version or, for code moved between generations, the name's nearest row. NULL if
 * unknown. */
const SassOpcode *sass_opcode_find(const char *name, size_t length, uint32_t sm_version);
const SassOpcode *sass_opcode_table(size_t *count);

#endif
