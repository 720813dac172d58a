#include "sim/model/stats/line_changes.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/text.h"
#include "isa/sass/statement.h"
#include "sim/model/stats/line_pairs.h"

#include <math.h>

/* A result's rows, in their order in one file. */
typedef struct {
    const json_t *rows;
    LineList list;
    const char *file; /* NULL for instructions */
} Side;

static Side side_of(const json_t *rows, const char *file)
{
    size_t count = json_array_size(rows);
    Side side = {rows, {alloc_zeroed(count + 1, sizeof(PairedLine)), count}, file};
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        side.list.lines[i].executed = number_at(row, "executed");
        side.list.lines[i].number = number_at(row, file ? "line" : "pc");
    }
    return side;
}

static char *row_name(const Side *side, size_t index, const char *file)
{
    const json_t *row = json_array_get(side->rows, index);
    return file ? text_format("%s:%.0f", file, number_at(row, "line"))
                : text_format("%04x %s", (unsigned)fmin(fmax(number_at(row, "pc"), 0), UINT32_MAX),
                              text_at(row, "text"));
}

static json_t *warp_cycles_of(const Side *side, size_t index)
{
    return json_object_get(json_array_get(side->rows, index), "warp_cycles");
}

/* A pair of lines is listed under the later name. Frees the sides. */
static void add_changes(json_t *changes, Side before, Side after, bool pairs_edits)
{
    lines_pair(before.list, after.list, pairs_edits);
    for (size_t new = 0; new < after.list.count; new ++) {
        size_t old = after.list.lines[new].partner;
        char *name = row_name(&after, new, after.file);
        char *old_name = old == NO_PARTNER ? NULL : row_name(&before, old, before.file);
        json_object_set_new(changes, name,
                            json_pack("{sO? sO? ss*}", "before", warp_cycles_of(&before, old), "after",
                                      warp_cycles_of(&after, new), "was",
                                      old_name && strcmp(old_name, name) != 0 ? old_name : NULL));
        free(old_name);
        free(name);
    }
    for (size_t old = 0; old < before.list.count; old++) {
        if (before.list.lines[old].partner != NO_PARTNER)
            continue;
        char *name = row_name(&before, old, after.file);
        char *own_name = text_format("%s%s", name, json_object_get(changes, name) ? " (removed)" : "");
        json_object_set_new(changes, own_name,
                            json_pack("{sO? sn}", "before", warp_cycles_of(&before, old), "after"));
        free(own_name);
        free(name);
    }
    free(before.list.lines);
    free(after.list.lines);
}

/* {FILE: [ROW, ...]} */
static json_t *rows_by_file(const json_t *launch)
{
    json_t *files = json_object();
    for (size_t i = 0; i < length_at(launch, "lines"); i++) {
        json_t *row = item_at(launch, "lines", i);
        if (!json_object_get(files, text_at(row, "file")))
            json_object_set_new(files, text_at(row, "file"), json_array());
        json_array_append(json_object_get(files, text_at(row, "file")), row);
    }
    return files;
}

/* The one source file that only this side has, or NULL. */
static const char *own_file(json_t *files, const json_t *other_files)
{
    const char *own = NULL, *file;
    json_t *rows;
    json_object_foreach(files, file, rows)
    {
        if (json_object_get(other_files, file))
            continue;
        if (own)
            return NULL;
        own = file;
    }
    return own;
}

static Side source_side(const json_t *run, const json_t *files, const char *file)
{
    const json_t *texts =
        json_object_get(json_object_get(json_object_get(run, "host"), "line_checksums"), file);
    Side side = side_of(json_object_get(files, file), file);
    for (size_t i = 0; i < side.list.count; i++) {
        PairedLine *line = &side.list.lines[i];
        char *number = text_format("%.0f", line->number);
        line->text = checksum_of(text_at(texts, number));
        line->code = checksum_of(text_at(json_array_get(side.rows, i), "code_checksum"));
        free(number);
    }
    return side;
}

static void compare_sources(json_t *changes, ResultLaunch before, ResultLaunch after)
{
    json_t *olds = rows_by_file(before.launch), *news = rows_by_file(after.launch), *rows;
    /* An edited copy of a file is compared with the original, under the new name. */
    const char *old_name = own_file(olds, news), *new_name = own_file(news, olds), *file;
    json_object_foreach(news, file, rows)
    {
        add_changes(changes, source_side(before.run, olds, old_name && file == new_name ? old_name : file),
                    source_side(after.run, news, file), true);
    }
    json_object_foreach(olds, file, rows)
    {
        if (!json_object_get(news, file) && !(new_name && file == old_name))
            add_changes(changes, source_side(before.run, olds, file), side_of(NULL, file), true);
    }
    json_decref(olds);
    json_decref(news);
}

static int by_pc(const void *left, const void *right)
{
    double a = number_at(*(json_t *const *)left, "pc"), b = number_at(*(json_t *const *)right, "pc");
    return (a > b) - (a < b);
}

static json_t *instructions_by_pc(const json_t *launch)
{
    size_t count = length_at(launch, "instructions");
    json_t **rows = alloc_zeroed(count + 1, sizeof(json_t *)), *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        rows[i] = item_at(launch, "instructions", i);
    qsort(rows, count, sizeof(json_t *), by_pc);
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, rows[i]);
    free(rows);
    return sorted;
}

static bool has_every_instruction(const json_t *launch)
{
    double executed = 0;
    for (size_t i = 0; i < length_at(launch, "instructions"); i++)
        executed += number_at(item_at(launch, "instructions", i), "executed");
    return executed == number_at(launch, "warp_instructions");
}

/* A result may list only its most stalled instructions. Two of those with one opcode need not be a pair. */
static Side instruction_side(const json_t *rows, bool is_whole)
{
    Side side = side_of(rows, NULL);
    for (size_t i = 0; i < side.list.count; i++) {
        const char *text = text_at(json_array_get(rows, i), "text");
        side.list.lines[i].text = checksum_of(text);
        side.list.lines[i].code = is_whole ? sass_mnemonic_checksum(text) : 0;
    }
    return side;
}

json_t *line_changes(ResultLaunch before, ResultLaunch after)
{
    json_t *changes = json_object();
    bool by_line = length_at(before.launch, "lines") && length_at(after.launch, "lines");
    bool is_whole = by_line || (has_every_instruction(before.launch) && has_every_instruction(after.launch));
    if (by_line) {
        compare_sources(changes, before, after);
    } else {
        json_t *olds = instructions_by_pc(before.launch), *news = instructions_by_pc(after.launch);
        add_changes(changes, instruction_side(olds, is_whole), instruction_side(news, is_whole), false);
        json_decref(olds);
        json_decref(news);
    }
    return json_pack("{so sb}", "lines", changes, "has_all_lines", is_whole);
}
