#include "sim/model/sm/register_file.h"

enum { MASK_BITS = 64 };
_Static_assert(SASS_OPERAND_SLOTS < (int)BANK_ENTRIES && MAX_SUBCORE_WARPS << OPERAND_BITS < UINT16_MAX,
               "a bank's reuse entries");

/* Among those of its pair of banks. */
static uint32_t entry_of(const RegisterRead *read)
{
    return read->bank % 2U * BANK_ENTRIES + read->slot;
}

void register_file_forget(RegisterFile *file, uint32_t pairs, uint32_t position)
{
    for (BankPair *pair = file->pairs; pair < file->pairs + pairs; pair++)
        pair->reuse |= (ReuseEntries)(pair->reuse >> OPERAND_BITS == (uint16_t)position) & NOTHING_KEPT;
}

uint64_t register_file_look_up_reuse(RegisterFile *file, const TimedInstr *instr, uint16_t owner)
{
    uint64_t reused = 0;
    for (uint32_t i = 0; i < instr->read_count; i++) {
        const RegisterRead *read = &instr->reads[i];
        ReuseEntries *entries = &file->pairs[read->bank / 2].reuse;
        if (i < MASK_BITS && (*entries)[entry_of(read)] == (owner | read->sought))
            reused |= bit(i);
        (*entries)[entry_of(read)] = owner | read->kept;
    }
    return reused;
}

Cycle register_file_read_banks(RegisterFile *file, const TimedInstr *instr, uint64_t cached, Cycle now)
{
    uint64_t times[MAX_REGISTER_BANKS / 2][2] = {{0}}, pairs = 0;
    for (uint32_t i = 0; i < instr->read_count; i++) {
        uint32_t bank = instr->reads[i].bank;
        if (i < MASK_BITS && cached & bit(i))
            continue;
        times[bank / 2][bank % 2] += BANK_TIME_PER_CYCLE;
        pairs |= bit(bank / 2);
    }
    Cycle late = 0;
    while (pairs) {
        uint32_t pair = take_lowest_bit(&pairs);
        late = max_u64(late, bank_pair_book(file, pair, times[pair], instr, now));
    }
    return late;
}

BankReads register_file_bank_reads(const TimedInstr *instr, uint32_t pair)
{
    BankReads sum = bank_reads_none();
    for (const RegisterRead *read = instr->reads; read < instr->reads + instr->read_count; read++) {
        if (read->bank / 2 == pair)
            bank_reads_add(&sum, entry_of(read), read->sought, read->kept);
    }
    return sum;
}
