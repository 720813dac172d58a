#include "base/json_text.h"

#include "base/alloc.h"

json_t *json_printable(const char *text)
{
    char *copy = copy_string(text ? text : "");
    text_make_printable(copy);
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

void json_append_compact(Text *out, const json_t *value)
{
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!dumped)
        abort(); /* only for lack of memory */
    for (char *rest = dumped, *part; (part = strsep(&rest, "<"));)
        text_append(out, "%s%s", part, rest ? "\\u003c" : "");
    free(dumped);
}
