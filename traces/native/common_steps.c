#include "traces/native/common_steps.h"

enum { SIGHTINGS = 1024, MOST_WORDS = 8192, BUDGET_BYTES = 1 << 20 };

struct Sighting {
    uint32_t hash;
    CommonWarp *warp; /* from the second on */
};

static uint32_t hash_of(const uint8_t *bytes, size_t size)
{
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL + word;
    }
    while (size--)
        hash = hash * 257 + *bytes++;
    return scramble(hash);
}

/* Damage is left for the warp's own decoder to report. */
static void decode(CommonWarp *warp, const ShapeTable *shapes, uint32_t instructions)
{
    uint64_t *words = alloc_uninitialised(MOST_WORDS + STEP_MAX_WORDS, sizeof *words);
    ByteCursor in = {warp->bytes, warp->bytes + warp->size, false};
    StepCoder coder = {0};
    PollMark mark;
    size_t count = 0;
    while (!in.failed && (coder.run || in.next != in.end)) {
        step_decode(&coder, shapes, &in, words + count, &mark);
        in.failed |= coder.next_index - 1 >= instructions || step_form(words[count]) == ADDRESSES_TRANSFER;
        count += step_words(words[count]);
        in.failed |= count > MOST_WORDS;
    }
    if (in.failed) {
        free(words);
        return;
    }
    warp->words = alloc_resize(words, count, sizeof *words);
    warp->word_count = count;
}

static bool is_encoded_as(const CommonWarp *warp, const uint8_t *bytes, size_t size)
{
    return warp && warp->size == size && memcmp(warp->bytes, bytes, size) == 0;
}

const CommonWarp *common_steps_find(CommonSteps *common, ByteCursor chunk, const ShapeTable *shapes,
                                    uint32_t instructions)
{
    size_t size = (size_t)(chunk.end - chunk.next);
    if (is_encoded_as(common->latest, chunk.next, size))
        return common->latest;
    if (!common->sightings)
        common->sightings = alloc_zeroed(SIGHTINGS, sizeof(Sighting));
    uint32_t hash = hash_of(chunk.next, size);
    Sighting *sighting = &common->sightings[hash % SIGHTINGS];
    if (!sighting->warp && sighting->hash == hash && common->kept_bytes < BUDGET_BYTES) {
        CommonWarp *warp = sighting->warp = alloc_zeroed(1, sizeof *warp + size);
        memcpy(warp->bytes, chunk.next, warp->size = size);
        decode(warp, shapes, instructions);
        common->kept_bytes += size + warp->word_count * sizeof *warp->words;
    }
    sighting->hash = hash;
    return is_encoded_as(sighting->warp, chunk.next, size) && sighting->warp->words
               ? common->latest = sighting->warp
               : NULL;
}

void common_steps_free(CommonSteps *common)
{
    for (size_t i = 0; common->sightings && i < SIGHTINGS; i++) {
        if (common->sightings[i].warp)
            free(common->sightings[i].warp->words);
        free(common->sightings[i].warp);
    }
    free(common->sightings);
}
