#include "sim/model/config/accelsim_values.h"

#include "base/alloc.h"

#include <math.h>

#define LARGEST_NUMBER 1e18

bool import_is_given(Import *import, const char *name)
{
    string_set_add(&import->asked, name, strlen(name));
    return !import->failed && accelsim_options_find(import->options, name);
}

bool import_takes(Import *import, const char *name)
{
    if (!import_is_given(import, name))
        return false;
    AccelsimOption *option = accelsim_options_find(import->options, name);
    option->used = true;
    import->source = option;
    return true;
}

void import_refuse(Import *import, const char *expected)
{
    const AccelsimOption *option = import->source;
    if (!import->failed)
        error_set(import->error, SMSIM_BAD_INPUT, option->place, "Correct the value.",
                  "%.60s is '%.80s'; expected %s", option->name, option->value, expected);
    import->failed = true;
}

static bool matches(const char *text, const char *form, double *numbers)
{
    for (; *form; form++) {
        char *end = NULL;
        text = skip_blanks(text);
        if (*form == '*') {
            text += strcspn(text, (char[]){form[1], '\0'});
        } else if (*form == 'N') {
            if (!is_digit(*text) || (*numbers++ = strtod(text, &end)) > LARGEST_NUMBER)
                return false;
            text = end;
        } else if (*text++ != *form) {
            return false;
        }
    }
    return !*skip_blanks(text);
}

void import_read(Import *import, const char *form, const char *example, double *numbers)
{
    if (!import->failed && !matches(import->source->value, form, numbers))
        import_refuse(import, example);
}

double import_number(Import *import)
{
    double number = 0;
    import_read(import, "N", "a number", &number);
    return number;
}

bool import_flag(Import *import)
{
    const char *value = import->source->value;
    if (value[0] && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        import_refuse(import, "0 or 1");
    return value[0] != '0';
}

double import_number_or(Import *import, const char *name, double otherwise)
{
    const AccelsimOption *source = import->source;
    double number = import_takes(import, name) ? import_number(import) : otherwise;
    import->source = source;
    return number;
}

bool import_flag_or(Import *import, const char *name, bool otherwise)
{
    const AccelsimOption *source = import->source;
    bool flag = import_takes(import, name) ? import_flag(import) : otherwise;
    import->source = source;
    return flag;
}

void import_set_text(Import *import, const char *name, const char *value)
{
    if (import->failed)
        return;
    const AccelsimOption *option = import->source;
    char *origin = text_format("set: %s", option ? option->name : "Accel-Sim's default");
    SmsimError refusal;
    const ConfigKey *key = config_key_find(name, place_of(NULL), &refusal);
    import->failed = !key || !config_set(import->config, key, value, origin, &refusal);
    free(origin);
    if (import->failed)
        error_set(import->error, SMSIM_BAD_INPUT, option ? option->place : place_of(NULL), refusal.remedy,
                  "%.60s makes %s %.40s, which smsim cannot simulate", option ? option->name : "a default",
                  name, value);
}

void import_set(Import *import, const char *name, double value)
{
    SmsimError unused;
    const ConfigKey *key = config_key_find(name, place_of(NULL), &unused);
    char *text = text_format("%.10g", key && key->type == KEY_REAL ? value : round(value));
    import_set_text(import, name, text);
    free(text);
}
