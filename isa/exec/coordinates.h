/* The x, y and z of a block or a thread from its number, where x counts fastest. */
#ifndef SMSIM_EXEC_COORDINATES_H
#define SMSIM_EXEC_COORDINATES_H

#include "base/numeric.h"

static inline void split_number(uint64_t number, const uint32_t sizes[3], uint32_t id[3])
{
    for (int i = 0; i < 3; i++) {
        uint64_t above = number < sizes[i] ? 0 : number / max_u32(sizes[i], 1);
        id[i] = (uint32_t)(number - above * sizes[i]);
        number = above;
    }
}

#endif
