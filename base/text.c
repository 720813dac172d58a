#include "base/text.h"

#include "base/alloc.h"
#include "base/numeric.h"

#include <ctype.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { LONGEST_DEMANGLED_BYTES = 1 << 16 };

/* The C++ runtime's demangler, in the form that hands its output over piece by piece and allocates nothing.
 */
int demangle_in_pieces(const char *symbol, void (*take)(const char *, size_t, void *),
                       void *context) __asm__("__gcclibcxx_demangle_callback");

__attribute__((format(printf, 2, 0))) static void append_list(Text *text, const char *format,
                                                              va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    text->data = alloc_reserve(text->data, &text->capacity, text->length + length + 1, 1);
    vsnprintf(text->data + text->length, length + 1, format, arguments);
    text->length += length;
}

void text_append(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(text, format, arguments);
    va_end(arguments);
}

char *text_take(Text *text)
{
    char *data = text->data ? text->data : copy_string("");
    *text = (Text){0};
    return data;
}

char *text_format(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    append_list(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

bool starts_with_any_case(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

char *text_trim(char *text)
{
    while (is_blank(*text))
        text++;
    size_t length = strlen(text);
    while (length && is_blank(text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *text_unquote(char *text)
{
    text = text_trim(text);
    size_t length = strlen(text);
    if (length < 2 || (text[0] != '"' && text[0] != '\'') || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

void text_to_lower(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

/* The length of the well-formed UTF-8 sequence at `bytes`, or 0. */
static size_t utf8_length(const unsigned char *bytes)
{
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void text_make_printable(char *text)
{
    while (*text) {
        size_t length = utf8_length((const unsigned char *)text);
        if (length == 0 || (length == 1 && iscntrl((unsigned char)*text) && *text != '\n'))
            *text = '?';
        text += length ? length : 1;
    }
}

bool text_to_u64(const char *text, uint64_t *value)
{
    bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *digits = hexadecimal ? text + 2 : text;
    const char *end = digits;
    for (*value = 0; is_digit(*end) || (hexadecimal && isxdigit((unsigned char)*end)); end++) {
        int digit = is_digit(*end) ? *end - '0' : tolower((unsigned char)*end) - 'a' + 10;
        if (__builtin_mul_overflow(*value, hexadecimal ? 16 : 10, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return end > digits && *end == '\0';
}

Grouped grouped(uint64_t value)
{
    char digits[21];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, value);
    Grouped result = {{0}};
    char *out = result.text;
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

size_t text_edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    size_t b_length = strnlen(b, LONGEST);
    size_t row[LONGEST + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = min_u64(replace, min_u64(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void nearest_name_offer(NearestName *nearest, const char *candidate)
{
    /* Prefer a name that contains what was typed ("sms", "l2.size") to one that is merely spelt alike. */
    size_t distance = text_edit_distance(nearest->typed, candidate);
    distance = strcasestr(candidate, nearest->typed) ? distance : 8 * distance;
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

typedef struct {
    Text name;
    jmp_buf too_long;
} Demangling;

/* Each back-reference in a symbol can double the length of its demangled name. The demangler cannot be told
 * to stop, so this jumps out of it. */
static void take_piece(const char *piece, size_t length, void *context)
{
    Demangling *demangling = context;
    text_append(&demangling->name, "%.*s", (int)length, piece);
    if (demangling->name.length > LONGEST_DEMANGLED_BYTES)
        longjmp(demangling->too_long, 1);
}

static bool try_to_demangle(const char *symbol, Demangling *demangling)
{
    if (setjmp(demangling->too_long))
        return false;
    return demangle_in_pieces(symbol, take_piece, demangling) == 0;
}

char *demangle(const char *symbol)
{
    Demangling demangling = {0};
    if (starts_with(symbol, "_Z") && try_to_demangle(symbol, &demangling))
        return text_take(&demangling.name);
    free(demangling.name.data);
    return copy_string(symbol);
}

size_t string_set_add(StringSet *set, const char *text, size_t length)
{
    for (size_t i = 0; i < set->count; i++) {
        if (strncmp(set->strings[i], text, length) == 0 && set->strings[i][length] == '\0')
            return i;
    }
    set->strings = alloc_reserve(set->strings, &set->capacity, set->count + 1, sizeof(char *));
    set->strings[set->count] = copy_span(text, length);
    return set->count++;
}

void string_set_free(StringSet *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->strings[i]);
    free(set->strings);
    *set = (StringSet){0};
}
