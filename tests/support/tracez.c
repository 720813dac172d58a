#include "tests/support/tracez.h"

#include "base/numeric.h"

#include <zstd.h>

typedef struct {
    Bytes file;
    Bytes index;
    ZSTD_CCtx *encoder;
    const char *dictionary;
    uint32_t chunk_lines;
} Packer;

static void add_numbers(Bytes *out, size_t count, const uint32_t *numbers)
{
    for (size_t i = 0; i < count * 4; i++)
        bytes_add(out, &(uint8_t){(uint8_t)(numbers[i / 4] >> i % 4 * 8)}, 1);
}

#define ADD(out, ...) add_numbers(out, COUNT_OF(((uint32_t[]){__VA_ARGS__})), (uint32_t[]){__VA_ARGS__})

static uint32_t occurrences(const char *text, const char *part)
{
    uint32_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Adds to the index the `count` numbers of the block's line that begins with `start`, or zeros if there is no
 * such line. */
static void add_line_of_structure(Bytes *index, const char *block, const char *start, size_t count)
{
    const char *found = strstr(block, start);
    char *rest = found ? (char *)found + strlen(start) - 1 : NULL;
    for (size_t i = 0; i < count; i++)
        ADD(index, rest ? (uint32_t)strtoul(rest + 1, &rest, 10) : 0);
}

static void add_warp(Packer *packer, const char *text)
{
    uint32_t lines = (uint32_t)strtoul(text, NULL, 10), chunks = divide_up(lines, packer->chunk_lines);
    ADD(&packer->index, lines, chunks, (uint32_t)packer->file.size, 0);
    ADD(&packer->file, lines, chunks);
    for (const char *end = strchr(text, '\n'); lines;) {
        const char *start = end + 1;
        uint32_t taken = min_u32(lines, packer->chunk_lines);
        for (uint32_t i = 0; i < taken; i++)
            end = strchr(end + 1, '\n');
        size_t length = (size_t)(end - start), room = ZSTD_compressBound(length);
        void *frame = keep(alloc_uninitialised(room, 1));
        size_t size = ZSTD_compress_usingDict(packer->encoder, frame, room, start, length, packer->dictionary,
                                              strlen(packer->dictionary), 3);
        cr_assert(!ZSTD_isError(size));
        ADD(&packer->index, taken);
        ADD(&packer->file, (uint32_t)size);
        bytes_add(&packer->file, frame, size);
        lines -= taken;
    }
}

char *write_tracez(const char *name, const char *text, Packing packing)
{
    const char *body = strstr(text, "#BEGIN_TB");
    Packer packer = {.encoder = ZSTD_createCCtx(),
                     .dictionary = packing.has_dictionary ? formatted("%.2000s", body) : "",
                     .chunk_lines = packing.chunk_lines};
    bytes_add(&packer.file, text, (size_t)(body - text));
    bytes_add(&packer.file, "", 1);
    ADD(&packer.file, (uint32_t)strlen(packer.dictionary), packing.chunk_lines);
    bytes_add(&packer.file, packer.dictionary, strlen(packer.dictionary));
    ADD(&packer.index, occurrences(body, "#BEGIN_TB"));
    for (; body; body = strstr(body + 1, "#BEGIN_TB")) {
        const char *block = keep(copy_span(body, (size_t)(strstr(body, "#END_TB") - body)));
        add_line_of_structure(&packer.index, block, "thread block = ", 3);
        add_line_of_structure(&packer.index, block, "cluster id = ", 3);
        add_line_of_structure(&packer.index, block, "cluster cta = ", 3);
        add_line_of_structure(&packer.index, block, "cluster rank = ", 1);
        ADD(&packer.index, occurrences(block, "insts = "));
        while ((block = strstr(block, "insts = ")))
            add_warp(&packer, block += strlen("insts = "));
    }
    ADD(&packer.index, (uint32_t)packer.file.size, 0);
    bytes_add(&packer.file, packer.index.data, packer.index.size);
    ZSTD_freeCCtx(packer.encoder);
    free(packer.index.data);
    return write_bytes(name, keep(packer.file.data), packer.file.size);
}
