#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("smsim: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *alloc_uninitialised(size_t count, size_t size)
{
    return alloc_resize(NULL, count, size);
}

void *alloc_aligned(size_t count, size_t size)
{
    size_t lines = (count * size + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES;
    return checked(aligned_alloc(CACHE_LINE_BYTES, lines * CACHE_LINE_BYTES));
}

void *alloc_in_own_lines(size_t count, size_t size)
{
    return memset(alloc_aligned(count, size), 0, count * size);
}

void *alloc_resize(void *array, size_t count, size_t size)
{
    return checked(reallocarray(array, count ? count : 1, size));
}

char *copy_string(const char *text)
{
    return copy_span(text, strlen(text));
}

char *copy_span(const char *text, size_t length)
{
    char *copy = alloc_uninitialised(length + 1, 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}
