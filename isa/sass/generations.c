#include "isa/sass/generations.h"

#include "base/alloc.h"

/* clang-format off */
static const SassGeneration generations[] = {
    /* name       first SM        bytes bundle scheduling          carry  FP8    driver's shared bytes */
    {"Fermi",     0,              8,    0,     SCHEDULING_NONE,    true,  false, 0},
    {"Kepler",    SASS_KEPLER,    8,    64,    SCHEDULING_HINTS,   true,  false, 0},
    {"Maxwell",   SASS_MAXWELL,   8,    32,    SCHEDULING_BUNDLED, true,  false, 0},
    {"Pascal",    60,             8,    32,    SCHEDULING_BUNDLED, true,  false, 0},
    {"Volta",     SASS_VOLTA,     16,   0,     SCHEDULING_INLINE,  false, false, 0},
    {"Turing",    75,             16,   0,     SCHEDULING_INLINE,  false, false, 0},
    {"Ampere",    80,             16,   0,     SCHEDULING_INLINE,  false, false, 0},
    {"Ada",       89,             16,   0,     SCHEDULING_INLINE,  false, true,  0},
    {"Hopper",    SASS_HOPPER,    16,   0,     SCHEDULING_INLINE,  false, true,  1024},
    {"Blackwell", SASS_BLACKWELL, 16,   0,     SCHEDULING_INLINE,  false, true,  1024},
};
/* clang-format on */

const SassGeneration *sass_generation(uint32_t sm_version)
{
    const SassGeneration *generation = &generations[COUNT_OF(generations) - 1];
    while (generation->first_sm > sm_version)
        generation--;
    return generation;
}
