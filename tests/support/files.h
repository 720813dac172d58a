/* Files and strings for a test. All that these return lives until the test's process ends. */
#ifndef SMSIM_TESTS_FILES_H
#define SMSIM_TESTS_FILES_H

#include "base/alloc.h"
#include "base/files.h"
#include "base/text.h"

#include <criterion/criterion.h>

#define assert_contains(text, part) cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text)
#define assert_equal(actual, expected)                                                                       \
    cr_assert_eq((uint64_t)(actual), (uint64_t)(expected), "%s is %llu, not %llu", #actual,                  \
                 (unsigned long long)(actual), (unsigned long long)(expected))

void assert_between(double value, double least, double most, const char *what);

/* For a long test whose code other tests also cover. */
void skip_if_sanitized(void);
/* For a test that is too long for every change. `make test-slow` runs these. */
void skip_unless_slow_tests_are_wanted(void);

void *keep(void *allocation);
#define formatted(...) ((char *)keep(text_format(__VA_ARGS__)))
char *repeated(const char *text, size_t times);
char *replaced(const char *text, const char *old, const char *new);

/* A path in this test's own folder. */
char *scratch_path(const char *name);
char *write_bytes(const char *name, const void *bytes, size_t size);
char *write_file(const char *name, const char *text);
/* `size` may be NULL. */
char *read_file(const char *path, size_t *size);

/* A path in the folder of reference data beside the checkout. Skips the test where that is absent. */
char *shared_path(const char *name);

#endif
