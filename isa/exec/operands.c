/* The operands of an instruction's text. */
#include "base/numeric.h"
#include "base/text.h"
#include "isa/exec/decoder.h"
#include "isa/exec/driver_constants.h"
#include "isa/exec/narrow_float.h"

#include <assert.h>
#include <stdio.h>

static const Operand zero = {.file = FILE_POOL};

const char *next_operand(const Decoder *d)
{
    return d->next_operand < d->operand_count ? d->operands[d->next_operand] : "";
}

static const char *take_text_of_operand(Decoder *d)
{
    const char *text = next_operand(d);
    d->next_operand++;
    return text;
}

static void bad_operand(Decoder *d)
{
    size_t taken = d->next_operand - 1;
    decode_problem(d, "the operand %s of %s", taken < d->operand_count ? d->operands[taken] : "list",
                   d->opcode);
}

bool take_operand_named(Decoder *d, const char *name)
{
    bool found = strcmp(next_operand(d), name) == 0;
    d->next_operand += found;
    return found;
}

static bool parse_predicate(const char *text, Predicate *predicate)
{
    uint16_t reg = 0;
    const char *end = sass_parse_register(text + (text[0] == '!'), &reg);
    if (!end || *end || reg < SASS_P0)
        return false;
    *predicate = (Predicate){(uint8_t)(reg - SASS_P0), text[0] == '!'};
    return true;
}

bool next_is_predicate(const Decoder *d)
{
    return parse_predicate(next_operand(d), &(Predicate){0});
}

void take_predicate(Decoder *d)
{
    assert(d->predicates_taken < COUNT_OF(d->in->predicates));
    if (!parse_predicate(take_text_of_operand(d), &d->in->predicates[d->predicates_taken++]))
        bad_operand(d);
}

void take_predicate_results(Decoder *d, size_t most)
{
    for (Predicate *result = d->in->predicate_results; most-- && parse_predicate(next_operand(d), result);
         result++) {
        d->next_operand++;
        if (result->index == PREDICATE_TRUE || result->index == PREDICATE_UNIFORM_TRUE)
            result->index = PREDICATE_SINK;
    }
}

/* Returns the text after the register, or NULL. */
static const char *parse_register(Decoder *d, const char *text, uint32_t registers, Operand *operand)
{
    uint16_t reg = 0;
    const char *end = sass_parse_register(text, &reg);
    if (!end || reg >= SASS_P0)
        return NULL;
    operand->file = sass_is_constant_register(reg) ? FILE_POOL
                    : reg < SASS_UR0               ? FILE_REGISTERS
                                                   : FILE_UNIFORM;
    operand->index = operand->file == FILE_POOL ? 0 : reg % SASS_UR0;
    uint32_t *size = &d->program->file_sizes[operand->file];
    *size = max_u32(*size, operand->index + registers);
    return end;
}

void take_result(Decoder *d, uint32_t registers)
{
    Operand *result = &d->in->result;
    const char *end = parse_register(d, take_text_of_operand(d), registers, result);
    d->in->sets_flags = end && strcmp(end, ".CC") == 0;
    if (!end || (*end && !d->in->sets_flags))
        bad_operand(d);
    if (result->file == FILE_POOL)
        result->file = FILE_SINK;
}

static void place_in_pool(Decoder *d, bool is_constant, uint64_t value, bool wide, Operand *operand)
{
    ExecProgram *program = d->program;
    uint32_t unshared = 0;
    uint32_t *place = wide && !is_constant
                          ? &unshared
                          : map_slot(&program->pool_places, value << 2 | (uint64_t)wide << 1 | is_constant);
    if (!*place) {
        *place = (uint32_t)program->pool_count;
        program->pool =
            alloc_reserve(program->pool, &program->pool_capacity, program->pool_count + 2, sizeof(PoolEntry));
        program->pool[program->pool_count++] = (PoolEntry){is_constant, (uint32_t)value};
        if (wide)
            program->pool[program->pool_count++] =
                (PoolEntry){is_constant, (uint32_t)(is_constant ? value + 4 : value >> 32)};
    }
    operand->file = FILE_POOL;
    operand->index = *place;
}

static bool find_name(const Decoder *d, const char *name, bool in_section, uint64_t *address)
{
    const LinkedFunction *linked = exec_program_function(d->program, d->index);
    const SassLabel *label = sass_function_label(linked->function, name);
    const ExecModule *module = d->program->module;
    const CubinSymbol *symbol = label ? NULL : cubin_find_symbol(&module->cubin, name);
    if (label)
        *address = label->pc + (in_section ? 0 : linked->address);
    else if (symbol)
        *address = module->cubin.sections[symbol->section].kind == SECTION_CONSTANT
                       ? symbol->offset
                       : exec_symbol_address(module, symbol);
    return label || symbol;
}

/* "(name)" or "((name + .L_x_1@srel))" or "((name + 0x10))" */
static bool parse_sum_of_names(const Decoder *d, const char *text, uint64_t *sum)
{
    bool found = true;
    *sum = 0;
    for (text += strspn(text, "( +"); found && *text && *text != ')'; text += strspn(text, "( +")) {
        size_t length = strcspn(text, " )@(");
        char *name = copy_span(text, length);
        uint64_t term = 0;
        found = starts_with(text, "fun@") || text_to_u64(name, &term) ||
                find_name(d, name, starts_with(text + length, "@srel"), &term);
        free(name);
        *sum += term;
        text += strcspn(text, " )(");
    }
    return found;
}

static bool parse_integer(const Decoder *d, const char *text, uint64_t *value)
{
    if (text[0] == '`')
        return parse_sum_of_names(d, text + 1, value);
    if (starts_with(text, "32@lo") || starts_with(text, "32@hi")) {
        bool found = parse_sum_of_names(d, text + strlen("32@lo"), value);
        *value = text[3] == 'h' ? *value >> 32 : (uint32_t)*value;
        return found;
    }
    bool parsed = text_to_u64(text + (text[0] == '-'), value);
    *value = text[0] == '-' ? 0 - *value : *value;
    return parsed;
}

uint32_t take_immediate(Decoder *d)
{
    return (uint32_t)take_code_address(d);
}

uint64_t take_code_address(Decoder *d)
{
    uint64_t value = 0;
    if (!parse_integer(d, take_text_of_operand(d), &value))
        bad_operand(d);
    return value;
}

uint32_t take_target(Decoder *d)
{
    uint32_t index = exec_program_index(d->program, take_code_address(d));
    if (index == NO_INSTRUCTION)
        decode_problem(d, "the target of this %s", d->opcode);
    return index;
}

/* Before Volta, an immediate is a number's top 20 bits unless the opcode has 32I, and its sign lies apart. */
static uint32_t encoded_immediate(const Decoder *d, uint64_t word)
{
    bool is_kepler = d->program->module->cubin.sm_version < SASS_MAXWELL;
    uint32_t start = !is_before_volta(d) ? 32 : is_kepler ? 23 : 20;
    if (!is_before_volta(d) || d->has_long_immediate)
        return (uint32_t)(word >> start);
    return (uint32_t)((word >> start & low_bits(19)) << 12 | (word >> (is_kepler ? 59 : 56) & 1) << 31);
}

/* There, a pair of halves has the top ten bits of each. */
static uint32_t short_half(uint64_t word, bool is_high)
{
    return (uint32_t)((word >> (is_high ? 30 : 20) & low_bits(9)) << 6 | (word >> (is_high ? 56 : 29) & 1)
                                                                             << 15);
}

/* The text of a NaN leaves out its payload, which code that builds doubles from halves relies on. So that
 * comes from the immediate's place in the encoding, checked against the text. */
static bool parse_float(const Decoder *d, const char *text, OperandType type, uint32_t shift, uint64_t *bits)
{
    const NarrowFormat *narrow = type == AS_BF16 || type == AS_BF16_PAIR ? &bf16_format : &fp16_format;
    if (strstr(text, "NAN")) {
        const LinkedFunction *linked = exec_program_function(d->program, d->index);
        uint64_t word = linked->function->steps[d->index - linked->first_index].low_word;
        uint32_t encoded = encoded_immediate(d, word);
        if (type == AS_FP32 || type == AS_FP64) {
            *bits = type == AS_FP32 ? encoded : (uint64_t)encoded << 32;
            return type == AS_FP32 ? isnan(float_of_bits(encoded)) : isnan(double_of_bits(*bits));
        }
        *bits = is_before_volta(d) && !d->has_long_immediate ? short_half(word, shift)
                                                             : encoded >> shift & 0xffff;
        return isnan(narrow_value(narrow, (uint32_t)*bits));
    }
    char *end = NULL;
    double value = strtod(text, &end);
    /* strtod takes the point of "2.NEG". */
    if (ends_with(end, "NEG") && strlen(skip_blanks(end)) <= strlen(".NEG")) {
        value = -value;
        end += strlen(end);
    }
    *bits = type == AS_FP64   ? bits_of_double(value)
            : type == AS_FP32 ? bits_of_float((float)value)
                              : narrow_bits(narrow, value, FE_TONEAREST);
    return end > text && !*end;
}

static bool is_wide(OperandType type)
{
    return type == AS_FP64 || type == AS_BITS_64 || type == AS_INTEGER_64 || type == AS_SIGNED_64;
}

static bool parse_immediate(Decoder *d, const char *text, OperandType type, Operand *operand)
{
    uint64_t value = 0;
    uint64_t low = 0;
    if (type == AS_FP32_PAIR) { /* one number serves both halves */
        operand->part = HALVES_LOW;
        type = AS_FP32;
    }
    bool is_float = type >= AS_FP32 && type <= AS_BF16;
    bool is_pair = type == AS_FP16_PAIR || type == AS_BF16_PAIR;
    if (!(is_float ? parse_float(d, text, type, is_pair ? 16 : 0, &value) : parse_integer(d, text, &value)) ||
        (is_pair && !parse_float(d, take_text_of_operand(d), type, 0, &low)))
        return false;
    /* nvdisasm prints some of those 20 bits without their sign. */
    if (is_before_volta(d) && !is_float && !d->has_long_immediate && value >> 19 == 1)
        value -= bit(20);
    bool wide = is_wide(type);
    place_in_pool(d, false, wide ? value : (uint32_t)(is_pair ? value << 16 | low : value), wide, operand);
    return true;
}

/* "[R2.X4+UR4+-0x10]". Returns the text after it, or NULL. */
static const char *parse_brackets(Decoder *d, const char *text, bool wide, Address *address)
{
    *address = (Address){.base = zero, .uniform = zero, .wide_uniform = wide};
    for (char separator = '['; text && *text == separator; separator = '+') {
        text++;
        Operand *operand = text[0] == 'U' ? &address->uniform : &address->base;
        size_t length = strcspn(text, text[0] == '`' || text[0] == '(' ? "]" : "+]");
        char *term = copy_span(text, length);
        bool wide_term = strstr(term, ".64") || (wide && !strstr(term, ".U32"));
        const char *suffix = parse_register(d, term, wide_term ? 2 : 1, operand);
        uint64_t number = 0;
        int form = suffix ? position_among(suffix, "|.64|.X4|.X8|.X16|.U32") : -1;
        if (form >= 0 && operand == &address->base) {
            address->wide_base = wide_term;
            address->scale = form >= 2 && form <= 4 ? (uint8_t)form : 0;
        }
        text = form >= 0 || parse_integer(d, term, &number) ? text + length : NULL;
        address->offset += (int64_t)number;
        free(term);
    }
    return text && *text == ']' ? text + 1 : NULL;
}

Address take_address(Decoder *d, bool wide)
{
    const char *text = take_text_of_operand(d);
    if (starts_with(text, "desc[")) /* a cache policy */
        text += strcspn(text, "]") + 1;
    Address address;
    const char *end = parse_brackets(d, text, wide, &address);
    if (!end || *end)
        bad_operand(d);
    return address;
}

static bool is_fixed(const Address *address)
{
    return address->base.file == FILE_POOL && address->uniform.file == FILE_POOL;
}

static const char *parse_constant(Decoder *d, const char *text, uint32_t bytes, uint32_t *bank,
                                  Address *address)
{
    text = text[0] == 'c' ? parse_brackets(d, text + 1, false, address) : NULL;
    *bank = text ? (uint32_t)address->offset : 0;
    if (!text || !is_fixed(address) || *bank >= CONSTANT_BANKS)
        return NULL;
    text = parse_brackets(d, skip_blanks(text), false, address);
    for (uint32_t word = 0; text && *bank == 0 && is_fixed(address) && word < bytes; word += 4) {
        uint32_t offset = ((uint32_t)address->offset + word) & ~3U;
        DriverValue value = driver_value_at(d->program->module->cubin.sm_version, offset);
        d->program->uses_reserved_shared |= value >= DRIVER_RESERVED_BYTES;
        if (value == DRIVER_UNKNOWN && offset < driver_constant_bytes(d->program->module->cubin.sm_version))
            decode_problem(d, "the driver's constant c[0x0][%#x]", offset);
    }
    return text;
}

Address take_constant_address(Decoder *d, uint32_t *bank)
{
    Address address = {0};
    const char *end = parse_constant(d, take_text_of_operand(d), d->in->bytes, bank, &address);
    if (!end || *end)
        bad_operand(d);
    return address;
}

static const char *parse_fixed_constant(Decoder *d, const char *text, bool wide, Operand *operand)
{
    Address address;
    uint32_t bank = 0;
    text = parse_constant(d, text, wide ? 8 : 4, &bank, &address);
    if (!text || !is_fixed(&address))
        return NULL;
    uint32_t offset = (uint32_t)address.offset & 0xffff;
    place_in_pool(d, true, bank << 16 | (offset & ~3U), wide, operand);
    operand->part = (uint8_t)(offset % 4 * 8);
    return text;
}

static bool parse_suffix(const char *suffix, OperandType type, Operand *operand)
{
    int position = suffix[0] ? -1 : 0;
    if (type == AS_FP32_PAIR) {
        position = position_among(suffix, ".F32x2.HI_LO|.F32||.F32x2.LO_HI");
        operand->part =
            (uint8_t)(position == HALVES_HIGH ? HALVES_LOW : position); /* a constant has no suffix */
    } else if (type == AS_FP16_PAIR || type == AS_BF16_PAIR) {
        position = position_among(suffix, "|.H0_H0|.H1_H1|.H0_H1|.F32|.H0_NH1");
        operand->part = (uint8_t)position;
    } else if (type >= AS_FP16 && suffix[0]) {
        position = position_among(suffix, ".B0|.B1|.B2|.B3|.H0||.H1");
        operand->part = (uint8_t)(position % 4 * 8);
    }
    return position >= 0;
}

static bool apply_signs(OperandType type, char sign, bool absolute, Operand *operand)
{
    if (type >= AS_SIGNED_PART) {
        operand->plus_one = sign == '-';
        operand->absolute = absolute;
        return sign != '~';
    }
    if (type == AS_BITS || type == AS_BITS_64 || type == AS_PART)
        return !sign && !absolute;
    if (type == AS_INTEGER || type == AS_INTEGER_64) {
        operand->flip = sign ? UINT32_MAX : 0;
        operand->plus_one = sign == '-';
        return !absolute;
    }
    uint32_t sign_bits = type >= AS_FP32 && type <= AS_FP64 ? 0x80000000 : 0x80008000;
    operand->clear = absolute ? sign_bits : 0;
    operand->flip = sign ? sign_bits : 0;
    return sign != '~';
}

static Operand *next_source(Decoder *d)
{
    assert(d->sources_taken < COUNT_OF(d->in->sources));
    return &d->in->sources[d->sources_taken++];
}

static Operand *take_signed_source(Decoder *d, OperandType type, uint32_t registers)
{
    Operand *operand = next_source(d);
    const char *text = take_text_of_operand(d);
    char sign = (char)(text[0] == '-' || text[0] == '~' ? text[0] : 0);
    bool absolute = text[sign != 0] == '|';
    const char *core = text + (sign != 0) + absolute;
    const char *rest = core[0] == 'c' && registers <= 2
                           ? parse_fixed_constant(d, core, registers == 2, operand)
                           : parse_register(d, core, registers, operand);
    /* Older listings put the suffix inside the bars. */
    char suffix[32] = "";
    const char *bar = rest && absolute ? strchr(rest, '|') : NULL;
    if (bar)
        snprintf(suffix, sizeof suffix, "%.*s%s", (int)(bar - rest), rest, bar + 1);
    rest = bar ? suffix : absolute ? NULL : rest;
    if (rest ? !parse_suffix(rest, type, operand) || !apply_signs(type, sign, absolute, operand)
             : registers > 2 || !parse_immediate(d, text, type, operand))
        bad_operand(d);
    /* Before Volta, a pair of halves in a constant bank is always one FP32, and its text does not say so. */
    if (type == AS_FP16_PAIR && core[0] == 'c' && is_before_volta(d))
        operand->part = HALVES_FROM_FP32;
    return operand;
}

Operand *take_source(Decoder *d, OperandType type)
{
    return take_signed_source(d, type, is_wide(type) || type == AS_FP32_PAIR ? 2 : 1);
}

void take_signed_sources(Decoder *d, uint32_t registers)
{
    take_signed_source(d, AS_FP64, registers);
}

void take_sources(Decoder *d, OperandType type, size_t count)
{
    while (count--)
        take_source(d, type);
}

void take_wide_source(Decoder *d, uint32_t registers)
{
    Operand *operand = next_source(d);
    const char *text = take_text_of_operand(d);
    const char *suffix = text[0] == 'c' && registers == 1 ? parse_fixed_constant(d, text, false, operand)
                                                          : parse_register(d, text, registers, operand);
    int form = suffix ? position_among(suffix, "|.ROW|.COL|.SIGN") : -1;
    operand->part = (uint8_t)form;
    if (form < 0)
        bad_operand(d);
}

void imply_source(Decoder *d, uint32_t value)
{
    place_in_pool(d, false, value, false, next_source(d));
}

void imply_constant(Decoder *d, uint32_t bank, uint32_t offset)
{
    place_in_pool(d, true, bank << 16 | (offset & 0xfffc), false, next_source(d));
}

uint32_t take_register_block(Decoder *d, const char *name, uint32_t registers, const char *suffixes)
{
    const char *text = take_text_of_operand(d);
    Operand *operand = next_source(d);
    text = starts_with(text, name) && text[strlen(name)] == '['
               ? parse_register(d, text + strlen(name) + 1, registers, operand)
               : NULL;
    bool is_valid = text && *text++ == ']';
    uint32_t found = 0;
    for (size_t length = 0; is_valid && *text == '.'; text += length) {
        length = strcspn(++text, ".");
        char *suffix = copy_span(text, length);
        int position = position_among(suffix, suffixes);
        is_valid = position >= 0;
        found |= is_valid ? 1U << position : 0;
        free(suffix);
    }
    if (!is_valid || *text)
        bad_operand(d);
    return found;
}

uint32_t take_named_address(Decoder *d, const char *name, uint32_t registers, Operand *operand)
{
    const char *text = take_text_of_operand(d);
    Address address = {0};
    text = starts_with(text, name) ? parse_brackets(d, text + strlen(name), false, &address) : NULL;
    if (!text || *text || address.base.file != FILE_POOL)
        bad_operand(d);
    *operand = address.uniform;
    uint32_t *size = &d->program->file_sizes[FILE_UNIFORM];
    *size = max_u32(*size, operand->index + registers);
    return (uint32_t)address.offset;
}

void take_extra_register(Decoder *d, uint32_t registers)
{
    const char *end = parse_register(d, take_text_of_operand(d), registers, &d->in->extra);
    if (!end || *end)
        bad_operand(d);
    if (d->in->extra.file == FILE_POOL &&
        (decoded_sass(d)->class == SASS_TEXTURE || decoded_sass(d)->class == SASS_LOAD))
        d->in->extra.file = FILE_SINK;
}
