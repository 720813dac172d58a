#include "base/byte_source.h"

#include "base/alloc.h"
#include "base/numeric.h"

#include <errno.h>
#include <lzma.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { INPUT_BYTES = 16 * 1024, GZIP_ONLY_WINDOW_BITS = 15 + 16 };
/* Well above the 64 MiB dictionary of `xz -9`. */
enum { XZ_MEMORY_LIMIT_MIB = 256 };

typedef enum { STEP_MORE, STEP_END, STEP_DAMAGED, STEP_TOO_GREEDY } Step;

typedef struct {
    uint8_t *next;
    size_t left;
} Window;

struct ByteSource {
    const char *path;
    FILE *file;
    Step (*step)(ByteSource *source, Window *out);
    bool file_ended;
    bool between_members;
    Step state;
    z_stream gzip;
    lzma_stream xz;
    Window in;
    uint8_t input[INPUT_BYTES];
};

static Step step_plain(ByteSource *source, Window *out)
{
    size_t count = min_u64(source->in.left, out->left);
    memcpy(out->next, source->in.next, count);
    source->in = (Window){source->in.next + count, source->in.left - count};
    count += fread(out->next + count, 1, out->left - count, source->file);
    *out = (Window){out->next + count, out->left - count};
    return count ? STEP_MORE : STEP_END;
}

static void fill_input(ByteSource *source)
{
    if (source->in.left || source->file_ended)
        return;
    source->in = (Window){source->input, fread(source->input, 1, INPUT_BYTES, source->file)};
    source->file_ended = source->in.left == 0;
}

static Step step_gzip(ByteSource *source, Window *out)
{
    fill_input(source);
    if (source->between_members && source->file_ended)
        return STEP_END;
    z_stream *gzip = &source->gzip;
    gzip->next_in = source->in.next;
    gzip->avail_in = (uInt)source->in.left;
    gzip->next_out = out->next;
    gzip->avail_out = (uInt)out->left;
    int status = inflate(gzip, Z_NO_FLUSH);
    source->in = (Window){gzip->next_in, gzip->avail_in};
    *out = (Window){gzip->next_out, gzip->avail_out};
    source->between_members = status == Z_STREAM_END;
    if (source->between_members)
        status = inflateReset(gzip);
    return status == Z_OK ? STEP_MORE : STEP_DAMAGED;
}

static Step step_xz(ByteSource *source, Window *out)
{
    fill_input(source);
    lzma_stream *xz = &source->xz;
    xz->next_in = source->in.next;
    xz->avail_in = source->in.left;
    xz->next_out = out->next;
    xz->avail_out = out->left;
    lzma_ret status = lzma_code(xz, source->file_ended ? LZMA_FINISH : LZMA_RUN);
    source->in = (Window){source->in.next + (source->in.left - xz->avail_in), xz->avail_in};
    *out = (Window){xz->next_out, xz->avail_out};
    if (status == LZMA_STREAM_END)
        return STEP_END;
    if (status == LZMA_MEMLIMIT_ERROR)
        return STEP_TOO_GREEDY;
    return status == LZMA_OK ? STEP_MORE : STEP_DAMAGED;
}

static bool has_magic(const ByteSource *source, const char *magic, size_t length)
{
    return source->in.left >= length && memcmp(source->in.next, magic, length) == 0;
}

ByteSource *byte_source_open(const char *path, SmsimError *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        error_set(error, SMSIM_BAD_INPUT, place_of(path), "Check the path and its permissions.",
                  "cannot open: %s", strerror(errno));
        return NULL;
    }
    ByteSource *source = alloc_zeroed(1, sizeof *source);
    source->path = path;
    source->file = file;
    source->step = step_plain;
    fill_input(source);
    if (has_magic(source, "\x1f\x8b", 2)) {
        source->step = step_gzip;
        if (inflateInit2(&source->gzip, GZIP_ONLY_WINDOW_BITS) != Z_OK)
            source->state = STEP_DAMAGED;
    } else if (has_magic(source, "\3757zXZ", 5)) {
        source->step = step_xz;
        if (lzma_stream_decoder(&source->xz, (uint64_t)XZ_MEMORY_LIMIT_MIB << 20, LZMA_CONCATENATED) !=
            LZMA_OK)
            source->state = STEP_DAMAGED;
    }
    return source;
}

bool byte_source_read(ByteSource *source, char *out, size_t capacity, size_t *count, SmsimError *error)
{
    Window window = {.left = capacity};
    window.next = (uint8_t *)out;
    while (window.left && source->state == STEP_MORE)
        source->state = source->step(source, &window);
    *count = capacity - window.left;
    if (ferror(source->file))
        return bad_input(error, place_of(source->path), "Check that it is a readable file.",
                         "cannot read: %s", strerror(errno));
    if (source->state == STEP_TOO_GREEDY)
        return bad_input(error, place_of(source->path), "Compress it again, with `xz -9` or less.",
                         "its xz dictionary is over the limit of %d MiB", XZ_MEMORY_LIMIT_MIB);
    if (source->state == STEP_DAMAGED)
        return bad_input(error, place_of(source->path), "Copy or compress the file again.",
                         "the %s data is damaged or cut short", source->step == step_xz ? "xz" : "gzip");
    return true;
}

void byte_source_close(ByteSource *source)
{
    if (!source)
        return;
    if (source->step == step_gzip)
        inflateEnd(&source->gzip);
    if (source->step == step_xz)
        lzma_end(&source->xz);
    fclose(source->file);
    free(source);
}
