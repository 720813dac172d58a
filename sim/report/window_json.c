/* A window can hold a million numbers, so this prints them directly instead of building a JSON tree. */
#include "sim/report/window_json.h"

#include "base/alloc.h"
#include "base/json_file.h"
#include "base/json_text.h"

#include <inttypes.h>

typedef struct {
    Text *out;
    const LaunchDetail *launch;
    Cycle end;
    bool *uses_row;
    size_t patterns; /* how many are numbered so far, in order of first use */
} Writer;

static const char *comma(size_t written)
{
    return written ? "," : "";
}

/* Of the instructions that issued before the window, only those still in flight or still waited for are
 * needed. */
static size_t first_issue_needed(const Writer *writer, const WarpRecord *warp)
{
    size_t first = 0;
    while (first < warp->issue_count && warp->issues[first].ready <= writer->launch->first)
        first++;
    for (size_t i = 0; i < warp->wait_count; i++)
        first = min_u64(first, warp->waits[i].producer);
    return first;
}

static void append_issue(Writer *writer, const IssueRecord *issue)
{
    const Traffic *traffic = &issue->traffic;
    writer->uses_row[issue->row] = true;
    text_append(writer->out, "[%" PRIu64 ",%u,%u,%d,%" PRIu64 ",%" PRId64 ",%u", issue->cycle, issue->row,
                ~issue->lanes, issue->gate, issue->start - issue->cycle,
                issue->ready == NEVER ? -1 : (int64_t)(issue->ready - issue->cycle),
                issue->operands_late_cycles);
    if (traffic->passes || traffic->sectors || issue->pattern != NO_RECORD)
        text_append(writer->out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, traffic->passes,
                    traffic->conflicts, traffic->sectors, traffic->l2_sectors);
    if (issue->pattern != NO_RECORD) {
        text_append(writer->out, ",%u,%" PRIu64, issue->pattern, issue->lowest_address);
        writer->patterns = max_u64(writer->patterns, issue->pattern + 1);
    }
    text_append(writer->out, "]");
}

static void append_warp(Writer *writer, const WarpRecord *warp)
{
    Text *out = writer->out;
    text_append(out,
                "{\"block\":%" PRIu64 ",\"index\":%u,\"subcore\":%u,\"place\":%u,\"start\":%" PRIu64
                ",\"end\":%" PRIu64 ",\"issues\":[",
                warp->block, warp->index, warp->subcore, warp->place, warp->start,
                min_u64(warp->end, writer->end));
    size_t first = first_issue_needed(writer, warp);
    for (size_t i = first; i < warp->issue_count && warp->issues[i].cycle < writer->end; i++) {
        text_append(out, "%s", comma(i - first));
        append_issue(writer, &warp->issues[i]);
    }
    text_append(out, "],\"waits\":[");
    for (size_t i = 0; i < warp->wait_count && warp->waits[i].from < writer->end; i++) {
        const WaitRecord *wait = &warp->waits[i];
        writer->uses_row[wait->row] = true;
        text_append(out, "%s[%" PRIu64 ",%" PRIu64 ",%d,%u", comma(i), wait->from, wait->until - wait->from,
                    wait->stall, wait->row);
        if (wait->producer != NO_RECORD)
            text_append(out, ",%d,%zu", wait->cause, wait->producer - first);
        else if (wait->cause != CAUSE_NONE)
            text_append(out, ",%d", wait->cause);
        text_append(out, "]");
    }
    text_append(out, "]}");
}

static void append_pattern(Text *out, const Pattern *pattern)
{
    static const char *const spaces[] = {[SPACE_GENERIC] = "global",
                                         [SPACE_GLOBAL] = "global",
                                         [SPACE_SHARED] = "shared",
                                         [SPACE_LOCAL] = "local"};
    text_append(out, "{\"space\":\"%s\",\"offsets\":[", spaces[pattern->space]);
    for (uint32_t i = 0; i < pattern->count; i++)
        text_append(out, "%s%" PRIu64, comma(i), pattern->offsets[i]);
    text_append(out, "],\"passes\":[");
    for (uint32_t i = 0; pattern->space == SPACE_SHARED && i < pattern->count; i++)
        text_append(out, "%s%u", comma(i), pattern->passes[i]);
    text_append(out, "]}");
}

static void append_code(const Writer *writer, size_t spare_rows)
{
    const LaunchDetail *launch = writer->launch;
    size_t count = json_array_size(launch->code);
    double warp_cycles = 0;
    for (uint32_t i = 0; i < count; i++)
        warp_cycles += number_at(detail_row(launch, i), "warp_cycles");
    for (uint32_t i = 0; i < count; i++) {
        const json_t *row = detail_row(launch, i);
        text_append(writer->out, "%s", comma(i));
        if (writer->uses_row[i] || count <= spare_rows ||
            number_at(row, "warp_cycles") * (double)spare_rows > warp_cycles)
            json_append_compact(writer->out, row);
        else
            text_append(writer->out, "null");
    }
}

void window_json_append(Text *out, const LaunchDetail *launch, Cycle end, size_t spare_rows)
{
    Writer writer = {out, launch, end, alloc_zeroed(json_array_size(launch->code), sizeof(bool)), 0};
    text_append(out, "\"end\":%" PRIu64 ",\"warps\":[", end);
    for (size_t i = 0, written = 0; i < launch->warp_count; i++) {
        if (launch->warps[i]->start >= end)
            continue;
        text_append(out, "%s", comma(written++));
        append_warp(&writer, launch->warps[i]);
    }
    text_append(out, "],\"patterns\":[");
    for (size_t i = 0; i < writer.patterns; i++) {
        text_append(out, "%s", comma(i));
        append_pattern(out, &launch->patterns[i]);
    }
    text_append(out, "],\"code\":[");
    append_code(&writer, spare_rows);
    text_append(out, "]");
    free(writer.uses_row);
}
