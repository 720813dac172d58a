#include "tests/support/smt_frames.h"

#include <lzma.h>
#include <zstd.h>

enum { MOST_CONTENT_BYTES = 1 << 20 };

SmtFrames smt_frames_split(const uint8_t *file, size_t size)
{
    SmtFrames frames = {0};
    if (size >= sizeof(NativeHeader))
        memcpy(&frames.version, file + offsetof(NativeHeader, version), sizeof frames.version);
    for (size_t at = sizeof(NativeHeader); at < size && frames.count < MAX_SMT_FRAMES;) {
        size_t stored = ZSTD_findFrameCompressedSize(file + at, size - at);
        Bytes content = {0};
        uint64_t length = ZSTD_getFrameContentSize(file + at, size - at);
        if (ZSTD_isError(stored) || length > MOST_CONTENT_BYTES ||
            ZSTD_decompress(bytes_room(&content, length), length, file + at, stored) != length) {
            free(content.data);
            break;
        }
        content.size = length;
        frames.contents[frames.count] = content;
        frames.extents[frames.count++] = (Extent){at, (uint32_t)stored, lzma_crc32(file + at, stored, 0)};
        at += stored;
    }
    return frames;
}

static void replace_extent(Bytes *content, Extent old, Extent new)
{
    Bytes wanted = {0}, changed = {0};
    extent_write(&wanted, old);
    const uint8_t *rest = content->data, *end = rest + content->size;
    for (const uint8_t *found; (found = memmem(rest, (size_t)(end - rest), wanted.data, wanted.size));
         rest = found + wanted.size) {
        bytes_add(&changed, rest, (size_t)(found - rest));
        extent_write(&changed, new);
    }
    bytes_room(&changed, 1);
    bytes_add(&changed, rest, (size_t)(end - rest));
    free(wanted.data);
    free(content->data);
    *content = changed;
}

/* A frame refers only to earlier frames, so one pass updates every reference's offset, size and checksum. */
Bytes smt_frames_seal(SmtFrames *frames)
{
    Bytes file = {0};
    NativeHeader header = {.version = frames->version};
    memcpy(header.magic, NATIVE_MAGIC, NATIVE_MAGIC_BYTES);
    bytes_add(&file, &header, sizeof header);
    NativeTrailer trailer = {.version = frames->version};
    for (size_t i = 0; i < frames->count; i++) {
        const Bytes *content = &frames->contents[i];
        size_t bound = ZSTD_compressBound(content->size);
        uint8_t *out = bytes_room(&file, bound);
        size_t stored = ZSTD_compress(out, bound, content->data, content->size, 1);
        trailer.index = (Extent){file.size, (uint32_t)stored, lzma_crc32(out, stored, 0)};
        file.size += stored;
        free(content->data);
        for (size_t later = i + 1; later < frames->count; later++)
            replace_extent(&frames->contents[later], frames->extents[i], trailer.index);
    }
    frames->count = 0;
    trailer.checksum = lzma_crc32((const uint8_t *)&trailer, offsetof(NativeTrailer, checksum), 0);
    bytes_add(&file, &trailer, sizeof trailer);
    return file;
}
