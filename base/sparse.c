#include "base/sparse.h"

#include "base/alloc.h"

void sparse_turn_to_page(SparseArray *array, uint64_t key, size_t item_bytes, bool makes)
{
    uint32_t number = map_get(&array->page_numbers, key);
    if (!number && makes) {
        array->pages =
            alloc_reserve(array->pages, &array->page_capacity, array->page_count + 1, sizeof(char *));
        array->pages[array->page_count++] = alloc_zeroed(SPARSE_PAGE_ITEMS, item_bytes);
        number = *map_slot(&array->page_numbers, key) = (uint32_t)array->page_count;
    }
    array->latest_key = key;
    array->latest_page = number ? array->pages[number - 1] : NULL;
}

void sparse_free(SparseArray *array)
{
    for (size_t i = 0; i < array->page_count; i++)
        free(array->pages[i]);
    free(array->pages);
    map_free(&array->page_numbers);
    *array = (SparseArray){0};
}
