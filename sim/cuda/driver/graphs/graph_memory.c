#include "sim/cuda/driver/graphs/graph_memory.h"

#include "sim/cuda/driver/capture.h"
#include "sim/cuda/driver/memory.h"

#include <search.h>

/* CUgraphMem_attribute */
enum { USED_NOW, USED_AT_MOST, RESERVED_NOW, RESERVED_AT_MOST };
enum { GRANULE_BYTES = 2 << 20 };

struct GraphMemory {
    uint64_t address;
    size_t bytes;
    uint32_t shares; /* reference count: nodes, and one while it is allocated */
    bool is_allocated;
    uint64_t owner;            /* the id of the graph that allocates it */
    bool is_freed_by_owner;    /* since the owner's latest node that allocates it */
    size_t last_free;          /* the index of the node that frees it */
    uint64_t last_other_freer; /* the id of another graph with a node that frees it, or 0 */
};

/* smsim_lock guards these and every GraphMemory. Graphs keep the most memory that they have needed, until the
 * program trims it. */
static void *by_address;
static uint64_t allocated_bytes, kept_bytes;
static uint64_t high_marks[2]; /* of used and of reserved memory */

static int compare_addresses(const void *first, const void *second)
{
    uint64_t a = ((const GraphMemory *)first)->address, b = ((const GraphMemory *)second)->address;
    return (a > b) - (a < b);
}

GraphMemory *graph_memory_at(uint64_t address)
{
    smsim_lock();
    GraphMemory **place = tfind(&(GraphMemory){.address = address}, &by_address, compare_addresses);
    GraphMemory *memory = place ? *place : NULL;
    smsim_unlock();
    return memory;
}

uint64_t graph_memory_address(const GraphMemory *memory)
{
    return memory->address;
}

bool graph_memory_is_allocated(const GraphMemory *memory)
{
    return memory->is_allocated;
}

void graph_memory_share(GraphMemory *memory)
{
    smsim_lock();
    memory->shares++;
    smsim_unlock();
}

void graph_memory_drop(GraphMemory *memory)
{
    smsim_lock();
    bool is_last = !--memory->shares, is_reserved = is_last && graph_memory_at(memory->address) == memory;
    if (is_reserved)
        tdelete(memory, &by_address, compare_addresses);
    smsim_unlock();
    if (is_reserved)
        range_unreserve(memory->address);
    if (is_last)
        free(memory);
}

static GraphMemory *freed_before(const Graph *graph, const Edges *before, size_t bytes)
{
    uint64_t visit = 0;
    for (size_t i = graph->count; i-- > 0;) {
        const Node *node = graph->nodes[i];
        GraphMemory *memory = node->contents.memory;
        if (node->contents.type != NODE_FREE || memory->owner != graph->id || !memory->is_freed_by_owner ||
            memory->bytes < bytes || memory->bytes / 2 > bytes || memory->last_free != i)
            continue;
        visit = visit ? visit : graph_visit_before(before);
        if (node->visit == visit)
            return memory;
    }
    return NULL;
}

static CudaStatus reserve(const Graph *graph, size_t bytes, GraphMemory **memory)
{
    uint64_t address = 0;
    CudaStatus status = range_reserve(&address, bytes);
    if (status)
        return status;
    *memory = graph_allocate(1, sizeof **memory);
    **memory = (GraphMemory){.address = address, .bytes = bytes, .owner = graph->id};
    smsim_lock();
    graph_needs(tsearch(*memory, &by_address, compare_addresses));
    smsim_unlock();
    return CUDA_SUCCESS;
}

CudaStatus graph_memory_for_allocation(const Graph *graph, const Edges *before, size_t bytes,
                                       GraphMemory **memory)
{
    *memory = freed_before(graph, before, bytes);
    CudaStatus status = *memory ? CUDA_SUCCESS : reserve(graph, bytes, memory);
    if (status)
        return status;
    (*memory)->is_freed_by_owner = false;
    graph_memory_share(*memory);
    return CUDA_SUCCESS;
}

CudaStatus graph_memory_for_free(const Graph *graph, uint64_t address, GraphMemory **memory)
{
    GraphMemory *found = graph_memory_at(address);
    bool is_owner = found && found->owner == graph->id;
    if (!found || found->is_freed_by_owner || (is_owner && found->last_other_freer) ||
        found->last_other_freer == graph->id)
        return CUDA_INVALID_VALUE;
    if (is_owner) {
        found->is_freed_by_owner = true;
        found->last_free = graph->count;
    } else {
        found->last_other_freer = graph->id;
    }
    graph_memory_share(*memory = found);
    return CUDA_SUCCESS;
}

static uint64_t in_granules(uint64_t bytes)
{
    return (bytes + GRANULE_BYTES - 1) / GRANULE_BYTES * GRANULE_BYTES;
}

/* Charges the device for the memory that the allocations now need. With `trims`, it also gives back what they
 * no longer need. */
static CudaStatus settle(bool trims)
{
    smsim_lock();
    int64_t change = (int64_t)(in_granules(allocated_bytes) - kept_bytes);
    change = change > 0 || trims ? change : 0;
    kept_bytes += (uint64_t)change;
    smsim_unlock();
    CudaStatus status = change ? memory_charge(change) : CUDA_SUCCESS;
    smsim_lock();
    kept_bytes -= status ? (uint64_t)change : 0;
    for (size_t i = 0; i < 2; i++)
        high_marks[i] = kept_bytes > high_marks[i] ? kept_bytes : high_marks[i];
    smsim_unlock();
    return status;
}

static void set_allocated(GraphMemory *memory, bool is_allocated)
{
    smsim_lock();
    memory->is_allocated = is_allocated;
    allocated_bytes += is_allocated ? memory->bytes : -memory->bytes;
    smsim_unlock();
}

CudaStatus graph_memory_allocate(GraphMemory *memory)
{
    set_allocated(memory, true);
    CudaStatus status = settle(false);
    status = status ? status : range_back(memory->address, memory->bytes);
    if (status)
        set_allocated(memory, false);
    else
        graph_memory_share(memory);
    return status;
}

CudaStatus graph_memory_release(GraphMemory *memory, Order order, uint64_t *command)
{
    if (!memory->is_allocated)
        return CUDA_INVALID_VALUE;
    set_allocated(memory, false);
    CudaStatus status = range_release(memory->address, order, command);
    graph_memory_drop(memory);
    return status;
}

bool graph_memory_free(uint64_t address, CudaStatus *status)
{
    GraphMemory *memory = graph_memory_at(address);
    if (memory)
        *status =
            graph_memory_release(memory, (Order){.ordering = AFTER_ALL, .host_waits = true}, &(uint64_t){0});
    return memory;
}

/* The last context has ended, which has freed the addresses. The GraphMemory stays for as long as a graph
 * refers to it. */
static void forget(void *item)
{
    GraphMemory *memory = item;
    memory->shares -= memory->is_allocated;
    memory->is_allocated = false;
    if (!memory->shares)
        free(memory);
}

void graph_memory_reset(void)
{
    smsim_lock();
    tdestroy(by_address, forget);
    by_address = NULL;
    allocated_bytes = kept_bytes = high_marks[0] = high_marks[1] = 0;
    smsim_unlock();
}

CudaStatus cuDeviceGraphMemTrim(int device)
{
    CudaStatus status = device_check(device);
    return status ? status : settle(true);
}

CudaStatus cuDeviceGetGraphMemAttribute(int device, unsigned attribute, uint64_t *value)
{
    CudaStatus status = attribute > RESERVED_AT_MOST ? CUDA_INVALID_VALUE : device_check(device);
    return status ? status : GIVE(value, attribute % 2 ? high_marks[attribute / 2] : kept_bytes);
}

CudaStatus cuDeviceSetGraphMemAttribute(int device, unsigned attribute, const uint64_t *value)
{
    if ((attribute != USED_AT_MOST && attribute != RESERVED_AT_MOST) || !value || *value)
        return CUDA_INVALID_VALUE;
    CudaStatus status = device_check(device);
    if (!status)
        high_marks[attribute / 2] = 0;
    return status;
}
