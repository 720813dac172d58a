/* The device's memory as it was when a launch began. Only the pages that have been written since are copied.
 */
#ifndef SMSIM_LIVE_MEMORY_BEFORE_H
#define SMSIM_LIVE_MEMORY_BEFORE_H

#include "base/bytes.h"
#include "base/map.h"
#include "isa/exec/device_memory.h"

typedef struct {
    const DeviceMemory *now;
    DeviceMemory then; /* with a list of allocations of its own */
    Map page_places;   /* in `pages`, plus one */
    Bytes pages;
    uint64_t latest_page;
    bool *was_touched; /* by allocation */
    const Allocation *latest_touched;
} MemoryBefore;

void memory_before_init(MemoryBefore *before, const DeviceMemory *memory);
void memory_before_free(MemoryBefore *before);

/* Call this before a write. A place outside the device's memory is passed over. */
void memory_before_keep(MemoryBefore *before, const uint8_t *place, uint64_t bytes);
void memory_before_touch(MemoryBefore *before, uint64_t address);

/* Returns false, and may leave `out` as it is, where all of it was zeros. */
bool memory_before_read(const MemoryBefore *before, uint64_t address, size_t bytes, uint8_t *out);

#endif
