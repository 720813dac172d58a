#include "traces/accelsim/line_parser.h"

#include "base/alloc.h"
#include "traces/accelsim/bulk_fields.h"
#include "traces/accelsim/clusters.h"
#include "traces/accelsim/fields.h"
#include "traces/accelsim/value_fields.h"

enum { MAX_LEADING_COLUMNS = 14, GENERIC_WINDOW_BYTES = 1 << 24 };
enum { MODE_LIST, MODE_STRIDE, MODE_DELTAS };

/* PCs are offsets in a function, so a kernel and the functions that it calls can share one. */
struct KnownLine {
    KnownLine *next_in_bucket;
    KnownLine
        *successor; /* the line that followed last time, which is nearly always the one that follows now */
    uint32_t pc;
    uint32_t index;
    uint32_t length; /* up to the end of the static fields */
    uint32_t whole_length;
    uint32_t mask_offset; /* 0 if the mask was not written in full */
    uint32_t static_offset;
    MemorySpace space;
    LineTail tail;
    char text[]; /* from the PC on */
};

void line_parser_detect_columns(LineParser *parser, bool raw)
{
    memset(parser->mask_text, '0', MASK_DIGITS);
    parser->mask = 0;
    bool has_position = raw || parser->format.tracer_version < 3;
    parser->leading_columns = (has_position ? POSITION_COLUMNS : 0U) + parser->format.has_source_lines;
    const char *field = parser->lines->line;
    for (uint32_t column = 0; *field && column <= MAX_LEADING_COLUMNS + 1; column++) {
        const char *next = skip_field(field);
        if (column > 0 && field_length(field) == MASK_DIGITS && field_length(next) == 1) {
            if (!raw || column > POSITION_COLUMNS)
                parser->leading_columns = column - 1;
            return;
        }
        field = next;
    }
}

static bool starts_with_fields(const char *text, size_t length, const char *fields, size_t fields_length)
{
    return fields_length <= length && memcmp(fields, text, fields_length) == 0 && text[fields_length] <= ' ';
}

static KnownLine **bucket_of(const LineParser *parser, uint32_t pc)
{
    return &parser->buckets[(pc / 8) & (parser->bucket_count - 1)];
}

static void insert(LineParser *parser, KnownLine *known)
{
    KnownLine **bucket = bucket_of(parser, known->pc);
    known->next_in_bucket = *bucket;
    *bucket = known;
}

static void grow_buckets(LineParser *parser)
{
    KnownLine **old = parser->buckets;
    uint32_t old_count = parser->bucket_count;
    parser->bucket_count = old_count ? old_count * 4 : 256;
    parser->buckets = alloc_zeroed(parser->bucket_count, sizeof(KnownLine *));
    for (uint32_t i = 0; i < old_count; i++) {
        while (old[i]) {
            KnownLine *known = old[i];
            old[i] = known->next_in_bucket;
            insert(parser, known);
        }
    }
    free(old);
}

static size_t length_from(const LineReader *lines, const char *cursor)
{
    return lines->length - (size_t)(cursor - lines->line);
}

/* Where a line's fields start. */
typedef struct {
    const char *pc;
    const char *mask;
    const char *rest;
} Fields;

static bool find_compiled(const LineParser *parser, const SassInstr *traced, uint32_t *index)
{
    const SassProgram *compiled = parser->compiled;
    uint32_t low = 0;
    for (uint32_t high = compiled->count - 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (compiled->instrs[middle]->pc < traced->pc)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    const SassInstr *found = compiled->instrs[low];
    return (found->pc == traced->pc && found->opcode == traced->opcode) ||
           bad_input(parser->lines->error, parser->lines->place,
                     "Give the cubin of the very build that was traced, or leave --cubin out.",
                     "the trace has %s at PC 0x%04x, but the cubin has %s", traced->opcode->name, traced->pc,
                     found->pc == traced->pc ? found->opcode->name : "no instruction there");
}

static bool check_size(const LineParser *parser, uint32_t pc)
{
    uint32_t at_pc = 0;
    for (const KnownLine *known = *bucket_of(parser, pc); known; known = known->next_in_bucket)
        at_pc += known->pc == pc;
    LineReader *lines = parser->lines;
    return sass_program_check_size(&parser->program, lines->place, lines->error) &&
           line_reader_check_limit(lines, MOST_KEPT_TEXT_BYTES, parser->known_bytes) &&
           line_reader_check_limit(lines, MOST_INSTRUCTIONS_AT_A_PC, at_pc);
}

static KnownLine *learn_line(LineParser *parser, uint32_t pc, Fields at)
{
    StaticFields fields;
    if (!accelsim_decode_static_fields(parser->lines, at.rest, pc, parser->kernel->sm_version,
                                       parser->unknown, &fields))
        return NULL;
    fields.instr.source_line = parser->format.has_source_lines ? parser->last_column : 0;
    size_t length = (size_t)(fields.end - at.pc);
    size_t whole_length = fields.tail.kind != TAIL_NONE ? length : length_from(parser->lines, at.pc);
    KnownLine *known = alloc_zeroed(1, sizeof *known + whole_length);
    known->pc = pc;
    known->index = sass_program_add(&parser->program, &fields.instr);
    known->length = (uint32_t)length;
    known->whole_length = (uint32_t)whole_length;
    known->mask_offset = field_length(at.mask) == MASK_DIGITS ? (uint32_t)(at.mask - at.pc) : 0;
    known->static_offset = (uint32_t)(at.rest - at.pc);
    known->space = fields.instr.memory.space;
    known->tail = fields.tail;
    memcpy(known->text, at.pc, whole_length);
    if (parser->program.count * 2 > parser->bucket_count)
        grow_buckets(parser);
    insert(parser, known);
    parser->known_bytes += whole_length;
    if (!check_size(parser, pc))
        return NULL;
    return !parser->compiled || find_compiled(parser, &fields.instr, &known->index) ? known : NULL;
}

static KnownLine *find_line(const LineParser *parser, uint32_t pc, const char *rest)
{
    size_t length = length_from(parser->lines, rest);
    for (KnownLine *known = parser->buckets ? *bucket_of(parser, pc) : NULL; known;
         known = known->next_in_bucket) {
        if (known->pc == pc && starts_with_fields(rest, length, known->text + known->static_offset,
                                                  known->length - known->static_offset))
            return known;
    }
    return NULL;
}

/* One comparison with the line that is expected, given this line's mask. Leaves the mask in parser->mask. */
static inline bool is_expected_line(LineParser *parser, KnownLine *expected, const char *text, size_t length)
{
    if (!expected->mask_offset || expected->whole_length > length)
        return false;
    const char *mask = text + expected->mask_offset;
    if (memcmp(expected->text + expected->mask_offset, mask, MASK_DIGITS) != 0)
        memcpy(expected->text + expected->mask_offset, mask, MASK_DIGITS);
    if (memcmp(text, expected->text, expected->whole_length) != 0)
        return false;
    if (memcmp(mask, parser->mask_text, MASK_DIGITS) == 0)
        return true;
    uint32_t lanes = 0;
    for (int i = 0; i < MASK_DIGITS; i++) {
        uint32_t digit = hex_digit_plus_one[(uint8_t)mask[i]];
        if (!digit)
            return false;
        lanes = lanes * 16 + digit - 1;
    }
    memcpy(parser->mask_text, mask, MASK_DIGITS);
    parser->mask = lanes;
    return true;
}

size_t line_parser_skip_expected(LineParser *parser, uint64_t *steps, size_t most)
{
    size_t leading = parser->leading_columns ? parser->leading_length + 1 : 0;
    size_t count = 0;
    for (; count < most && parser->previous && leading != 1; count++) {
        KnownLine *expected = parser->previous->successor;
        size_t length = 0;
        const char *text = line_reader_ahead(parser->lines, &length);
        if (!expected || expected->tail.kind != TAIL_NONE || length <= leading)
            break;
        if (leading && (memcmp(text, parser->leading_text, leading - 1) != 0 || text[leading - 1] != ' '))
            break;
        if (!is_expected_line(parser, expected, text + leading, length - leading) ||
            !line_reader_skip_to(parser->lines, text + leading + expected->whole_length))
            break;
        steps[count] = step_header(expected->index, parser->mask, ADDRESSES_NONE, SPACE_GENERIC);
        parser->previous = expected;
    }
    return count;
}

static MemorySpace space_of_address(const TraceFormat *format, uint64_t address)
{
    if (format->shared_base && address - format->shared_base < GENERIC_WINDOW_BYTES)
        return SPACE_SHARED;
    if (format->local_base && address - format->local_base < GENERIC_WINDOW_BYTES)
        return SPACE_LOCAL;
    return SPACE_GLOBAL;
}

uint32_t line_parser_rank(const LineParser *parser)
{
    return kernel_cluster_blocks(parser->kernel) ? accelsim_block_rank(parser->kernel, parser->block_id) : 0;
}

/* The generic window has a part for each block of a cluster, and the model wants to know whose a lane uses.
 */
static void place_in_cluster(const LineParser *parser, const KnownLine *known, uint64_t *step)
{
    WarpStep given = step_view(step);
    uint64_t blocks = kernel_cluster_blocks(parser->kernel), base = parser->format.shared_base;
    bool is_generic = known->space == SPACE_GENERIC;
    if (given.space != SPACE_SHARED && !(is_generic && given.space == SPACE_GLOBAL && base &&
                                         given.addresses[0] - base < blocks * GENERIC_WINDOW_BYTES))
        return;
    uint64_t placed[WARP_LANES];
    for (uint32_t i = 0, own = line_parser_rank(parser); i < bit_count(given.lanes); i++) {
        uint32_t address = accelsim_shared_address(&parser->format, step_address(&given, i));
        placed[i] = is_generic && address >> RANK_SHIFT != own ? remote_step_address(address)
                                                               : address & SHARED_OFFSET_MASK;
    }
    step[0] = step_header(known->index, given.lanes, ADDRESSES_LISTED, SPACE_SHARED);
    memcpy(step + 1, placed, bit_count(given.lanes) * sizeof *placed);
}

/* Moves *rest past the addresses. */
static inline bool parse_addresses(const LineParser *parser, const char **rest, const KnownLine *known,
                                   uint32_t lanes, uint64_t *step)
{
    const char *cursor = *rest;
    const LineReader *lines = parser->lines;
    uint64_t mode = 0;
    if (!read_count(&cursor, MODE_DELTAS, &mode))
        return bad_field(lines, cursor, "address mode", "0, 1 or 2");
    if (lanes == 0) {
        step[0] = step_header(known->index, 0, ADDRESSES_NONE, SPACE_GENERIC);
        return true;
    }
    uint64_t *addresses = step + 1;
    uint32_t count = mode == MODE_STRIDE ? 2 : bit_count(lanes);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || mode == MODE_LIST) {
            if (!read_hex(&cursor, 16, &addresses[i]))
                return bad_field(lines, cursor, "address", "a hexadecimal number");
        } else if (!read_decimal(&cursor, &addresses[i])) {
            return bad_field(lines, cursor, mode == MODE_STRIDE ? "address stride" : "address delta",
                             "a decimal number");
        } else if (mode == MODE_DELTAS) {
            addresses[i] += addresses[i - 1];
        }
    }
    MemorySpace space =
        known->space == SPACE_GENERIC ? space_of_address(&parser->format, addresses[0]) : known->space;
    step[0] =
        step_header(known->index, lanes, mode == MODE_STRIDE ? ADDRESSES_STRIDED : ADDRESSES_LISTED, space);
    *rest = cursor;
    return true;
}

/* Whatever follows the fields that timing needs, such as a fork's own, is passed over. */
static bool parse_tail(LineParser *parser, const char *cursor, const KnownLine *known, uint32_t lanes,
                       uint64_t *step)
{
    const LineTail *tail = &known->tail;
    if (tail->kind == TAIL_ADDRESSES) {
        if (!parse_addresses(parser, &cursor, known, lanes, step))
            return false;
        if (parser->kernel->choices.cluster[0] && lanes)
            place_in_cluster(parser, known, step);
        return true;
    }
    step[0] = step_header(known->index, lanes, ADDRESSES_NONE, SPACE_GENERIC);
    if (tail->kind == TAIL_NONE || !lanes)
        return true;
    if (tail->kind == TAIL_BARRIER_VALUES)
        return accelsim_parse_barrier_values(parser, cursor, tail, step);
    if (tail->kind == TAIL_MBARRIER)
        return parse_addresses(parser, &cursor, known, lanes, step) &&
               accelsim_parse_mbarrier_values(parser, cursor, tail, step);
    BulkTransfer transfer;
    if (!accelsim_parse_bulk_fields(parser, cursor, tail, &transfer))
        return false;
    step[0] = step_header(known->index, lanes, ADDRESSES_TRANSFER, SPACE_GENERIC);
    memcpy(step + 1, &transfer, sizeof transfer);
    return true;
}

/* REPLAY_START and REPLAY_END bracket a spin loop. They have no source line, and no SM. */
static bool is_marker(const LineReader *lines)
{
    return strstr(lines->line, " REPLAY_") != NULL;
}

static bool read_leading_columns(LineParser *parser, const char **cursor)
{
    const LineReader *lines = parser->lines;
    if (parser->leading_length &&
        starts_with_fields(*cursor, lines->length, parser->leading_text, parser->leading_length)) {
        *cursor = skip_blanks(*cursor + parser->leading_length);
        return true;
    }
    parser->leading_length = 0;
    for (uint32_t i = 0; i < parser->leading_columns; i++) {
        uint64_t column = 0;
        if (!read_count(cursor, UINT32_MAX, &column))
            return is_marker(lines) ||
                   bad_field(lines, *cursor, "block, warp or line number", "a decimal number");
        parser->last_column = (uint32_t)column;
        if (i < POSITION_COLUMNS)
            parser->position[i] = (uint32_t)column;
    }
    size_t length = (size_t)(*cursor - lines->line) - 1;
    parser->leading_length = **cursor && length <= sizeof parser->leading_text ? length : 0;
    memcpy(parser->leading_text, lines->line, parser->leading_length);
    return true;
}

/* The slow way. Sets *known to NULL for a marker, and moves the cursor past the static fields. */
static bool identify_line(LineParser *parser, const char **cursor, KnownLine **known, uint32_t *lanes)
{
    Fields at = {*cursor, *cursor, NULL};
    uint64_t pc = 0;
    uint64_t mask = 0;
    *known = NULL;
    if (is_marker(parser->lines))
        return true;
    if (!read_hex(&at.mask, 8, &pc))
        return bad_field(parser->lines, at.pc, "PC", "a hexadecimal offset");
    at.rest = at.mask;
    if (!read_hex(&at.rest, MASK_DIGITS, &mask))
        return bad_field(parser->lines, at.mask, "lane mask", "8 hexadecimal digits");
    *lanes = (uint32_t)mask;
    *known = find_line(parser, (uint32_t)pc, at.rest);
    if (!*known)
        *known = learn_line(parser, (uint32_t)pc, at);
    if (!*known)
        return false;
    if (parser->previous)
        parser->previous->successor = *known;
    *cursor = at.rest + ((*known)->length - (*known)->static_offset);
    return true;
}

bool line_parser_parse(LineParser *parser, uint64_t *step, bool *is_step)
{
    const char *cursor = parser->lines->line;
    if (parser->leading_columns && !read_leading_columns(parser, &cursor))
        return false;
    KnownLine *known = parser->previous ? parser->previous->successor : NULL;
    uint32_t lanes = 0;
    if (known && is_expected_line(parser, known, cursor, length_from(parser->lines, cursor)) &&
        cursor[known->whole_length] <= ' ') {
        lanes = parser->mask;
        cursor += known->length;
    } else if (!identify_line(parser, &cursor, &known, &lanes)) {
        return false;
    }
    *is_step = known != NULL;
    if (!known)
        return true;
    parser->previous = known;
    return parse_tail(parser, skip_blanks(cursor), known, lanes, step);
}

void line_parser_free(LineParser *parser)
{
    for (uint32_t i = 0; i < parser->bucket_count; i++) {
        while (parser->buckets[i]) {
            KnownLine *known = parser->buckets[i];
            parser->buckets[i] = known->next_in_bucket;
            free(known);
        }
    }
    free(parser->buckets);
    free(parser->elements);
    sass_program_free(&parser->program);
}
