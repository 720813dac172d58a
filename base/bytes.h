/* Writing and reading binary data. Numbers are varints: seven bits a byte, lowest first. Signed numbers are
 * zigzag-encoded, so that small negative ones stay short. */
#ifndef SMSIM_BASE_BYTES_H
#define SMSIM_BASE_BYTES_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 10 };

/* Zero-initialise it, and free `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
} Bytes;

static inline uint8_t *bytes_room(Bytes *bytes, size_t more)
{
    bytes->data = alloc_reserve(bytes->data, &bytes->capacity, bytes->size + more, 1);
    return bytes->data + bytes->size;
}

static inline void bytes_add(Bytes *bytes, const void *data, size_t size)
{
    if (size)
        memcpy(bytes_room(bytes, size), data, size);
    bytes->size += size;
}

static inline uint8_t *put_number(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline uint64_t fold_sign(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline void bytes_add_number(Bytes *bytes, uint64_t value)
{
    uint8_t *start = bytes_room(bytes, MAX_NUMBER_BYTES);
    bytes->size += (size_t)(put_number(start, value) - start);
}

static inline void bytes_add_numbers(Bytes *bytes, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes_add_number(bytes, values[i]);
}

static inline void bytes_add_text(Bytes *bytes, const char *text)
{
    bytes_add_number(bytes, strlen(text));
    bytes_add(bytes, text, strlen(text));
}

/* Reading past the end, or a number out of range, gives zeros and sets `failed`. */
typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
} ByteCursor;

static inline uint64_t take_number(ByteCursor *cursor)
{
    if (cursor->next < cursor->end && *cursor->next < 0x80)
        return *cursor->next++;
    uint64_t value = 0;
    for (unsigned shift = 0; cursor->next < cursor->end && shift < 64; shift += 7) {
        uint8_t byte = *cursor->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t take_signed(ByteCursor *cursor)
{
    uint64_t folded = take_number(cursor);
    return folded >> 1 ^ (0 - (folded & 1));
}

static inline uint32_t take_at_most(ByteCursor *cursor, uint64_t most)
{
    uint64_t value = take_number(cursor);
    bool fits = value <= most && value <= UINT32_MAX;
    cursor->failed |= !fits;
    return fits ? (uint32_t)value : 0;
}

/* Reads the length of a list. Each item takes at least a byte, so a length beyond the bytes that are left is
 * an error. */
static inline uint32_t take_count(ByteCursor *cursor)
{
    uint32_t count = take_at_most(cursor, UINT32_MAX);
    cursor->failed |= count > (size_t)(cursor->end - cursor->next);
    return cursor->failed ? 0 : count;
}

/* The caller frees it. */
static inline char *take_text(ByteCursor *cursor)
{
    uint32_t length = take_count(cursor);
    cursor->next += length;
    return copy_span((const char *)cursor->next - length, length);
}

#endif
