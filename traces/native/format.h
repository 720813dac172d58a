/* The .smt container. docs/smt-format.md describes every byte.
 *
 *     [ magic, version ][ frame ] ... [ frame ][ index frame ][ the index's extent, checksum ]
 *
 * A frame is compressed on its own. Whatever refers to one has its checksum, so every byte is covered. */
#ifndef SMSIM_NATIVE_FORMAT_H
#define SMSIM_NATIVE_FORMAT_H

#include "base/bytes.h"

#define NATIVE_MAGIC "\x89SMT\r\n\x1a\n"
enum { NATIVE_MAGIC_BYTES = 8, NATIVE_VERSION = 3, MAX_FRAME_BYTES = 1 << 28 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the header and the trailer are stored as they lie in memory");

typedef struct {
    char magic[NATIVE_MAGIC_BYTES];
    uint32_t version;
} NativeHeader;

typedef struct {
    uint64_t offset;
    uint32_t size;
    uint32_t checksum;
} Extent;

typedef struct {
    Extent index;
    uint32_t version;
    uint32_t checksum; /* of the fields above */
} NativeTrailer;

static inline void extent_write(Bytes *out, Extent extent)
{
    bytes_add_number(out, extent.offset);
    bytes_add_number(out, extent.size);
    bytes_add_number(out, extent.checksum);
}

static inline Extent extent_read(ByteCursor *in)
{
    Extent extent = {.offset = take_number(in)};
    extent.size = take_at_most(in, MAX_FRAME_BYTES);
    extent.checksum = take_at_most(in, UINT32_MAX);
    return extent;
}

#endif
