#include "base/error.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void place_format(Place place, char *out, size_t size)
{
    if (place.line)
        snprintf(out, size, "%s:%" PRIu64, place.name, place.line);
    else
        snprintf(out, size, "%s", place.name ? place.name : "");
}

void error_set(SmsimError *error, SmsimStatus status, Place place, const char *remedy, const char *cause, ...)
{
    error->status = status;
    place_format(place, error->place, sizeof error->place);
    snprintf(error->remedy, sizeof error->remedy, "%s", remedy);
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(error->cause, sizeof error->cause, cause, arguments);
    va_end(arguments);
    /* A cause may quote the input, which can hold control characters and invalid UTF-8. */
    text_make_printable(error->cause);
}

char *error_sentence(const SmsimError *error)
{
    char *text =
        text_format("%s%s%s. %s", error->place, error->place[0] ? ": " : "", error->cause, error->remedy);
    text_make_printable(text);
    for (char *end = strchr(text, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
    return text;
}

void warnings_add(Warnings *warnings, Place place, const char *format, ...)
{
    if (warnings->count > MAX_WARNINGS)
        return;
    char where[1024];
    char what[1024];
    place_format(place, where, sizeof where);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);

    char *message = text_format("%s%s%s", where, where[0] ? ": " : "", what);
    text_make_printable(message);
    for (size_t i = 0; i < warnings->count; i++) {
        if (strcmp(warnings->messages[i], message) == 0) {
            free(message);
            return;
        }
    }
    if (warnings->count == MAX_WARNINGS) {
        free(message);
        message = copy_string("further warnings are not shown");
    }
    warnings->messages[warnings->count++] = message;
}

void warnings_free(Warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        free(warnings->messages[i]);
    warnings->count = 0;
}
