#include "isa/sass/opcodes.h"

#include "base/alloc.h"

#include <string.h>

static const SassOpcode opcodes[] = {
#include "isa/sass/opcodes.def"
};

const SassOpcode *sass_opcode_table(size_t *count)
{
    *count = COUNT_OF(opcodes);
    return opcodes;
}

static int compare_name(const char *row_name, const char *name, size_t length)
{
    int order = strncmp(row_name, name, length);
    return order ? order : row_name[length] != '\0';
}

const SassOpcode *sass_opcode_find(const char *name, size_t length, uint32_t sm_version)
{
    size_t low = 0;
    size_t high = COUNT_OF(opcodes);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_name(opcodes[middle].name, name, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const SassOpcode *found = NULL;
    for (; low < COUNT_OF(opcodes) && compare_name(opcodes[low].name, name, length) == 0; low++) {
        if (!found || opcodes[low].first_sm <= sm_version)
            found = &opcodes[low];
    }
    return found;
}
