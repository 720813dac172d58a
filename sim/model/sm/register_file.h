/* Register banks and the reuse cache, after Huerta et al. (MICRO 2025). Each bank reads one register a cycle.
 * An instruction whose reads do not all fit in the next few cycles holds up the sub-core until they do. */
#ifndef SMSIM_SM_REGISTER_FILE_H
#define SMSIM_SM_REGISTER_FILE_H

#include "sim/model/sm/timed_program.h"

/* A reuse entry holds a warp's position, and below it an operand. */
enum { MAX_COLLECTORS = 16, OPERAND_BITS = 9 };

typedef struct {
    ReuseEntries reuse;
    uint64_t free[2]; /* in BANK_TIME_PER_CYCLE */
} BankPair;

typedef struct {
    BankPair pairs[MAX_REGISTER_BANKS / 2];
    Cycle halved_until; /* a wgmma's accumulators take every second read of each bank */
    Cycle collector_free[MAX_COLLECTORS];
    uint32_t next_collector;
} RegisterFile;

static inline uint32_t register_file_pairs(const GpuConfig *config)
{
    return divide_up(config->sm_register_banks, 2);
}

/* What marks the reuse entries of the warp in this position. */
static inline uint16_t register_file_owner(uint32_t position)
{
    return (uint16_t)(position << OPERAND_BITS);
}

/* For a new warp in this position. */
void register_file_forget(RegisterFile *file, uint32_t pairs, uint32_t position);

/* Reading is these two steps, between which a register cache can act. The masks have a bit for each of the
 * first 64 of instr->reads that needs no bank. The second returns by how many cycles the operands are late.
 */
uint64_t register_file_look_up_reuse(RegisterFile *file, const TimedInstr *instr, uint16_t owner);
Cycle register_file_read_banks(RegisterFile *file, const TimedInstr *instr, uint64_t cached, Cycle now);

/* Sums up an instruction's reads of one pair of banks, for register_file_read. */
BankReads register_file_bank_reads(const TimedInstr *instr, uint32_t pair);

/* Books the reads of two banks, and returns by how many cycles they are late. */
static IN_LINE Cycle bank_pair_book(RegisterFile *file, uint32_t index, const uint64_t times[2],
                                    const TimedInstr *instr, Cycle now)
{
    BankPair *pair = &file->pairs[index];
    bool is_halved = now < file->halved_until;
    uint64_t deadline = now * BANK_TIME_PER_CYCLE + instr->read_time, late = 0;
    for (int bank = 0; bank < 2; bank++)
        pair->free[bank] = max_u64(pair->free[bank], now * BANK_TIME_PER_CYCLE) + (times[bank] << is_halved);
    for (int bank = 0; RARELY(pair->free[0] > deadline || pair->free[1] > deadline) && bank < 2; bank++) {
        if (times[bank] && pair->free[bank] > deadline)
            late = max_u64(late, (pair->free[bank] - deadline) / BANK_TIME_PER_CYCLE);
    }
    return late;
}

/* Both steps at once, for the reuse cache alone. */
static IN_LINE Cycle register_file_read(RegisterFile *file, uint32_t pairs, const TimedInstr *instr,
                                        uint16_t owner, Cycle now)
{
    Cycle late = 0;
    for (uint32_t i = 0; i < pairs; i++) {
        uint64_t times[2];
        bank_reads_look_up(i ? &instr->more_bank_reads[i - 1] : &instr->bank_reads, &file->pairs[i].reuse,
                           owner, times);
        late = max_u64(late, bank_pair_book(file, i, times, instr, now));
    }
    return late;
}

/* Fermi and Kepler: the instruction waits for its operands in a collector, and holds up the others only if it
 * took the last. Returns for how many cycles. */
static inline Cycle register_file_collect(RegisterFile *file, uint32_t collectors, Cycle late, Cycle now)
{
    file->collector_free[file->next_collector] = now + late;
    file->next_collector = file->next_collector + 1 == collectors ? 0 : file->next_collector + 1;
    return max_u64(file->collector_free[file->next_collector], now) - now;
}

#endif
