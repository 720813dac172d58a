/* Requests about memory. */
#include "sim/cuda/device/session_state.h"

#include <unistd.h>

_Static_assert(sizeof(AddressRun) == sizeof(MemoryRun), "the protocol's runs");

uint64_t memory_taken_bytes(const Session *session)
{
    return session->device.memory.used_bytes[MEMORY_DEVICE] + session->memory.charged_bytes;
}

static uint64_t free_bytes(const Session *session)
{
    uint64_t total = session->child.greeting.total_bytes;
    return total - min_u64(total, memory_taken_bytes(session));
}

CudaStatus serve_free_bytes(Session *session)
{
    session_note_fact(session, FACT_MEMORY_BYTES);
    session->reply.bytes = free_bytes(session);
    return CUDA_SUCCESS;
}

/* Also notes what the answer depended on, as a recording applies to another GPU only if that would answer
 * alike. */
static bool has_room_for(Session *session, uint64_t bytes)
{
    Observations *observations = &session->setup.workload->observations;
    if (bytes > free_bytes(session)) {
        session_note_fact(session, FACT_MEMORY_BYTES);
        return false;
    }
    observations->most_allocated_bytes =
        max_u64(observations->most_allocated_bytes, memory_taken_bytes(session) + bytes);
    return true;
}

static CudaStatus give_address(Session *session, uint64_t address)
{
    uint64_t span_bytes = session->device.memory.span_bytes;
    if (!address && span_bytes < session->child.greeting.total_bytes)
        warnings_add(
            &session->setup.workload->warnings, place_of(session->setup.input),
            "an allocation was refused, as `ulimit -f` or `ulimit -v` holds the device's memory to %s MiB",
            grouped(span_bytes >> 20).text);
    if (address)
        *map_slot(&session->memory.owners, address) = session_peer(session);
    session->reply.value = address;
    return address ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY;
}

CudaStatus serve_allocate(Session *session)
{
    const RuntimeRequest *request = &session->request;
    DeviceMemory *memory = &session->device.memory;
    if (request->id > KIND_MANAGED)
        return CUDA_INVALID_VALUE;
    if (request->id == KIND_DEVICE && !has_room_for(session, request->value))
        return CUDA_OUT_OF_MEMORY;
    uint64_t address = device_memory_allocate(memory, request->value, (MemoryKind)request->id);
    if (address)
        transfers_note_allocation(session, device_memory_below(memory, address));
    if (request->id == KIND_DEVICE)
        check_note_allocation(session->device.checker, address, request->value);
    return give_address(session, address);
}

CudaStatus serve_free(Session *session)
{
    DeviceMemory *memory = &session->device.memory;
    const Allocation *found = device_memory_below(memory, session->request.value);
    if (!found || found->address != session->request.value || found->kind > MEMORY_MANAGED ||
        found->room_bytes)
        return CUDA_INVALID_VALUE;
    if (session_wait_for_earlier_work(session)) {
        *map_slot(&session->memory.owners, found->address) = 0;
        transfers_note_release(session, found);
        check_forget_allocation(session->device.checker, memory, found->address);
        device_memory_release(memory, found);
    }
    return CUDA_SUCCESS;
}

uint32_t memory_kind_of(const Allocation *allocation)
{
    return !allocation ? KIND_NONE : allocation->kind > MEMORY_MANAGED ? KIND_DEVICE : allocation->kind;
}

CudaStatus serve_describe(Session *session)
{
    const Allocation *found = device_memory_find(&session->device.memory, session->request.value, 1);
    Described described = {{found ? found->address : 0, found ? found->bytes : 0}, memory_kind_of(found)};
    bytes_add(&session->reply_payload, &described, sizeof described);
    return CUDA_SUCCESS;
}

static uint64_t *charge_of(MemoryState *memory, uint32_t peer)
{
    if (peer >= memory->peer_count)
        memory->charged_to_peers = alloc_resize(memory->charged_to_peers, peer + 1, sizeof(uint64_t));
    while (peer >= memory->peer_count)
        memory->charged_to_peers[memory->peer_count++] = 0;
    return &memory->charged_to_peers[peer];
}

CudaStatus serve_charge(Session *session)
{
    uint64_t *charged = charge_of(&session->memory, session_peer(session));
    uint64_t bytes = session->request.value;
    if ((int64_t)bytes > 0 && !has_room_for(session, bytes))
        return CUDA_OUT_OF_MEMORY;
    if ((int64_t)bytes < 0 && -bytes > *charged)
        return CUDA_INVALID_VALUE;
    *charged += bytes;
    session->memory.charged_bytes += bytes;
    return CUDA_SUCCESS;
}

CudaStatus serve_reserve(Session *session)
{
    const RuntimeRequest *request = &session->request;
    return give_address(
        session, device_memory_reserve(&session->device.memory, request->value, 1ULL << (request->id & 63)));
}

CudaStatus serve_unreserve(Session *session)
{
    Allocation *range = device_memory_reservation(&session->device.memory, session->request.value);
    if (!range)
        return CUDA_INVALID_VALUE;
    range->is_given_up = true;
    if (!range->uses)
        device_memory_release(&session->device.memory, range);
    return CUDA_SUCCESS;
}

/* The request's payload as a list of runs. NULL if the list is empty. */
static const MemoryRun *runs_of(const Session *session, size_t *count)
{
    *count = session->request.payload_bytes / sizeof(MemoryRun);
    return *count ? (const MemoryRun *)session->payload.data : NULL;
}

/* Makes a reserved range usable. If an earlier use of it has not finished yet, the larger of the two sizes is
 * the bound. */
CudaStatus serve_back(Session *session)
{
    const MemoryRun *run = runs_of(session, &(size_t){0});
    Allocation *range = run ? device_memory_reservation(&session->device.memory, run->address) : NULL;
    if (!range || run->bytes > range->room_bytes)
        return CUDA_INVALID_VALUE;
    if (range->uses)
        check_forget_allocation(session->device.checker, &session->device.memory, range->address);
    else
        check_note_allocation(session->device.checker, range->address, run->bytes);
    range->bytes = max_u64(range->bytes, run->bytes);
    range->uses++;
    return CUDA_SUCCESS;
}

static double end_use(Session *session, const Finish *finish)
{
    DeviceMemory *memory = &session->device.memory;
    Allocation *range = device_memory_reservation(memory, *(const uint64_t *)finish->data);
    if (!range || !range->uses || --range->uses)
        return 0;
    check_forget_allocation(session->device.checker, memory, range->address);
    device_memory_zero(memory, range->address, range->bytes);
    range->bytes = 0;
    if (range->is_given_up)
        device_memory_release(memory, range);
    return 0;
}

CudaStatus serve_unback(Session *session)
{
    const Allocation *range = device_memory_reservation(&session->device.memory, session->request.value);
    if (!range || !range->uses)
        return CUDA_INVALID_VALUE;
    uint64_t *address = alloc_uninitialised(1, sizeof *address);
    *address = range->address;
    session_add(session, (Command){.kind = COMMAND_MARKER}, session->request.order,
                (Effect){.finish = end_use, .data = address});
    return CUDA_SUCCESS;
}

CudaStatus serve_finished(Session *session)
{
    const uint64_t *commands = (const uint64_t *)session->payload.data;
    for (size_t i = 0; i < session->request.payload_bytes / sizeof *commands; i++) {
        bool has_finished =
            commands[i] - 1 >= session->setup.workload->count || session_has_finished(session, commands[i]);
        bytes_add(&session->reply_payload, &has_finished, sizeof has_finished);
    }
    return CUDA_SUCCESS;
}

CudaStatus serve_set_runs(Session *session)
{
    size_t count = 0;
    const MemoryRun *runs = runs_of(session, &count);
    return runs && device_memory_set_runs(&session->device.memory, runs[0], runs + 1, count - 1)
               ? CUDA_SUCCESS
               : CUDA_INVALID_VALUE;
}

/* Whether the memory is already mapped at another address. An alias of a single page does not count: two host
 * registrations may share a page without sharing any bytes. */
static bool maps_memory_again(const DeviceMemory *memory, MemoryAlias alias)
{
    for (size_t i = 0; i < memory->alias_count && alias.bytes > (uint64_t)getpagesize(); i++) {
        const MemoryAlias *other = &memory->aliases[i];
        if (other->home < alias.home + alias.bytes && alias.home < other->home + other->bytes)
            return true;
    }
    return false;
}

CudaStatus serve_alias(Session *session)
{
    const MemoryRun *run = runs_of(session, &(size_t){0});
    if (!run)
        return CUDA_INVALID_VALUE;
    MemoryAlias alias = {run->address, run->bytes, session->request.value};
    if (session->recorder && maps_memory_again(&session->device.memory, alias))
        warnings_add(
            &session->setup.workload->warnings, place_of(session->setup.input),
            "the program maps the same memory at two addresses. A replay takes them for two pieces of "
            "memory, which matters if one kernel writes through one and reads through the other");
    return device_memory_alias(&session->device.memory, alias) ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY;
}

static bool is_the_programs_own(const void *session, const Allocation *allocation)
{
    return !code_owns(session, allocation);
}

/* What no process asked for, such as the kernels' heap, goes only if no other process could be using it. */
static bool is_a_contexts_own(const void *context, const Allocation *allocation)
{
    const Session *session = context;
    return !allocation->room_bytes && is_the_programs_own(session, allocation) &&
           (session->child.peer_count == 1 ||
            map_get(&session->memory.owners, allocation->address) == session_peer(session));
}

void memory_reset(Session *session)
{
    check_forget_allocations(session->device.checker);
    device_memory_release_if(&session->device.memory, is_a_contexts_own, session);
}

static bool is_an_orphan(const void *context, const Allocation *allocation)
{
    const Session *session = context;
    uint32_t owner = allocation ? map_get(&session->memory.owners, allocation->address) : 0;
    return owner && !child_has_peer(&session->child, owner) && is_the_programs_own(session, allocation);
}

static void undo_alias(DeviceMemory *memory, MemoryAlias alias)
{
    device_memory_alias(memory, (MemoryAlias){alias.address, alias.bytes, alias.address});
}

void memory_drop_orphans(Session *session)
{
    DeviceMemory *memory = &session->device.memory;
    check_forget_allocations(session->device.checker);
    for (size_t i = memory->alias_count; i--;) {
        if (is_an_orphan(session, device_memory_below(memory, memory->aliases[i].address)))
            undo_alias(memory, memory->aliases[i]);
    }
    for (size_t i = 0; i < memory->count; i++) {
        if (memory->allocations[i].kind != MEMORY_FREED && is_an_orphan(session, &memory->allocations[i]))
            transfers_note_release(session, &memory->allocations[i]);
    }
    device_memory_release_if(memory, is_an_orphan, session);
    for (uint32_t peer = 1; peer < session->memory.peer_count; peer++) {
        if (child_has_peer(&session->child, peer))
            continue;
        session->memory.charged_bytes -= session->memory.charged_to_peers[peer];
        session->memory.charged_to_peers[peer] = 0;
    }
}

void memory_forget(Session *session)
{
    DeviceMemory *memory = &session->device.memory;
    check_forget_allocations(session->device.checker);
    for (size_t i = memory->alias_count; i--;)
        undo_alias(memory, memory->aliases[i]);
    device_memory_release_if(memory, is_the_programs_own, session);
    free(session->memory.charged_to_peers);
    map_free(&session->memory.owners);
    session->memory = (MemoryState){0};
}
