/* Arithmetic on a struct whose every member is a uint64_t, or an array or a struct of them. */
#ifndef SMSIM_BASE_TALLIES_H
#define SMSIM_BASE_TALLIES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t tally_at(const void *tallies, size_t offset)
{
    uint64_t tally = 0;
    memcpy(&tally, (const char *)tallies + offset, sizeof tally);
    return tally;
}

static inline void tally_set(void *tallies, size_t offset, uint64_t tally)
{
    memcpy((char *)tallies + offset, &tally, sizeof tally);
}

static inline void tallies_add(void *sum, const void *more, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        tally_set(sum, at, tally_at(sum, at) + tally_at(more, at));
}

static inline void tallies_subtract(void *rest, const void *part, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        tally_set(rest, at, tally_at(rest, at) - tally_at(part, at));
}

static inline void tallies_scale(void *tallies, double factor, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        tally_set(tallies, at, (uint64_t)llround((double)tally_at(tallies, at) * factor));
}

#endif
