/* Copies and fills. The model times them, and their data moves when they finish. */
#include "sim/cuda/device/session_state.h"

typedef struct {
    Copy copy;
    uint8_t staged[];
} PendingCopy;

/* The bytes from the start of a copy's first row to the end of its last. UINT64_MAX if that overflows. */
static uint64_t span_bytes(const Copy *copy, uint64_t pitch, uint64_t slice_pitch)
{
    uint64_t rows = 0, slices = 0;
    return __builtin_mul_overflow(copy->height - 1, pitch, &rows) ||
                   __builtin_mul_overflow(copy->depth - 1, slice_pitch, &slices) ||
                   __builtin_add_overflow(rows, slices, &rows) ||
                   __builtin_add_overflow(rows, copy->width, &rows)
               ? UINT64_MAX
               : rows;
}

/* Follows "API synchronization behavior" in the runtime's manual. Whether or not the program called an Async
 * form, the host does not wait for work within device memory, and does wait for a copy within host memory. */
static bool host_waits_for(const RuntimeRequest *request, uint32_t to, uint32_t from)
{
    if (request->order.in_graph)
        return request->order.host_waits;
    if (to == KIND_DEVICE && (from == KIND_DEVICE || request->copy.fills))
        return request->order.host_waits && request->copy.always_waits;
    return request->order.host_waits || (to == KIND_PINNED && from == KIND_PINNED);
}

static void fill_row(const DeviceMemory *memory, const Copy *copy, uint64_t address)
{
    if (!copy->fill) {
        device_memory_zero(memory, address, copy->width);
        return;
    }
    uint8_t *row = device_memory_at(memory, address);
    uint64_t done = min_u64(copy->fill_bytes, copy->width);
    memcpy(row, &copy->fill, done);
    /* Each copy doubles the filled part, up to a piece size that stays in the host's cache. */
    for (uint64_t piece = done; done < copy->width; done += piece, piece = min_u64(done, 1 << 14))
        memcpy(row + done, row, min_u64(piece, copy->width - done));
}

static double copy_finish(Session *session, const Finish *finish)
{
    const PendingCopy *pending = finish->data;
    const Copy *copy = &pending->copy;
    const DeviceMemory *memory = &session->device.memory;
    recorder_note_outsider(session->recorder);
    for (uint64_t row = 0; session->device.checker && copy->to && row < copy->depth * copy->height; row++)
        check_note_written(session->device.checker, memory,
                           copy->to + row / copy->height * copy->to_slice_pitch +
                               row % copy->height * copy->to_pitch,
                           copy->width);
    if (!copy->to || !(copy->fills || copy->from || copy->is_staged) || session->device.fault.status)
        return 0;
    for (uint64_t z = 0; z < copy->depth; z++) {
        for (uint64_t y = 0; y < copy->height; y++) {
            uint64_t to = copy->to + z * copy->to_slice_pitch + y * copy->to_pitch;
            uint64_t from = copy->from + z * copy->from_slice_pitch + y * copy->from_pitch;
            if (copy->fills)
                fill_row(memory, copy, to);
            else
                memmove(device_memory_at(memory, to),
                        copy->from ? device_memory_at(memory, from)
                                   : pending->staged + (z * copy->height + y) * copy->width,
                        copy->width);
        }
    }
    return 0;
}

/* The model knows only 2D copies, so a 3D copy becomes one list of rows with a single pitch. */
static uint64_t pitch_of(const Copy *copy, uint64_t address, uint64_t pitch, uint64_t slice_pitch)
{
    return !address || copy->height * copy->depth == 1 ? copy->width : copy->height > 1 ? pitch : slice_pitch;
}

static Transfer transfer_of(const Copy *copy)
{
    uint64_t on_host =
        (copy->from || copy->fills ? 0 : TRANSFER_FROM_HOST) | (copy->to ? 0 : TRANSFER_TO_HOST);
    bool is_pageable = copy->is_staged || (on_host && !copy->is_registered);
    return (Transfer){{.kind = copy->fills ? TRANSFER_FILL : TRANSFER_COPY,
                       .to = copy->to,
                       .width = copy->width,
                       .detail = on_host | (is_pageable ? TRANSFER_PAGEABLE : 0),
                       .from = copy->from,
                       .rows = copy->height * copy->depth,
                       .to_pitch = pitch_of(copy, copy->to, copy->to_pitch, copy->to_slice_pitch),
                       .from_pitch = pitch_of(copy, copy->from, copy->from_pitch, copy->from_slice_pitch)}};
}

CudaStatus serve_copy(Session *session)
{
    Copy copy = session->request.copy;
    copy.depth = max_u64(copy.depth, 1);
    copy.fill_bytes = copy.fill_bytes ? copy.fill_bytes : 1;
    const DeviceMemory *memory = &session->device.memory;
    const Allocation *to =
        device_memory_find(memory, copy.to, span_bytes(&copy, copy.to_pitch, copy.to_slice_pitch));
    const Allocation *from =
        device_memory_find(memory, copy.from, span_bytes(&copy, copy.from_pitch, copy.from_slice_pitch));
    Transfer transfer = transfer_of(&copy);
    if (!copy.height || copy.depth > UINT64_MAX / copy.height || (copy.to && !to) || (copy.from && !from) ||
        copy.fill_bytes > sizeof copy.fill || !transfer_is_valid(&transfer))
        return CUDA_INVALID_VALUE;
    uint64_t staged_bytes = copy.is_staged && !copy.from && !copy.fills ? transfer.width * transfer.rows : 0;
    if (session->request.payload_bytes != staged_bytes)
        return CUDA_INVALID_VALUE;

    PendingCopy *pending = alloc_uninitialised(1, sizeof *pending + staged_bytes);
    pending->copy = copy;
    if (staged_bytes)
        memcpy(pending->staged, session->payload.data, staged_bytes);
    Order order = session->request.order;
    order.host_waits = host_waits_for(&session->request, memory_kind_of(to), memory_kind_of(from));
    session_add(session, (Command){.kind = COMMAND_TRANSFER, .transfer = transfer}, order,
                (Effect){.finish = copy_finish, .data = pending});
    return CUDA_SUCCESS;
}
