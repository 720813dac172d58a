/* A text that each side has once is a pair wherever it has moved. The other lines keep their order, and get
 * the alignment with the best score (Needleman and Wunsch). */
#include "sim/model/stats/line_pairs.h"

#include "base/alloc.h"
#include "base/map.h"
#include "base/numeric.h"

/* Longer lists are aligned a stretch at a time, as the table of scores grows with the square. */
enum { LONGEST_STRETCH = 1024 };
/* Each kind of evidence outweighs those after it. */
enum { SAME_TEXT = 1 << 16, SAME_CODE = 64, SAME_COUNT = 16, SAME_PLACE = 4, SAME_NUMBER = 1 };
enum { REPEATED = INT32_MAX };

/* By text: the line's index plus one, or REPEATED. */
static Map index_texts(LineList list)
{
    Map index = {0};
    for (size_t i = 0; i < list.count; i++) {
        uint32_t *slot = map_slot(&index, list.lines[i].text);
        *slot = *slot || !list.lines[i].text ? REPEATED : (uint32_t)i + 1;
        list.lines[i].partner = NO_PARTNER;
    }
    return index;
}

static void join(LineList before, size_t old, LineList after, size_t new)
{
    before.lines[old].partner = new;
    after.lines[new].partner = old;
}

static void pair_unique_texts(LineList before, LineList after)
{
    Map olds = index_texts(before), news = index_texts(after);
    for (size_t i = 0; i < before.count; i++) {
        uint32_t new = map_get(&news, before.lines[i].text);
        if (new &&new != REPEATED && map_get(&olds, before.lines[i].text) != REPEATED)
            join(before, i, after, new - 1);
    }
    map_free(&olds);
    map_free(&news);
}

typedef struct {
    LineList before;
    LineList after;
    bool pairs_edits;
    size_t old; /* where the next stretch begins */
    size_t new;
} Alignment;

/* 0 if the two cannot be a pair. */
static uint32_t likeness(const Alignment *alignment, size_t old_index, size_t new_index)
{
    const PairedLine *old = &alignment->before.lines[old_index], *new = &alignment->after.lines[new_index];
    if (old->partner != NO_PARTNER || new->partner != NO_PARTNER)
        return old->partner == new_index ? SAME_TEXT : 0;
    uint32_t score = (old->text && old->text == new->text ? SAME_TEXT : 0U) +
                     (old->code && old->code == new->code ? SAME_CODE : 0U);
    if (!score && !alignment->pairs_edits)
        return 0;
    return score + SAME_PLACE + (old->executed == new->executed ? SAME_COUNT : 0U) +
           (old->number == new->number ? SAME_NUMBER : 0U);
}

static void align_stretch(Alignment *alignment)
{
    size_t old = alignment->old, new = alignment->new;
    size_t olds = min_u64(alignment->before.count - old, LONGEST_STRETCH),
           news = min_u64(alignment->after.count - new, LONGEST_STRETCH), width = news + 1;
    /* The best score of the lines from i and j on. */
    uint32_t *best = alloc_zeroed((olds + 1) * width, sizeof *best);
    for (size_t i = olds; i-- > 0;) {
        for (size_t j = news; j-- > 0;) {
            uint32_t *cell = &best[i * width + j];
            *cell = max_u32(max_u32(cell[1], cell[width]),
                            cell[width + 1] + likeness(alignment, old + i, new + j));
        }
    }
    /* The end of a stretch is aligned again with what follows it. */
    size_t old_end = old + olds < alignment->before.count ? olds / 2 : olds,
           new_end = new + news < alignment->after.count ? news / 2 : news, i = 0, j = 0;
    while (i < old_end && j < new_end) {
        const uint32_t *cell = &best[i * width + j];
        uint32_t score = likeness(alignment, old + i, new + j);
        if (score && *cell == cell[width + 1] + score)
            join(alignment->before, old + i++, alignment->after, new + j++);
        else if (*cell == cell[width] && (*cell != cell[1] || i <= j))
            i++;
        else
            j++;
    }
    alignment->old += i;
    alignment->new += j;
    free(best);
}

/* If the opcodes match line for line but the texts do not, one run read an edited source file. */
static bool texts_mislead(LineList before, LineList after)
{
    bool same_code = before.count == after.count, texts_agree = true;
    for (size_t i = 0; same_code && i < before.count; i++) {
        const PairedLine *old = &before.lines[i];
        same_code = old->code && old->code == after.lines[i].code;
        texts_agree &= old->partner != NO_PARTNER && old->code == after.lines[old->partner].code;
    }
    return same_code && !texts_agree;
}

void lines_pair(LineList before, LineList after, bool pairs_edits)
{
    pair_unique_texts(before, after);
    Alignment alignment = {before, after, pairs_edits, 0, 0};
    while (alignment.old < before.count && alignment.new < after.count)
        align_stretch(&alignment);
    if (!texts_mislead(before, after))
        return;
    for (size_t i = 0; i < before.count; i++)
        join(before, i, after, i);
}
