#include "traces/untimed_blocks.h"

enum { BANKS = 32, BANK_BYTES = 4 };

/* The most words that one bank must give. A word counts again only if its bank had another in between. */
static uint64_t shared_passes(const SassInstr *instr, const uint64_t *step)
{
    WarpStep view = step_view(step);
    uint32_t lanes = instr->memory.matrices ? 8U * instr->memory.matrices : WARP_LANES;
    uint32_t width = max_u32(instr->memory.lane_bytes / BANK_BYTES, 1), latest[BANKS] = {0}, most = 0;
    uint8_t counts[BANKS] = {0};
    for (uint32_t i = 0; i < min_u32(lanes, bit_count(view.lanes)); i++) {
        uint32_t word = (uint32_t)step_address(&view, i) / BANK_BYTES & ~(width - 1), bank = word % BANKS;
        counts[bank] = (uint8_t)(counts[bank] + (latest[bank] != word + 1));
        latest[bank] = word + 1;
        most = max_u32(most, counts[bank]);
    }
    return most;
}

static uint64_t repeated_addresses(const uint64_t *step)
{
    WarpStep view = step_view(step);
    uint64_t repeats = 0;
    for (uint32_t i = 1; i < bit_count(view.lanes); i++)
        repeats += step_address(&view, i) == step_address(&view, i - 1);
    return repeats;
}

void block_work_add_access(BlockWork *work, const SassInstr *instr, const uint64_t *step)
{
    if (step_is_global(instr, step)) {
        work->global_requests++;
        work->global_sectors += step_sectors(step);
    } else if (step_form(*step) != ADDRESSES_NONE && step_view(step).space == SPACE_SHARED) {
        work->shared_passes += shared_passes(instr, step);
    }
    if (instr->class == SASS_ATOMIC || instr->class == SASS_REDUCTION)
        work->atomic_repeats += step_form(*step) == ADDRESSES_NONE ? 0 : repeated_addresses(step);
}
