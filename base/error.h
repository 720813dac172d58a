#ifndef SMSIM_BASE_ERROR_H
#define SMSIM_BASE_ERROR_H

#include "sim/include/smsim.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* A line of 0 means the whole file; a NULL name means no place. */
typedef struct {
    const char *name;
    uint64_t line;
} Place;

void error_set(SmsimError *error, SmsimStatus status, Place place, const char *remedy, const char *cause, ...)
    PRINTF_LIKE(5);

/* Both record an error and evaluate to false, for `return bad_input(...)`. */
#define bad_input(error, ...) (error_set(error, SMSIM_BAD_INPUT, __VA_ARGS__), false)
#define run_failure(error, ...) (error_set(error, SMSIM_FAILED, __VA_ARGS__), false)

static inline Place place_of(const char *name)
{
    return (Place){name, 0};
}

/* "place: cause. Remedy", on one line. The caller frees it. */
char *error_sentence(const SmsimError *error);

void place_format(Place place, char *out, size_t size);

enum { MAX_WARNINGS = 20 };

typedef struct {
    char *messages[MAX_WARNINGS + 1];
    size_t count;
} Warnings;

/* Ignores a warning that is already there. After MAX_WARNINGS, a single note takes the place of all further
 * ones. */
void warnings_add(Warnings *warnings, Place place, const char *format, ...) PRINTF_LIKE(3);
void warnings_free(Warnings *warnings);

#endif
