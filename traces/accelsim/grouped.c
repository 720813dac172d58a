/* A body that is grouped by block, then by warp. */
#include "base/text.h"
#include "traces/accelsim/reader.h"

#include <inttypes.h>

/* "#END_TB", "warp", "thread block" or "insts": no instruction line starts with these letters. */
static bool is_structure(const char *line)
{
    return line[0] == '#' || line[0] == 'w' || line[0] == 't' || line[0] == 'i';
}

static bool unexpected(const TraceReader *reader, const char *expected)
{
    return bad_input(reader->error, reader->lines.place, CUT_REMEDY, "expected %s, found '%.60s'", expected,
                     reader->lines.line);
}

static bool next_line(TraceReader *reader, const char *expected)
{
    return line_reader_next(&reader->lines) ||
           (!reader->lines.failed &&
            bad_input(reader->error, reader->lines.place, CUT_REMEDY, "the file ends before %s", expected));
}

static bool wrong_count(const TraceReader *reader, const TraceBlock *block, uint64_t warp, uint64_t promised,
                        uint64_t found)
{
    return bad_input(reader->error, reader->lines.place, CUT_REMEDY,
                     "block (%u,%u,%u) warp %" PRIu64 " promises %" PRIu64 " instructions, but %" PRIu64
                     " were found",
                     block->id[0], block->id[1], block->id[2], warp, promised, found);
}

bool accelsim_read_instructions(TraceReader *reader, uint64_t *found)
{
    LineReader *lines = &reader->lines;
    for (*found = 0; line_reader_next(lines); (*found)++) {
        if (is_structure(lines->line)) {
            line_reader_repeat(lines);
            break;
        }
        if (!reader->columns_known)
            line_parser_detect_columns(&reader->parser, false);
        reader->columns_known = true;
        bool is_step = false;
        uint64_t *step = block_store_room(&reader->store);
        if (!step || !line_parser_parse(&reader->parser, step, &is_step))
            return false;
        if (is_step)
            block_store_commit(&reader->store);
        SpilledChunk *draft = &reader->store.draft;
        size_t skipped = line_parser_skip_expected(&reader->parser, draft->words + draft->count,
                                                   CHUNK_WORDS - draft->count);
        draft->count += skipped;
        *found += skipped;
    }
    return !lines->failed;
}

static bool read_warp(TraceReader *reader, TraceBlock *block, uint64_t *seen_warps, uint64_t *filled_warps)
{
    uint64_t warp = 0;
    const char *value = accelsim_value_of(&reader->lines, "warp");
    if (!value || !text_to_u64(value, &warp))
        return unexpected(reader, "'warp = N' or '#END_TB'");
    if (!accelsim_check_warp(reader, warp))
        return false;
    if (*seen_warps & bit((uint32_t)warp))
        return unexpected(reader, "each warp once in a block");
    *seen_warps |= bit((uint32_t)warp);

    uint64_t promised = 0;
    if (!next_line(reader, "'insts = N'"))
        return false;
    value = accelsim_value_of(&reader->lines, "insts");
    if (!value || !text_to_u64(value, &promised))
        return unexpected(reader, "'insts = N'");

    uint64_t found = 0;
    block_store_begin_warp(&reader->store, block, (uint32_t)warp);
    if (!accelsim_read_instructions(reader, &found) || !block_store_end_warp(&reader->store))
        return false;
    if (found)
        *filled_warps |= bit((uint32_t)warp);
    return found == promised || wrong_count(reader, block, warp, promised, found);
}

bool accelsim_read_grouped_block(TraceReader *reader, TraceBlock **block, uint64_t *filled_warps)
{
    LineReader *lines = &reader->lines;
    do {
        if (!line_reader_next(lines))
            return !lines->failed;
    } while (lines->line[0] == '#' && !starts_with(lines->line, "#BEGIN_TB"));
    if (!starts_with(lines->line, "#BEGIN_TB"))
        return unexpected(reader, "'#BEGIN_TB'");
    if (!next_line(reader, "'thread block = X,Y,Z'"))
        return false;
    uint32_t id[3];
    const char *value = accelsim_value_of(lines, "thread block");
    if (!value || !accelsim_parse_triple(value, id))
        return unexpected(reader, "'thread block = X,Y,Z'");
    if (!accelsim_check_block(reader, id))
        return false;

    *block = block_store_new_block(&reader->store, id);
    reader->parser.block_id = (*block)->id;
    uint64_t seen_warps = 0;
    while (next_line(reader, "'#END_TB'")) {
        if (starts_with(lines->line, "#END_TB"))
            return true;
        if (!starts_with(lines->line, "cluster") && !read_warp(reader, *block, &seen_warps, filled_warps))
            return false;
    }
    return false;
}
