#include "isa/sass/control_text.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_STALL = 15, ALL_COUNTERS = (1 << SASS_COUNTERS) - 1 };

static bool take(const char **text, const char *wanted)
{
    bool found = starts_with_any_case(*text, wanted);
    *text += found ? strlen(wanted) : 0;
    return found;
}

/* `first` is the digit of the first counter. */
static bool take_counter(const char **text, char first, uint8_t *counter)
{
    *counter = SASS_NO_COUNTER;
    if (**text < first || **text >= first + SASS_COUNTERS)
        return take(text, "-");
    *counter = (uint8_t)(*(*text)++ - first);
    return true;
}

static bool take_yield(const char **text, bool *yield)
{
    *yield = take(text, "Y");
    return *yield || take(text, "-");
}

/* Of one or two digits. */
static bool take_number(const char **text, int base, unsigned long most, uint8_t *number)
{
    char *end = NULL;
    unsigned long value = strtoul(*text, &end, base);
    bool valid = isxdigit((unsigned char)**text) && end > *text && end <= *text + 2 && value <= most;
    *number = (uint8_t)value;
    *text = end;
    return valid;
}

static bool take_cuassembler(const char **text, SassControl *control)
{
    if (strspn(*text, "R-") == strlen("R---")) {
        for (uint32_t slot = 0; slot < 3; slot++)
            control->reuse_mask |= (uint8_t)(((*text)[slot] == 'R') << slot);
        *text += strlen("R---");
        take(text, ":");
    }
    bool valid = take(text, "B");
    for (uint8_t place = 0, counter = 0; valid && place < SASS_COUNTERS; place++) {
        valid = take_counter(text, '0', &counter) && (counter == place || counter == SASS_NO_COUNTER);
        control->wait_mask |= (uint8_t)((counter == place) << place);
    }
    return valid && take(text, ":R") && take_counter(text, '0', &control->read_counter) && take(text, ":W") &&
           take_counter(text, '0', &control->write_counter) && take(text, ":") &&
           take_yield(text, &control->yield) && take(text, ":S") &&
           take_number(text, 10, LONGEST_STALL, &control->stall) && take(text, "]");
}

/* The stall is one hexadecimal digit. Assemblers that follow maxas also write two decimal ones. */
static bool take_maxas(const char **text, SassControl *control)
{
    return (take(text, "--") || take_number(text, 16, ALL_COUNTERS, &control->wait_mask)) &&
           take(text, ":") && take_counter(text, '1', &control->read_counter) && take(text, ":") &&
           take_counter(text, '1', &control->write_counter) && take(text, ":") &&
           take_yield(text, &control->yield) && take(text, ":") &&
           take_number(text, is_digit(**text) ? 10 : 16, LONGEST_STALL, &control->stall) && is_blank(**text);
}

static bool looks_like_maxas(const char *line)
{
    size_t mask = strspn(line, "-0123456789abcdefABCDEF");
    return mask && mask <= 2 && line[mask] == ':' && line[mask + 1] && line[mask + 2] == ':';
}

bool sass_control_text_read(const char *line, ControlText *code, Place place, SmsimError *error)
{
    *code = (ControlText){0};
    const char *end = line;
    if (take(&end, "[")) {
        code->kind = CONTROL_TEXT_CUASSEMBLER;
        if (!take_cuassembler(&end, &code->control))
            return bad_input(error, place,
                             "Write it as in [B0----5:R-:W2:Y:S04], with a stall of at most 15.",
                             "'%.*s' is not a control code of CuAssembler", (int)strcspn(line, " \t"), line);
    } else if (looks_like_maxas(line)) {
        code->kind = CONTROL_TEXT_MAXAS;
        if (!take_maxas(&end, &code->control))
            return bad_input(error, place,
                             "Write it as in 21:-:3:Y:4, before an instruction; counters go from 1 to 6.",
                             "'%.*s' is not a control code of maxas", (int)strcspn(line, " \t"), line);
    }
    code->length = (size_t)(end - line);
    return true;
}
