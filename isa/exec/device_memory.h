/* The GPU's global memory: one range of addresses, the same on every run, and the allocations in it. */
#ifndef SMSIM_EXEC_DEVICE_MEMORY_H
#define SMSIM_EXEC_DEVICE_MEMORY_H

#include "base/error.h"

#define DEVICE_MEMORY_START 0x200000000000ULL

typedef enum {
    MEMORY_DEVICE,
    MEMORY_PINNED,
    MEMORY_MANAGED,
    MEMORY_INTERNAL,
    MEMORY_HEAP,
    MEMORY_FREED
} MemoryKind;
enum { MEMORY_SIZE_CLASSES = 40 };

typedef struct {
    uint64_t address;
    uint64_t bytes;
    MemoryKind kind;
    /* These are for a reservation: addresses that are set aside, of which the first `bytes` can be used. */
    uint64_t room_bytes;
    uint32_t uses;
    bool is_given_up; /* it goes with its last use */
} Allocation;

typedef struct {
    uint64_t address;
    uint64_t bytes;
} MemoryRun;

/* Whole pages that show the memory of other addresses. */
typedef struct {
    uint64_t address;
    uint64_t bytes;
    uint64_t home;
} MemoryAlias;

/* Writes to a private mapping never reach the file. */
typedef enum { MAPPED_SHARED, MAPPED_PRIVATELY } MemoryMapping;

typedef struct {
    MemoryMapping mapping;
    int descriptor; /* of the file behind it, which the simulated program maps too */
    uint8_t *host;
    uint64_t span_bytes;
    uint64_t used_bytes[MEMORY_HEAP + 1]; /* without reservations */
    /* In order of address. A freed one stays for a while, with no bytes, so that the others need not move. */
    Allocation *allocations;
    size_t count;
    size_t capacity;
    size_t freed_count;
    /* Where the search for room starts, by kind and by the power of two of the size. */
    uint64_t search_starts[MEMORY_HEAP + 1][MEMORY_SIZE_CLASSES];
    MemoryAlias *aliases; /* in order of address */
    size_t alias_count;
    size_t alias_capacity;
} DeviceMemory;

/* Close it whatever this returns. */
bool device_memory_open(DeviceMemory *memory, MemoryMapping mapping, SmsimError *error);
/* Makes a private, copy-on-write copy of the memory. Fails, with nothing to close, if the memory has aliases
 * or is such a copy itself. */
bool device_memory_fork(const DeviceMemory *memory, DeviceMemory *copy);
void device_memory_close(DeviceMemory *memory);

/* New memory holds zeros. Returns 0 if there is no room. */
uint64_t device_memory_allocate(DeviceMemory *memory, uint64_t bytes, MemoryKind kind);
void device_memory_zero(const DeviceMemory *memory, uint64_t address, uint64_t bytes);
void device_memory_release(DeviceMemory *memory, const Allocation *allocation);
/* Releases those for which `goes` is true. */
void device_memory_release_if(DeviceMemory *memory,
                              bool (*goes)(const void *context, const Allocation *allocation),
                              const void *context);

/* Like allocating, but none of it can be used yet. The alignment is a power of two, or 0. */
uint64_t device_memory_reserve(DeviceMemory *memory, uint64_t room_bytes, uint64_t alignment);
/* The reservation that starts there, or NULL. */
Allocation *device_memory_reservation(DeviceMemory *memory, uint64_t address);
/* Makes just these runs of a whole reservation usable. They are in order, and do not touch. Each becomes an
 * allocation whose room lasts until the next. Fails if the range or the runs are not as said. */
bool device_memory_set_runs(DeviceMemory *memory, MemoryRun whole, const MemoryRun *runs, size_t count);
/* Adds one or, if its home is its own address, removes it. */
bool device_memory_alias(DeviceMemory *memory, MemoryAlias alias);
/* Reads without having the system fill in untouched pages. Returns false if all were untouched. */
bool device_memory_read(const DeviceMemory *memory, uint64_t address, size_t bytes, uint8_t *out);

/* Puts back allocations at their earlier addresses, in any order. Then sort them, which fails if two overlap.
 */
void device_memory_restore(DeviceMemory *memory, Allocation allocation);
bool device_memory_sort(DeviceMemory *memory);

static inline uint8_t *device_memory_at(const DeviceMemory *memory, uint64_t address)
{
    return memory->host + (address - DEVICE_MEMORY_START);
}

/* The allocation's bit in a 64-bit set of allocations. Allocations can share a bit, so use it only where a
 * false positive is harmless. The bit is valid until any allocation is made or freed. */
static inline uint64_t device_memory_bit(const DeviceMemory *memory, const Allocation *allocation)
{
    return memory->alias_count ? 1 : (uint64_t)1 << (size_t)(allocation - memory->allocations) % 64;
}

/* The last allocation that starts at or below the address, or NULL. */
static inline const Allocation *device_memory_below(const DeviceMemory *memory, uint64_t address)
{
    size_t low = 0;
    for (size_t high = memory->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (memory->allocations[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &memory->allocations[low - 1] : NULL;
}

/* The allocation that holds the whole range, or NULL. */
static inline const Allocation *device_memory_find(const DeviceMemory *memory, uint64_t address,
                                                   uint64_t bytes)
{
    const Allocation *found = device_memory_below(memory, address);
    return found && bytes <= found->bytes && address - found->address <= found->bytes - bytes ? found : NULL;
}

#endif
