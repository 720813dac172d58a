/* Register banks and the reuse cache, after Huerta et al. (MICRO 2025). Each bank reads one register a cycle.
 * An instruction whose reads do not all fit in the next few cycles holds up the sub-core until they do. */
#ifndef SMSIM_SM_REGISTER_FILE_H
#define SMSIM_SM_REGISTER_FILE_H

#include "base/vectorised.h"
#include "sim/model/sm/timed_program.h"

enum { MAX_COLLECTORS = 16 };

/* A reuse entry is a warp's position and then an operand. A bank's time is in sixteenths of a cycle, so that
 * the bits of the entries that hit are the time that they save. */
enum { OPERAND_BITS = 9, ENTRY_BITS = 16, BANK_TIME_PER_CYCLE = ENTRY_BITS };

typedef struct {
    ReuseEntries reuse;
    uint64_t free[2];
} BankPair;

typedef struct {
    BankPair pairs[MAX_REGISTER_BANKS / 2];
    Cycle collector_free[MAX_COLLECTORS];
    uint32_t next_collector;
} RegisterFile;

static inline uint32_t register_file_pairs(const GpuConfig *config)
{
    return divide_up(config->sm_register_banks, 2);
}

/* Sums up an instruction's reads for one pair of banks. */
BankReads register_file_bank_reads(const TimedInstr *instr, uint32_t pair);
/* For a new warp in this position. */
void register_file_forget(RegisterFile *file, uint32_t pairs, uint32_t position);

/* Reads the instruction's operands, and returns by how many cycles they are late. */
static IN_LINE Cycle register_file_read(RegisterFile *file, uint32_t pairs, const TimedInstr *instr,
                                        uint32_t position, Cycle now)
{
    typedef uint64_t Banks __attribute__((vector_size(sizeof(ReuseEntries))));
    uint16_t owner = (uint16_t)(position << OPERAND_BITS);
    uint64_t deadline = (now + instr->read_cycles) * BANK_TIME_PER_CYCLE, late = 0;
    for (uint32_t i = 0; i < pairs; i++) {
        BankPair *pair = &file->pairs[i];
        const BankReads *reads = &instr->bank_reads[i];
        Banks hits = (Banks)(pair->reuse == (reads->sought | owner));
        pair->reuse = (pair->reuse & reads->untouched) | ((reads->kept | owner) & ~reads->untouched);
        uint64_t times[2];
        for (int bank = 0; bank < 2; bank++) {
            times[bank] = reads->time_without_reuse[bank] - (uint64_t)__builtin_popcountll(hits[bank]);
            pair->free[bank] = max_u64(pair->free[bank], now * BANK_TIME_PER_CYCLE) + times[bank];
        }
        for (int bank = 0; RARELY(max_u64(pair->free[0], pair->free[1]) > deadline) && bank < 2; bank++) {
            if (times[bank] && pair->free[bank] > deadline)
                late = max_u64(late, (pair->free[bank] - deadline) / BANK_TIME_PER_CYCLE);
        }
    }
    return late;
}

/* Fermi and Kepler: the instruction waits for its operands in a collector, and holds up the others only if it
 * took the last. Returns for how many cycles. */
static inline Cycle register_file_collect(RegisterFile *file, const GpuConfig *config, Cycle late, Cycle now)
{
    file->collector_free[file->next_collector] = now + late;
    file->next_collector = (file->next_collector + 1) % config->sm_operand_collectors;
    return max_u64(file->collector_free[file->next_collector], now) - now;
}

#endif
