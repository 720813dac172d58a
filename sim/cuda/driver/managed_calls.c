#include "sim/cuda/driver/managed_calls.h"

#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/managed.h"
#include "sim/cuda/driver/memory.h"
#include "sim/cuda/driver/streams.h"

enum { ATTACH_GLOBAL = 1, ATTACH_HOST = 2, ATTACH_SINGLE = 4 };
enum { CPU_ORDINAL = -1, NO_ORDINAL = -2 };
/* CUmemLocationType */
enum { AT_NOWHERE, AT_DEVICE, AT_HOST, AT_NUMA_NODE, AT_OWN_NUMA_NODE };
/* CUmem_advise */
enum {
    SET_READ_MOSTLY = 1,
    UNSET_READ_MOSTLY,
    SET_PREFERRED,
    UNSET_PREFERRED,
    SET_ACCESSED_BY,
    UNSET_ACCESSED_BY
};
/* CUmem_range_attribute */
enum {
    RANGE_READ_MOSTLY = 1,
    RANGE_PREFERRED,
    RANGE_ACCESSED_BY,
    RANGE_PREFETCHED,
    RANGE_PREFERRED_TYPE,
    RANGE_PREFERRED_ID,
    RANGE_PREFETCHED_TYPE,
    RANGE_PREFETCHED_ID
};

static RuntimeRequest about(RequestKind kind, uint64_t address, size_t bytes, uint32_t id)
{
    return (RuntimeRequest){.kind = kind, .id = id, .copy = {.to = address, .width = bytes}};
}

static CudaStatus manage(uint64_t address, size_t bytes, ManagedAction action, Order order)
{
    RuntimeRequest request = about(REQUEST_MANAGE, address, bytes, action);
    request.order = order;
    managed_report_touches();
    return smsim_call(request, NULL);
}

static CudaStatus manage_in(Stream *stream, uint64_t address, size_t bytes, ManagedAction action)
{
    Order order;
    CudaStatus status = context_check();
    status = status ? status : smsim_stream_order(stream, false, &order);
    return status ? status : manage(address, bytes, action, order);
}

CudaStatus cuMemAllocManaged(uint64_t *address, size_t bytes, unsigned flags)
{
    CudaStatus status = context_check();
    if (!status && (!address || !bytes || (flags != ATTACH_GLOBAL && flags != ATTACH_HOST)))
        status = CUDA_INVALID_VALUE;
    status = status ? status : memory_allocate(address, bytes, KIND_MANAGED, flags);
    if (status)
        return status;
    managed_note_allocation();
    return flags == ATTACH_HOST
               ? manage(*address, bytes, MANAGED_ATTACH_TO_HOST, (Order){.ordering = AFTER_NOTHING})
               : CUDA_SUCCESS;
}

WITH_PER_THREAD_VARIANT(cuStreamAttachMemAsync, _ptsz,
                        (Stream * stream, uint64_t address, size_t bytes, unsigned flags), stream, address,
                        bytes, flags)
{
    if (flags != ATTACH_GLOBAL && flags != ATTACH_HOST && flags != ATTACH_SINGLE)
        return CUDA_INVALID_VALUE;
    const StreamState *state = stream_state(stream);
    if (flags == ATTACH_SINGLE && state && !state->id)
        return CUDA_INVALID_VALUE;
    return manage_in(stream, address, bytes,
                     flags == ATTACH_HOST ? MANAGED_ATTACH_TO_HOST : MANAGED_ATTACH_TO_DEVICE);
}

static ManagedLocation location_of(int ordinal)
{
    return (ManagedLocation){ordinal == CPU_ORDINAL ? AT_HOST : AT_DEVICE, ordinal};
}

/* A device is a valid location only if it can take page faults. The host has a single NUMA node. */
static CudaStatus check_location(ManagedLocation location)
{
    if (location.type < AT_DEVICE || location.type > AT_OWN_NUMA_NODE ||
        (location.type == AT_NUMA_NODE && location.id))
        return CUDA_INVALID_VALUE;
    bool can_fault = smsim_device()->attributes[ATTRIBUTE_CONCURRENT_MANAGED_ACCESS];
    return location.type == AT_DEVICE && (location.id || !can_fault) ? CUDA_INVALID_DEVICE : CUDA_SUCCESS;
}

CudaStatus cuMemAdvise_v2(uint64_t address, size_t bytes, unsigned advice, ManagedLocation location)
{
    CudaStatus status = context_check();
    if (!status && (advice < SET_READ_MOSTLY || advice > UNSET_ACCESSED_BY ||
                    (advice >= SET_ACCESSED_BY && location.type > AT_HOST)))
        status = CUDA_INVALID_VALUE;
    if (!status && (advice == SET_PREFERRED || advice >= SET_ACCESSED_BY))
        status = check_location(location);
    if (status)
        return status;
    bool on_device = location.type == AT_DEVICE;
    uint32_t accessor = on_device ? ADVISED_ACCESS_BY_DEVICE : ADVISED_ACCESS_BY_HOST;
    uint32_t changed = advice <= UNSET_READ_MOSTLY ? ADVISED_READ_MOSTLY
                       : advice <= UNSET_PREFERRED ? ADVISED_DEVICE | ADVISED_HOST
                                                   : accessor;
    uint32_t set = advice == SET_PREFERRED ? (on_device ? ADVISED_DEVICE : ADVISED_HOST)
                   : advice == SET_READ_MOSTLY || advice == SET_ACCESSED_BY ? changed
                                                                            : 0;
    RuntimeRequest request = about(REQUEST_ADVISE, address, bytes, set);
    request.value = changed;
    managed_report_touches();
    return smsim_call(request, NULL);
}

CudaStatus cuMemAdvise(uint64_t address, size_t bytes, unsigned advice, int ordinal)
{
    return cuMemAdvise_v2(address, bytes, advice, location_of(ordinal));
}

static int ordinal_of(bool on_device, bool on_host)
{
    return on_device ? 0 : on_host ? CPU_ORDINAL : NO_ORDINAL;
}

static CudaStatus give_attribute(int *data, size_t size, unsigned attribute, uint64_t advice)
{
    if (!data || !size || size % sizeof(int) || (size != sizeof(int) && attribute != RANGE_ACCESSED_BY))
        return CUDA_INVALID_VALUE;
    int ordinal = attribute == RANGE_PREFETCHED || attribute >= RANGE_PREFETCHED_TYPE
                      ? ordinal_of(advice & PREFETCHED_TO_DEVICE, advice & PREFETCHED_TO_HOST)
                      : ordinal_of(advice & ADVISED_DEVICE, advice & ADVISED_HOST);
    switch (attribute) {
    case RANGE_READ_MOSTLY: return GIVE(data, (advice & ADVISED_READ_MOSTLY) != 0);
    case RANGE_PREFERRED:
    case RANGE_PREFERRED_ID:
    case RANGE_PREFETCHED:
    case RANGE_PREFETCHED_ID: return GIVE(data, ordinal);
    case RANGE_PREFERRED_TYPE:
    case RANGE_PREFETCHED_TYPE:
        return GIVE(data, ordinal == NO_ORDINAL ? AT_NOWHERE : location_of(ordinal).type);
    case RANGE_ACCESSED_BY:
        for (size_t i = 0; i < size / sizeof(int); i++) {
            data[i] = ordinal_of(advice & ADVISED_ACCESS_BY_DEVICE, advice & ADVISED_ACCESS_BY_HOST);
            advice &= ~(uint64_t)(data[i] == 0 ? ADVISED_ACCESS_BY_DEVICE : ADVISED_ACCESS_BY_HOST);
        }
        return CUDA_SUCCESS;
    default: return CUDA_INVALID_VALUE;
    }
}

CudaStatus cuMemRangeGetAttributes(void **data, const size_t *sizes, const unsigned *attributes, size_t count,
                                   uint64_t address, size_t bytes)
{
    RuntimeReply reply = {0};
    CudaStatus status = context_check();
    if (!status && (!data || !sizes || !attributes || !count))
        status = CUDA_INVALID_VALUE;
    status = status ? status : smsim_call(about(REQUEST_ADVICE, address, bytes, 0), &reply);
    for (size_t i = 0; i < count && !status; i++)
        status = give_attribute(data[i], sizes[i], attributes[i], reply.value);
    return status;
}

CudaStatus cuMemRangeGetAttribute(void *data, size_t size, unsigned attribute, uint64_t address, size_t bytes)
{
    return cuMemRangeGetAttributes(&data, &size, &attribute, 1, address, bytes);
}

WITH_PER_THREAD_VARIANT(cuMemPrefetchAsync_v2, _ptsz,
                        (uint64_t address, size_t bytes, ManagedLocation to, unsigned flags, Stream *stream),
                        address, bytes, to, flags, stream)
{
    CudaStatus status = flags ? CUDA_INVALID_VALUE : check_location(to);
    return status ? status
                  : manage_in(stream, address, bytes,
                              to.type == AT_DEVICE ? MANAGED_PREFETCH_TO_DEVICE : MANAGED_PREFETCH_TO_HOST);
}

WITH_PER_THREAD_VARIANT(cuMemPrefetchAsync, _ptsz,
                        (uint64_t address, size_t bytes, int ordinal, Stream *stream), address, bytes,
                        ordinal, stream)
{
    return cuMemPrefetchAsync_v2(address, bytes, location_of(ordinal), 0, stream);
}

/* Checks every range first, so that an invalid batch does nothing. */
static CudaStatus check_batch DISCARD_BATCH_PARAMETERS
{
    CudaStatus status = context_check();
    status = status ? status : smsim_stream_check(stream);
    if (!status && (!addresses || !sizes || !count || flags))
        status = CUDA_INVALID_VALUE;
    status = status ? status : check_location(location_of(0));
    for (size_t i = 0; i < count && !status; i++)
        status = smsim_call(about(REQUEST_ADVICE, addresses[i], sizes[i], 0), NULL);
    return status;
}

static CudaStatus check_prefetch_batch PREFETCH_BATCH_PARAMETERS
{
    CudaStatus status = check_batch(DISCARD_BATCH_ARGUMENTS);
    if (!status && (!locations || !firsts || !location_count))
        status = CUDA_INVALID_VALUE;
    for (size_t i = 0; i < location_count && !status; i++) {
        bool is_in_order = i ? firsts[i] > firsts[i - 1] && firsts[i] < count : firsts[i] == 0;
        status = is_in_order ? check_location(locations[i]) : CUDA_INVALID_VALUE;
    }
    return status;
}

WITH_PER_THREAD_VARIANT(cuMemDiscardBatchAsync, _ptsz, DISCARD_BATCH_PARAMETERS, DISCARD_BATCH_ARGUMENTS)
{
    CudaStatus status = check_batch(DISCARD_BATCH_ARGUMENTS);
    for (size_t i = 0; i < count && !status; i++)
        status = manage_in(stream, addresses[i], sizes[i], MANAGED_DISCARD);
    return status;
}

WITH_PER_THREAD_VARIANT(cuMemPrefetchBatchAsync, _ptsz, PREFETCH_BATCH_PARAMETERS, PREFETCH_BATCH_ARGUMENTS)
{
    CudaStatus status = check_prefetch_batch(PREFETCH_BATCH_ARGUMENTS);
    for (size_t i = 0, location = 0; i < count && !status; i++) {
        location += location + 1 < location_count && firsts[location + 1] == i;
        status = cuMemPrefetchAsync_v2(addresses[i], sizes[i], locations[location], 0, stream);
    }
    return status;
}

WITH_PER_THREAD_VARIANT(cuMemDiscardAndPrefetchBatchAsync, _ptsz, PREFETCH_BATCH_PARAMETERS,
                        PREFETCH_BATCH_ARGUMENTS)
{
    CudaStatus status = check_prefetch_batch(PREFETCH_BATCH_ARGUMENTS);
    status = status ? status : cuMemDiscardBatchAsync(DISCARD_BATCH_ARGUMENTS);
    return status ? status : cuMemPrefetchBatchAsync(PREFETCH_BATCH_ARGUMENTS);
}

CudaStatus cuCtxResetPersistingL2Cache(void)
{
    CudaStatus status = context_check();
    return status ? status : smsim_call((RuntimeRequest){.kind = REQUEST_RESET_PERSISTING}, NULL);
}
