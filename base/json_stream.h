/* JSON documents that are an object with one long list, such as a result with its launches. They are written
 * and read an item at a time, so memory does not grow with the list. */
#ifndef SMSIM_BASE_JSON_STREAM_H
#define SMSIM_BASE_JSON_STREAM_H

#include "base/files.h"

#include <jansson.h>

typedef struct {
    DraftFile *file;
    SmsimError *error;
    size_t items;
    bool failed;
} JsonWriter;

/* Writes the fields of `head`, which has at least one, and opens the list after them. The output is formatted
 * as json_finish would format the whole document. These two functions free `head` and `item`. */
JsonWriter json_writer_begin(DraftFile *file, json_t *head, const char *list, SmsimError *error);
void json_writer_add(JsonWriter *writer, json_t *item);
/* Returns whether all was written. */
bool json_writer_end(JsonWriter *writer);

typedef struct {
    const json_t *value;
    const char *text; /* as the file has it, without a NUL */
    size_t length;
    Place place;
} JsonItem;

/* Returns false, with the error set, to stop. */
typedef bool JsonItemTaker(void *context, const JsonItem *item, SmsimError *error);

/* Hands each item of the field `list` to `take`, and returns the document without that field, or NULL on
 * failure. `remedy` is for a file that is not JSON. With no `list`, it reads the whole document. */
json_t *json_stream_read(const char *path, const char *list, JsonItemTaker *take, void *context,
                         const char *remedy, SmsimError *error);

#endif
