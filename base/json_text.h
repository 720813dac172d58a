#ifndef SMSIM_BASE_JSON_TEXT_H
#define SMSIM_BASE_JSON_TEXT_H

#include "base/text.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

/* Whole numbers print without a fraction, so counts read as integers. */
static inline json_t *json_number_of(double value)
{
    return value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_real(value);
}

static inline json_t *json_number_or_null(double value)
{
    return isfinite(value) ? json_number_of(value) : json_null();
}

static inline void json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

/* A JSON string of a text that may not be valid UTF-8; see text_make_printable. NULL gives "". */
json_t *json_printable(const char *text);
/* Appends the value on one line, with each '<' escaped, so that it is safe inside an HTML script element. */
void json_append_compact(Text *out, const json_t *value);

/* Frees the document. The caller frees the text. */
static inline char *json_finish(json_t *document)
{
    char *dumped = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    json_decref(document);
    if (!dumped)
        abort(); /* only for lack of memory */
    char *text = text_format("%s\n", dumped);
    free(dumped);
    return text;
}

#endif
