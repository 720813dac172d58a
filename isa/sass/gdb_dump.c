#include "isa/sass/gdb_dump.h"

#include "base/alloc.h"
#include "base/map.h"
#include "isa/sass/opcodes.h"

#include <ctype.h>

enum { LINES_TO_DETECT = 2000 };
#define PROMPT "(cuda-gdb)"
#define HEADING "Dump of assembler code "
#define NAMED_HEADING HEADING "for function "
#define PAGER "without paging--"

typedef struct {
    uint64_t address;
    bool has_offset;
    uint64_t offset;
    const char *symbol;
    size_t symbol_length;
    const char *rest;
} Location;

/* Reads "=> 0x7f20 <symbol+32>:". The marks are those of the PC and of a fault. */
static bool read_location(const char *text, Location *location)
{
    text += strspn(text, "*=> \t");
    if (!starts_with(text, "0x"))
        return false;
    char *end = NULL;
    *location = (Location){.address = strtoull(text, &end, 16), .rest = end + 1};
    const char *close = starts_with(end, " <") ? strstr(end, ">:") : NULL;
    while (close && close[2] == ':') /* as in "<a<int>::b+0>:" */
        close = strstr(close + 2, ">:");
    if (!close)
        return *end == ':';
    const char *digits = close;
    while (is_digit(digits[-1]))
        digits--;
    location->has_offset = true;
    location->offset = digits[-1] == '+' ? strtoull(digits, NULL, 10) : 0;
    location->symbol = end + strlen(" <");
    location->symbol_length = (size_t)((digits[-1] == '+' ? digits - 1 : close) - location->symbol);
    location->rest = close + strlen(">:");
    return true;
}

bool gdb_dump_detect(const char *path)
{
    LineReader lines;
    SmsimError ignored;
    bool found = false, opened = line_reader_open(&lines, path, &ignored);
    for (int count = 0; opened && !found && count < LINES_TO_DETECT && line_reader_next(&lines); count++) {
        Location location;
        line_reader_plain_punctuation(&lines);
        found = starts_with(lines.line, PROMPT) || starts_with(lines.line, HEADING) ||
                (read_location(lines.line, &location) && location.has_offset);
    }
    line_reader_close(&lines);
    return found;
}

/* `disassemble /r` puts the encoding's bytes first, and they hold the control bits. */
static const char *take_encoding(const char *text, ListingLine *line)
{
    size_t count = 0;
    for (text = skip_blanks(text); count < sizeof line->words && isxdigit((unsigned char)text[0]) &&
                                   isxdigit((unsigned char)text[1]) && (!text[2] || is_blank(text[2]));
         text = skip_blanks(text + 2), count++)
        line->words[count / 8] |= strtoull(text, NULL, 16) << count % 8 * 8;
    line->word_count = count / 8;
    return text;
}

/* A line that someone has added to a dump has no address. */
static bool begins_with_opcode(const char *text)
{
    if (text[0] == '@')
        text = skip_blanks(text + strcspn(text, " \t"));
    return sass_opcode_find(text, strcspn(text, ". \t;"), SASS_VOLTA) != NULL;
}

typedef struct {
    GdbDump *dump;
    Map functions_by_start; /* their numbers, plus one */
    char *heading_name;
    uint32_t command;
    bool has_source_lines;
    uint64_t start; /* of the latest function */
    uint64_t kept_bytes;
} Session;

static uint32_t function_of(Session *session, const Location *location)
{
    GdbDump *dump = session->dump;
    if (location->has_offset || !dump->count)
        session->start = location->address - location->offset;
    uint32_t *number = map_slot(&session->functions_by_start, session->start);
    if (!*number) {
        char *name = location->symbol_length ? copy_span(location->symbol, location->symbol_length)
                     : session->heading_name ? copy_string(session->heading_name)
                                             : NULL;
        dump->functions =
            alloc_reserve(dump->functions, &dump->function_capacity, dump->function_count + 1, sizeof name);
        dump->functions[dump->function_count++] = name;
        session->kept_bytes += name ? strlen(name) : 0;
        *number = (uint32_t)dump->function_count;
    }
    return *number - 1;
}

static void keep_instruction(Session *session, GdbInstruction instruction, const char *text,
                             uint64_t line_number)
{
    GdbDump *dump = session->dump;
    instruction.line.code = instruction.text = copy_string(text);
    instruction.line_number = line_number;
    instruction.command = session->command;
    dump->instructions =
        alloc_reserve(dump->instructions, &dump->capacity, dump->count + 1, sizeof instruction);
    dump->instructions[dump->count++] = instruction;
    session->kept_bytes += strlen(text);
}

static void read_line(Session *session, const char *text, uint64_t line_number)
{
    const GdbDump *dump = session->dump;
    const char *pager = strstr(text, PAGER);
    text = pager ? pager + strlen(PAGER) + starts_with(pager, PAGER "c") : text;
    Location location;
    if (read_location(text, &location)) {
        text = skip_blanks(location.rest);
        if (starts_with(text, "0x")) /* data, from `x/x` */
            return;
        GdbInstruction instruction = {.function = function_of(session, &location), .line.has_pc = true};
        instruction.line.pc = (uint32_t)(location.address - session->start);
        text = take_encoding(text, &instruction.line);
        keep_instruction(session, instruction, text, line_number);
    } else if (starts_with(text, PROMPT) || starts_with(text, HEADING)) {
        session->command++;
        free(session->heading_name);
        const char *name = starts_with(text, NAMED_HEADING) ? text + strlen(NAMED_HEADING) : NULL;
        session->heading_name = name ? copy_span(name, strlen(name) - ends_with(name, ":")) : NULL;
    } else if (dump->count && dump->instructions[dump->count - 1].command == session->command &&
               begins_with_opcode(text)) {
        const GdbInstruction *latest = &dump->instructions[dump->count - 1];
        keep_instruction(session, (GdbInstruction){.function = latest->function, .line.pc = latest->line.pc},
                         text, line_number);
    } else if (is_digit(text[0])) {
        session->has_source_lines = true;
    }
}

static int by_address(const void *left, const void *right)
{
    const GdbInstruction *a = left, *b = right;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    if (a->line.pc != b->line.pc)
        return a->line.pc < b->line.pc ? -1 : 1;
    return (a->line_number > b->line_number) - (a->line_number < b->line_number);
}

static bool is_shown_again(const GdbInstruction *first, const GdbInstruction *other)
{
    return first->function == other->function && first->line.pc == other->line.pc &&
           first->command != other->command;
}

/* `disassemble /m` goes by source line, and a session may show an instruction many times. Otherwise the lines
 * stay in their order, as someone may have moved them on purpose. */
static void put_in_order(GdbDump *dump, bool has_source_lines)
{
    GdbInstruction *all = dump->instructions;
    bool has_repeats = false;
    Map commands = {0}; /* the first that showed each function, plus one */
    for (size_t i = 0; i < dump->count; i++) {
        uint32_t *first = map_slot(&commands, all[i].function);
        *first = *first ? *first : all[i].command + 1;
        has_repeats |= *first != all[i].command + 1;
    }
    map_free(&commands);
    if (!dump->count || (!has_repeats && !has_source_lines))
        return;
    qsort(all, dump->count, sizeof *all, by_address);
    size_t kept = 1;
    for (size_t i = 1; i < dump->count; i++) {
        if (is_shown_again(&all[kept - 1], &all[i]))
            free(all[i].text);
        else
            all[kept++] = all[i];
    }
    dump->count = kept;
}

bool gdb_dump_read(GdbDump *dump, LineReader *lines)
{
    *dump = (GdbDump){0};
    Session session = {.dump = dump};
    while (line_reader_check_limit(lines, MOST_LISTING_ITEMS, dump->count) &&
           line_reader_check_limit(lines, MOST_KEPT_TEXT_BYTES, session.kept_bytes) &&
           line_reader_next(lines)) {
        line_reader_plain_punctuation(lines);
        read_line(&session, lines->line, lines->place.line);
    }
    put_in_order(dump, session.has_source_lines);
    map_free(&session.functions_by_start);
    free(session.heading_name);
    return !lines->failed;
}

void gdb_dump_free(GdbDump *dump)
{
    for (size_t i = 0; i < dump->count; i++)
        free(dump->instructions[i].text);
    for (size_t i = 0; i < dump->function_count; i++)
        free(dump->functions[i]);
    free(dump->instructions);
    free(dump->functions);
}
