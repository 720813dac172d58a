#include "isa/exec/decoder.h"

#include "isa/exec/stack.h"

#include <stdarg.h>
#include <stdio.h>

#define TABLES(OLDER, NEWER)                                                                                 \
    {                                                                                                        \
        OLDER_OPCODE_FAMILIES(OLDER)                                                                         \
        stack_opcodes, OPCODE_FAMILIES(NEWER) SCALAR_FAMILIES(SCALAR) NULL                                   \
    }
#define SCALAR(family) family##_opcodes,
#define PORTABLE(family) family##_portable,
#define AVX2(family) family##_avx2,
#define AVX512(family) family##_avx512,

HostVectors decoder_widest_vectors(void)
{
#ifdef HAS_WIDE_VECTORS
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return VECTORS_AVX512;
    /* Every processor with these has F16C too. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        return VECTORS_AVX2;
#endif
    return VECTORS_PORTABLE;
}

static const OpcodeRow *const *tables_for_this_host(void)
{
    static const OpcodeRow *const portable_tables[] = TABLES(PORTABLE, PORTABLE);
#ifdef HAS_WIDE_VECTORS
    static const OpcodeRow *const avx2_tables[] = TABLES(AVX2, AVX2);
    static const OpcodeRow *const avx512_tables[] = TABLES(AVX2, AVX512);
    HostVectors widest = getenv("SMSIM_PORTABLE") ? VECTORS_PORTABLE : decoder_widest_vectors();
    if (widest != VECTORS_PORTABLE)
        return widest == VECTORS_AVX512 && !getenv("SMSIM_NO_AVX512") ? avx512_tables : avx2_tables;
#endif
    return portable_tables;
}

static const OpcodeRow *const *tables_for(uint32_t sm_version)
{
    const OpcodeRow *const *tables = tables_for_this_host();
    while (sm_version >= SASS_VOLTA && *tables++ != stack_opcodes)
        continue;
    return tables;
}

void decode_problem(Decoder *d, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!d->in->problem)
        d->in->problem = copy_string(text);
}

int position_among(const char *word, const char *choices)
{
    size_t length = strlen(word);
    for (int position = 0; choices; position++) {
        if (strncmp(choices, word, length) == 0 && (choices[length] == '|' || choices[length] == '\0'))
            return position;
        choices = strchr(choices, '|');
        choices += choices ? 1 : 0;
    }
    return -1;
}

static int take_among(Decoder *d, const char *choices)
{
    for (size_t i = 0; i < d->modifier_count; i++) {
        int position = d->modifiers[i] ? position_among(d->modifiers[i], choices) : -1;
        if (position >= 0) {
            d->modifiers[i] = NULL;
            return position;
        }
    }
    return -1;
}

bool has_modifier(const Decoder *d, const char *choices)
{
    Decoder copy = *d;
    return take_among(&copy, choices) >= 0;
}

bool take_modifier(Decoder *d, const char *name)
{
    return take_among(d, name) >= 0;
}

int take_choice(Decoder *d, const char *choices, int fallback)
{
    int position = take_among(d, choices);
    if (position < 0 && fallback < 0)
        decode_problem(d, "this form of %s", d->opcode);
    return position >= 0 ? position : fallback < 0 ? 0 : fallback;
}

void skip_modifiers(Decoder *d, const char *choices)
{
    while (take_among(d, choices) >= 0)
        continue;
}

static void add_operand(Decoder *d, char *text)
{
    char *reuse = strstr(text, ".reuse");
    if (reuse)
        memmove(reuse, reuse + strlen(".reuse"), strlen(reuse + strlen(".reuse")) + 1);
    text = text_trim(text);
    if (text[0] && d->operand_count < MAX_TEXT_PARTS)
        d->operands[d->operand_count++] = text;
}

static void split_mnemonic(Decoder *d, char *mnemonic)
{
    char *opcode = strsep(&mnemonic, ".");
    d->opcode = opcode;
    d->has_long_immediate = opcode && ends_with(opcode, "32I");
    if (d->has_long_immediate)
        opcode[strlen(opcode) - strlen(ends_with(opcode, "_32I") ? "_32I" : "32I")] = '\0';
    while (mnemonic && d->modifier_count < MAX_TEXT_PARTS)
        d->modifiers[d->modifier_count++] = strsep(&mnemonic, ".");
}

static void split_text(Decoder *d, char *text)
{
    if (text[0] == '@') {
        add_operand(d, strsep(&text, " ") + 1);
        take_predicate(d);
        d->in->guard = d->in->predicates[0];
        d->operand_count = d->next_operand = d->predicates_taken = 0;
    }
    split_mnemonic(d, strsep(&text, " "));
    /* An indirect branch has no comma after its register. */
    uint16_t reg = 0;
    const char *after = text ? sass_parse_register(text, &reg) : NULL;
    if (after && *after == ' ')
        text[after - text] = ',';
    while (text)
        add_operand(d, strsep(&text, ","));
}

static const OpcodeRow *find_row(const OpcodeRow *const *tables, const char *opcode)
{
    for (; *tables; tables++) {
        for (const OpcodeRow *row = *tables; row->names; row++) {
            if (position_among(opcode, row->names) >= 0)
                return row;
        }
    }
    return NULL;
}

bool decoder_knows(const char *opcode, uint32_t sm_version)
{
    Decoder d = {0};
    char *text = copy_string(opcode);
    split_mnemonic(&d, text);
    bool known = d.opcode && find_row(tables_for(sm_version), d.opcode);
    free(text);
    return known;
}

static void report_problem(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    exec_fault(warp, in, lowest_bit(lanes), "The manual's page on running programs lists what is covered.",
               "%s is not implemented", in->problem);
}

static void decode_instruction(Decoder *d, const OpcodeRow *const *tables)
{
    ExecInstr *in = d->in;
    char *text = copy_string(decoded_sass(d)->text);
    split_text(d, text);
    for (size_t i = 0; i < COUNT_OF(in->predicates); i++)
        in->predicates[i] = (Predicate){.index = PREDICATE_TRUE};
    const OpcodeRow *row = d->opcode ? find_row(tables, d->opcode) : NULL;
    if (row)
        row->decode(d);
    else
        decode_problem(d, "the opcode %s", d->opcode ? d->opcode : "");
    stack_take_suffixes(d);
    for (size_t i = 0; i < d->modifier_count; i++) {
        if (d->modifiers[i]) {
            free(in->problem); /* it is the likelier cause of any other */
            in->problem = row ? text_format("the modifier .%s of %s", d->modifiers[i], d->opcode)
                              : text_format("the opcode %s", d->opcode);
            break;
        }
    }
    if (d->next_operand < d->operand_count)
        decode_problem(d, "the operand %s of %s", next_operand(d), d->opcode);
    if (in->problem)
        *in = (ExecInstr){.run = report_problem, .guard = in->guard, .problem = in->problem};
    for (size_t slot = 0; slot <= RESULT_SLOT; slot++) {
        const Operand *operand = slot == RESULT_SLOT ? &in->result : &in->sources[slot];
        in->files[slot] = operand->file;
        in->offsets[slot] = operand->index * (uint32_t)sizeof(Lanes);
    }
    free(text);
}

static void run_past_the_end(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)in, (void)lanes;
    exec_stop_at_end_of_code(warp);
}

void decode_program(ExecProgram *program)
{
    const OpcodeRow *const *tables = tables_for(program->module->cubin.sm_version);
    program->code = alloc_in_own_lines(program->sass.count + 1, sizeof(ExecInstr));
    program->code[program->sass.count] = (ExecInstr){.run = run_past_the_end,
                                                     .untimed_run = run_past_the_end,
                                                     .guard.index = PREDICATE_TRUE,
                                                     .steers = true};
    /* The pool starts with the zeros that RZ reads. */
    program->pool = alloc_zeroed(WIDEST_OPERAND, sizeof(PoolEntry));
    program->pool_count = program->pool_capacity = WIDEST_OPERAND;
    for (uint32_t i = 0; i < program->sass.count; i++) {
        program->code[i] =
            (ExecInstr){.guard.index = PREDICATE_TRUE,
                        .result.file = FILE_SINK,
                        .sources = {{.file = FILE_POOL}, {.file = FILE_POOL}, {.file = FILE_POOL}},
                        .predicate_results = {{.index = PREDICATE_SINK}, {.index = PREDICATE_SINK}}};
        decode_instruction(&(Decoder){.program = program, .index = i, .in = &program->code[i]}, tables);
    }
}
