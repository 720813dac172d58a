/* The physical memory behind a handle has a "home" in the device's address space, which kernels cannot
 * access. A mapping is an alias of that home. For bounds checks, adjacent accessible mappings count as one
 * allocation. */
#include "sim/cuda/driver/virtual_memory.h"

#include "sim/cuda/driver/handles.h"
#include "sim/cuda/driver/memory.h"
#include "sim/cuda/driver/placement.h"
#include "sim/cuda/driver/streams.h"

#include <pthread.h>

enum { GRANULE_BYTES = 2 << 20, GRANULARITY_OPTIONS = 2, GENERIC_COMPRESSION = 1 };
/* Some addresses after each reservation are kept free, as a program may ask for them next to extend it. */
enum { SLACK_FACTOR = 7, SLACK_PART_OF_SPAN = 256 };

/* CUmemAllocationProp */
typedef struct {
    Placement placement;
    const void *windows_data;
    uint8_t compression;
    uint8_t other_flags[7];
} BlockProperties;

typedef struct {
    uint64_t home;
    uint64_t bytes;
    BlockProperties properties;
    unsigned long long id;
    unsigned handles;
    unsigned mappings;
    Handle entry;
} Block;

typedef struct {
    AddressRun run;
    Block *block;
    unsigned access;
} Mapping;

/* One reservation of smsim's, which holds one or more of the program's. */
typedef struct {
    AddressRun run;
    size_t reservations;
    Mapping *mappings; /* in order of address */
    size_t count;
} AddressSpace;

/* Consecutive mappings of one space. */
typedef struct {
    AddressSpace *space;
    size_t first, end;
} Mappings;

static unsigned long long last_block_id;
/* A change takes several calls to smsim, and each call releases the driver's lock. */
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

static CudaStatus begin_change(void)
{
    pthread_mutex_lock(&changing);
    return device_check(0) ? device_check(0) : smsim_lasting_error();
}

static CudaStatus end_change(CudaStatus status)
{
    pthread_mutex_unlock(&changing);
    return status;
}

static bool is_in_granules(uint64_t address, uint64_t bytes)
{
    return bytes && (address | bytes) % GRANULE_BYTES == 0 && address + bytes > address;
}

static uint64_t end_of(AddressRun run)
{
    return run.address + run.bytes;
}

static AddressSpace *space_at(uint64_t address)
{
    Buffer buffer = buffer_at(address);
    return buffer.use == BUFFER_RESERVED ? buffer.owner : NULL;
}

/* The index of the first mapping that ends above the address. */
static size_t mapping_from(const AddressSpace *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (end_of(space->mappings[middle].run) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_unmapped(const AddressSpace *space, AddressRun run)
{
    size_t next = mapping_from(space, run.address);
    return next == space->count || space->mappings[next].run.address >= end_of(run);
}

static const Mapping *mapping_at(uint64_t address)
{
    const AddressSpace *space = space_at(address);
    return space && !is_unmapped(space, (AddressRun){address, 1})
               ? &space->mappings[mapping_from(space, address)]
               : NULL;
}

/* Finds the mappings in the range. Fails unless they cover it exactly. */
static CudaStatus find_mappings(AddressRun run, Mappings *found)
{
    AddressSpace *space = is_in_granules(run.address, run.bytes) ? space_at(run.address) : NULL;
    if (!space)
        return CUDA_INVALID_VALUE;
    size_t first = mapping_from(space, run.address), end = first;
    uint64_t reached = run.address;
    while (reached < end_of(run) && end < space->count && space->mappings[end].run.address == reached)
        reached = end_of(space->mappings[end++].run);
    *found = (Mappings){space, first, end};
    return reached == end_of(run) ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
}

static CudaStatus send_usable_runs(const AddressSpace *space)
{
    AddressRun *runs = calloc(space->count + 1, sizeof *runs);
    if (!runs)
        return CUDA_OUT_OF_MEMORY;
    size_t last = 0;
    runs[0] = space->run;
    for (const Mapping *mapping = space->mappings; mapping < space->mappings + space->count; mapping++) {
        if (mapping->access && last && end_of(runs[last]) == mapping->run.address)
            runs[last].bytes += mapping->run.bytes;
        else if (mapping->access)
            runs[++last] = mapping->run;
    }
    RuntimeRequest request = {.kind = REQUEST_SET_RUNS, .payload_bytes = (last + 1) * sizeof *runs};
    CudaStatus status = smsim_call_with(request, runs, NULL, NULL);
    free(runs);
    return status;
}

static CudaStatus add_reservation(AddressSpace *space, AddressRun run)
{
    CudaStatus status = buffer_add((Buffer){run, BUFFER_RESERVED, KIND_DEVICE, .owner = space});
    space->reservations += !status;
    return status;
}

static CudaStatus reserve(uint64_t *address, uint64_t bytes, uint64_t alignment, uint64_t wish)
{
    AddressSpace *space = wish % alignment ? NULL : space_at(wish - 1);
    *address = wish;
    if (space && bytes <= end_of(space->run) - wish && !add_reservation(space, (AddressRun){wish, bytes}))
        return CUDA_SUCCESS;
    uint64_t span_bytes = smsim_device()->memory_span_bytes, most_slack = span_bytes / SLACK_PART_OF_SPAN;
    if (bytes > span_bytes || !(space = calloc(1, sizeof *space)))
        return CUDA_OUT_OF_MEMORY;
    space->run.bytes = bytes + (bytes * SLACK_FACTOR < most_slack ? bytes * SLACK_FACTOR : most_slack);
    CudaStatus status = range_reserve_aligned(&space->run.address, space->run.bytes, alignment);
    *address = space->run.address;
    status = status ? status : add_reservation(space, (AddressRun){*address, bytes});
    if (status)
        free(space);
    return status;
}

CudaStatus cuMemAddressReserve(uint64_t *address, size_t bytes, size_t alignment, uint64_t wish,
                               unsigned long long flags)
{
    CudaStatus status = begin_change();
    if (!status && (!address || flags || !is_in_granules(wish, bytes) || alignment & (alignment - 1)))
        status = CUDA_INVALID_VALUE;
    alignment = alignment < GRANULE_BYTES ? GRANULE_BYTES : alignment;
    return end_change(status ? status : reserve(address, bytes, alignment, wish));
}

static CudaStatus unreserve(AddressRun run)
{
    Buffer buffer = buffer_at(run.address);
    AddressSpace *space = buffer.owner;
    if (buffer.use != BUFFER_RESERVED || buffer.run.bytes != run.bytes || !is_unmapped(space, run) ||
        !buffer_take(run.address, BUFFER_RESERVED, &buffer))
        return CUDA_INVALID_VALUE;
    if (--space->reservations)
        return CUDA_SUCCESS;
    uint64_t start = space->run.address;
    free(space->mappings);
    free(space);
    return range_unreserve(start);
}

CudaStatus cuMemAddressFree(uint64_t address, size_t bytes)
{
    CudaStatus status = begin_change();
    return end_change(status ? status : unreserve((AddressRun){address, bytes}));
}

static CudaStatus check_properties(const BlockProperties *properties)
{
    return properties && properties->compression <= GENERIC_COMPRESSION
               ? placement_check(&properties->placement)
               : CUDA_INVALID_VALUE;
}

CudaStatus cuMemGetAllocationGranularity(size_t *bytes, const BlockProperties *properties, unsigned option)
{
    CudaStatus status = option < GRANULARITY_OPTIONS ? check_properties(properties) : CUDA_INVALID_VALUE;
    return status ? status : GIVE(bytes, GRANULE_BYTES);
}

static CudaStatus make_block(Block *block)
{
    CudaStatus status = block->bytes <= INT64_MAX ? memory_charge((int64_t)block->bytes) : CUDA_OUT_OF_MEMORY;
    if (status)
        return status;
    status = range_reserve_aligned(&block->home, block->bytes, GRANULE_BYTES);
    if (status)
        memory_charge(-(int64_t)block->bytes);
    return status;
}

static void drop_if_unused(Block *block)
{
    if (block->handles || block->mappings)
        return;
    handle_remove(&block->entry);
    range_unreserve(block->home);
    memory_charge(-(int64_t)block->bytes);
    free(block);
}

CudaStatus cuMemCreate(uint64_t *handle, size_t bytes, const BlockProperties *properties,
                       unsigned long long flags)
{
    CudaStatus status =
        handle && !flags && is_in_granules(0, bytes) ? check_properties(properties) : CUDA_INVALID_VALUE;
    Block *block = status ? NULL : malloc(sizeof *block);
    if (!block)
        return status ? status : CUDA_OUT_OF_MEMORY;
    *block = (Block){.bytes = bytes, .properties = *properties};
    status = make_block(block);
    if (status) {
        free(block);
        return status;
    }
    if (properties->compression)
        smsim_report_gap(GAP_NOT_TIMED, "the compression of memory");
    begin_change();
    block->id = ++last_block_id;
    block->handles = 1;
    handle_add(&block->entry, block, HANDLE_PHYSICAL_MEMORY, block);
    return end_change(GIVE(handle, (uint64_t)block));
}

/* Calls begin_change, so the caller must call end_change. */
static CudaStatus find_block(uint64_t handle, Block **block)
{
    CudaStatus status = begin_change();
    *block = handle_object(pointer_to(handle), HANDLE_PHYSICAL_MEMORY);
    return status ? status : *block && (*block)->handles ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
}

CudaStatus cuMemRelease(uint64_t handle)
{
    Block *block = NULL;
    CudaStatus status = find_block(handle, &block);
    if (!status) {
        block->handles--;
        drop_if_unused(block);
    }
    return end_change(status);
}

CudaStatus cuMemGetAllocationPropertiesFromHandle(BlockProperties *properties, uint64_t handle)
{
    Block *block = NULL;
    CudaStatus status = find_block(handle, &block);
    return end_change(status ? status : GIVE(properties, block->properties));
}

CudaStatus cuMemRetainAllocationHandle(uint64_t *handle, const void *address)
{
    CudaStatus status = begin_change();
    const Mapping *mapping = status || !handle ? NULL : mapping_at((uint64_t)address);
    if (!mapping)
        return end_change(status ? status : CUDA_INVALID_VALUE);
    mapping->block->handles++;
    *handle = (uint64_t)mapping->block;
    return end_change(CUDA_SUCCESS);
}

static bool is_reserved(const AddressSpace *space, AddressRun run)
{
    uint64_t reached = run.address;
    while (reached < end_of(run) && space_at(reached) == space)
        reached = end_of(buffer_at(reached).run);
    return reached >= end_of(run);
}

static CudaStatus map(AddressRun run, Block *block, uint64_t offset)
{
    AddressSpace *space = space_at(run.address);
    if (!space || !is_in_granules(run.address, run.bytes) || !is_in_granules(offset, run.bytes) ||
        offset + run.bytes > block->bytes || !is_reserved(space, run) || !is_unmapped(space, run))
        return CUDA_INVALID_VALUE;
    Mapping *grown = reallocarray(space->mappings, space->count + 1, sizeof *grown);
    space->mappings = grown ? grown : space->mappings;
    CudaStatus status = grown ? memory_alias(run, block->home + offset) : CUDA_OUT_OF_MEMORY;
    if (status)
        return status;
    size_t index = mapping_from(space, run.address);
    memmove(grown + index + 1, grown + index, (space->count++ - index) * sizeof *grown);
    grown[index] = (Mapping){run, block, ACCESS_NONE};
    block->mappings++;
    return CUDA_SUCCESS;
}

CudaStatus cuMemMap(uint64_t address, size_t bytes, size_t offset, uint64_t handle, unsigned long long flags)
{
    Block *block = NULL;
    CudaStatus status = find_block(handle, &block);
    return end_change(status  ? status
                      : flags ? CUDA_INVALID_VALUE
                              : map((AddressRun){address, bytes}, block, offset));
}

static CudaStatus unmap(Mappings found)
{
    AddressSpace *space = found.space;
    for (const Mapping *mapping = space->mappings + found.first; mapping < space->mappings + found.end;
         mapping++) {
        memory_alias(mapping->run, mapping->run.address);
        mapping->block->mappings--;
        drop_if_unused(mapping->block);
    }
    memmove(space->mappings + found.first, space->mappings + found.end,
            (space->count - found.end) * sizeof(Mapping));
    space->count -= found.end - found.first;
    return send_usable_runs(space);
}

CudaStatus cuMemUnmap(uint64_t address, size_t bytes)
{
    Mappings found;
    if (!device_check(0))
        smsim_synchronize();
    CudaStatus status = begin_change();
    status = status ? status : find_mappings((AddressRun){address, bytes}, &found);
    return end_change(status ? status : unmap(found));
}

CudaStatus cuMemSetAccess(uint64_t address, size_t bytes, const AccessRight *rights, size_t count)
{
    Mappings found;
    unsigned access = ACCESS_NONE;
    CudaStatus status = count ? rights_check(rights, count, &access) : CUDA_INVALID_VALUE;
    if (status || (access == ACCESS_NONE && (status = smsim_synchronize())))
        return status;
    status = begin_change();
    status = status ? status : find_mappings((AddressRun){address, bytes}, &found);
    if (status)
        return end_change(status);
    for (size_t i = found.first; i < found.end; i++)
        found.space->mappings[i].access = access;
    return end_change(send_usable_runs(found.space));
}

MappingFacts mapping_facts(uint64_t address)
{
    MappingFacts facts = {0};
    begin_change();
    const Mapping *mapping = mapping_at(address);
    if (mapping)
        facts = (MappingFacts){mapping->run, mapping->access,
                               mapping->block->properties.placement.handle_types, mapping->block->id};
    end_change(CUDA_SUCCESS);
    return facts;
}

CudaStatus cuMemGetAccess(unsigned long long *access, const MemoryPlace *place, uint64_t address)
{
    CudaStatus status = place_check(place);
    MappingFacts facts = mapping_facts(address);
    return status ? status : facts.run.bytes ? GIVE(access, facts.access) : CUDA_INVALID_VALUE;
}
