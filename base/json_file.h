/* Reading JSON. What is absent, or of another type, reads as 0 or as empty. */
#ifndef SMSIM_BASE_JSON_FILE_H
#define SMSIM_BASE_JSON_FILE_H

#include "base/error.h"

#include <jansson.h>

/* The file may be compressed, or in any encoding that a TextSource reads. Returns NULL on failure. */
json_t *json_file_read(const char *path, const char *remedy, SmsimError *error);

static inline double number_at(const json_t *object, const char *field)
{
    return json_number_value(json_object_get(object, field));
}

static inline const char *text_of(const json_t *string)
{
    const char *text = json_string_value(string);
    return text ? text : "";
}

static inline const char *text_at(const json_t *object, const char *field)
{
    return text_of(json_object_get(object, field));
}

static inline size_t length_at(const json_t *object, const char *field)
{
    return json_array_size(json_object_get(object, field));
}

static inline json_t *item_at(const json_t *object, const char *field, size_t index)
{
    return json_array_get(json_object_get(object, field), index);
}

#endif
