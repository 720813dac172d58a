#include "sim/report/line_checksums.h"

#include "base/checksum.h"
#include "base/files.h"
#include "base/line_reader.h"
#include "base/map.h"
#include "sim/studies/detail/source_files.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

json_t *checksum_json(uint64_t checksum)
{
    return json_sprintf("%016" PRIx64, checksum);
}

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* When the input's code was compiled. A .cu file is compiled as the run begins; for any other input, this is
 * its modification time. */
static double time_of_making(const SmsimResult *result)
{
    struct stat input;
    if (!ends_with(result->input, ".cu") && stat(result->input, &input) == 0)
        return seconds_of(input.st_mtim);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return seconds_of(now) - result->wall_seconds;
}

/* Ignores blanks and // comments, so that reindenting or commenting a line does not change its checksum. */
static uint64_t checksum_of_code(const char *line)
{
    uint64_t checksum = 0;
    for (const char *c = line; *c && !starts_with(c, "//"); c++)
        checksum = is_blank(*c) ? checksum : checksum_add(checksum, c, 1);
    return checksum;
}

static json_t *checksums_of_file(const char *path, const Map *wanted)
{
    json_t *checksums = json_object();
    LineReader lines;
    SmsimError ignored;
    bool opened = line_reader_open(&lines, path, &ignored);
    while (opened && json_object_size(checksums) < wanted->count && line_reader_next(&lines)) {
        if (!map_get(wanted, lines.place.line))
            continue;
        char *number = text_format("%" PRIu64, lines.place.line);
        json_object_set_new(checksums, number, checksum_json(checksum_of_code(lines.line)));
        free(number);
    }
    line_reader_close(&lines);
    return checksums;
}

typedef struct {
    StringSet paths;
    Map *numbers; /* for each path */
    size_t capacity;
} WantedLines;

static void want_line(WantedLines *wanted, const LineResult *line)
{
    size_t known = wanted->paths.count, file = string_set_add(&wanted->paths, line->path, strlen(line->path));
    wanted->numbers = alloc_reserve(wanted->numbers, &wanted->capacity, file + 1, sizeof(Map));
    if (file == known)
        wanted->numbers[file] = (Map){0};
    *map_slot(&wanted->numbers[file], line->line) = 1;
}

json_t *line_checksums_json(const SmsimResult *result)
{
    WantedLines wanted = {0};
    for (size_t i = 0; i < result->kernel_count; i++) {
        for (size_t j = 0; j < result->kernels[i].line_count; j++)
            want_line(&wanted, &result->kernels[i].lines[j]);
    }
    json_t *files = json_object();
    double made = time_of_making(result);
    for (size_t file = 0; file < wanted.paths.count; file++) {
        const char *recorded = wanted.paths.strings[file];
        char *path = source_file_find(recorded, &(SourcePlaces){.input = result->input});
        struct stat source;
        if (path && stat(path, &source) == 0 && seconds_of(source.st_mtim) <= made)
            json_object_set_new(files, path_base_name(recorded),
                                checksums_of_file(path, &wanted.numbers[file]));
        free(path);
        map_free(&wanted.numbers[file]);
    }
    free(wanted.numbers);
    string_set_free(&wanted.paths);
    return files;
}
