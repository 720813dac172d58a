#include "isa/sass/statement.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/numeric.h"
#include "base/text.h"

#include <ctype.h>

enum { MAX_OPERANDS = 16 };
#define REMEDY "Write one instruction as nvdisasm prints it, such as \"@P0 FFMA R0, R1, c[0x0][0x10], R0\"."

typedef struct {
    SassStatement *statement;
    char *operands[MAX_OPERANDS];
    size_t operand_count;
    uint32_t immediates[MAX_OPERANDS];
    size_t immediate_count;
    bool full;
    uint32_t sm_version;
} Parser;

static bool split_operands(Parser *parser, char *text)
{
    int depth = 0;
    for (char *start = text; *start; text++) {
        depth += (*text && strchr("[({", *text)) - (*text && strchr("])}", *text));
        if (*text && (*text != ',' || depth > 0))
            continue;
        bool last = *text == '\0';
        *text = '\0';
        if (parser->operand_count == MAX_OPERANDS)
            return false;
        parser->operands[parser->operand_count++] = text_trim(start);
        if (last)
            break;
        start = text + 1;
    }
    return depth == 0;
}

static bool is_predicate(const char *operand)
{
    uint16_t reg = 0;
    return sass_parse_register(operand, &reg) && reg >= SASS_P0;
}

static size_t count_predicates(const Parser *parser, size_t from, size_t most)
{
    size_t count = 0;
    while (count < most && from + count < parser->operand_count &&
           is_predicate(parser->operands[from + count]))
        count++;
    return count;
}

static size_t count_results(const Parser *parser, const char *mnemonic)
{
    const SassOpcode *opcode = parser->statement->instr.opcode;
    if (opcode->flags & SASS_NO_RESULT || parser->operand_count == 0)
        return 0;
    if (opcode->flags & SASS_SETS_PREDICATE)
        return max_u64(1, count_predicates(parser, 0, 2));
    size_t count = count_predicates(parser, 0, ends_with(opcode->name, "IMNMX") ? 2 : 1) + 1;
    count += opcode->class == SASS_LOAD && sass_has_modifier(mnemonic, "256");
    if (opcode->flags &
        SASS_PREDICATE_SECOND) /* the last operand is always a source, as in "VOTE.ALL P0, P1" */
        count = min_u64(count + count_predicates(parser, count, 2), max_u64(parser->operand_count - 1, 1));
    if (opcode->class == SASS_TEXTURE && !starts_with(opcode->name, "SU"))
        count += parser->sm_version < SASS_VOLTA ? ends_with(opcode->name, "S") : parser->operand_count > 4;
    return min_u64(count, parser->operand_count);
}

static void add_source(Parser *parser, SassOperand operand)
{
    parser->full |= !sass_instr_add_source(&parser->statement->instr, operand);
}

static void add_result(Parser *parser, uint16_t reg)
{
    parser->full |= !sass_instr_add_result(&parser->statement->instr, reg);
}

/* Reads "[R2.64+UR4+-0x10]": its registers become sources. Returns the sum of its numbers. */
static int64_t read_bracket(Parser *parser, const char *text, uint8_t slot)
{
    uint64_t offset = 0;
    for (text = skip_blanks(text + 1); *text && *text != ']';) {
        SassOperand operand = {.slot = slot, .is_address = true};
        const char *after = sass_parse_register(text, &operand.reg);
        if (after) {
            operand.count = starts_with(after, ".64") && operand.reg + 1 < SASS_RZ ? 2 : 1;
            add_source(parser, operand);
            if (operand.reg <= SASS_RZ)
                parser->statement->address_register = operand.reg;
        } else {
            offset += (uint64_t)strtoll(text, NULL, 0);
        }
        text += 1 + strcspn(text + 1, "+-]");
        text = skip_blanks(text + (*text == '+'));
    }
    return (int64_t)offset;
}

static void read_brackets(Parser *parser, const char *text, uint8_t slot)
{
    int64_t first = 0;
    int64_t last = 0;
    const char *opening = strchr(text, '[');
    for (const char *bracket = opening; bracket; bracket = strchr(bracket + 1, '[')) {
        last = read_bracket(parser, bracket, slot);
        first = bracket == opening ? last : first;
    }
    if (starts_with(text, "C[") || starts_with(text, "CX[")) {
        parser->statement->instr.has_constant = true;
        parser->statement->instr.constant_address =
            ((uint32_t)first & 0xff) << 16 | ((uint32_t)last & 0xffff);
    } else {
        parser->statement->address_offset = last;
    }
}

static bool looks_like_register(const char *text)
{
    text += text[0] == 'U';
    return (text[0] == 'R' || text[0] == 'P') && is_digit(text[1]);
}

/* Returns false for a malformed operand. Special registers, labels and the like carry no dependence. */
static bool read_operand(Parser *parser, const char *text, bool is_result, uint8_t *slot)
{
    SassInstr *instr = &parser->statement->instr;
    text += strspn(text, "-+!~|");
    SassOperand operand = {.slot = *slot, .reuse = strstr(text, ".REUSE") != NULL};
    const char *after = sass_parse_register(text, &operand.reg);
    if (after) {
        after += strcspn(after, " \t");
        /* Only an indirect branch follows a register with more: "RET.REL R20 0x0". */
        if (*after && instr->class != SASS_BRANCH)
            return false;
        if (is_result)
            add_result(parser, operand.reg);
        else
            add_source(parser, operand);
        if (is_result && strstr(text, ".CC"))
            add_result(parser, SASS_CARRY);
    } else if (strchr(text, '[') && !strpbrk(text, "`@")) { /* a demangled name may hold brackets too */
        read_brackets(parser, text, *slot);
    } else if (is_digit(text[0])) {
        parser->immediates[parser->immediate_count++] = (uint32_t)strtoull(text, NULL, 0);
    } else if (starts_with(text, "SB") && text[2] >= '0' && text[2] < '0' + SASS_COUNTERS) {
        instr->waited_counter = (uint8_t)(text[2] - '0');
    } else if (strcmp(text, "GSB0") == 0) {
        instr->closes_group = instr->class == SASS_MMA;
    } else if (!text[0] || looks_like_register(text)) {
        return false;
    }
    if (!is_result && !(after && operand.reg >= SASS_P0))
        (*slot)++;
    return true;
}

static void apply_immediates(Parser *parser)
{
    SassInstr *instr = &parser->statement->instr;
    if (parser->immediate_count)
        instr->immediate = parser->immediates[parser->immediate_count - 1];
    if (instr->class != SASS_BARRIER)
        return;
    for (size_t i = 0; i < instr->source_count; i++)
        instr->barrier.uncertain |= instr->sources[i].reg < SASS_RZ;
    if (parser->immediate_count && !instr->barrier.uncertain)
        instr->barrier.id = (uint8_t)(parser->immediates[0] % SASS_BARRIERS);
    if (parser->immediate_count > 1)
        instr->barrier.threads = (uint16_t)parser->immediates[1];
}

/* Where there are two results, the second has the first two channels. */
static void widen_texture_results(const Parser *parser)
{
    SassInstr *instr = &parser->statement->instr;
    if (instr->class != SASS_TEXTURE || instr->opcode->name[0] != 'T' || parser->operand_count < 4)
        return;
    uint32_t left = bit_count(sass_texture_channels(parser->operands[parser->operand_count - 1]));
    for (size_t i = instr->result_count; i-- > 0 && left && instr->results[i].reg + left <= SASS_RZ;) {
        instr->results[i].count =
            (uint8_t)(i && instr->results[i - 1].reg <= SASS_RZ ? min_u32(left, 2) : left);
        left -= instr->results[i].count;
    }
}

static char *collapse_blanks(const char *text)
{
    char *copy = copy_string(text);
    char *out = copy;
    for (; *text; text++) {
        if (!is_blank(*text))
            *out++ = *text;
        else if (!is_blank(text[1]))
            *out++ = ' ';
    }
    *out = '\0';
    return copy;
}

static bool parse_upper_case(char *text, const SassStatementContext *context, SassStatement *statement,
                             SmsimError *error)
{
    uint16_t guard = SASS_PT;
    if (text[0] == '@') {
        const char *after = sass_parse_register(text + 1 + (text[1] == '!'), &guard);
        if (!after || guard < SASS_P0)
            return bad_input(error, context->place, REMEDY, "the guard after '@' is not a predicate");
        text += skip_blanks(after) - text;
    }
    size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._");
    if (!isalpha((unsigned char)text[0]) || length > MAX_MNEMONIC_LENGTH ||
        (text[length] && !is_blank(text[length])))
        return bad_input(error, context->place, REMEDY, "'%.40s' is not an instruction", text);
    char *operands = text[length] ? text + length + 1 : text + length;
    text[length] = '\0';

    Parser parser = {.statement = statement, .sm_version = context->sm_version};
    *statement = (SassStatement){.address_register = SASS_RZ};
    const SassOpcode *opcode =
        sass_opcode_or_stand_in(text, context->sm_version, context->place, context->unknown);
    sass_instr_begin(&statement->instr, opcode, context->pc, context->sm_version);
    statement->instr.guard = guard;
    if (!split_operands(&parser, operands))
        return bad_input(error, context->place, REMEDY,
                         "the brackets do not match, or there are too many operands");
    size_t result_count = count_results(&parser, text);
    uint8_t slot = 0;
    for (size_t i = 0; i < parser.operand_count; i++) {
        if (!read_operand(&parser, parser.operands[i], i < result_count, &slot))
            return bad_input(error, context->place,
                             "Separate operands with commas. Registers go up to R254, UR79 and P6.",
                             "operand %zu of %s, '%.40s', is not valid", i + 1, text, parser.operands[i]);
    }
    if (sass_generation(context->sm_version)->has_carry_flag && sass_has_modifier(text, "X"))
        add_source(&parser, (SassOperand){.reg = SASS_CARRY});
    if (parser.full)
        return bad_input(error, context->place, REMEDY, "%s has too many register operands", text);
    apply_immediates(&parser);
    widen_texture_results(&parser);
    sass_instr_finish(&statement->instr, text);
    if (statement->instr.async == ASYNC_QUEUED_PRODUCT && parser.operand_count)
        statement->instr.mma.a_is_shared = starts_with(parser.operands[0], "GDESC");
    return true;
}

bool sass_parse_statement(const char *text, const SassStatementContext *context, SassStatement *statement,
                          SmsimError *error)
{
    char *upper = copy_string(text);
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    bool parsed = parse_upper_case(upper, context, statement, error);
    free(upper);
    if (parsed)
        statement->instr.text = collapse_blanks(text);
    return parsed;
}

uint64_t sass_mnemonic_checksum(const char *text)
{
    if (text[0] == '@')
        text = skip_blanks(text + strcspn(text, " "));
    return checksum_add(0, text, strcspn(text, " "));
}
