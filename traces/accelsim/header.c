#include "traces/accelsim/header.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/text.h"

enum { MAX_GRID_Y_AND_Z = 65535, MAX_BLOCK_THREADS = MAX_BLOCK_WARPS * WARP_LANES, MAX_SM_VERSION = 255 };
#define REMEDY "Correct the header line, or record the trace again."

bool accelsim_parse_triple(const char *text, uint32_t triple[3])
{
    text += strspn(text, "( \t");
    for (int i = 0; i < 3; i++) {
        char *end = NULL;
        uint64_t value = is_digit(*text) ? strtoull(text, &end, 10) : UINT64_MAX;
        if (value > INT32_MAX)
            return false;
        triple[i] = (uint32_t)value;
        text = end + strspn(end, i < 2 ? ", \t" : ") \t");
    }
    return *text == '\0';
}

const char *accelsim_value_of(const LineReader *lines, const char *key)
{
    if (!starts_with(lines->line, key))
        return NULL;
    const char *equals = skip_blanks(lines->line + strlen(key));
    return *equals == '=' ? skip_blanks(equals + 1) : NULL;
}

static bool read_u32(const char *text, uint32_t most, uint32_t *out)
{
    uint64_t value = 0;
    if (!text_to_u64(text, &value) || value > most)
        return false;
    *out = (uint32_t)value;
    return true;
}

/* Returns what the value should have been, or NULL if it is fine. */
static const char *read_field(const char *key, const char *value, Kernel *kernel, TraceFormat *format)
{
    if (strcmp(key, "kernel name") == 0) {
        free(kernel->name);
        kernel->name = copy_string(value);
    } else if (strcmp(key, "grid dim") == 0) {
        bool valid = accelsim_parse_triple(value, kernel->grid) && kernel->grid[1] <= MAX_GRID_Y_AND_Z &&
                     kernel->grid[2] <= MAX_GRID_Y_AND_Z && kernel_grid_blocks(kernel) > 0;
        return valid ? NULL : "a grid size such as (64,1,1)";
    } else if (strcmp(key, "block dim") == 0) {
        const uint32_t *size = kernel->block;
        bool valid = accelsim_parse_triple(value, kernel->block) &&
                     (double)size[0] * size[1] * size[2] <= MAX_BLOCK_THREADS &&
                     kernel_block_threads(kernel) > 0;
        return valid ? NULL : "a block size such as (256,1,1), with at most 2048 threads";
    } else if (strcmp(key, "shmem") == 0) {
        return read_u32(value, INT32_MAX, &kernel->shared_bytes) ? NULL : "a number of bytes";
    } else if (strcmp(key, "nregs") == 0) {
        return read_u32(value, SASS_RZ, &kernel->registers) ? NULL : "a register count up to 255";
    } else if (strcmp(key, "binary version") == 0) {
        return read_u32(value, MAX_SM_VERSION, &kernel->sm_version) ? NULL : "an SM version such as 80";
    } else if (strcmp(key, "cuda stream id") == 0) {
        /* Old tracers print the handle as a signed int. */
        return text_to_u64(value + (value[0] == '-'), &kernel->stream) ? NULL : "a number";
    } else if (strcmp(key, "shmem base_addr") == 0) {
        return text_to_u64(value, &format->shared_base) ? NULL : "an address";
    } else if (strcmp(key, "local mem base_addr") == 0) {
        return text_to_u64(value, &format->local_base) ? NULL : "an address";
    } else if (strcmp(key, "accelsim tracer version") == 0) {
        format->tracer_version = (uint32_t)strtoul(value, NULL, 10);
    } else if (strcmp(key, "enable lineinfo") == 0) {
        format->has_source_lines = strtoul(value, NULL, 10) != 0;
    }
    return NULL;
}

static bool read_header_line(LineReader *lines, Kernel *kernel, TraceFormat *format)
{
    char *equals = strchr(lines->line, '=');
    if (!equals)
        return bad_input(lines->error, lines->place, REMEDY, "expected '-key = value', found '%.60s'",
                         lines->line);
    *equals = '\0';
    char *key = text_trim(lines->line + 1);
    const char *value = skip_blanks(equals + 1);
    text_to_lower(key);
    const char *expected = read_field(key, value, kernel, format);
    return !expected ||
           bad_input(lines->error, lines->place, REMEDY, "%s is '%.60s'; expected %s", key, value, expected);
}

bool accelsim_read_header(LineReader *lines, Kernel *kernel, TraceFormat *format)
{
    const char *path = lines->place.name;
    *format = (TraceFormat){0};
    while (line_reader_next(lines)) {
        if (lines->line[0] == '-') {
            if (!read_header_line(lines, kernel, format))
                return false;
        } else if (lines->line[0] != '#' || starts_with(lines->line, "#BEGIN_TB")) {
            line_reader_repeat(lines);
            break;
        }
    }
    if (lines->failed)
        return false;
    if (kernel->grid[0] == 0 || kernel->block[0] == 0)
        return bad_input(lines->error, lines->place,
                         "Check that this is a whole Accel-Sim trace, which starts with '-kernel name = '.",
                         "the header has no '-%s dim' line", kernel->grid[0] ? "block" : "grid");
    if (!kernel->name)
        kernel->name = copy_string(path_base_name(path));
    text_make_printable(kernel->name);
    return true;
}
