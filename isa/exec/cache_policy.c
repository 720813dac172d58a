/* The upper word of a policy, as the code that ptxas emits for createpolicy builds it:
 *
 *       27    26     25     24     23       20 19 18      12 11      5
 *     [range][ primary ][secondary][ size     ][ ][ start   ][ count  ]
 *
 * A fractional policy gives the primary priority to (size + 1) / 16 of the accesses. A range policy gives it
 * to `count` granules of 2^(size + 12) bytes, from the one whose number ends in `start`. The others evict
 * first if `secondary` is set. */
#include "isa/exec/cache_policy.h"

#include "isa/sass/address_marks.h"

enum { LINE_SHIFT = 7, LEAST_GRANULE_SHIFT = 12, GRANULE_MASK = 127 };

static Eviction eviction_of(uint32_t policy, uint64_t address)
{
    uint32_t size = policy >> 20 & 15;
    bool is_primary = policy >> 27 & 1 ? (((address >> (size + LEAST_GRANULE_SHIFT)) - (policy >> 12)) &
                                          GRANULE_MASK) < (policy >> 5 & GRANULE_MASK)
                                       : (address >> LINE_SHIFT) * 0x9e3779b97f4a7c15ULL >> 60 <= size;
    return is_primary ? (Eviction)(policy >> 25 & 3) : policy >> 24 & 1 ? EVICT_FIRST : EVICT_UNCHANGED;
}

/* The first lane's address decides for the warp. */
void cache_policy_mark(ExecWarp *warp, uint32_t policy)
{
    ExecOutcome *outcome = &warp->outcome;
    if (!(outcome->is_transfer || (outcome->has_values && outcome->space == SPACE_GLOBAL)))
        return;
    Eviction eviction = eviction_of(policy, address_without_marks(outcome->values[0]));
    uint32_t count = outcome->is_transfer || outcome->strided ? 1 : bit_count(outcome->lanes);
    for (uint32_t i = 0; i < count && eviction != EVICT_UNCHANGED; i++)
        outcome->values[i] |= mark_of_eviction(eviction);
}

void cache_policy_find_registers(ExecProgram *program)
{
    for (uint32_t i = 0; i < program->sass.count; i++) {
        const char *operand = strstr(program->sass.instrs[i]->text, " desc[");
        uint16_t reg = 0;
        if (!operand || !sass_parse_register(operand + strlen(" desc["), &reg) || reg < SASS_UR0 ||
            reg + 1U - SASS_UR0 >= program->file_sizes[FILE_UNIFORM])
            continue;
        program->code[i].policy_register = (uint8_t)(reg + 1 - SASS_UR0);
    }
}
