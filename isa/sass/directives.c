/* A comment is read as clauses, which punctuation separates. "stride=N" and "lanes=N" count anywhere. The
 * looser forms, "stride: N" and "stream", count only where no prose comes before them in their clause. */
#include "isa/sass/directives.h"

#include "base/alloc.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_STRIDE_BYTES = 1 << 24, LONGEST_WORD = 31 };
#define CLAUSE_ENDS ",;()/#"
#define LETTERS "abcdefghijklmnopqrstuvwxyz_"

/* A word, and what would be its value. */
typedef struct {
    const char *start;
    char key[LONGEST_WORD + 1];
    const char *key_end;
    char sign; /* '=', ':' or 0 */
    char value[LONGEST_WORD + 1];
    const char *end;
    bool is_tight; /* "key=value", with no blanks */
    bool leads;    /* no prose comes before it in its clause */
} Setting;

static const char *take_word(const char *text, size_t length, char *word)
{
    snprintf(word, LONGEST_WORD + 1, "%.*s", (int)length, text);
    return text + length;
}

static bool starts_with_word(const char *text, const char *const *words)
{
    size_t length = strspn(text, LETTERS);
    for (; *words; words++) {
        if (strlen(*words) == length && starts_with(text, *words))
            return true;
    }
    return false;
}
#define STARTS_WITH_WORD(text, ...) starts_with_word(text, (const char *const[]){__VA_ARGS__, NULL})

static bool is_dash(const char *text)
{
    return starts_with(text, "- ") || starts_with(text, "-- ");
}

/* Whether the clause ends here, or goes on with a directive. */
static bool ends_directive(const char *text)
{
    text = skip_blanks(text);
    return !*text || strchr(CLAUSE_ENDS ".*", *text) || is_dash(text) ||
           STARTS_WITH_WORD(text, "stride", "lanes", "stream");
}

static Setting setting_at(const char *text, bool leads)
{
    Setting setting = {.start = text, .leads = leads};
    setting.key_end = take_word(text, strspn(text, LETTERS "0123456789"), setting.key);
    text = skip_blanks(setting.key_end);
    if ((*text == '=' && text[1] != '=') || *text == ':') {
        setting.sign = *text;
        text = skip_blanks(text + 1);
    }
    setting.is_tight = setting.sign == '=' && text == setting.key_end + 1;
    size_t length = 0;
    while (length < LONGEST_WORD && text[length] && !strchr(CLAUSE_ENDS " \t", text[length]))
        length++;
    length -= length && text[length - 1] == '.';
    setting.end = take_word(text, length, setting.value);
    return setting;
}

static const char *doubt(SassDirectives *directives, const Setting *setting, const char *end, bool is_mistake)
{
    if (!directives->is_mistake)
        snprintf(directives->doubt, sizeof directives->doubt, "%.*s", (int)(end - setting->start),
                 setting->start);
    directives->is_mistake |= is_mistake;
    return end;
}

/* As in "stride = 4 * n". */
static bool is_in_a_formula(const Setting *setting)
{
    const char *next = skip_blanks(setting->end);
    return !setting->is_tight && *next && strchr("*+<>", *next) &&
           isalnum((unsigned char)*skip_blanks(next + 1 + (next[1] == '<' || next[1] == '>')));
}

static bool read_stride(Setting *setting, uint64_t *bytes)
{
    const char *unit = setting->end - strlen(setting->value) + strspn(setting->value, "0123456789");
    char number[LONGEST_WORD + 1];
    bool is_attached = unit < setting->end && STARTS_WITH_WORD(unit, "b", "byte", "bytes");
    take_word(setting->value, is_attached ? strspn(setting->value, "0123456789") : LONGEST_WORD, number);
    if (!text_to_u64(number, bytes) || *bytes > MAX_STRIDE_BYTES)
        return false;
    unit = skip_blanks(setting->end);
    bool is_other_unit =
        STARTS_WITH_WORD(unit, "elements", "elems", "floats", "doubles", "words", "kb", "kib");
    if (is_other_unit || STARTS_WITH_WORD(unit, "b", "byte", "bytes"))
        setting->end = unit + strspn(unit, LETTERS);
    return !is_other_unit;
}

/* These return the end of what they have read, or NULL for prose. */
static const char *read_value(SassDirectives *directives, Setting *setting)
{
    bool is_stride = strcmp(setting->key, "stride") == 0;
    uint64_t value = 0;
    bool is_valid = is_stride ? read_stride(setting, &value)
                              : starts_with(setting->value, "0x") && text_to_u64(setting->value, &value) &&
                                    value <= UINT32_MAX;
    if (is_in_a_formula(setting))
        return NULL;
    if (setting->sign != '=' && !setting->leads)
        return setting->sign && is_valid ? doubt(directives, setting, setting->end, false) : NULL;
    if (!is_valid || !setting->sign) {
        bool stands_alone = setting->leads && ends_directive(setting->end);
        bool is_near = setting->sign == '=' ? stands_alone || is_digit(setting->value[0])
                                            : stands_alone && is_digit(setting->value[0]);
        return is_near || setting->is_tight ? doubt(directives, setting, setting->end, setting->is_tight)
                                            : NULL;
    }
    *(is_stride ? &directives->has_stride : &directives->has_lanes) = true;
    *(is_stride ? &directives->stride_bytes : &directives->lanes) = (uint32_t)value;
    return setting->end;
}

static const char *read_stream(SassDirectives *directives, const Setting *setting)
{
    if (!setting->leads)
        return NULL;
    if (setting->sign && ends_directive(setting->end))
        return doubt(directives, setting, setting->end, false);
    if (!ends_directive(setting->key_end))
        return NULL;
    if (strcmp(setting->key, "stream") != 0)
        return doubt(directives, setting, setting->key_end, false);
    directives->stream = true;
    return setting->key_end;
}

static bool resembles(const char *word, const char *key)
{
    return starts_with(word, key) || text_edit_distance(word, key) <= (word[0] == key[0] ? 2U : 1U);
}

static const char *read_setting(SassDirectives *directives, Setting *setting)
{
    if (strcmp(setting->key, "stride") == 0 || strcmp(setting->key, "lanes") == 0)
        return read_value(directives, setting);
    bool is_misspelt = (resembles(setting->key, "stride") && is_digit(setting->value[0])) ||
                       (resembles(setting->key, "lanes") && starts_with(setting->value, "0x"));
    if (is_misspelt && setting->sign && !is_in_a_formula(setting))
        return doubt(directives, setting, setting->end, setting->is_tight && setting->leads);
    return resembles(setting->key, "stream") ? read_stream(directives, setting) : NULL;
}

SassDirectives sass_directives_read(const char *comment)
{
    SassDirectives directives = {0};
    char *text = copy_string(comment);
    text_to_lower(text);
    bool leads = true;
    for (const char *c = text; *c;) {
        if (!isalnum((unsigned char)*c) && *c != '_') {
            leads |= strchr(CLAUSE_ENDS, *c) || is_dash(c);
            c++;
            continue;
        }
        Setting setting = setting_at(c, leads);
        const char *end = read_setting(&directives, &setting);
        leads = end != NULL;
        directives.has_prose |= !end;
        c = end ? end : setting.key_end;
    }
    free(text);
    return directives;
}
