/* Reading an instruction's text for execution. An opcode's decoder takes the modifiers and operands that it
 * implements, in order. Whatever it leaves makes the instruction fault if it ever runs. */
#ifndef SMSIM_EXEC_DECODER_H
#define SMSIM_EXEC_DECODER_H

#include "isa/exec/program.h"

enum { MAX_TEXT_PARTS = 16 };

typedef struct {
    ExecProgram *program;
    uint32_t index;
    ExecInstr *in;
    const char *opcode;
    char *modifiers[MAX_TEXT_PARTS]; /* NULL once taken */
    size_t modifier_count;
    char *operands[MAX_TEXT_PARTS];
    size_t operand_count;
    size_t next_operand;
    size_t sources_taken;
    size_t predicates_taken;
    bool sets_own_flags;     /* otherwise .CC is set from the result */
    bool has_long_immediate; /* the opcode was named with 32I */
} Decoder;

typedef struct {
    const char *names; /* "MOV|UMOV" */
    void (*decode)(Decoder *d);
} OpcodeRow;

static inline bool is_before_volta(const Decoder *d)
{
    return d->program->module->cubin.sm_version < SASS_VOLTA;
}

static inline bool is_blackwell_or_later(const Decoder *d)
{
    return d->program->module->cubin.sm_version >= SASS_BLACKWELL;
}

/* Without the U that marks the uniform datapath's version. */
static inline const char *plain_opcode(const Decoder *d)
{
    return d->opcode + (d->opcode[0] == 'U');
}

static inline const SassInstr *decoded_sass(const Decoder *d)
{
    return d->program->sass.instrs[d->index];
}

void decode_program(ExecProgram *program);
/* Whether some form of the opcode executes. */
bool decoder_knows(const char *opcode, uint32_t sm_version);
/* Only the first problem is kept. */
void decode_problem(Decoder *d, const char *format, ...) PRINTF_LIKE(2);

/* The position of `word` in "A|B|C", or -1. */
int position_among(const char *word, const char *choices);
bool has_modifier(const Decoder *d, const char *choices);
bool take_modifier(Decoder *d, const char *name);
/* Takes the first modifier that is among the choices and returns its position there, or else `fallback`. With
 * a negative fallback one is required. */
int take_choice(Decoder *d, const char *choices, int fallback);
/* For those that change only timing. */
void skip_modifiers(Decoder *d, const char *choices);

typedef enum {
    AS_BITS,
    AS_BITS_64,
    AS_INTEGER,
    AS_INTEGER_64,
    AS_FP32,
    AS_FP32_PAIR,
    AS_FP64,
    AS_FP16_PAIR,
    AS_BF16_PAIR,
    AS_FP16,
    AS_BF16,
    AS_PART,
    AS_SIGNED_PART,
    AS_SIGNED_64
} OperandType;

/* "" past the last. */
const char *next_operand(const Decoder *d);
bool next_is_predicate(const Decoder *d);
bool take_operand_named(Decoder *d, const char *name);

/* These fill the next free place of their kind in d->in. */
void take_result(Decoder *d, uint32_t registers);
Operand *take_source(Decoder *d, OperandType type);
void take_sources(Decoder *d, OperandType type, size_t count);
/* Plain registers, as stores and matrix operations have. */
void take_wide_source(Decoder *d, uint32_t registers);
/* Consecutive registers as one source, with one sign. */
void take_signed_sources(Decoder *d, uint32_t registers);
/* "name[UR4].suffix.suffix", for that register and those after it. Returns a mask of the suffixes found. */
uint32_t take_register_block(Decoder *d, const char *name, uint32_t registers, const char *suffixes);
/* "name[UR4+0x10]", for that register and those after it. Returns the offset. */
uint32_t take_named_address(Decoder *d, const char *name, uint32_t registers, Operand *operand);
/* Fills in->extra. */
void take_extra_register(Decoder *d, uint32_t registers);
/* A source that the text leaves out. */
void imply_source(Decoder *d, uint32_t value);
void imply_constant(Decoder *d, uint32_t bank, uint32_t offset);
void take_predicate(Decoder *d);
/* Takes up to `most`. Results that the text leaves out are dropped. */
void take_predicate_results(Decoder *d, size_t most);

uint32_t take_immediate(Decoder *d);
/* A label or a symbol, as an address. */
uint64_t take_code_address(Decoder *d);
/* The same, as the index of an instruction. */
uint32_t take_target(Decoder *d);
Address take_address(Decoder *d, bool wide);
/* c[bank][register + offset] */
Address take_constant_address(Decoder *d, uint32_t *bank);

/* For an instruction that only takes time. */
void run_nothing(ExecWarp *warp, const ExecInstr *in, uint32_t lanes);

typedef enum { VECTORS_PORTABLE, VECTORS_AVX2, VECTORS_AVX512 } HostVectors;
/* The widest vectors that this host supports. */
HostVectors decoder_widest_vectors(void);

/* Each family of opcodes is built once for every kind of host; see vectors.h. A table ends with an empty
 * row. */
#define OPCODE_FAMILIES(X)                                                                                   \
    X(integer)                                                                                               \
    X(logic)                                                                                                 \
    X(packed)                                                                                                \
    X(fp32)                                                                                                  \
    X(fp32_forms)                                                                                            \
    X(special_functions)                                                                                     \
    X(fp64)                                                                                                  \
    X(half)                                                                                                  \
    X(convert)                                                                                               \
    X(transfer)                                                                                              \
    X(copy) X(atomic) X(collective) X(matrix) X(narrow_matrix) X(warpgroup) X(queued_product) X(texture)
/* For code from before Volta, these families are searched first. They are not built for AVX-512. */
#define OLDER_OPCODE_FAMILIES(X) X(carry) X(fields) X(locks) X(video)
#define X(family) extern const OpcodeRow family##_portable[], family##_avx2[], family##_avx512[];
OPCODE_FAMILIES(X)
OLDER_OPCODE_FAMILIES(X)
#undef X
/* These have nothing to gain from vectors, and are built once. */
#define SCALAR_FAMILIES(X)                                                                                   \
    X(control)                                                                                               \
    X(barrier)                                                                                               \
    X(special)                                                                                               \
    X(mbarrier) X(cluster) X(async_copy) X(bulk) X(tensor_copy) X(surface) X(tensor_memory) X(launch_control)
#define X(family) extern const OpcodeRow family##_opcodes[];
SCALAR_FAMILIES(X)
X(stack)
#undef X

#endif
