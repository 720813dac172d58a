#include "base/range.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>

/* Ends `text` at the separator, and returns what follows it; NULL if there is none. */
static char *cut_at(char *text, const char *separator)
{
    char *found = strstr(text, separator);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(separator);
}

static bool read_open_end(char *text, uint64_t *value)
{
    text = text_trim(text);
    return !text[0] || text_to_u64(text, value);
}

bool range_read_whole(const char *text, uint64_t least, uint64_t most, WholeRange *range)
{
    char *first = copy_string(text), *last = cut_at(first, "..");
    *range = (WholeRange){least, most, !last};
    bool valid = last ? read_open_end(first, &range->first) && read_open_end(last, &range->last)
                      : text_to_u64(text_trim(first), &range->first);
    free(first);
    if (range->is_one_number)
        range->last = range->first;
    return valid && least <= range->first && range->first <= range->last && range->last <= most;
}

static bool read_real(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && !*skip_blanks(end) && isfinite(*value);
}

bool range_read_stepped(const char *text, SteppedRange *range)
{
    char *first = copy_string(text), *last = cut_at(first, strstr(first, "..") ? ".." : ":");
    const char *step = last ? cut_at(last, ":") : NULL;
    step = step ? skip_blanks(step) : "1";
    *range = (SteppedRange){.multiplies = step[0] && strchr("xX*", step[0])};
    bool valid = last && read_real(first, &range->first) && read_real(last, &range->last) &&
                 read_real(step + range->multiplies, &range->step);
    free(first);
    return valid && range->first <= range->last &&
           (range->multiplies ? range->step > 1 && range->first > 0 : range->step > 0);
}
