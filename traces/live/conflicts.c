#include "traces/live/conflicts.h"

#include "base/numeric.h"

enum { WORD_BYTES = 4 };
enum { READERS, WRITERS };

/* Returns NULL where there is no page, and none is to be made. */
static Accessor *entry_of(Shadow *shadow, uint64_t word, size_t side, bool makes)
{
    return (makes ? sparse_make : sparse_find)(&shadow->sides[side], word, sizeof(Accessor));
}

static bool is_other_block(Accessor earlier, Accessor later)
{
    return earlier.other_blocks || earlier.block != later.block;
}

static bool is_other_warp(Accessor earlier, Accessor later)
{
    return earlier.barriers == later.barriers && (earlier.other_warps || earlier.warp != later.warp);
}

static void meet(const Accessor *earlier, Accessor later, Conflicts *conflicts)
{
    if (!earlier || !earlier->launch)
        return;
    if (earlier->launch != later.launch)
        conflicts->other_launch = max_u32(conflicts->other_launch, earlier->launch);
    else
        conflicts->within_launch |= is_other_block(*earlier, later) || is_other_warp(*earlier, later);
}

static void leave_mark(Accessor *entry, Accessor accessor)
{
    accessor.other_blocks = entry->launch == accessor.launch && is_other_block(*entry, accessor);
    accessor.other_warps = entry->launch == accessor.launch && is_other_warp(*entry, accessor);
    *entry = accessor;
}

Conflicts shadow_access(Shadow *shadow, Accessor accessor, const WarpStep *step, uint32_t lane_bytes,
                        bool reads, bool writes)
{
    Conflicts conflicts = {0};
    for (uint32_t i = 0, lanes = bit_count(step->lanes); i < lanes; i++) {
        uint64_t first = address_without_marks(step_address(step, i)) / WORD_BYTES;
        for (uint64_t word = first; word < first + divide_up(lane_bytes, WORD_BYTES); word++) {
            if (reads)
                meet(entry_of(shadow, word, WRITERS, false), accessor, &conflicts);
            if (writes) {
                meet(entry_of(shadow, word, READERS, false), accessor, &conflicts);
                leave_mark(entry_of(shadow, word, WRITERS, true), accessor);
            }
            if (reads)
                leave_mark(entry_of(shadow, word, READERS, true), accessor);
        }
    }
    return conflicts;
}

void shadow_free(Shadow *shadow)
{
    sparse_free(&shadow->sides[READERS]);
    sparse_free(&shadow->sides[WRITERS]);
}
