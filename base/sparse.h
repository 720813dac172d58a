/* A huge array of which only the pages that are used exist. Zero-initialise it. */
#ifndef SMSIM_BASE_SPARSE_H
#define SMSIM_BASE_SPARSE_H

#include "base/map.h"

#include <stdbool.h>

enum { SPARSE_PAGE_ITEMS = 256 };

typedef struct {
    Map page_numbers;
    char **pages;
    size_t page_count;
    size_t page_capacity;
    uint64_t latest_key;
    char *latest_page;
} SparseArray;

void sparse_turn_to_page(SparseArray *array, uint64_t key, size_t item_bytes, bool makes);
void sparse_free(SparseArray *array);

/* NULL if the item has no page yet. */
static inline void *sparse_find(SparseArray *array, uint64_t index, size_t item_bytes)
{
    uint64_t key = index / SPARSE_PAGE_ITEMS + 1;
    if (array->latest_key != key)
        sparse_turn_to_page(array, key, item_bytes, false);
    return array->latest_page ? array->latest_page + index % SPARSE_PAGE_ITEMS * item_bytes : NULL;
}

/* A new item holds zeros. */
static inline void *sparse_make(SparseArray *array, uint64_t index, size_t item_bytes)
{
    uint64_t key = index / SPARSE_PAGE_ITEMS + 1;
    if (array->latest_key != key || !array->latest_page)
        sparse_turn_to_page(array, key, item_bytes, true);
    return array->latest_page + index % SPARSE_PAGE_ITEMS * item_bytes;
}

#endif
