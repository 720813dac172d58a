#include "sim/cli/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_HEAP_BYTES = 128 << 20, LARGEST_HEAP_BLOCK_BYTES = 1 << 20 };

void heap_prefer_huge_pages(void)
{
#if defined(M_TOP_PAD) && defined(MADV_HUGEPAGE)
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);
    mallopt(M_TOP_PAD, HUGE_HEAP_BYTES);
    char *before = sbrk(0);
    void *volatile growth = malloc(LARGEST_HEAP_BLOCK_BYTES / 2);
    free(growth);
    char *after = sbrk(0);
    char *start = before + -(uintptr_t)before % (uintptr_t)sysconf(_SC_PAGESIZE);
    if (after > start)
        madvise(start, (size_t)(after - start), MADV_HUGEPAGE);
#endif
}
