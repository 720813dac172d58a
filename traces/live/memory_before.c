#include "traces/live/memory_before.h"

#include "base/numeric.h"

enum { PAGE_BYTES = 4096 };

void memory_before_init(MemoryBefore *before, const DeviceMemory *memory)
{
    *before = (MemoryBefore){.now = memory,
                             .then = {.host = memory->host, .span_bytes = memory->span_bytes},
                             .latest_page = UINT64_MAX};
    before->then.allocations = alloc_uninitialised(memory->count + 1, sizeof(Allocation));
    for (const Allocation *allocation = memory->allocations; allocation < memory->allocations + memory->count;
         allocation++) {
        if (allocation->kind != MEMORY_FREED)
            before->then.allocations[before->then.count++] = *allocation;
        /* A kernel's free clears it without a store. */
        if (allocation->kind == MEMORY_HEAP)
            memory_before_keep(before, device_memory_at(memory, allocation->address), allocation->bytes);
    }
    before->was_touched = alloc_zeroed(before->then.count + 1, sizeof(bool));
}

void memory_before_free(MemoryBefore *before)
{
    free(before->then.allocations);
    free(before->was_touched);
    free(before->pages.data);
    map_free(&before->page_places);
}

void memory_before_keep(MemoryBefore *before, const uint8_t *place, uint64_t bytes)
{
    uint64_t offset = (uintptr_t)place - (uintptr_t)before->then.host;
    for (uint64_t page = offset / PAGE_BYTES;
         offset < before->then.span_bytes && page * PAGE_BYTES < offset + bytes; page++) {
        if (page == before->latest_page)
            continue;
        before->latest_page = page;
        uint32_t *kept = map_slot(&before->page_places, page);
        if (!*kept) {
            bytes_add(&before->pages, before->then.host + page * PAGE_BYTES, PAGE_BYTES);
            *kept = (uint32_t)(before->pages.size / PAGE_BYTES);
        }
    }
}

void memory_before_touch(MemoryBefore *before, uint64_t address)
{
    const Allocation *found = before->latest_touched;
    if (found && address - found->address < found->bytes)
        return;
    before->latest_touched = found = device_memory_find(&before->then, address, 1);
    if (found)
        before->was_touched[found - before->then.allocations] = true;
}

bool memory_before_read(const MemoryBefore *before, uint64_t address, size_t bytes, uint8_t *out)
{
    uint64_t start = address - DEVICE_MEMORY_START, end = start + bytes;
    bool has_data = device_memory_read(before->now, address, bytes, out);
    for (uint64_t page = start / PAGE_BYTES; page * PAGE_BYTES < end; page++) {
        uint64_t kept = map_get(&before->page_places, page), first = max_u64(page * PAGE_BYTES, start);
        if (!kept)
            continue;
        if (!has_data)
            memset(out, 0, bytes);
        has_data = true;
        memcpy(out + (first - start), before->pages.data + (kept - 1) * PAGE_BYTES + first % PAGE_BYTES,
               min_u64((page + 1) * PAGE_BYTES, end) - first);
    }
    return has_data && (out[0] || memcmp(out, out + 1, bytes - 1) != 0);
}
