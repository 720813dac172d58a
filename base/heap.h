/* A priority queue. The least key comes first, and among equal keys the least item. */
#ifndef SMSIM_BASE_HEAP_H
#define SMSIM_BASE_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint64_t item;
} HeapEntry;

/* A binary heap. Zero-initialise it, and free `entries`. */
typedef struct {
    HeapEntry *entries;
    size_t count;
    size_t capacity;
} Heap;

void heap_add(Heap *heap, uint64_t key, uint64_t item);
uint64_t heap_take(Heap *heap);

/* Both are at their greatest if the heap is empty. */
static inline HeapEntry heap_first(const Heap *heap)
{
    return heap->count ? heap->entries[0] : (HeapEntry){UINT64_MAX, UINT64_MAX};
}

#endif
