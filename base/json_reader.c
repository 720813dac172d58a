/* Jansson parses each value. This file only steps over the punctuation of the outer object and of its list.
 */
#include "base/json_stream.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "base/text_source.h"

enum { READ_AHEAD_BYTES = 256 * 1024, LONGEST_CHARACTER_BYTES = 4 };

typedef struct {
    TextSource *source;
    Bytes window;
    size_t start; /* offset of the first byte that is not yet parsed */
    bool ended;
    bool failed;
    uint64_t kept_bytes; /* size of the fields other than the list */
    Place place;
    const char *remedy;
    SmsimError *error;
} Reader;

static size_t unread(const Reader *reader)
{
    return reader->window.size - reader->start;
}

static const char *unread_text(const Reader *reader)
{
    return (const char *)reader->window.data + reader->start;
}

static bool check(Reader *reader, InputLimit limit, uint64_t amount)
{
    reader->failed = reader->failed || !input_limit_check(limit, amount, reader->place, reader->error);
    return !reader->failed;
}

/* Reads until the buffer holds `wanted` unparsed bytes, or the file ends. */
static void read_ahead(Reader *reader, size_t wanted)
{
    Bytes *window = &reader->window;
    window->size = unread(reader);
    if (reader->start)
        memmove(window->data, unread_text(reader), window->size);
    reader->start = 0;
    while (window->size < wanted && !reader->ended && check(reader, MOST_WHOLE_FILE_BYTES, window->size)) {
        size_t count = 0;
        reader->failed = !text_source_read(reader->source, (char *)bytes_room(window, READ_AHEAD_BYTES),
                                           READ_AHEAD_BYTES, &count, reader->error);
        reader->ended = count == 0;
        window->size += count;
    }
}

static void advance(Reader *reader, size_t count)
{
    const char *end = unread_text(reader) + count;
    for (const char *c = unread_text(reader); (c = memchr(c, '\n', (size_t)(end - c))); c++)
        reader->place.line++;
    reader->start += count;
}

/* The next character after white space, or EOF. */
static int peek(Reader *reader)
{
    for (uint64_t blanks = 0; !reader->failed; advance(reader, 1), blanks++) {
        if (!unread(reader) && check(reader, MOST_BLANK_BYTES, blanks))
            read_ahead(reader, 1);
        if (!unread(reader))
            break;
        unsigned char c = (unsigned char)*unread_text(reader);
        if (c != ' ' && c != '\t' && c != '\n' && c != '\r')
            return c;
    }
    return EOF;
}

static bool skip(Reader *reader, char wanted)
{
    bool found = peek(reader) == wanted;
    reader->start += found;
    return found;
}

static bool refuse(Reader *reader, const char *problem)
{
    if (!reader->failed)
        error_set(reader->error, SMSIM_BAD_INPUT, reader->place, reader->remedy, "this is not JSON: %s",
                  problem);
    reader->failed = true;
    return false;
}

/* Parses the next value; NULL on failure. Its source text is then the last `length` bytes before the unparsed
 * ones. */
static json_t *take_value(Reader *reader, size_t *length)
{
    for (peek(reader); !reader->failed; read_ahead(reader, 2 * unread(reader) + READ_AHEAD_BYTES)) {
        json_error_t outcome;
        json_t *value = json_loadb(unread_text(reader), unread(reader),
                                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &outcome);
        *length = (size_t)outcome.position;
        /* A parse that stops near the end of the buffer may have been cut off, whether it succeeded or
         * failed. Read more and try again. */
        if (!reader->ended && *length + LONGEST_CHARACTER_BYTES >= unread(reader)) {
            json_decref(value);
            continue;
        }
        advance(reader, min_u64(*length, unread(reader)));
        if (!value)
            refuse(reader, outcome.text);
        return value;
    }
    return NULL;
}

static json_t *take_kept_value(Reader *reader)
{
    size_t length = 0;
    json_t *value = take_value(reader, &length);
    reader->kept_bytes += length;
    check(reader, MOST_WHOLE_FILE_BYTES, reader->kept_bytes);
    return value;
}

static void read_items(Reader *reader, JsonItemTaker *take, void *context)
{
    if (skip(reader, ']'))
        return;
    do {
        size_t length = 0;
        json_t *value = take_value(reader, &length);
        reader->failed =
            !value || !take(context, &(JsonItem){value, unread_text(reader) - length, length, reader->place},
                            reader->error);
        json_decref(value);
    } while (skip(reader, ','));
    if (!skip(reader, ']'))
        refuse(reader, "',' or ']' expected");
}

static json_t *read_fields(Reader *reader, const char *list, JsonItemTaker *take, void *context)
{
    json_t *object = json_object();
    if (skip(reader, '}'))
        return object;
    do {
        json_t *key = take_kept_value(reader);
        if (!json_is_string(key) || !skip(reader, ':'))
            refuse(reader, "a field's name and ':' expected");
        else if (strcmp(json_string_value(key), list) == 0 && skip(reader, '['))
            read_items(reader, take, context);
        else
            json_object_set_new(object, json_string_value(key), take_kept_value(reader));
        json_decref(key);
    } while (skip(reader, ','));
    if (!skip(reader, '}'))
        refuse(reader, "',' or '}' expected");
    return object;
}

json_t *json_stream_read(const char *path, const char *list, JsonItemTaker *take, void *context,
                         const char *remedy, SmsimError *error)
{
    Reader reader = {
        .source = text_source_open(path, error), .place = {path, 1}, .remedy = remedy, .error = error};
    if (!reader.source)
        return NULL;
    json_t *document =
        list && skip(&reader, '{') ? read_fields(&reader, list, take, context) : take_kept_value(&reader);
    if (peek(&reader) != EOF)
        refuse(&reader, "more follows the document's end");
    text_source_close(reader.source);
    free(reader.window.data);
    if (!reader.failed)
        return document;
    json_decref(document);
    return NULL;
}
