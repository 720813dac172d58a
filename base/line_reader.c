#include "base/line_reader.h"

#include "base/alloc.h"
#include "base/text.h"

enum { FIRST_READ_BYTES = 8 * 1024, READ_BYTES = 64 * 1024 };

bool line_reader_open(LineReader *reader, const char *path, SmsimError *error)
{
    *reader = (LineReader){.place = place_of(path), .error = error};
    reader->source = text_source_open(path, error);
    if (!reader->source)
        return false;
    reader->buffer = alloc_reserve(NULL, &reader->capacity, FIRST_READ_BYTES, 1);
    return true;
}

char *line_reader_take_text(LineReader *reader, size_t size)
{
    if (size >= reader->capacity) {
        reader->capacity = size + 1;
        reader->buffer = alloc_resize(reader->buffer, reader->capacity, 1);
    }
    reader->start = 0;
    reader->end = size;
    return reader->buffer;
}

/* Turns each lone CR into LF. A CR that is the buffer's last byte is left alone, as an LF may follow in the
 * next read. */
static void end_lines_at_returns(char *text, const char *end)
{
    while ((text = memchr(text, '\r', (size_t)(end - text))) && ++text < end) {
        if (*text != '\n')
            text[-1] = '\n';
    }
}

/* Appends more text to the unread part; returns false at the end of the file or on an error. */
static bool read_more(LineReader *reader)
{
    if (!reader->source)
        return false;
    size_t unread = reader->end - reader->start;
    if (unread > MAX_LINE_BYTES) {
        reader->failed = true;
        return bad_input(reader->error, (Place){reader->place.name, reader->place.line + 1},
                         "Check that this is a text file.", "the line is longer than 1 MiB");
    }
    size_t wanted = reader->bytes_read ? READ_BYTES : FIRST_READ_BYTES;
    memmove(reader->buffer, reader->buffer + reader->start, unread);
    reader->buffer = alloc_reserve(reader->buffer, &reader->capacity, unread + wanted + 1, 1);
    reader->start = 0;
    reader->end = unread;

    char *fresh = reader->buffer + unread;
    size_t count = 0;
    if (!text_source_read(reader->source, fresh, wanted, &count, reader->error)) {
        reader->failed = true;
        return false;
    }
    end_lines_at_returns(fresh - (unread > 0), fresh + count);
    reader->end += count;
    reader->bytes_read += count;
    return count > 0;
}

bool line_reader_next(LineReader *reader)
{
    if (reader->repeat) {
        reader->repeat = false;
        return true;
    }
    for (size_t blank_bytes = 0;;) {
        char *line = reader->buffer + reader->start;
        char *end = memchr(line, '\n', reader->end - reader->start);
        if (!end) {
            if (line_reader_check_limit(reader, MOST_BLANK_BYTES, blank_bytes) && read_more(reader))
                continue;
            if (reader->failed || reader->start == reader->end)
                return false;
            reader->buffer[reader->end++] = '\n';
            continue;
        }
        reader->start = (size_t)(end + 1 - reader->buffer);
        reader->place.line++;
        blank_bytes += (size_t)(end + 1 - line);
        while (end > line && is_line_padding(end[-1]))
            end--;
        if (end == line)
            continue;
        *end = '\0';
        for (reader->indent = 0; is_blank(*line); line++)
            reader->indent++;
        reader->line = line;
        reader->length = (size_t)(end - line);
        return true;
    }
}

bool line_reader_check_limit(LineReader *reader, InputLimit limit, uint64_t amount)
{
    bool fits = input_limit_check(limit, amount, reader->place, reader->error);
    reader->failed |= !fits;
    return fits;
}

void line_reader_repeat(LineReader *reader)
{
    reader->repeat = true;
}

void line_reader_plain_punctuation(LineReader *reader)
{
    static const struct {
        const char *typeset;
        char plain;
    } forms[] = {{"\u00a0", ' '}, {"\u202f", ' '},  {"\u200b", ' '},  {"\ufeff", ' '}, {"\u201c", '"'},
                 {"\u201d", '"'}, {"\u2018", '\''}, {"\u2019", '\''}, {"\u2013", '-'}, {"\u2212", '-'}};
    char *out = reader->line;
    for (const char *in = reader->line; *in;) {
        size_t colour = in[0] == '\033' && in[1] == '[' ? 2 + strspn(in + 2, "0123456789;") : 0;
        if (colour && in[colour] == 'm') {
            in += colour + 1;
            continue;
        }
        char c = *in;
        size_t length = 1;
        for (size_t i = 0; (unsigned char)c >= 0x80 && i < COUNT_OF(forms); i++) {
            if (starts_with(in, forms[i].typeset)) {
                c = forms[i].plain;
                length = strlen(forms[i].typeset);
            }
        }
        *out++ = c;
        in += length;
    }
    *out = '\0';
    reader->line = text_trim(reader->line);
    reader->length = strlen(reader->line);
}

void line_reader_close(LineReader *reader)
{
    text_source_close(reader->source);
    free(reader->buffer);
    reader->source = NULL;
    reader->buffer = NULL;
}
