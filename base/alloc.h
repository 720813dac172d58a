/* Allocation that never returns NULL. Sizes that come from input are bounded where they are read. */
#ifndef SMSIM_BASE_ALLOC_H
#define SMSIM_BASE_ALLOC_H

#include <stdlib.h>

enum { CACHE_LINE_BYTES = 64 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

void *alloc_zeroed(size_t count, size_t size) NEVER_NULL;
/* Untouched pages cost nothing, so this suits large pools that fill from the front. */
void *alloc_uninitialised(size_t count, size_t size) NEVER_NULL;
/* These two return memory that shares no line of the host's cache with any other allocation, which prevents
 * false sharing. alloc_in_own_lines also zeroes it. */
void *alloc_aligned(size_t count, size_t size) NEVER_NULL;
void *alloc_in_own_lines(size_t count, size_t size) NEVER_NULL;
void *alloc_resize(void *array, size_t count, size_t size) NEVER_NULL;
char *copy_string(const char *text) NEVER_NULL;
char *copy_span(const char *text, size_t length) NEVER_NULL;

/* Returns `array` with room for at least `needed` items. */
static inline void *alloc_reserve(void *array, size_t *capacity, size_t needed, size_t size)
{
    if (array && needed <= *capacity)
        return array;
    *capacity = needed < 8 ? 16 : needed * 2;
    return alloc_resize(array, *capacity, size);
}

/* Always inlined, as GCC drops calls to a function that does nothing but prefetch. */
static inline __attribute__((always_inline)) void prefetch_bytes(const void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

#endif
