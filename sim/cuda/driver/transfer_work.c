/* smsim moves the bytes of a copy between device addresses. If a side is in the program's own memory, the
 * driver moves them here. */
#include "sim/cuda/driver/arrays.h"
#include "sim/cuda/driver/copies.h"
#include "sim/cuda/driver/host_memory.h"
#include "sim/cuda/driver/memory.h"

/* A pageable copy to the device up to this size returns at once, by "Concurrent execution between host and
 * device" in CUDA's programming guide. */
enum { MOST_STAGED_BYTES = 64 << 10 };

/* One side of a copy. */
typedef struct {
    uint64_t address;
    uint64_t pitch;
    uint64_t slice_pitch;
    bool is_on_device; /* it has a device address, as pinned memory also does */
    bool is_registered;
    bool always_waits;
} Rows;

typedef struct {
    Rows to, from;
    size_t width, height, depth;
} Move;

static bool fits(size_t start, size_t size, size_t limit)
{
    return start <= limit && size <= limit - start;
}

static CudaStatus find_in_array(const CopySide *side, const CopyWork *copy, Rows *rows)
{
    const Array *array = side->array;
    if (!smsim_is_array(array))
        return array ? CUDA_INVALID_HANDLE : CUDA_INVALID_VALUE;
    *rows = (Rows){array->address, array->pitch, .slice_pitch = array->pitch * array->layer_rows};
    return fits(side->x_bytes, copy->width_bytes, array->shape.width * array->texel_bytes) &&
                   fits(side->y, copy->height, at_least_one(array->shape.height)) &&
                   fits(side->z, copy->depth, at_least_one(array->shape.depth))
               ? CUDA_SUCCESS
               : CUDA_INVALID_VALUE;
}

/* A pitch or a height that the copy does not use is not checked. If one is 0, the copy's own width or height
 * takes its place. */
static CudaStatus find_in_memory(const CopySide *side, const CopyWork *copy, Rows *rows)
{
    size_t pitch = side->pitch ? side->pitch : copy->width_bytes;
    size_t height = side->height ? side->height : copy->height;
    *rows = (Rows){side->memory_type == MEMORY_TYPE_HOST ? (uint64_t)side->host : side->device, pitch,
                   .slice_pitch = pitch * height};
    bool has_rows = copy->height > 1 || copy->depth > 1;
    return rows->address && side->memory_type - 1 < MEMORY_TYPE_UNIFIED &&
                   (!has_rows || (copy->width_bytes <= pitch && pitch <= LARGEST_PITCH)) &&
                   (copy->depth == 1 || copy->height <= height)
               ? CUDA_SUCCESS
               : CUDA_INVALID_VALUE;
}

/* Once registered memory has been moved to the device, it is copied like any other pinned memory. */
static void find_owner(Rows *rows, uint64_t span_bytes)
{
    Buffer buffer = buffer_at(rows->address);
    rows->is_registered = buffer.use == BUFFER_REGISTERED &&
                          fits(rows->address - buffer.run.address, span_bytes, buffer.run.bytes);
    if (rows->is_registered && buffer.device_pages)
        rows->address = registration_on_device(&buffer, rows->address);
    rows->is_on_device = smsim_is_device_address(pointer_to(rows->address));
    rows->always_waits = buffer.syncs_memory_operations || context_flags() & CONTEXT_SYNCS_MEMORY_OPERATIONS;
}

static CudaStatus find_rows(const CopySide *side, const CopyWork *copy, Rows *rows)
{
    CudaStatus status = side->memory_type == MEMORY_TYPE_ARRAY ? find_in_array(side, copy, rows)
                                                               : find_in_memory(side, copy, rows);
    if (status)
        return status;
    rows->address += side->z * rows->slice_pitch + side->y * rows->pitch + side->x_bytes;
    find_owner(rows,
               (copy->depth - 1) * rows->slice_pitch + (copy->height - 1) * rows->pitch + copy->width_bytes);
    return side->memory_type != MEMORY_TYPE_DEVICE || rows->is_on_device || rows->is_registered
               ? CUDA_SUCCESS
               : CUDA_INVALID_VALUE;
}

static bool is_empty(const CopyWork *copy)
{
    return !copy->width_bytes || !copy->height || !copy->depth;
}

static CudaStatus plan(const CopyWork *copy, Move *move)
{
    size_t bytes = 0;
    *move = (Move){.width = copy->width_bytes, .height = copy->height, .depth = copy->depth};
    if (is_empty(copy))
        return CUDA_SUCCESS;
    if (__builtin_mul_overflow(move->width, move->height, &bytes) ||
        __builtin_mul_overflow(bytes, move->depth, &bytes) || bytes > PTRDIFF_MAX)
        return CUDA_INVALID_VALUE;
    CudaStatus status = find_rows(&copy->to, copy, &move->to);
    return status ? status : find_rows(&copy->from, copy, &move->from);
}

CudaStatus copy_check(const CopyWork *copy)
{
    return plan(copy, &(Move){0});
}

static uint8_t *row_of(const Rows *rows, size_t y, size_t z)
{
    uint64_t address = rows->address + z * rows->slice_pitch + y * rows->pitch;
    return rows->is_on_device ? smsim_device_bytes(address) : pointer_to(address);
}

static void move_bytes(const Move *move)
{
    smsim_clock_stop();
    for (size_t z = 0; z < move->depth; z++) {
        for (size_t y = 0; y < move->height; y++)
            memmove(row_of(&move->to, y, z), row_of(&move->from, y, z), move->width);
    }
    smsim_clock_start();
}

static void move_and_free(void *move)
{
    move_bytes(move);
    free(move);
}

static RuntimeRequest request_for(const Move *move, Order order)
{
    const Rows *to = &move->to, *from = &move->from;
    return (RuntimeRequest){.kind = REQUEST_COPY,
                            .order = order,
                            .copy = {.to = to->is_on_device ? to->address : 0,
                                     .from = from->is_on_device ? from->address : 0,
                                     .to_pitch = to->pitch,
                                     .from_pitch = from->pitch,
                                     .to_slice_pitch = to->slice_pitch,
                                     .from_slice_pitch = from->slice_pitch,
                                     .width = move->width,
                                     .height = move->height,
                                     .depth = move->depth,
                                     .always_waits = to->always_waits || from->always_waits,
                                     .is_registered = (to->is_registered && !to->is_on_device) ||
                                                      (from->is_registered && !from->is_on_device)}};
}

static bool is_pageable(const Rows *rows)
{
    return !rows->is_on_device && !rows->is_registered;
}

/* Sends the source's bytes in the request, so that the program can reuse its buffer at once. */
static CudaStatus send_staged(const Move *move, Order order, uint64_t *command)
{
    RuntimeRequest request = request_for(move, order);
    request.payload_bytes = move->width * move->height * move->depth;
    request.copy.is_staged = true;
    void *packed = malloc(request.payload_bytes);
    if (!packed)
        return CUDA_OUT_OF_MEMORY;
    Move packing = *move;
    packing.to = (Rows){(uint64_t)packed, move->width, .slice_pitch = move->width * move->height};
    move_bytes(&packing);
    CudaStatus status = smsim_send_command(request, packed, command);
    free(packed);
    return status;
}

/* Sends the command, and after it a host function that moves the bytes. */
static CudaStatus send_and_follow(const Move *move, Order order, uint64_t *command)
{
    Move *kept = malloc(sizeof *kept);
    CudaStatus status =
        kept ? smsim_send_command(request_for(move, order), NULL, command) : CUDA_OUT_OF_MEMORY;
    if (!status) {
        *kept = *move;
        order.after = &(After){*command, ON_FINISH};
        order.after_count = 1;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): move_and_free frees it */
        return work_send(&(Work){WORK_HOST, .host = {move_and_free, kept, true}}, order, command);
    }
    free(kept);
    return status;
}

CudaStatus copy_send(const CopyWork *copy, Order order, uint64_t *command)
{
    Move move;
    CudaStatus status = plan(copy, &move);
    if (status || is_empty(copy))
        return status ? status : work_send(&(Work){.kind = WORK_EMPTY}, order, command);
    if (move.to.is_on_device && move.from.is_on_device)
        return smsim_send_command(request_for(&move, order), NULL, command);
    /* The host waits for a copy within host memory, and for one that would need pageable memory after the
     * call has returned. */
    bool is_within_host = (!move.to.is_on_device || buffer_at(move.to.address).kind == KIND_PINNED) &&
                          (!move.from.is_on_device || buffer_at(move.from.address).kind == KIND_PINNED);
    bool is_pinned = !is_pageable(&move.to) && !is_pageable(&move.from);
    if (order.in_graph || (is_pinned && !is_within_host && !order.host_waits))
        return send_and_follow(&move, order, command);
    if (is_pageable(&move.from) && !is_within_host &&
        move.width * move.height * move.depth <= MOST_STAGED_BYTES)
        return send_staged(&move, order, command);
    order.host_waits = true;
    status = smsim_send_command(request_for(&move, order), NULL, command);
    if (!status)
        move_bytes(&move);
    return status;
}

CudaStatus fill_check(const FillWork *fill)
{
    unsigned size = fill->element_bytes;
    if (size != 1 && size != 2 && size != 4)
        return CUDA_INVALID_VALUE;
    if (!fill->width || !fill->height)
        return CUDA_SUCCESS;
    bool has_pitch = fill->height == 1 || (fill->pitch % size == 0 && fill->width <= fill->pitch / size);
    bool is_known = smsim_is_device_address(pointer_to(fill->to)) || buffer_at(fill->to).use;
    return has_pitch && is_known && fill->to % size == 0 && fill->width <= PTRDIFF_MAX / size
               ? CUDA_SUCCESS
               : CUDA_INVALID_VALUE;
}

CudaStatus fill_send(const FillWork *fill, Order order, uint64_t *command)
{
    CudaStatus status = fill_check(fill);
    if (status || !fill->width || !fill->height)
        return status ? status : work_send(&(Work){.kind = WORK_EMPTY}, order, command);
    size_t width = fill->width * fill->element_bytes;
    Move move = {.to = {fill->to, .pitch = fill->height > 1 ? fill->pitch : width},
                 .width = width,
                 .height = fill->height,
                 .depth = 1};
    if (!smsim_is_device_address(pointer_to(fill->to)) &&
        (status = registration_share(fill->to, &move.to.address)))
        return status;
    find_owner(&move.to, width);
    RuntimeRequest request = request_for(&move, order);
    request.copy.fills = true;
    request.copy.fill = fill->value & UINT32_MAX >> (32 - 8 * fill->element_bytes);
    request.copy.fill_bytes = (uint8_t)fill->element_bytes;
    return smsim_send_command(request, NULL, command);
}
