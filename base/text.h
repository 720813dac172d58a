#ifndef SMSIM_BASE_TEXT_H
#define SMSIM_BASE_TEXT_H

#include "base/error.h"

#include <string.h>

/* A growing string. Zero-initialise it. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Text;

void text_append(Text *text, const char *format, ...) PRINTF_LIKE(2);
/* Hands the string to the caller, who frees it. */
char *text_take(Text *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool starts_with_any_case(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
char *text_trim(char *text);
/* Trims, then removes one pair of surrounding quotes. */
char *text_unquote(char *text);
void text_to_lower(char *text);
/* Replaces control characters other than newline, and bytes that are not UTF-8, with '?'. */
void text_make_printable(char *text);

/* The whole text as a decimal or 0x-hexadecimal number. */
bool text_to_u64(const char *text, uint64_t *value);

/* 1234567 as "1,234,567". */
typedef struct {
    char text[28];
} Grouped;
Grouped grouped(uint64_t value);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* One copy of each of a few strings. Zero-initialise it. */
typedef struct {
    char **strings;
    size_t count;
    size_t capacity;
} StringSet;
/* Returns the string's index. */
size_t string_set_add(StringSet *set, const char *text, size_t length);
void string_set_free(StringSet *set);

/* The Levenshtein distance between the first 64 characters of each text, ignoring case. */
size_t text_edit_distance(const char *a, const char *b);

/* Keeps the offered name that is closest to a mistyped one. */
typedef struct {
    const char *typed;
    const char *best;
    size_t distance;
} NearestName;
void nearest_name_offer(NearestName *nearest, const char *candidate);

/* A C++ symbol as its source spelled it, or a copy of any other name. The caller frees it. */
char *demangle(const char *symbol);

#endif
