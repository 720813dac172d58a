/* What the commands of this folder print and write, read back. */
#ifndef SMSIM_TESTS_WHATIF_READING_H
#define SMSIM_TESTS_WHATIF_READING_H

#include "base/json_file.h"
#include "tests/support/cuda.h"

#define TRANSPOSE (SOURCE_DIR "/traces/samples/transpose.smt")

static inline json_t *parsed(const char *text)
{
    json_t *document = keep(json_loads(text, 0, NULL));
    cr_assert(document, "not JSON: %.200s", text);
    return document;
}

#define JSON_OF(command, ...) parsed(exits_with(0, SMSIM(command, "--json", "-", __VA_ARGS__)).out)

/* Counted from 1; 0 if no line has the mark. */
static inline size_t line_with(const char *path, const char *mark)
{
    const char *source = read_file(path, NULL), *found = strstr(source, mark);
    size_t line = 1;
    for (; found && source < found; source++)
        line += *source == '\n';
    return found ? line : 0;
}

/* Where the sample reads a column of its 32 x 32 tile. */
#define CONFLICT_LINE line_with(SAMPLE_PROGRAM("transpose.cu"), "= tile[threadIdx.x]")

#endif
