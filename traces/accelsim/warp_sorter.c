#include "traces/accelsim/warp_sorter.h"

#include "base/alloc.h"
#include "base/files.h"

#include <string.h>

/* A record is a key and then a step. */
enum { RECORD_MAX_WORDS = 1 + STEP_MAX_WORDS, RUN_BUFFER_WORDS = 1024, WORD_BYTES = sizeof(uint64_t) };

typedef struct {
    uint64_t *words;
    size_t position;
    size_t count;
    uint64_t file_offset; /* of what is not yet in `words` */
    uint64_t file_end;
} Run;

struct WarpSorter {
    SmsimError *error;
    ScratchFile file;
    uint64_t file_bytes;
    uint64_t *pending; /* records in arrival order */
    size_t pending_words;
    size_t pending_records;
    size_t pending_capacity;
    Run *runs;
    size_t run_count;
    size_t run_capacity;
    size_t current; /* the earliest run that holds the lowest key */
};

WarpSorter *warp_sorter_new(size_t budget_bytes, SmsimError *error)
{
    WarpSorter *sorter = alloc_zeroed(1, sizeof *sorter);
    sorter->error = error;
    /* Sorting needs the records twice, and their index twice. */
    sorter->pending_capacity = max_u64(budget_bytes / WORD_BYTES / 3, RECORD_MAX_WORDS);
    sorter->pending = alloc_uninitialised(sorter->pending_capacity, WORD_BYTES);
    return sorter;
}

static size_t record_words(const uint64_t *record)
{
    return 1 + (size_t)step_words(record[1]);
}

static int compare_records(const void *left, const void *right)
{
    const uint64_t *a = *(const uint64_t *const *)left;
    const uint64_t *b = *(const uint64_t *const *)right;
    if (a[0] != b[0])
        return a[0] < b[0] ? -1 : 1;
    return (a > b) - (a < b);
}

/* Moves the pending records into a new run in memory. */
static Run *make_run(WarpSorter *sorter)
{
    const uint64_t **order = alloc_uninitialised(sorter->pending_records, sizeof *order);
    const uint64_t *record = sorter->pending;
    for (size_t i = 0; i < sorter->pending_records; i++, record += record_words(record))
        order[i] = record;
    qsort(order, sorter->pending_records, sizeof *order, compare_records);

    sorter->runs = alloc_reserve(sorter->runs, &sorter->run_capacity, sorter->run_count + 1, sizeof(Run));
    Run *run = &sorter->runs[sorter->run_count++];
    *run = (Run){.words = alloc_uninitialised(sorter->pending_words, WORD_BYTES)};
    for (size_t i = 0; i < sorter->pending_records; i++) {
        memcpy(run->words + run->count, order[i], record_words(order[i]) * WORD_BYTES);
        run->count += record_words(order[i]);
    }
    free(order);
    sorter->pending_words = sorter->pending_records = 0;
    return run;
}

static bool spill(WarpSorter *sorter, Run *run)
{
    size_t bytes = run->count * WORD_BYTES;
    bool written = scratch_write(&sorter->file, sorter->file_bytes, run->words, bytes, sorter->error);
    free(run->words);
    *run = (Run){.words = alloc_uninitialised(RUN_BUFFER_WORDS, WORD_BYTES),
                 .file_offset = sorter->file_bytes,
                 .file_end = sorter->file_bytes + bytes};
    sorter->file_bytes += bytes;
    return written;
}

bool warp_sorter_add(WarpSorter *sorter, uint64_t key, const uint64_t *step)
{
    if (sorter->pending_words + RECORD_MAX_WORDS > sorter->pending_capacity &&
        !spill(sorter, make_run(sorter)))
        return false;
    uint64_t *record = sorter->pending + sorter->pending_words;
    record[0] = key;
    memcpy(record + 1, step, step_words(step[0]) * sizeof *step);
    sorter->pending_words += record_words(record);
    sorter->pending_records++;
    return true;
}

/* Makes sure that a whole record is in memory, if the run has one left. */
static bool top_up(WarpSorter *sorter, Run *run)
{
    size_t unread = run->count - run->position;
    if (unread >= RECORD_MAX_WORDS || run->file_offset == run->file_end)
        return true;
    memmove(run->words, run->words + run->position, unread * WORD_BYTES);
    size_t bytes = min_u64((RUN_BUFFER_WORDS - unread) * WORD_BYTES, run->file_end - run->file_offset);
    run->position = 0;
    run->count = unread + bytes / WORD_BYTES;
    run->file_offset += bytes;
    return scratch_read(&sorter->file, run->file_offset - bytes, run->words + unread, bytes, sorter->error);
}

static uint64_t key_of(const Run *run)
{
    return run->position < run->count ? run->words[run->position] : NO_WARP_KEY;
}

static void choose_run(WarpSorter *sorter)
{
    sorter->current = 0;
    for (size_t i = 1; i < sorter->run_count; i++) {
        if (key_of(&sorter->runs[i]) < key_of(&sorter->runs[sorter->current]))
            sorter->current = i;
    }
}

bool warp_sorter_finish(WarpSorter *sorter)
{
    make_run(sorter);
    free(sorter->pending);
    sorter->pending = NULL;
    for (size_t i = 0; i < sorter->run_count; i++) {
        if (!top_up(sorter, &sorter->runs[i]))
            return false;
    }
    choose_run(sorter);
    return true;
}

uint64_t warp_sorter_key(const WarpSorter *sorter)
{
    return key_of(&sorter->runs[sorter->current]);
}

bool warp_sorter_take(WarpSorter *sorter, uint64_t *step)
{
    Run *run = &sorter->runs[sorter->current];
    const uint64_t *record = run->words + run->position;
    uint64_t key = record[0];
    memcpy(step, record + 1, step_words(record[1]) * sizeof *step);
    run->position += record_words(record);
    if (!top_up(sorter, run))
        return false;
    if (key_of(run) != key)
        choose_run(sorter);
    return true;
}

void warp_sorter_free(WarpSorter *sorter)
{
    if (!sorter)
        return;
    for (size_t i = 0; i < sorter->run_count; i++)
        free(sorter->runs[i].words);
    free(sorter->runs);
    free(sorter->pending);
    scratch_close(&sorter->file);
    free(sorter);
}
