#include "sim/engine/sampling/outlines.h"

enum { LINES_LOOKED_UP = 1024, MOST_BYTES = 64 << 20 };

Situation outline_situation(const Outline *outline, Gpu *gpu)
{
    Situation situation = {.work = {outline->work, outline->has_all_lines}};
    size_t count = min_u64(outline->line_count, LINES_LOOKED_UP);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * outline->line_count / count, lines = (i + 1) * outline->line_count / count - first;
        const TouchedLine *touched = &outline->lines[first + scramble(i) % lines];
        uint64_t address = touched->line * LINE_BYTES;
        const HostRange *range = host_memory_find(gpu->host_memory, address);
        bool is_on_host = range && (!range->managed || managed_is_only_on_host(range->managed, address));
        situation.uses_host_memory |= is_on_host;
        situation.moves_pages |= is_on_host && range->managed;
        if (outline->has_all_lines && !l2_holds(memory_l2(&gpu->memory), touched->line))
            situation.work.work.of[WORK_MISSES] += (double)(lines * bit_count(touched->read));
    }
    return situation;
}

const Outline *outlines_find(const Outlines *outlines, uint64_t key)
{
    uint32_t number = key ? map_get(&outlines->by_key, key) : 0;
    return number ? &outlines->outlines[number - 1] : NULL;
}

void outlines_add(Outlines *outlines, uint64_t key, const Outline *outline)
{
    size_t line_bytes = outline->line_count * sizeof(TouchedLine);
    if (!key || map_get(&outlines->by_key, key))
        return;
    if (outlines->bytes + line_bytes > MOST_BYTES)
        outlines_free(outlines);
    outlines->bytes += sizeof *outline + line_bytes;
    outlines->outlines =
        alloc_reserve(outlines->outlines, &outlines->capacity, outlines->count + 1, sizeof *outline);
    Outline copy = *outline;
    copy.lines = alloc_uninitialised(outline->line_count + 1, sizeof(TouchedLine));
    memcpy(copy.lines, outline->lines, line_bytes);
    outlines->outlines[outlines->count++] = copy;
    *map_slot(&outlines->by_key, key) = (uint32_t)outlines->count;
}

void outlines_free(Outlines *outlines)
{
    for (size_t i = 0; i < outlines->count; i++)
        free(outlines->outlines[i].lines);
    free(outlines->outlines);
    map_free(&outlines->by_key);
    *outlines = (Outlines){0};
}
