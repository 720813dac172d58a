#include "isa/exec/device_memory.h"

#include "base/alloc.h"
#include "base/numeric.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Programs reserve far more addresses than they have memory. A texture's 32-bit handle reaches this far. */
#define LARGEST_SPAN_BYTES (2ULL << 40)
#define SMALLEST_SPAN_BYTES (1ULL << 20)
/* The gap after each allocation is what lets an overrun be seen. */
enum { DEVICE_ALIGNMENT = 512, HEAP_ALIGNMENT = 16 };
enum { MOST_FREED_MOVED = 64 };

bool device_memory_open(DeviceMemory *memory, MemoryMapping mapping, SmsimError *error)
{
    *memory =
        (DeviceMemory){.mapping = mapping, .descriptor = memfd_create("smsim device memory", MFD_CLOEXEC)};
    /* Only touched pages cost memory, but a limit on a file's size or on address space may still refuse a
     * large range. */
    struct rlimit file_limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &file_limit);
    errno = memory->descriptor >= 0 ? EFBIG : errno;
    for (uint64_t span = min_u64(LARGEST_SPAN_BYTES, file_limit.rlim_cur & ~(SMALLEST_SPAN_BYTES - 1));
         span >= SMALLEST_SPAN_BYTES && memory->descriptor >= 0;
         span = span / 4 & ~(SMALLEST_SPAN_BYTES - 1)) {
        void *host = mmap(NULL, span * 3, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (host == MAP_FAILED)
            continue;
        munmap(host, span * 3); /* the program will map it twice, and needs room of its own */
        host = mmap(NULL, span, PROT_READ | PROT_WRITE,
                    (mapping == MAPPED_SHARED ? MAP_SHARED : MAP_PRIVATE) | MAP_NORESERVE, memory->descriptor,
                    0);
        memory->host = host == MAP_FAILED ? NULL : host;
        memory->span_bytes = span;
        break;
    }
    return (memory->host && ftruncate(memory->descriptor, (off_t)memory->span_bytes) == 0) ||
           run_failure(error, place_of("device memory"), "Raise the limits of `ulimit -v` and `ulimit -f`.",
                       "cannot reserve it: %s", strerror(errno));
}

bool device_memory_fork(const DeviceMemory *memory, DeviceMemory *copy)
{
    void *host = memory->mapping == MAPPED_PRIVATELY || memory->alias_count
                     ? MAP_FAILED
                     : mmap(NULL, memory->span_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                            memory->descriptor, 0);
    if (host == MAP_FAILED)
        return false;
    *copy = *memory;
    copy->mapping = MAPPED_PRIVATELY;
    copy->descriptor = -1;
    copy->host = host;
    copy->capacity = memory->count;
    copy->allocations = memcpy(alloc_uninitialised(memory->count, sizeof(Allocation)), memory->allocations,
                               memory->count * sizeof(Allocation));
    copy->aliases = NULL;
    copy->alias_capacity = 0;
    return true;
}

void device_memory_close(DeviceMemory *memory)
{
    if (memory->host)
        munmap(memory->host, memory->span_bytes);
    if (memory->descriptor >= 0)
        close(memory->descriptor);
    free(memory->allocations);
    free(memory->aliases);
}

static uint64_t alignment_of(MemoryKind kind)
{
    if (kind == MEMORY_PINNED || kind == MEMORY_MANAGED)
        return (uint64_t)getpagesize();
    return kind == MEMORY_HEAP ? HEAP_ALIGNMENT : DEVICE_ALIGNMENT;
}

static size_t size_class_of(uint64_t bytes)
{
    return min_u64(63 - (uint64_t)__builtin_clzll(bytes | 1), MEMORY_SIZE_CLASSES - 1);
}

static uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static uint64_t extent_of(const Allocation *allocation)
{
    return max_u64(allocation->bytes, allocation->room_bytes);
}

static uint64_t end_with_gap(const Allocation *allocation)
{
    uint64_t alignment = alignment_of(allocation->kind);
    return align_up(allocation->address + extent_of(allocation), alignment) + alignment;
}

static void drop_freed(DeviceMemory *memory)
{
    size_t kept = 0;
    for (size_t i = 0; i < memory->count; i++) {
        if (memory->allocations[i].kind != MEMORY_FREED)
            memory->allocations[kept++] = memory->allocations[i];
    }
    memory->count = kept;
    memory->freed_count = 0;
}

/* The entries from `first` up to `end` are freed ones that lie in its way. It takes the place of one. */
static void insert(DeviceMemory *memory, Allocation made, size_t first, size_t end)
{
    end += first == end && end < memory->count && memory->allocations[end].kind == MEMORY_FREED;
    if (first == end) {
        memory->allocations =
            alloc_reserve(memory->allocations, &memory->capacity, memory->count + 1, sizeof made);
        memmove(memory->allocations + first + 1, memory->allocations + first,
                (memory->count++ - first) * sizeof made);
    }
    memory->freed_count -= first != end;
    memory->allocations[first] = made;
    for (size_t i = first + 1; i < end; i++)
        memory->allocations[i].address = end_with_gap(&made);
    if (end - first > MOST_FREED_MOVED)
        drop_freed(memory);
}

static uint64_t place(DeviceMemory *memory, Allocation made, uint64_t alignment)
{
    if (extent_of(&made) > memory->span_bytes || alignment > memory->span_bytes)
        return 0;
    uint64_t *start = &memory->search_starts[made.kind][size_class_of(extent_of(&made))];
    made.address = align_up(max_u64(*start, DEVICE_MEMORY_START), alignment);
    const Allocation *below = device_memory_below(memory, made.address - 1);
    size_t first = below ? (size_t)(below - memory->allocations) + 1 : 0, end = first;
    if (below && below->kind != MEMORY_FREED)
        made.address = align_up(max_u64(made.address, end_with_gap(below)), alignment);
    for (; end < memory->count && memory->allocations[end].address < end_with_gap(&made); end++) {
        if (memory->allocations[end].kind == MEMORY_FREED)
            continue;
        made.address = align_up(end_with_gap(&memory->allocations[end]), alignment);
        first = end + 1;
    }
    if (end_with_gap(&made) > DEVICE_MEMORY_START + memory->span_bytes)
        return 0;
    insert(memory, made, first, end);
    *start = made.address;
    memory->used_bytes[made.kind] += made.bytes;
    return made.address;
}

uint64_t device_memory_allocate(DeviceMemory *memory, uint64_t bytes, MemoryKind kind)
{
    return place(memory, (Allocation){.bytes = bytes, .kind = kind}, alignment_of(kind));
}

uint64_t device_memory_reserve(DeviceMemory *memory, uint64_t room_bytes, uint64_t alignment)
{
    return place(memory, (Allocation){.kind = MEMORY_DEVICE, .room_bytes = max_u64(room_bytes, 1)},
                 max_u64(alignment, DEVICE_ALIGNMENT));
}

Allocation *device_memory_reservation(DeviceMemory *memory, uint64_t address)
{
    const Allocation *found = device_memory_below(memory, address);
    return found && found->address == address && found->room_bytes
               ? memory->allocations + (found - memory->allocations)
               : NULL;
}

static bool are_runs_of(MemoryRun whole, const MemoryRun *runs, size_t count)
{
    uint64_t earliest = whole.address, end = whole.address + whole.bytes;
    for (const MemoryRun *run = runs; run < runs + count; run++) {
        if (run->address < earliest || run->address >= end || run->bytes - 1 >= end - run->address)
            return false;
        earliest = run->address + run->bytes + 1;
    }
    return true;
}

bool device_memory_set_runs(DeviceMemory *memory, MemoryRun whole, const MemoryRun *runs, size_t count)
{
    const Allocation *found = device_memory_reservation(memory, whole.address);
    size_t first = found ? (size_t)(found - memory->allocations) : memory->count, past = first;
    uint64_t end = whole.address;
    while (past < memory->count && memory->allocations[past].address == end &&
           memory->allocations[past].room_bytes)
        end += memory->allocations[past++].room_bytes;
    if (past == first || end - whole.address != whole.bytes || !are_runs_of(whole, runs, count))
        return false;
    size_t empty = !count || runs->address != whole.address, total = empty + count;
    memory->allocations =
        alloc_reserve(memory->allocations, &memory->capacity, memory->count + total, sizeof(Allocation));
    memmove(memory->allocations + first + total, memory->allocations + past,
            (memory->count - past) * sizeof(Allocation));
    memory->count += total - (past - first);
    for (size_t i = total; i--; end = memory->allocations[first + i].address) {
        MemoryRun run = i < empty ? (MemoryRun){whole.address, 0} : runs[i - empty];
        memory->allocations[first + i] =
            (Allocation){run.address, run.bytes, MEMORY_DEVICE, .room_bytes = end - run.address};
    }
    return true;
}

/* Searches go back for the room that it leaves, unless it is too small for them. */
static void mark_freed(DeviceMemory *memory, Allocation *allocation)
{
    device_memory_zero(memory, allocation->address, extent_of(allocation));
    memory->used_bytes[allocation->kind] -= allocation->room_bytes ? 0 : allocation->bytes;
    const Allocation *above = allocation + 1,
                     *below = allocation == memory->allocations ? NULL : allocation - 1;
    bool is_alone = above < memory->allocations + memory->count && above->kind != MEMORY_FREED && below &&
                    below->kind != MEMORY_FREED;
    uint64_t start = is_alone ? end_with_gap(below) : DEVICE_MEMORY_START;
    for (size_t passed = 0; !is_alone && below && passed < MOST_FREED_MOVED; passed++) {
        start = below->kind == MEMORY_FREED ? below->address : end_with_gap(below);
        below = below->kind == MEMORY_FREED && below != memory->allocations ? below - 1 : NULL;
    }
    size_t classes = is_alone ? size_class_of(above->address - below->address - extent_of(below)) + 1
                              : MEMORY_SIZE_CLASSES;
    for (size_t kind = 0; kind <= MEMORY_HEAP; kind++) {
        for (size_t size_class = 0; size_class < classes; size_class++)
            memory->search_starts[kind][size_class] = min_u64(memory->search_starts[kind][size_class], start);
    }
    *allocation = (Allocation){.address = allocation->address, .kind = MEMORY_FREED};
    memory->freed_count++;
}

void device_memory_release(DeviceMemory *memory, const Allocation *allocation)
{
    mark_freed(memory, memory->allocations + (allocation - memory->allocations));
    if (memory->freed_count > memory->count / 2)
        drop_freed(memory);
}

void device_memory_release_if(DeviceMemory *memory,
                              bool (*goes)(const void *context, const Allocation *allocation),
                              const void *context)
{
    for (Allocation *allocation = memory->allocations; allocation < memory->allocations + memory->count;
         allocation++) {
        if (allocation->kind != MEMORY_FREED && goes(context, allocation))
            mark_freed(memory, allocation);
    }
    drop_freed(memory);
}

void device_memory_restore(DeviceMemory *memory, Allocation allocation)
{
    memory->allocations =
        alloc_reserve(memory->allocations, &memory->capacity, memory->count + 1, sizeof allocation);
    memory->allocations[memory->count++] = allocation;
    memory->used_bytes[allocation.kind] += allocation.bytes;
}

static int by_address(const void *left, const void *right)
{
    const Allocation *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

bool device_memory_sort(DeviceMemory *memory)
{
    if (memory->count)
        qsort(memory->allocations, memory->count, sizeof(Allocation), by_address);
    for (size_t i = 1; i < memory->count; i++) {
        if (end_with_gap(&memory->allocations[i - 1]) > memory->allocations[i].address)
            return false;
    }
    return true;
}
