#include "sim/report/short_names.h"

#include "base/alloc.h"
#include "base/text.h"

#include <ctype.h>

#define UNNAMED_NAMESPACE "(anonymous namespace)::"

char *kernel_short_name(const char *name, size_t width)
{
    name += starts_with(name, "void ") ? strlen("void ") : 0;
    char *result = copy_string(name), *end = result;
    if (strlen(name) <= width)
        return result;
    while (*name) {
        size_t word = 0;
        while (isalnum((unsigned char)name[word]) || name[word] == '_')
            word++;
        if (starts_with(name, UNNAMED_NAMESPACE)) {
            name += strlen(UNNAMED_NAMESPACE);
        } else if (word && starts_with(name + word, "::")) {
            name += word + strlen("::");
        } else {
            end = mempcpy(end, name, word + !word);
            name += word + !word;
        }
    }
    *end = '\0';
    return result;
}
