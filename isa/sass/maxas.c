#include "isa/sass/maxas.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "isa/sass/instruction.h"

#include <ctype.h>

enum { LONGEST_OPERAND = 64 };
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define ASSEMBLE_IT "Assemble it with `maxas.pl -i`, and give the cubin or the output of `maxas.pl -e`."

static void read_field(const char *comment, const char *field, uint32_t *value)
{
    if (starts_with(comment, field))
        *value = (uint32_t)min_u64(strtoull(comment + strlen(field), NULL, 10), 1 << 24);
}

void maxas_read_comment(MaxasFile *file, const char *comment)
{
    comment = skip_blanks(comment);
    if (starts_with(comment, "Kernel: ")) {
        const char *name = skip_blanks(comment + strlen("Kernel: "));
        free(file->kernel);
        file->kernel = copy_span(name, strspn(name, NAME_LETTERS));
        file->registers = file->shared_bytes = 0;
    }
    read_field(comment, "Arch: sm_", &file->sm_version);
    read_field(comment, "RegCnt:", &file->registers);
    read_field(comment, "SharedSize:", &file->shared_bytes);
}

static bool only_maxas_can(const char *what, Place place, SmsimError *error)
{
    return bad_input(error, place, ASSEMBLE_IT,
                     "this is a source file of maxas, and only maxas can work out %.40s", what);
}

static void define(MaxasFile *file, const char *name, const char *operand)
{
    *map_slot(&file->operands_by_name, checksum_of(name)) = (uint32_t)file->operands.length + 1;
    text_append(&file->operands, "%.*s%c", LONGEST_OPERAND, operand, '\0');
}

typedef struct {
    unsigned long numbers[SASS_RZ];
    int digits[SASS_RZ];
    size_t count;
} Numbers;

/* Reads "0-3, 8" or "00-03|64-67". */
static bool read_numbers(char *text, const char *separators, Numbers *list)
{
    list->count = 0;
    for (char *part; (part = strsep(&text, separators));) {
        char *end = part = text_trim(part);
        unsigned long first = strtoul(part, &end, 10), last = first;
        int digits = (int)(end - part);
        if (*skip_blanks(end) == '-')
            last = strtoul(skip_blanks(end) + 1, &end, 10);
        if (!is_digit(*part) || *end || digits > 8 || last < first || last - first >= SASS_RZ - list->count)
            return false;
        for (; first <= last; list->count++) {
            list->numbers[list->count] = first++;
            list->digits[list->count] = digits;
        }
    }
    return true;
}

typedef struct {
    Numbers registers;
    size_t used;
    bool is_shared; /* all the names are for one register */
} RegisterRow;

/* Frees the name. */
static bool name_register(MaxasFile *file, RegisterRow *row, char *name)
{
    bool has_register = row->used < row->registers.count;
    if (has_register) {
        char *operand = text_format("R%lu", row->registers.numbers[row->used]);
        define(file, name, operand);
        free(operand);
    }
    row->used += !row->is_shared;
    free(name);
    return has_register;
}

/* "out<0-1>" stands for out0 and out1, and "out" then names the vector by its first register. */
static bool name_registers(MaxasFile *file, RegisterRow *row, char *name)
{
    char *rest = name, *prefix = strsep(&rest, "<"), *range = strsep(&rest, ">");
    if (!range)
        return name_register(file, row, copy_string(prefix));
    Numbers indices;
    RegisterRow first = *row;
    bool valid = rest && strlen(prefix) + strlen(rest) <= LONGEST_OPERAND &&
                 read_numbers(range, "|", &indices) &&
                 name_register(file, &first, text_format("%s%s", prefix, rest));
    for (size_t i = 0; valid && i < indices.count; i++)
        valid = name_register(file, row,
                              text_format("%s%0*lu%s", prefix, indices.digits[i], indices.numbers[i], rest));
    return valid;
}

static bool read_mapping(MaxasFile *file, char *code, Place place, SmsimError *error)
{
    char *names = code + strcspn(code, ":=~"), sign = *names;
    if (sign == '~')
        return only_maxas_can("the registers after '~'", place, error);
    *names = '\0';
    bool valid = sign != '\0';
    if (valid && file->part == MAXAS_IN_CONSTANTS) {
        define(file, text_trim(code), text_trim(names + 1));
    } else if (valid) {
        RegisterRow row = {.is_shared = sign == '='};
        valid = read_numbers(code, ",", &row.registers);
        for (char *rest = names + 1, *name; valid && (name = strsep(&rest, ","));)
            valid = name_registers(file, &row, text_trim(name));
    }
    return valid ? input_limit_check(MOST_MAXAS_NAME_BYTES, file->operands.length, place, error)
                 : bad_input(error, place, "Write it as in \"0-2 : out<0-1>, tid\" or \"n : c[0x0][0x140]\".",
                             "this line of the mapping is not valid");
}

bool maxas_is_markup(const MaxasFile *file, const char *code)
{
    return file->part != MAXAS_IN_CODE ||
           (code[0] == '<' && isupper((unsigned char)code[1]) && isupper((unsigned char)code[2]));
}

bool maxas_read_markup(MaxasFile *file, char *code, Place place, SmsimError *error)
{
    static const char *const tags[][2] = {
        [MAXAS_IN_COMMENT] = {"<COMMENT>", "</COMMENT>"},
        [MAXAS_IN_CONSTANTS] = {"<CONSTANT_MAPPING>", "</CONSTANT_MAPPING>"},
        [MAXAS_IN_REGISTERS] = {"<REGISTER_MAPPING>", "</REGISTER_MAPPING>"}};
    if (file->part == MAXAS_IN_CODE) {
        for (MaxasPart part = MAXAS_IN_COMMENT; part <= MAXAS_IN_REGISTERS; part++)
            file->part = starts_with(code, tags[part][0]) ? part : file->part;
        file->names_registers |= file->part == MAXAS_IN_REGISTERS;
        return file->part != MAXAS_IN_CODE || only_maxas_can(code, place, error);
    }
    if (starts_with(code, tags[file->part][1]))
        file->part = MAXAS_IN_CODE;
    else if (code[0] && file->part != MAXAS_IN_COMMENT)
        return read_mapping(file, code, place, error);
    return true;
}

static const char *operand_named(const MaxasFile *file, const char *name, size_t length)
{
    uint32_t offset = map_get(&file->operands_by_name, checksum_add(0, name, length));
    return offset ? file->operands.data + offset - 1 : NULL;
}

char *maxas_expand(const MaxasFile *file, const char *instruction, Place place, SmsimError *error)
{
    const char *macro = strstr(instruction, "XMAD") ? strstr(instruction, ".LO") : NULL;
    const char *formula = strchr(instruction, '<');
    if (macro || formula || strstr(instruction, "[+")) {
        only_maxas_can(macro ? "XMAD.LO" : "a formula in an operand", place, error);
        return NULL;
    }
    Text text = {0};
    for (const char *c = instruction; *c;) {
        size_t length = strspn(c, NAME_LETTERS);
        /* A constant's name may end with an index, as "param_0[1]" does. */
        size_t index = c[length] == '[' ? strspn(c + length + 1, "0123456789") : 0;
        const char *operand =
            index && c[length + 1 + index] == ']' ? operand_named(file, c, length + index + 2) : NULL;
        bool is_name = length && (c == instruction || c[-1] != '.') && !(c[0] == 'c' && c[1] == '[');
        if (operand)
            length += index + 2;
        else if (is_name)
            operand = operand_named(file, c, length);
        length += !length;
        text_append(&text, "%.*s", operand ? LONGEST_OPERAND : (int)length, operand ? operand : c);
        c += length;
    }
    return text_take(&text);
}

void maxas_free(MaxasFile *file)
{
    free(file->kernel);
    free(file->operands.data);
    map_free(&file->operands_by_name);
}
