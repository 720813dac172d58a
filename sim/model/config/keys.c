#include "sim/model/config/keys.h"

#include "base/alloc.h"
#include "sim/model/config/retired_keys.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#define ROW(section, name, type, flags) #section "." #name, type, flags, offsetof(GpuConfig, section##_##name)
#define WHOLE(section, name, least, most, flags, help)                                                       \
    {ROW(section, name, KEY_WHOLE, flags), least, most, NULL, help},
#define REAL(section, name, least, most, flags, help)                                                        \
    {ROW(section, name, KEY_REAL, flags), least, most, NULL, help},
#define FLAG(section, name, flags, help) {ROW(section, name, KEY_FLAG, flags), 0, 0, "false|true", help},
#define CHOICE(section, name, choices, flags, help)                                                          \
    {ROW(section, name, KEY_CHOICE, flags), 0, 0, choices, help},
#define LIST(section, name, flags, help) {ROW(section, name, KEY_LIST, flags), 0, 65536, NULL, help},
#define TEXT(section, name, flags, help) {ROW(section, name, KEY_TEXT, flags), 0, 0, NULL, help},

const ConfigKey config_keys[CONFIG_KEY_COUNT] = {
#include "sim/model/config/keys.def"
};

static bool has_unknown_section(const char *name)
{
    const char *dot = strchr(name, '.');
    for (size_t i = 0; dot && i < CONFIG_KEY_COUNT; i++) {
        if (strncasecmp(config_keys[i].name, name, (size_t)(dot + 1 - name)) == 0)
            return false;
    }
    return dot != NULL;
}

const ConfigKey *config_key_find(const char *name, Place place, SmsimError *error)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (config_keys[i].name[0] == tolower((unsigned char)name[0]) &&
            strcasecmp(config_keys[i].name, name) == 0)
            return &config_keys[i];
    }
    const ConfigKey *retired = retired_key_find(name);
    if (retired)
        return retired;
    NearestName nearest = {.typed = name};
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++)
        nearest_name_offer(&nearest, config_keys[i].name);
    char remedy[200];
    snprintf(remedy, sizeof remedy, "Did you mean %s? `smsim config --keys` lists them all.%s", nearest.best,
             has_unknown_section(name) ? " A plug-in's keys need its --plugin." : "");
    error_set(error, SMSIM_BAD_INPUT, place, remedy, "unknown key '%.80s'", name);
    return NULL;
}

static bool parse_number(const ConfigKey *key, const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text || *end || !(*value >= key->least && *value <= key->most))
        return false;
    if (key->type == KEY_REAL)
        return true;
    return *value == floor(*value) && (!(key->flags & POWER_OF_TWO) || bit_count((uint32_t)*value) == 1);
}

static bool parse_choice(const char *choices, const char *text, uint32_t *index)
{
    for (*index = 0; *choices; (*index)++) {
        size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncmp(choices, text, length) == 0)
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

static bool parse_word(const ConfigKey *key, char *text, uint32_t *index)
{
    static const char *const aliases[][2] = {
        {"greedy-then-youngest", "gty"}, {"greedy-then-oldest", "gto"}, {"loose-round-robin", "lrr"}};
    text_to_lower(text);
    for (char *c = strpbrk(text, "_ "); c; c = strpbrk(c, "_ "))
        *c = '-';
    const char *word = text;
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        word = strcmp(word, aliases[i][0]) == 0 ? aliases[i][1] : word;
    if (key->type == KEY_CHOICE)
        return parse_choice(key->choices, word, index);
    bool known = parse_choice("false|true|no|yes|off|on|0|1", word, index);
    *index %= 2;
    return known;
}

static bool parse_list(const ConfigKey *key, char *text, NumberList *list)
{
    list->count = 0;
    char *rest = NULL;
    for (char *item = strtok_r(text, ", \t", &rest); item; item = strtok_r(NULL, ", \t", &rest)) {
        double value = 0;
        if (list->count == MAX_LIST_ITEMS || !parse_number(key, item, &value))
            return false;
        list->items[list->count++] = (uint32_t)value;
    }
    return true;
}

static bool parse_into(const ConfigKey *key, char *text, void *field)
{
    double number = 0;
    uint32_t index = 0;
    bool valid = false;
    switch (key->type) {
    case KEY_WHOLE:
        valid = parse_number(key, text, &number);
        *(uint32_t *)field = valid ? (uint32_t)number : 0;
        return valid;
    case KEY_REAL: return parse_number(key, text, field);
    case KEY_FLAG:
        valid = parse_word(key, text, &index);
        *(bool *)field = index != 0;
        return valid;
    case KEY_CHOICE: return parse_word(key, text, field);
    case KEY_LIST: return parse_list(key, text, field);
    case KEY_TEXT:
        snprintf(field, MAX_TEXT_BYTES, "%s", text);
        text_make_printable(field);
        return true;
    }
    return false;
}

bool config_key_parse(const ConfigKey *key, const char *text, GpuConfig *config, Place place,
                      SmsimError *error)
{
    char *copy = copy_string(text);
    bool valid = parse_into(key, text_unquote(copy), (char *)config + key->offset);
    free(copy);
    if (valid)
        return true;
    char *allowed = config_key_allowed_values(key);
    bool numeric = key->type == KEY_WHOLE || key->type == KEY_REAL;
    char *remedy = text_format("Allowed: %s%s.", allowed, numeric ? ", written without units or commas" : "");
    error_set(error, SMSIM_BAD_INPUT, place, remedy, "%s cannot be '%.80s'", key->name, text);
    free(remedy);
    free(allowed);
    return false;
}

static char *choice_name(const char *choices, uint32_t index)
{
    for (; index > 0; index--)
        choices += strcspn(choices, "|") + 1;
    return copy_span(choices, strcspn(choices, "|"));
}

char *config_key_format(const ConfigKey *key, const GpuConfig *config)
{
    const void *field = (const char *)config + key->offset;
    switch (key->type) {
    case KEY_WHOLE: return text_format("%u", *(const uint32_t *)field);
    case KEY_REAL: return text_format("%.15g", *(const double *)field);
    case KEY_FLAG: return choice_name(key->choices, *(const bool *)field);
    case KEY_CHOICE: return choice_name(key->choices, *(const uint32_t *)field);
    case KEY_TEXT: return copy_string(field);
    case KEY_LIST: break;
    }
    const NumberList *list = field;
    Text text = {0};
    for (uint32_t i = 0; i < list->count; i++)
        text_append(&text, "%s%u", i ? ", " : "", list->items[i]);
    return text_take(&text);
}

char *config_key_allowed_values(const ConfigKey *key)
{
    if (key->type == KEY_TEXT)
        return copy_string("text");
    if (key->type == KEY_LIST)
        return text_format("up to %d whole numbers", MAX_LIST_ITEMS);
    if (!key->choices) {
        const char *kind = key->flags & POWER_OF_TWO ? "a power of two, " : "a whole number, ";
        return text_format("%s%.15g to %.15g", key->type == KEY_REAL ? "" : kind, key->least, key->most);
    }
    Text text = {0};
    for (const char *c = key->choices; *c; c++)
        text_append(&text, *c == '|' ? ", " : "%c", *c);
    return text_take(&text);
}
