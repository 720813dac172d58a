#include "sim/model/sm/register_file.h"

enum { NO_ENTRY = UINT16_MAX };
_Static_assert(REUSE_SLOTS *ENTRY_BITS == 64 && MAX_SUBCORE_WARPS << OPERAND_BITS < NO_ENTRY,
               "a bank's entries");

BankReads register_file_bank_reads(const TimedInstr *instr, uint32_t pair)
{
    BankReads sum = {0};
    sum.sought = sum.untouched = sum.untouched + NO_ENTRY;
    for (const RegisterRead *read = instr->reads; read < instr->reads + instr->read_count; read++) {
        if (read->bank / 2 != pair)
            continue;
        uint32_t bank = read->bank % 2, entry = bank * REUSE_SLOTS + read->slot;
        if (sum.untouched[entry])
            sum.sought[entry] = read->sought;
        if (sum.untouched[entry] || sum.kept[entry] != read->sought)
            sum.time_without_reuse[bank] += BANK_TIME_PER_CYCLE;
        sum.untouched[entry] = 0;
        sum.kept[entry] = read->kept;
    }
    return sum;
}

void register_file_forget(RegisterFile *file, uint32_t pairs, uint32_t position)
{
    for (BankPair *pair = file->pairs; pair < file->pairs + pairs; pair++)
        pair->reuse |= (ReuseEntries)(pair->reuse >> OPERAND_BITS == (uint16_t)position) & NOTHING_KEPT;
}
