/* The reuse cache's lookups for two register banks at once.
 *
 * Which entries an instruction looks at, and what it leaves in them, is known when it is bound. So its reads
 * are summed up once, and an issue takes one vector comparison in place of a loop over its operands.
 * register_file.c has that loop, which runs when a plug-in wants to see each read. */
#ifndef SMSIM_ENGINE_BANK_PAIRS_H
#define SMSIM_ENGINE_BANK_PAIRS_H

#include "base/vectorised.h"

#include <stdint.h>

/* A bank's time is in sixteenths of a cycle. An entry that hits compares to sixteen set bits, so counting
 * those bits gives the time that the hits save. */
enum { BANK_ENTRIES = 4, BANK_TIME_PER_CYCLE = 16 };

/* Those of the first bank, and then those of the second. */
typedef uint16_t ReuseEntries __attribute__((vector_size(2 * BANK_ENTRIES * sizeof(uint16_t))));

/* All of an instruction's reads of two banks. */
typedef struct {
    ReuseEntries sought;    /* what its first read of each entry looks for */
    ReuseEntries kept;      /* what its last read leaves there */
    ReuseEntries untouched; /* all ones for the entries that it does not read */
    uint64_t time_without_reuse[2];
} BankReads;

static inline BankReads bank_reads_none(void)
{
    ReuseEntries ones = ~(ReuseEntries){0};
    return (BankReads){.sought = ones, .untouched = ones};
}

/* Adds a read of `entry`, which is below 2 * BANK_ENTRIES. */
static inline void bank_reads_add(BankReads *reads, uint32_t entry, uint16_t sought, uint16_t kept)
{
    if (reads->untouched[entry])
        reads->sought[entry] = sought;
    if (reads->untouched[entry] || reads->kept[entry] != sought)
        reads->time_without_reuse[entry / BANK_ENTRIES] += BANK_TIME_PER_CYCLE;
    reads->untouched[entry] = 0;
    reads->kept[entry] = kept;
}

/* Updates the entries, and gives the time that the misses take in each bank. `owner` is added to every
 * operand, to tell the warps apart. */
static IN_LINE void bank_reads_look_up(const BankReads *reads, ReuseEntries *entries, uint16_t owner,
                                       uint64_t times[2])
{
    typedef uint64_t Banks __attribute__((vector_size(sizeof(ReuseEntries))));
    Banks hits = (Banks)(*entries == (reads->sought | owner));
    *entries = (*entries & reads->untouched) | ((reads->kept | owner) & ~reads->untouched);
    for (int bank = 0; bank < 2; bank++)
        times[bank] = reads->time_without_reuse[bank] - (uint64_t)__builtin_popcountll(hits[bank]);
}

#endif
