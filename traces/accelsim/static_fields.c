#include "traces/accelsim/static_fields.h"

#include "traces/accelsim/fields.h"

#include <ctype.h>

/* Leaves room in SassInstr for a predicate and a carry that the trace does not show. */
enum { MAX_LISTED_RESULTS = 2, MAX_LISTED_SOURCES = 6, MAX_LANE_BYTES = 1024 };

typedef struct {
    uint16_t regs[MAX_LISTED_SOURCES];
    const char *names[MAX_LISTED_SOURCES];
    size_t count;
} Registers;

static bool read_registers(const LineReader *lines, const char **cursor, uint32_t sm_version, bool results,
                           Registers *list)
{
    uint64_t count = 0;
    if (!read_count(cursor, results ? MAX_LISTED_RESULTS : MAX_LISTED_SOURCES, &count))
        return bad_field(lines, *cursor, results ? "destination count" : "source count",
                         results ? "0 to 2" : "0 to 6");
    for (list->count = 0; list->count < count; list->count++) {
        list->names[list->count] = *cursor;
        const char *end = sass_parse_traced_register(*cursor, sm_version, &list->regs[list->count]);
        if (!end || !finish_field(cursor, end))
            return bad_field(lines, *cursor, results ? "destination" : "source", "a register such as R4");
    }
    return true;
}

static bool read_mnemonic(const LineReader *lines, const char **cursor, char *mnemonic)
{
    size_t length = field_length(*cursor);
    bool valid = length <= MAX_MNEMONIC_LENGTH && isalpha((unsigned char)**cursor);
    for (size_t i = 0; valid && i < length; i++) {
        valid = isgraph((unsigned char)(*cursor)[i]);
        mnemonic[i] = (char)toupper((unsigned char)(*cursor)[i]);
    }
    if (!valid)
        return bad_field(lines, *cursor, "opcode", "a mnemonic such as FFMA");
    mnemonic[length] = '\0';
    *cursor = skip_blanks(*cursor + length);
    return true;
}

static char *readable_text(const char *mnemonic, const Registers *results, const Registers *sources)
{
    Text text = {0};
    text_append(&text, "%s", mnemonic);
    for (size_t i = 0; i < results->count + sources->count; i++) {
        const char *name = i < results->count ? results->names[i] : sources->names[i - results->count];
        name = starts_with(name, "R255") ? "RZ" : name;
        text_append(&text, "%s%.*s", i ? ", " : " ", (int)field_length(name), name);
    }
    return text_take(&text);
}

static void add_listed_operands(SassInstr *instr, const Registers *results, const Registers *sources)
{
    for (size_t i = 0; i < results->count; i++)
        sass_instr_add_result(instr, results->regs[i]);
    /* The tracer calls only operand 0 a destination. After a predicate, as in "SHFL PT, R1, R2", the result
     * is listed as the first source. A load's or an atomic's lone source is its address. */
    size_t first = 0;
    bool predicate_first = results->count == 0 || results->regs[0] >= SASS_P0;
    if (instr->opcode->flags & SASS_PREDICATE_FIRST && predicate_first && sources->count > 1)
        sass_instr_add_result(instr, sources->regs[first++]);

    size_t addresses = instr->class == SASS_ASYNC_COPY
                           ? 2
                           : sass_accesses_memory(instr) || instr->class == SASS_CONSTANT_LOAD;
    uint8_t slot = 0;
    for (size_t i = first; i < sources->count; i++) {
        bool vector = sources->regs[i] <= SASS_RZ;
        bool is_address = vector ? slot < addresses : addresses > 0;
        sass_instr_add_source(instr,
                              (SassOperand){.reg = sources->regs[i], .slot = slot, .is_address = is_address});
        if (vector || (addresses == 0 && sources->regs[i] < SASS_P0))
            slot++;
    }
}

/* The tracer drops predicates and the condition code. Assume that whatever needs one reads the latest one
 * set. */
static void add_hidden_operands(SassInstr *instr, const char *mnemonic, const Registers *results)
{
    uint32_t flags = instr->opcode->flags;
    bool logic = instr->class == SASS_INT && flags & SASS_PREDICATE_FIRST;
    if (instr->class != SASS_UNIFORM && (flags & SASS_SETS_PREDICATE || (logic && results->count == 0)))
        sass_instr_add_result(instr, SASS_HIDDEN_PREDICATE);
    if (flags & SASS_USES_PREDICATE && instr->class == SASS_BRANCH)
        instr->guard = SASS_HIDDEN_PREDICATE;
    else if (flags & SASS_USES_PREDICATE || sass_has_modifier(mnemonic, "EX"))
        sass_instr_add_source(instr, (SassOperand){.reg = SASS_HIDDEN_PREDICATE});
}

/* The 2.0 tracer records two immediates. Older ones record only the last: the id of "BAR 1", but the thread
 * count of "BAR 1, 64". */
static void decode_barrier(SassInstr *instr, bool has_immediate, bool has_registers, const char **cursor)
{
    const char *rest = *cursor;
    uint64_t threads = 0;
    if (instr->immediate < SASS_BARRIERS && read_count(&rest, MAX_BLOCK_WARPS * WARP_LANES, &threads) &&
        threads) {
        *cursor = rest;
        instr->barrier.id = (uint8_t)instr->immediate;
        instr->barrier.threads = (uint16_t)threads;
        return;
    }
    bool is_count = instr->immediate >= WARP_LANES;
    instr->barrier.id = is_count ? SASS_BARRIERS - 1 : (uint8_t)(instr->immediate % SASS_BARRIERS);
    instr->barrier.threads = is_count ? (uint16_t)instr->immediate : 0;
    instr->barrier.uncertain = !has_immediate || is_count || has_registers;
}

static void read_immediates(SassInstr *instr, const char **cursor, LineTail *tail)
{
    uint64_t immediate = 0;
    bool has_immediate = read_decimal(cursor, &immediate);
    tail->immediate = instr->immediate = has_immediate ? (uint32_t)immediate : 0;
    if (instr->class != SASS_BARRIER)
        return;
    decode_barrier(instr, has_immediate, tail->listed_sources > 0, cursor);
    if (tail->listed_results + tail->listed_sources && strstr(*cursor, " Val "))
        tail->kind = TAIL_BARRIER_VALUES;
}

/* In SYNCS.ARRIVE, A counts the arrivals and T the bytes: 0, 1, R from a register or X to complete as many.
 */
static bool decode_mbarrier(const char *mnemonic, LineTail *tail)
{
    static const struct {
        const char *modifier;
        MbarrierStep step;
    } forms[] = {
        {"EXCH", {.kind = MBARRIER_INIT}},
        {"PHASECHK", {.kind = MBARRIER_WAIT}},
        {"A1T0", {.kind = MBARRIER_ARRIVE, .amount = 1}},
        {"ART0", {.kind = MBARRIER_ARRIVE}},
        {"A0T1", {.kind = MBARRIER_EXPECT, .amount = 1}},
        {"A0TR", {.kind = MBARRIER_EXPECT}},
        {"A0TX", {.kind = MBARRIER_COMPLETE}},
        {"ARRIVE", {.kind = MBARRIER_ARRIVE_AND_EXPECT}},
        {"ARVCNT", {.kind = MBARRIER_ARRIVE, .amount = 1, .takes_time = true}},
        {"TRANSCNT", {.kind = MBARRIER_COMPLETE, .amount = 1, .takes_time = true}},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (sass_has_modifier(mnemonic, forms[i].modifier)) {
            tail->mbarrier = forms[i].step;
            tail->mbarrier.drops_out = sass_has_modifier(mnemonic, "OPTOUT");
            tail->reaches_other_blocks = sass_has_modifier(mnemonic, "RED");
            return true;
        }
    }
    return false;
}

static TailKind kind_of_tail(const SassInstr *instr, const char *mnemonic, const char *cursor, LineTail *tail)
{
    if (instr->class != SASS_HOPPER_ASYNC)
        return tail->width ? TAIL_ADDRESSES : TAIL_NONE;
    /* Tracers before 2.0 do not write a bulk copy's fields. */
    if (sass_async_is_bulk(instr->async))
        return starts_with(cursor, "0x") ? TAIL_BULK_COPY : TAIL_NONE;
    return tail->width && decode_mbarrier(mnemonic, tail) ? TAIL_MBARRIER : TAIL_NONE;
}

static const char *before_blanks(const char *cursor)
{
    while (is_blank(cursor[-1]))
        cursor--;
    return cursor;
}

static size_t count_numbers(const char *cursor)
{
    size_t count = 0;
    for (uint64_t value = 0; read_decimal(&cursor, &value);)
        count++;
    return count;
}

bool accelsim_decode_static_fields(const LineReader *lines, const char *cursor, uint32_t pc,
                                   uint32_t sm_version, UnknownOpcodes *unknown, StaticFields *fields)
{
    const char *start = cursor;
    Registers results;
    Registers sources;
    char mnemonic[MAX_MNEMONIC_LENGTH + 1];
    if (!read_registers(lines, &cursor, sm_version, true, &results) ||
        !read_mnemonic(lines, &cursor, mnemonic) ||
        !read_registers(lines, &cursor, sm_version, false, &sources))
        return false;
    /* A wgmma has no width, so a 1 in its place is the 2.0 tracer's flag for the end of a group. */
    uint64_t width = 0, closes_group = 0;
    if (strstr(mnemonic, "GMMA") && (count_numbers(cursor) > 2 || starts_with(cursor, "1 ")))
        read_decimal(&cursor, &closes_group);
    bool is_bulk = sass_async_is_bulk(sass_decode_async(mnemonic));
    if (!read_count(&cursor, is_bulk ? MAX_BULK_BYTES : MAX_LANE_BYTES, &width))
        return bad_field(lines, cursor, "memory width", "bytes a lane, or 0");

    SassInstr *instr = &fields->instr;
    sass_instr_begin(instr, sass_opcode_or_stand_in(mnemonic, sm_version, lines->place, unknown), pc,
                     sm_version);
    add_listed_operands(instr, &results, &sources);
    add_hidden_operands(instr, mnemonic, &results);
    sass_instr_finish(instr, mnemonic);
    instr->text = readable_text(mnemonic, &results, &sources);
    instr->closes_group = closes_group && instr->mma.warpgroup;
    /* A trace does not say which counter DEPBAR waits for, so both kinds of copy share their groups. */
    if (instr->group == GROUP_OF_BULK_STORES)
        instr->group = GROUP_OF_COPIES;

    LineTail *tail = &fields->tail;
    *tail = (LineTail){.async = instr->async,
                       .width = (uint32_t)width,
                       .listed_results = (uint32_t)results.count,
                       .listed_sources = (uint32_t)sources.count};
    tail->kind = kind_of_tail(instr, mnemonic, cursor, tail);
    if (width == 0 && accelsim_uses_immediate(instr))
        read_immediates(instr, &cursor, tail);
    fields->end = before_blanks(cursor);
    instr->traced_fields = copy_span(start, (size_t)(fields->end - start));
    return true;
}
