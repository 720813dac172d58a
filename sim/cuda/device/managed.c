/* Requests about managed memory: advice, prefetches, and what the host has touched. */
#include "base/checksum.h"
#include "sim/cuda/device/session_state.h"
#include "sim/model/memory/managed_pages.h"

enum { ADVICE_PAGE_BYTES = 4096 };

struct AdvisedMemory {
    Span span;
    uint8_t *advice; /* ADVISED_ bits, by page of the host */
    /* A checksum of each read-mostly page, by the model's pages. The host's page tables do not say whether a
     * touch was a write, so the content has to show it. */
    uint64_t *checksums;
};

void advice_forget(Session *session, uint64_t start, uint64_t end)
{
    TransferState *state = &session->transfers;
    for (size_t i = state->advised_count; i-- > 0;) {
        AdvisedMemory *advised = &state->advised[i];
        if (advised->span.start < start || advised->span.start >= end)
            continue;
        free(advised->advice);
        free(advised->checksums);
        *advised = state->advised[--state->advised_count];
    }
}

static AdvisedMemory *advice_of(const Session *session, const Allocation *allocation)
{
    const TransferState *state = &session->transfers;
    for (size_t i = state->advised_count; i-- > 0;) {
        if (state->advised[i].span.start == allocation->address)
            return &state->advised[i];
    }
    return NULL;
}

static AdvisedMemory *begin_advice(Session *session, const Allocation *allocation)
{
    TransferState *state = &session->transfers;
    AdvisedMemory *advised = advice_of(session, allocation);
    if (advised)
        return advised;
    state->advised =
        alloc_reserve(state->advised, &state->advised_capacity, state->advised_count + 1, sizeof *advised);
    advised = &state->advised[state->advised_count++];
    *advised = (AdvisedMemory){{allocation->address, allocation->address + allocation->bytes},
                               alloc_zeroed(allocation->bytes / ADVICE_PAGE_BYTES + 1, 1),
                               alloc_zeroed(allocation->bytes / MANAGED_PAGE_BYTES + 2, sizeof(uint64_t))};
    return advised;
}

static uint64_t advice_page(const AdvisedMemory *advised, uint64_t address)
{
    return (address - advised->span.start) / ADVICE_PAGE_BYTES;
}

static uint64_t next_page(uint64_t address)
{
    return (address / MANAGED_PAGE_BYTES + 1) * MANAGED_PAGE_BYTES;
}

/* Whether the page's content has changed since the last call for this page. */
static bool has_changed(const Session *session, const AdvisedMemory *advised, uint64_t address)
{
    uint64_t start = max_u64(next_page(address) - MANAGED_PAGE_BYTES, advised->span.start);
    uint64_t now = checksum_add(0, device_memory_at(&session->device.memory, start),
                                min_u64(next_page(address), advised->span.end) - start);
    uint64_t *kept =
        &advised->checksums[address / MANAGED_PAGE_BYTES - advised->span.start / MANAGED_PAGE_BYTES];
    bool changed = *kept != now;
    *kept = now;
    return changed;
}

static const Allocation *find_managed(const Session *session, uint64_t address, uint64_t bytes)
{
    const Allocation *found = device_memory_find(&session->device.memory, address, bytes);
    return bytes && found && found->kind == MEMORY_MANAGED ? found : NULL;
}

static const Allocation *requested(const Session *session)
{
    return find_managed(session, session->request.copy.to, session->request.copy.width);
}

static Transfer about_request(const Session *session, TransferKind kind, uint64_t detail)
{
    const Copy *range = &session->request.copy;
    return (Transfer){{.kind = kind, .to = range->to, .width = range->width, .detail = detail}};
}

CudaStatus serve_managed_ranges(Session *session)
{
    const DeviceMemory *memory = &session->device.memory;
    for (size_t i = 0; i < memory->count; i++) {
        const Allocation *allocation = &memory->allocations[i];
        if (allocation->kind == MEMORY_MANAGED)
            bytes_add(&session->reply_payload, &(ByteRange){allocation->address, allocation->bytes},
                      sizeof(ByteRange));
    }
    return CUDA_SUCCESS;
}

static void note_touch(Session *session, TransferKind kind, uint64_t start, uint64_t end)
{
    if (start < end)
        transfers_note(session, (Transfer){{.kind = kind, .to = start, .width = end - start}});
}

static void note_touches(Session *session, const AdvisedMemory *advised, uint64_t start, uint64_t end)
{
    TransferKind latest = TRANSFER_NOTE_HOST_WROTE;
    for (uint64_t at = start; advised && at < end; at = next_page(at)) {
        bool was_read = advised->advice[advice_page(advised, at)] & ADVISED_READ_MOSTLY &&
                        !has_changed(session, advised, at);
        TransferKind kind = was_read ? TRANSFER_NOTE_HOST_READ : TRANSFER_NOTE_HOST_WROTE;
        if (kind != latest) {
            note_touch(session, latest, start, at);
            start = at;
            latest = kind;
        }
    }
    note_touch(session, latest, start, end);
}

/* The driver's list of allocations may be out of date, so a range may no longer be managed memory. */
CudaStatus serve_host_touched(Session *session)
{
    for (size_t i = 0; i < session->request.payload_bytes / sizeof(ByteRange); i++) {
        ByteRange range;
        memcpy(&range, session->payload.data + i * sizeof range, sizeof range);
        const Allocation *allocation = find_managed(session, range.start, range.bytes);
        if (allocation)
            note_touches(session, advice_of(session, allocation), range.start, range.start + range.bytes);
    }
    return CUDA_SUCCESS;
}

static const AdvisedMemory *change_advice(Session *session, uint64_t set, uint64_t cleared)
{
    const Copy *range = &session->request.copy;
    AdvisedMemory *advised = begin_advice(session, requested(session));
    for (uint64_t page = advice_page(advised, range->to);
         page <= advice_page(advised, range->to + range->width - 1); page++)
        advised->advice[page] = (uint8_t)((advised->advice[page] & ~cleared) | set);
    return advised;
}

/* Translates a change of ADVISED_ bits. Returns ADVICE_KINDS if it changes nothing on the device. */
static Advice advice_for_model(uint64_t set, uint64_t cleared)
{
    if ((set | cleared) & ADVISED_READ_MOSTLY)
        return set ? ADVICE_READ_MOSTLY : ADVICE_NOT_READ_MOSTLY;
    if ((set | cleared) & ADVISED_ACCESS_BY_DEVICE)
        return set ? ADVICE_ACCESSED_BY_DEVICE : ADVICE_NOT_ACCESSED_BY_DEVICE;
    if ((set | cleared) & ADVISED_ACCESS_BY_HOST)
        return ADVICE_KINDS;
    return !set ? ADVICE_PREFER_NEITHER : set == ADVISED_HOST ? ADVICE_PREFER_HOST : ADVICE_PREFER_DEVICE;
}

CudaStatus serve_advise(Session *session)
{
    const RuntimeRequest *request = &session->request;
    if (!requested(session))
        return CUDA_INVALID_VALUE;
    const AdvisedMemory *advised = change_advice(session, request->id, request->value);
    Advice advice = advice_for_model(request->id, request->value);
    if (advice != ADVICE_KINDS)
        transfers_note(session, about_request(session, TRANSFER_NOTE_ADVICE, advice));
    uint64_t end = request->copy.to + request->copy.width;
    for (uint64_t at = request->copy.to; advice == ADVICE_READ_MOSTLY && at < end; at = next_page(at))
        has_changed(session, advised, at);
    return CUDA_SUCCESS;
}

CudaStatus serve_advice(Session *session)
{
    const Copy *range = &session->request.copy;
    if (!requested(session))
        return CUDA_INVALID_VALUE;
    const AdvisedMemory *advised = advice_of(session, requested(session));
    if (!advised)
        return CUDA_SUCCESS;
    session->reply.value = UINT8_MAX;
    for (uint64_t page = advice_page(advised, range->to);
         page <= advice_page(advised, range->to + range->width - 1); page++)
        session->reply.value &= advised->advice[page];
    return CUDA_SUCCESS;
}

/* cudaStreamAttachMemAsync applies to a whole allocation, and may give its length as 0. */
static bool find_attached(Session *session)
{
    Copy *range = &session->request.copy;
    const Allocation *allocation = find_managed(session, range->to, 1);
    if (!allocation || allocation->address != range->to ||
        (range->width && range->width != allocation->bytes))
        return false;
    range->width = allocation->bytes;
    return true;
}

CudaStatus serve_manage(Session *session)
{
    static const struct {
        TransferKind kind;
        Advice advice;
        uint8_t prefetched;
    } actions[MANAGED_ACTIONS] = {
        [MANAGED_PREFETCH_TO_DEVICE] = {TRANSFER_PREFETCH_TO_DEVICE, .prefetched = PREFETCHED_TO_DEVICE},
        [MANAGED_PREFETCH_TO_HOST] = {TRANSFER_PREFETCH_TO_HOST, .prefetched = PREFETCHED_TO_HOST},
        [MANAGED_DISCARD] = {.kind = TRANSFER_NOTE_DISCARDED},
        [MANAGED_ATTACH_TO_DEVICE] = {TRANSFER_NOTE_ADVICE, .advice = ADVICE_ATTACH_TO_DEVICE},
        [MANAGED_ATTACH_TO_HOST] = {TRANSFER_NOTE_ADVICE, .advice = ADVICE_ATTACH_TO_HOST}};
    uint32_t id = session->request.id;
    if (id >= MANAGED_ACTIONS ||
        !(id >= MANAGED_ATTACH_TO_DEVICE ? find_attached(session) : !!requested(session)))
        return CUDA_INVALID_VALUE;
    Transfer transfer = about_request(session, actions[id].kind, actions[id].advice);
    if (!transfer_is_valid(&transfer))
        return CUDA_INVALID_VALUE;
    if (actions[id].prefetched)
        change_advice(session, actions[id].prefetched, PREFETCHED_TO_DEVICE | PREFETCHED_TO_HOST);
    session_add(session, (Command){.kind = COMMAND_TRANSFER, .transfer = transfer}, session->request.order,
                (Effect){0});
    return CUDA_SUCCESS;
}
