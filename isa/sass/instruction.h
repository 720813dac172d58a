/* One static instruction, decoded once from whichever source describes it. */
#ifndef SMSIM_SASS_INSTRUCTION_H
#define SMSIM_SASS_INSTRUCTION_H

#include "isa/sass/async.h"
#include "isa/sass/cache_hints.h"
#include "isa/sass/control.h"
#include "isa/sass/opcodes.h"

enum {
    WARP_LANES = 32,
    WARPGROUP_WARPS = 4,
    SASS_BARRIERS = 16,
    SASS_MAX_RESULTS = 4,
    SASS_MAX_SOURCES = 8,
    SASS_OPERAND_SLOTS = 3
};

/* A mask of the warps of a block that share their wgmma with this one. */
static inline uint64_t warpgroup_of(uint32_t warp)
{
    return ((1ULL << WARPGROUP_WARPS) - 1) << (warp - warp % WARPGROUP_WARPS);
}

/* All register files share one numbering. The last of each file (RZ, URZ, PT, UPT) is a constant. */
enum {
    SASS_RZ = 255,
    SASS_UR0 = 256,
    SASS_URZ = SASS_UR0 + 80, /* Blackwell has that many; Turing to Hopper have 63 */
    SASS_P0 = 344,
    SASS_PT = SASS_P0 + 7,
    SASS_UP0 = 352,
    SASS_UPT = SASS_UP0 + 7,
    SASS_CARRY = 360,            /* the condition code of Pascal and earlier */
    SASS_HIDDEN_PREDICATE = 361, /* stands for all predicates where the source drops them */
    SASS_REGISTER_COUNT
};

typedef struct {
    uint16_t reg;
    uint8_t count; /* consecutive registers */
    uint8_t slot;  /* a source's position: 0, 1 and 2 are A, B and C */
    bool reuse;
    bool is_address;
} SassOperand;

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL } MemorySpace;

typedef struct {
    MemorySpace space;
    uint8_t lane_bytes;
    uint8_t matrices; /* LDSM and STSM */
    uint16_t l2_prefetch_bytes;
    CacheAction action;
    Eviction l1_eviction;
    Eviction l2_eviction;
    bool no_allocate; /* in L1 */
    bool strong;      /* volatile, relaxed or stronger: another thread may be using the address */
    bool bypasses_l1;
    bool read_only;
    bool is_surface;
    uint8_t float_bytes; /* of an atomic's numbers; 0 for integers */
    bool updates_once;   /* of the lanes on one word: ATOMS.POPC.INC counts them, and ATOMS.CAST fails all but
                            one */
    bool whole_gpu;      /* a fence's scope */
    bool invalidates_l1;
} SassMemory;

typedef enum { MMA_FP16, MMA_TF32, MMA_FP8, MMA_INT8, MMA_INT4, MMA_BINARY, MMA_FP64, MMA_FP4 } MmaType;

typedef struct {
    MmaType type;
    uint32_t multiplies; /* by this warp; a sparse operand halves them */
    uint8_t input_bits;
    bool fp32_accumulator;
    bool warpgroup;
    bool is_scaled;     /* by a factor for each block of its depth */
    bool a_is_shared;   /* of a tcgen05.mma; otherwise A is in tensor memory */
    bool keeps_weights; /* tcgen05.mma.ws */
    uint8_t a_registers;
    uint8_t b_registers;
    uint8_t accumulator_registers;
    uint32_t shared_bytes; /* this warp's share of what a warpgroup reads there */
} SassMma;

typedef struct {
    uint8_t id;
    uint16_t threads; /* 0: the whole block */
    bool arrive_only;
    bool uncertain; /* the source hides the id or the count */
} SassBarrier;

typedef struct {
    uint32_t pc;
    uint32_t next_pc; /* where it falls through to */
    uint32_t source_line;
    const char *source_file; /* may be NULL; whoever made the program owns it */
    const SassOpcode *opcode;
    SassClass class; /* the opcode's, refined by the modifiers */
    char *text;
    char *traced_fields; /* for an instruction known only from a trace line: that line's static part */

    SassOperand results[SASS_MAX_RESULTS];
    SassOperand sources[SASS_MAX_SOURCES];
    uint8_t result_count;
    uint8_t source_count;
    uint16_t guard; /* SASS_PT if none */

    bool syncs;            /* Fermi's and Kepler's .S: it ends by waiting for the other lanes */
    bool gives_upper_half; /* of a 64-bit product: IMAD.WIDE and IMAD.HI */
    bool on_pair;          /* .2CTA: it acts on both SMs of a pair of blocks */
    bool has_constant;
    uint32_t constant_address; /* bank << 16 | offset */
    SassControl control;
    SassMemory memory;
    SassMma mma;
    SassBarrier barrier;
    SassAsync async;
    SassGroup group;        /* that it joins, closes or waits for */
    bool closes_group;      /* after joining it */
    uint8_t waited_counter; /* DEPBAR: wait until this counter is at most `immediate` */
    uint32_t immediate;
} SassInstr;

static inline bool sass_is_constant_register(uint32_t reg)
{
    return reg == SASS_RZ || reg == SASS_URZ || reg == SASS_PT || reg == SASS_UPT;
}

static inline bool sass_accesses_memory(const SassInstr *instr)
{
    return instr->class >= SASS_LOAD && instr->class <= SASS_ASYNC_COPY;
}

/* Reads a name such as R4, UR6, RZ or P0 and returns the text after it, or NULL if there is none. */
const char *sass_parse_register(const char *text, uint16_t *reg);

/* Tracers print URZ by its number in the encoding. This takes that too. */
const char *sass_parse_traced_register(const char *text, uint32_t sm_version, uint16_t *reg);

/* `mnemonic` is an opcode with its dot modifiers, such as "LDG.E.128". */
bool sass_has_modifier(const char *mnemonic, const char *modifier);

/* To decode: begin, add the operands by their first register, then finish. The adders fail when full. */
void sass_instr_begin(SassInstr *instr, const SassOpcode *opcode, uint32_t pc, uint32_t sm_version);
bool sass_instr_add_result(SassInstr *instr, uint16_t reg);
bool sass_instr_add_source(SassInstr *instr, SassOperand operand);
/* Reads the modifiers, and widens operands to all the registers that they cover. */
void sass_instr_finish(SassInstr *instr, const char *mnemonic);

SassMma sass_decode_mma(const char *mnemonic);
/* Of a tcgen05.mma, whose shape is known only as it runs (tcgen05.h). */
SassMma sass_decode_queued_mma(const char *mnemonic);
/* From a texture instruction's last operand: "0xd" or "RBA". Anything else means all four. */
uint32_t sass_texture_channels(const char *operand);

#endif
