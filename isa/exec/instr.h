/* An instruction, decoded for execution.
 *
 * Every operand is a vector of 32 lanes in one of a few files. Uniform registers hold the same value in each
 * lane, and immediates and constants are spread out once for each launch, so one function serves all forms of
 * an opcode. */
#ifndef SMSIM_EXEC_INSTR_H
#define SMSIM_EXEC_INSTR_H

#include "isa/sass/instruction.h"

#include <stdalign.h>

typedef union {
    alignas(32) uint32_t u[WARP_LANES];
    int32_t s[WARP_LANES];
    float f[WARP_LANES];
} Lanes;

typedef enum { FILE_REGISTERS, FILE_UNIFORM, FILE_POOL, FILE_SINK, FILE_COUNT } OperandFile;
enum { WIDEST_OPERAND = 16 };

/* A wide operand is consecutive vectors, lowest word first. */
typedef struct {
    uint32_t index;
    uint8_t file;
    uint8_t part;   /* a bit offset, or a HalfSwizzle */
    bool plus_one;  /* an integer's minus sign is flip and then add one */
    bool absolute;  /* of a conversion's integer */
    uint32_t clear; /* bits to clear and then to flip: |x|, -x and ~x. Of the high word, for FP64 */
    uint32_t flip;
} Operand;

typedef enum {
    HALVES_BOTH,
    HALVES_LOW,
    HALVES_HIGH,
    HALVES_SWAPPED,
    HALVES_FROM_FP32,
    HALVES_NEGATED_HIGH_AND_LOW /* a complex number times i */
} HalfSwizzle;

/* A predicate is a mask of lanes. These are numbered from P0, like SASS_P0 to SASS_UPT. */
enum {
    PREDICATE_TRUE = 7,
    FIRST_UNIFORM_PREDICATE = 8,
    PREDICATE_UNIFORM_TRUE = 15,
    PREDICATE_SINK,
    PREDICATE_COUNT
};

typedef struct {
    uint8_t index;
    bool inverted;
} Predicate;

/* (base << scale) + uniform + offset */
typedef struct {
    Operand base;
    Operand uniform;
    int64_t offset;
    uint8_t scale;
    bool wide_base;
    bool wide_uniform;
} Address;

typedef struct ExecWarp ExecWarp;
typedef struct ExecInstr ExecInstr;

/* `lanes` are active and pass the guard. It is never 0, except for an instruction that steers. */
typedef void (*Operation)(ExecWarp *warp, const ExecInstr *in, uint32_t lanes);

/* For untimed execution; see roles.h. */
enum {
    ROLE_READS_SHARED = 1, /* also set on a plain instruction if a later one in its run reads it */
    ROLE_WRITES_SHARED = 2,
    ROLE_NEEDS_ORDER = 4,     /* cannot run speculatively, ahead of earlier blocks (memory_log.h) */
    ROLE_WAITS_IN_BLOCK = 8,  /* a branch back into a loop that may be waiting for another warp */
    ROLE_WAITS_FOR_GRID = 16, /* and that warp may be in another block */
    ROLE_TESTS_AND_SETS = 32, /* an atomic whose result is used */
    ROLE_POLLS_MBARRIER = 64,
    ROLE_IS_ASYNC = 128 /* it may poll an mbarrier, or lead to the end of a phase */
};

enum { RESULT_SLOT = 3 };

/* The fields that the common opcodes read come first, so that they fit in one cache line of the host. */
struct ExecInstr {
    alignas(64) Operation run;
    uint32_t offsets[RESULT_SLOT + 1]; /* in bytes; with `files`, a compact copy of sources and result */
    uint8_t files[RESULT_SLOT + 1];
    uint32_t flags; /* these three and other_value mean what the opcode says */
    uint32_t kind;
    uint32_t value;
    Predicate guard;
    Predicate predicate_results[2];
    Predicate predicates[3];
    uint16_t plain_run; /* how many instructions from this one on need nothing but their `run` */
    uint16_t roles;
    uint8_t class; /* a SassClass */
    uint8_t space;
    uint8_t bytes;
    uint8_t policy_register; /* the uniform register with the upper word of an L2 cache policy, or 0 */
    bool any_block;          /* its shared addresses can be in other blocks of the cluster */
    bool is_barrier;
    bool steers;

    Operation untimed_run; /* `run`, without what only a timed launch needs */
    Operation general;     /* for the accesses that `run` finds are not coalesced */
    Operand sources[3];
    Operand result;
    Address address;
    uint32_t other_value;
    bool sets_flags; /* its result has .CC */
    bool flags_follow_result;
    bool extends_zero; /* its result counts as zero only if the lower word was */
    bool syncs;
    Operand extra;          /* a sparse matrix's positions, or a texture's last two channels */
    Address shared_address; /* of LDGSTS */
    Operation rounded;      /* what `run` calls once it has set the rounding mode */
    Operation plain;        /* and what it calls before it sets flags or syncs */
    int rounding;
    char *problem; /* why it cannot run */
};

#endif
