#include "sim/studies/detail/source_text.h"

#include "base/files.h"
#include "base/json_file.h"
#include "base/json_text.h"
#include "base/line_reader.h"

#include <inttypes.h>

enum { LINES_BEFORE = 8, LINES_AFTER = 4, LONGEST_LINE = 200, MOST_LINES = 2000 };

static void mark_wanted_lines(const LaunchDetail *launch, size_t file, Map *wanted)
{
    for (uint32_t i = 0; i < json_array_size(launch->code); i++) {
        const json_t *row = detail_row(launch, i);
        uint64_t line = (uint64_t)number_at(row, "line");
        if (!line || (size_t)number_at(row, "file") != file)
            continue;
        for (uint64_t near = line - min_u64(line - 1, LINES_BEFORE); near <= line + LINES_AFTER; near++)
            *map_slot(wanted, near) = 1;
    }
}

static void read_lines(const char *path, const Map *wanted, json_t *lines)
{
    LineReader reader;
    SmsimError ignored;
    bool opened = line_reader_open(&reader, path, &ignored);
    while (opened && json_object_size(lines) < MOST_LINES && line_reader_next(&reader)) {
        if (!map_get(wanted, reader.place.line))
            continue;
        char number[24];
        snprintf(number, sizeof number, "%" PRIu64, reader.place.line);
        Text line = {0};
        for (const char *c = reader.line - reader.indent; *c && line.length < LONGEST_LINE; c++)
            text_append(&line, *c == '\t' ? "    " : "%c", *c);
        json_object_set_new(lines, number, json_printable(line.data));
        free(line.data);
    }
    line_reader_close(&reader);
}

json_t *source_text(const LaunchDetail *launch, const SourcePlaces *places)
{
    json_t *files = json_array();
    for (size_t file = 0; file < launch->source_paths.count; file++) {
        const char *recorded = launch->source_paths.strings[file];
        char *path = source_file_find(recorded, places);
        json_t *lines = json_object();
        Map wanted = {0};
        mark_wanted_lines(launch, file, &wanted);
        if (path)
            read_lines(path, &wanted, lines);
        json_array_append_new(
            files, json_pack("{so so}", "name", json_printable(path_base_name(recorded)), "lines", lines));
        map_free(&wanted);
        free(path);
    }
    return files;
}
