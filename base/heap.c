#include "base/heap.h"

#include "base/alloc.h"

#include <stdbool.h>

static bool precedes(HeapEntry a, HeapEntry b)
{
    return a.key != b.key ? a.key < b.key : a.item < b.item;
}

void heap_add(Heap *heap, uint64_t key, uint64_t item)
{
    heap->entries = alloc_reserve(heap->entries, &heap->capacity, heap->count + 1, sizeof(HeapEntry));
    HeapEntry added = {key, item};
    size_t place = heap->count++;
    for (; place && precedes(added, heap->entries[(place - 1) / 2]); place = (place - 1) / 2)
        heap->entries[place] = heap->entries[(place - 1) / 2];
    heap->entries[place] = added;
}

uint64_t heap_take(Heap *heap)
{
    HeapEntry *entries = heap->entries, last = entries[--heap->count];
    uint64_t first = entries[0].item;
    size_t place = 0;
    for (size_t child = 1; child < heap->count; place = child, child = 2 * child + 1) {
        child += child + 1 < heap->count && precedes(entries[child + 1], entries[child]);
        if (!precedes(entries[child], last))
            break;
        entries[place] = entries[child];
    }
    entries[place] = last;
    return first;
}
