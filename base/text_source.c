#include "base/text_source.h"

#include "base/alloc.h"
#include "base/byte_source.h"
#include "base/numeric.h"

#include <string.h>
#include <unicode/ucnv.h>

enum { INPUT_BYTES = 4096, PIVOT_UNITS = 1024 };

struct TextSource {
    ByteSource *bytes;
    bool ended;
    const char *next; /* what is left of `input` */
    const char *end;
    char input[INPUT_BYTES];
    UConverter *from; /* NULL for a file without a byte-order mark, which needs no conversion */
    UConverter *to;
    UChar *pivot_next;
    UChar *pivot_end;
    UChar pivot[PIVOT_UNITS];
};

static bool fill_input(TextSource *source, SmsimError *error)
{
    size_t count = 0;
    bool read = byte_source_read(source->bytes, source->input, INPUT_BYTES, &count, error);
    source->next = source->input;
    source->end = source->input + count;
    source->ended = count == 0;
    return read;
}

TextSource *text_source_open(const char *path, SmsimError *error)
{
    TextSource *source = alloc_zeroed(1, sizeof *source);
    source->bytes = byte_source_open(path, error);
    if (!source->bytes || !fill_input(source, error)) {
        text_source_close(source);
        return NULL;
    }
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark_bytes = 0;
    const char *encoding = ucnv_detectUnicodeSignature(source->next, (int32_t)(source->end - source->next),
                                                       &mark_bytes, &status);
    if (encoding) {
        source->next += mark_bytes;
        source->from = ucnv_open(encoding, &status);
        source->to = ucnv_open("UTF-8", &status);
        source->pivot_next = source->pivot_end = source->pivot;
    }
    if (U_SUCCESS(status))
        return source;
    error_set(error, SMSIM_BAD_INPUT, place_of(path), "Save it as UTF-8.", "cannot read text in %s",
              encoding);
    text_source_close(source);
    return NULL;
}

bool text_source_read(TextSource *source, char *out, size_t capacity, size_t *count, SmsimError *error)
{
    if (!source->from && source->next == source->end)
        return byte_source_read(source->bytes, out, capacity, count, error);
    if (!source->from) {
        *count = min_u64(capacity, (size_t)(source->end - source->next));
        memcpy(out, source->next, *count);
        source->next += *count;
        return true;
    }
    char *next_out = out;
    do {
        if (source->next == source->end && !source->ended && !fill_input(source, error))
            return false;
        /* ICU replaces what is malformed, and keeps what does not fit for the next call. */
        UErrorCode status = U_ZERO_ERROR;
        ucnv_convertEx(source->to, source->from, &next_out, out + capacity, &source->next, source->end,
                       source->pivot, &source->pivot_next, &source->pivot_end, source->pivot + PIVOT_UNITS,
                       false, (UBool)source->ended, &status);
    } while (next_out == out && !source->ended);
    *count = (size_t)(next_out - out);
    return true;
}

void text_source_close(TextSource *source)
{
    if (!source)
        return;
    ucnv_close(source->from);
    ucnv_close(source->to);
    byte_source_close(source->bytes);
    free(source);
}
