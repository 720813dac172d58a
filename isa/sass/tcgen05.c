#include "isa/sass/tcgen05.h"

#include "base/alloc.h"
#include "base/numeric.h"

#include <string.h>

CopyShape tcgen05_copy_shape(const char *mnemonic)
{
    static const CopyShape shapes[] = {{"4dp256bit", 4, 32},
                                       {"128dp128bit", 128, 16},
                                       {"2x64dp128bit_lw02_lw13", 64, 16},
                                       {"2x64dp128bit_lw01_lw23", 64, 16},
                                       {"4x32dp128bit", 32, 16}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        if (strcasestr(mnemonic, shapes[i].modifier))
            return shapes[i];
    }
    return (CopyShape){"128dp256bit", 128, 32};
}

uint32_t tcgen05_access_registers(const char *mnemonic)
{
    enum { MOST_REGISTERS = 128 };
    const char *repeats = strcasestr(mnemonic, ".x");
    uint64_t count = repeats ? min_u64(strtoul(repeats + 2, NULL, 10), MOST_REGISTERS) : 1;
    count *= strcasestr(mnemonic, "16dp256bit") ? 4 : strcasestr(mnemonic, "16dp128bit") ? 2 : 1;
    return (uint32_t)min_u64(max_u64(count, 1), MOST_REGISTERS);
}
