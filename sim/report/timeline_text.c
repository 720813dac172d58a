/* A row is an issued instruction: what its warp waited for, the issue, and the time until its result.
 *
 *     cycle  warp  0         10
 *         0  W0    I---              FFMA R0, R1, R2, R0
 *         4  W0     wwwI---          FFMA R0, R1, R2, R0 */
#include "sim/report/timeline_text.h"

#include "base/alloc.h"
#include "base/json_file.h"

#include <inttypes.h>

enum {
    MOST_ROWS = 128,
    PANEL_COLUMNS = 56,
    LONGEST_IDLE_CYCLES = 20,
    CYCLES_BESIDE_FOLD = 4,
    TAIL_CYCLES = 8,
    TEXT_WIDTH = 44
};

typedef struct {
    const WarpRecord *warp;
    const IssueRecord *issue;
} Row;

/* The cycle of each column. A long idle stretch is folded into one column, whose cycle is NEVER. */
typedef struct {
    Cycle cycles[PANEL_COLUMNS + LONGEST_IDLE_CYCLES + TAIL_CYCLES];
    size_t count;
} Columns;

static int by_cycle(const void *left, const void *right)
{
    const Row *a = left, *b = right;
    if (a->issue->cycle != b->issue->cycle)
        return a->issue->cycle < b->issue->cycle ? -1 : 1;
    return a->warp != b->warp ? (int)a->warp->subcore - (int)b->warp->subcore : (int)(a->issue - b->issue);
}

static Row *rows_of(const LaunchDetail *launch, size_t *count)
{
    Row *rows = alloc_uninitialised(launch->issues, sizeof *rows);
    for (size_t w = 0; w < launch->warp_count; w++) {
        const WarpRecord *warp = launch->warps[w];
        for (size_t i = 0; i < warp->issue_count; i++) {
            if (warp->issues[i].cycle >= launch->first && warp->issues[i].cycle < launch->end)
                rows[(*count)++] = (Row){warp, &warp->issues[i]};
        }
    }
    qsort(rows, *count, sizeof *rows, by_cycle);
    return rows;
}

/* Adds the cycles from *next up to `until`. */
static void add_columns(Columns *columns, Cycle *next, Cycle until)
{
    for (Cycle from = *next; *next < until; ++*next) {
        bool folds = until - from > LONGEST_IDLE_CYCLES && *next == from + CYCLES_BESIDE_FOLD;
        columns->cycles[columns->count++] = folds ? NEVER : *next;
        *next = folds ? until - CYCLES_BESIDE_FOLD - 1 : *next;
    }
}

static char letter_at(Row row, Cycle cycle, uint64_t *stalls_shown)
{
    const IssueRecord *issue = row.issue;
    if (cycle == issue->cycle)
        return stall_letter(STALL_SELECTED);
    if (cycle > issue->cycle)
        return (char)(cycle >= issue->ready ? ' ' : cycle < issue->start ? '=' : '-');
    if (issue > row.warp->issues && cycle <= issue[-1].cycle)
        return ' ';
    for (size_t i = 0; i < row.warp->wait_count && row.warp->waits[i].from <= cycle; i++) {
        const WaitRecord *wait = &row.warp->waits[i];
        if (cycle < wait->until) {
            *stalls_shown |= bit(wait->stall);
            return stall_letter(wait->stall);
        }
    }
    return ' ';
}

static void append_ruler(Text *text, const Columns *columns)
{
    text_append(text, "\n%8s  %-4s ", "cycle", "warp");
    size_t start = text->length;
    for (size_t i = 0; i < columns->count; i++) {
        bool is_marked = columns->cycles[i] != NEVER &&
                         (i == 0 || columns->cycles[i] % 10 == 0 || columns->cycles[i - 1] == NEVER);
        size_t used = text->length - start;
        if (is_marked && (i == 0 || used < i))
            text_append(text, "%*s%" PRIu64, (int)(i - used), "", columns->cycles[i]);
    }
    text_append(text, "\n");
}

static void append_row(Text *text, Row row, const Columns *columns, uint64_t *stalls_shown)
{
    char letter = ' ';
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->cycles[i] != NEVER)
            letter = letter_at(row, columns->cycles[i], stalls_shown);
        text_append(text, "%c", columns->cycles[i] == NEVER && letter != ' ' ? '~' : letter);
    }
}

static void append_launch(Text *text, const LaunchDetail *launch, const GpuConfig *config,
                          uint64_t *stalls_shown)
{
    size_t count = 0;
    Row *rows = rows_of(launch, &count);
    size_t shown = min_u64(count, MOST_ROWS);
    Cycle next = launch->first;
    for (size_t first = 0, end = 0; first < shown; first = end) {
        Columns columns = {.count = 0};
        while (end < shown && (columns.count < PANEL_COLUMNS || rows[end].issue->cycle < next))
            add_columns(&columns, &next, rows[end++].issue->cycle + 1);
        Cycle tail = next;
        add_columns(&columns, &tail, next + TAIL_CYCLES);
        append_ruler(text, &columns);
        for (const Row *row = rows + first; row < rows + end; row++) {
            text_append(text, "%8" PRIu64 "  W%-3u ", row->issue->cycle, detail_warp_slot(row->warp, config));
            append_row(text, *row, &columns, stalls_shown);
            text_append(text, "  %.*s\n", TEXT_WIDTH, text_at(detail_row(launch, row->issue->row), "text"));
        }
    }
    if (shown < count)
        text_append(text, "  For the next instructions, add --window %" PRIu64 "..\n",
                    rows[shown].issue->cycle);
    free(rows);
}

char *timeline_text(const SmsimResult *result, const Detail *detail)
{
    Text text = {0};
    uint64_t stalls_shown = bit(STALL_SELECTED);
    for (const LaunchDetail *launch = detail->launches; launch < detail->launches + detail->count; launch++) {
        if (!launch->warp_count)
            continue;
        text_append(&text, "\nTimeline of launch %u on SM %u: %.60s\n", launch->number + 1, launch->sm,
                    result->kernels[launch->number].demangled_name);
        append_launch(&text, launch, &result->config.values, &stalls_shown);
    }
    if (text.length)
        text_append(
            &text,
            "\n  =  in a queue, or waiting for operands     -  result on its way     ~  cycles left out\n");
    while (text.length && stalls_shown) {
        Stall stall = (Stall)take_lowest_bit(&stalls_shown);
        text_append(&text, "  %c  %-18s %s\n", stall_letter(stall), stall_name(stall), stall_meaning(stall));
    }
    return text_take(&text);
}
