/* The file behind the device's memory. An address is at its own place in it, unless an alias says otherwise.
 */
#include "isa/exec/device_memory.h"

#include "base/alloc.h"
#include "base/numeric.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The first that ends above the address. */
static size_t alias_from(const DeviceMemory *memory, uint64_t address)
{
    size_t low = 0;
    for (size_t high = memory->alias_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (memory->aliases[middle].address + memory->aliases[middle].bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Shortens `bytes` to what lies in one piece there. */
static off_t place_in_file(const DeviceMemory *memory, uint64_t address, uint64_t *bytes)
{
    size_t index = alias_from(memory, address);
    if (index < memory->alias_count) {
        const MemoryAlias *alias = &memory->aliases[index];
        bool is_inside = alias->address <= address;
        *bytes = min_u64(*bytes, alias->address + (is_inside ? alias->bytes : 0) - address);
        address += is_inside ? alias->home - alias->address : 0;
    }
    return (off_t)(address - DEVICE_MEMORY_START);
}

static bool is_in_span(const DeviceMemory *memory, uint64_t address, uint64_t bytes)
{
    return bytes <= memory->span_bytes && address - DEVICE_MEMORY_START <= memory->span_bytes - bytes;
}

bool device_memory_alias(DeviceMemory *memory, MemoryAlias alias)
{
    size_t index = alias_from(memory, alias.address);
    MemoryAlias next =
        index < memory->alias_count ? memory->aliases[index] : (MemoryAlias){.address = UINT64_MAX};
    bool removes = alias.home == alias.address;
    if (!is_in_span(memory, alias.address, alias.bytes) || !is_in_span(memory, alias.home, alias.bytes) ||
        (removes ? next.address != alias.address || next.bytes != alias.bytes
                 : next.address < alias.address + alias.bytes) ||
        mmap(device_memory_at(memory, alias.address), alias.bytes, PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_FIXED | MAP_NORESERVE, memory->descriptor,
             (off_t)(alias.home - DEVICE_MEMORY_START)) == MAP_FAILED)
        return false;
    memory->aliases =
        alloc_reserve(memory->aliases, &memory->alias_capacity, memory->alias_count + 1, sizeof alias);
    MemoryAlias *at = memory->aliases + index;
    if (removes) {
        memmove(at, at + 1, (--memory->alias_count - index) * sizeof alias);
    } else {
        memmove(at + 1, at, (memory->alias_count++ - index) * sizeof alias);
        *at = alias;
    }
    return true;
}

void device_memory_zero(const DeviceMemory *memory, uint64_t address, uint64_t bytes)
{
    for (uint64_t piece = bytes; bytes; address += piece, piece = bytes -= piece) {
        off_t place = place_in_file(memory, address, &piece);
        if (piece < (uint64_t)getpagesize() || memory->mapping == MAPPED_PRIVATELY ||
            fallocate(memory->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, place, (off_t)piece) !=
                0)
            memset(device_memory_at(memory, address), 0, piece);
    }
}

bool device_memory_read(const DeviceMemory *memory, uint64_t address, size_t bytes, uint8_t *out)
{
    bool has_data = false;
    for (uint64_t done = 0, piece = bytes; done < bytes; done += piece, piece = bytes - done) {
        off_t place = place_in_file(memory, address + done, &piece);
        bool is_read = (uint64_t)lseek(memory->descriptor, place, SEEK_DATA) < (uint64_t)place + piece &&
                       pread(memory->descriptor, out + done, piece, place) == (ssize_t)piece;
        if (!is_read && piece < bytes)
            memset(out + done, 0, piece);
        has_data |= is_read;
    }
    return has_data;
}
