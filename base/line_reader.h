/* The lines of a TextSource. They end with LF, CRLF or CR, and the last may end with none. */
#ifndef SMSIM_BASE_LINE_READER_H
#define SMSIM_BASE_LINE_READER_H

#include "base/input_limits.h"
#include "base/text_source.h"

enum { MAX_LINE_BYTES = 1024 * 1024 };

typedef struct {
    char *line; /* the current line, trimmed at both ends and NUL-terminated; valid until the next one */
    size_t length;
    /* How many blanks were trimmed from the line's start. They are still in the buffer, just before
     * `line`. */
    size_t indent;
    Place place;
    uint64_t bytes_read; /* after decompression; a little ahead of the current line */
    bool failed;         /* set on an error, but not at the end of the file */

    TextSource *source;
    SmsimError *error;
    char *buffer;
    size_t capacity;
    size_t start;
    size_t end;
    bool repeat;
} LineReader;

/* `path` and `error` must outlive the reader. Closing is safe after a failed open, and more than once. */
bool line_reader_open(LineReader *reader, const char *path, SmsimError *error);
/* Feeds a reader from memory. The reader must be zeroed except for its place and error. This returns a buffer
 * of `size` bytes, which the caller fills with the text to read next. */
char *line_reader_take_text(LineReader *reader, size_t size);
/* Moves to the next line that is not blank. */
bool line_reader_next(LineReader *reader);
/* Makes the reader fail at its current line if the amount is above the limit. */
bool line_reader_check_limit(LineReader *reader, InputLimit limit, uint64_t amount);
/* Makes the next call give the current line again. */
void line_reader_repeat(LineReader *reader);
/* Turns the current line's no-break spaces, curly quotes and dashes into ASCII, and drops a terminal's colour
 * codes. For files that people type or paste. */
void line_reader_plain_punctuation(LineReader *reader);
void line_reader_close(LineReader *reader);

static inline bool is_line_padding(char c)
{
    return c == ' ' || c == '\r' || c == '\t';
}

/* The buffered text after the current line, which may end in the middle of a line. A caller that can guess
 * the next line compares it with this, and on a match calls line_reader_skip_to. That saves searching for the
 * line's end. */
static inline const char *line_reader_ahead(const LineReader *reader, size_t *length)
{
    *length = reader->repeat ? 0 : reader->end - reader->start;
    return reader->buffer + reader->start;
}

/* Skips the next line if it ends at `end`, a place in the buffered text. */
static inline bool line_reader_skip_to(LineReader *reader, const char *end)
{
    for (const char *limit = reader->buffer + reader->end; end < limit; end++) {
        if (*end == '\n') {
            reader->start = (size_t)(end + 1 - reader->buffer);
            reader->place.line++;
            return true;
        }
        if (!is_line_padding(*end))
            break;
    }
    return false;
}

#endif
