/* What a program can ask about an address. */
#include "sim/cuda/driver/host_memory.h"
#include "sim/cuda/driver/memory.h"
#include "sim/cuda/driver/pools.h"
#include "sim/cuda/driver/virtual_memory.h"

enum { NO_DEVICE = -2, POINTER_ATTRIBUTES = POINTER_SUITS_DECOMPRESSION + 1 };

/* Its kind is KIND_NONE for an address that is reserved and not mapped. */
static Buffer look_up(uint64_t address, MappingFacts *mapping)
{
    Buffer buffer = buffer_describe(address);
    bool is_read_only = buffer.flags & REGISTERED_READ_ONLY;
    *mapping = (MappingFacts){buffer.run, is_read_only ? ACCESS_READ : ACCESS_READ_WRITE,
                              buffer.use == BUFFER_POOLED ? pool_handle_types(buffer.owner) : 0, buffer.id};
    if (buffer.use == BUFFER_RESERVED || buffer.use == BUFFER_NONE)
        *mapping = mapping_facts(address);
    buffer.kind = mapping->run.bytes ? buffer.kind : KIND_NONE;
    return buffer;
}

static uint64_t on_device(const Buffer *buffer, uint64_t address)
{
    if (buffer->use == BUFFER_REGISTERED)
        registration_share(address, &address);
    return buffer->kind == KIND_NONE ? 0 : address;
}

static uint64_t on_host(const Buffer *buffer, uint64_t address)
{
    if (buffer->use == BUFFER_OF_REGISTRATION)
        return (uint64_t)buffer->owner + (address - buffer->run.address);
    return buffer->kind == KIND_PINNED || buffer->kind == KIND_MANAGED ? address : 0;
}

static uint64_t attribute_of(const Buffer *buffer, const MappingFacts *mapping, unsigned attribute,
                             uint64_t address)
{
    switch (attribute) {
    case POINTER_CONTEXT: return (uint64_t)buffer->context;
    case POINTER_MEMORY_TYPE:
        return buffer->kind == KIND_NONE     ? 0
               : buffer->kind == KIND_PINNED ? MEMORY_TYPE_HOST
                                             : MEMORY_TYPE_DEVICE;
    case POINTER_ON_DEVICE: return on_device(buffer, address);
    case POINTER_ON_HOST: return on_host(buffer, address);
    case POINTER_SYNCS_MEMORY_OPERATIONS: return buffer->syncs_memory_operations;
    case POINTER_BUFFER_ID: return buffer->id;
    case POINTER_IS_MANAGED: return buffer->kind == KIND_MANAGED;
    case POINTER_DEVICE: return buffer->kind == KIND_NONE ? (uint64_t)NO_DEVICE : 0;
    case POINTER_RANGE_START: return buffer->run.address;
    case POINTER_RANGE_BYTES: return buffer->run.bytes;
    case POINTER_IS_MAPPED: return mapping->run.bytes != 0;
    case POINTER_HANDLE_TYPES: return mapping->handle_types;
    case POINTER_ACCESS: return mapping->access;
    case POINTER_POOL: return buffer->use == BUFFER_POOLED ? (uint64_t)buffer->owner : 0;
    case POINTER_MAPPING_BYTES: return mapping->run.bytes;
    case POINTER_MAPPING_START: return mapping->run.address;
    case POINTER_BLOCK_ID: return mapping->block_id;
    default: return 0;
    }
}

/* The size of an attribute's value; 0 for an unknown attribute. A boolean is an int. */
static size_t bytes_of(unsigned attribute)
{
    static const uint8_t sizes[POINTER_ATTRIBUTES] = {
        [POINTER_CONTEXT] = 8,       [POINTER_MEMORY_TYPE] = 4,
        [POINTER_ON_DEVICE] = 8,     [POINTER_ON_HOST] = 8,
        [POINTER_BUFFER_ID] = 8,     [POINTER_SYNCS_MEMORY_OPERATIONS] = 4,
        [POINTER_IS_MANAGED] = 4,    [POINTER_DEVICE] = 4,
        [POINTER_CAN_BE_SHARED] = 4, [POINTER_RANGE_START] = 8,
        [POINTER_RANGE_BYTES] = 8,   [POINTER_IS_MAPPED] = 4,
        [POINTER_HANDLE_TYPES] = 8,  [POINTER_SUITS_RDMA] = 4,
        [POINTER_ACCESS] = 4,        [POINTER_POOL] = 8,
        [POINTER_MAPPING_BYTES] = 8, [POINTER_MAPPING_START] = 8,
        [POINTER_BLOCK_ID] = 8,      [POINTER_SUITS_DECOMPRESSION] = 4};
    return attribute < POINTER_ATTRIBUTES ? sizes[attribute] : 0;
}

/* Unlike cuPointerGetAttribute, this succeeds for any address. */
CudaStatus cuPointerGetAttributes(unsigned count, const unsigned *attributes, void *const *values,
                                  uint64_t address)
{
    CudaStatus status = count && attributes && values ? device_check(0) : CUDA_INVALID_VALUE;
    if (status)
        return status;
    MappingFacts mapping;
    Buffer buffer = look_up(address, &mapping);
    for (unsigned i = 0; i < count; i++) {
        if (!values[i] || !bytes_of(attributes[i]))
            return CUDA_INVALID_VALUE;
        uint64_t value = attribute_of(&buffer, &mapping, attributes[i], address);
        memcpy(values[i], &value, bytes_of(attributes[i]));
    }
    return smsim_lasting_error();
}

CudaStatus cuPointerGetAttribute(void *value, unsigned attribute, uint64_t address)
{
    if (device_check(0))
        return device_check(0);
    MappingFacts mapping;
    Buffer buffer = look_up(address, &mapping);
    bool is_of_range = attribute == POINTER_RANGE_START || attribute == POINTER_RANGE_BYTES ||
                       attribute == POINTER_IS_MAPPED;
    if (!buffer.use || (buffer.kind == KIND_NONE && !is_of_range) ||
        (attribute == POINTER_ON_HOST && !on_host(&buffer, address)))
        return CUDA_INVALID_VALUE;
    return cuPointerGetAttributes(1, &attribute, &value, address);
}

CudaStatus cuPointerSetAttribute(const void *value, unsigned attribute, uint64_t address)
{
    CudaStatus status =
        value && attribute == POINTER_SYNCS_MEMORY_OPERATIONS ? device_check(0) : CUDA_INVALID_VALUE;
    smsim_lock();
    Buffer *buffer = status ? NULL : buffer_over(address, 1);
    if (buffer)
        buffer->syncs_memory_operations = *(const unsigned *)value != 0;
    smsim_unlock();
    return status || buffer ? status : CUDA_INVALID_VALUE;
}

CudaStatus cuMemGetAddressRange_v2(uint64_t *start, size_t *bytes, uint64_t address)
{
    CudaStatus status = context_check();
    if (status)
        return status;
    MappingFacts mapping;
    if (look_up(address, &mapping).kind == KIND_NONE)
        return CUDA_NOT_FOUND;
    if (start)
        *start = mapping.run.address;
    if (bytes)
        *bytes = mapping.run.bytes;
    return CUDA_SUCCESS;
}
