/* Notes tell the model which addresses are pinned or managed memory. traces/transfer.h lists them. */
#include "sim/cuda/device/session_state.h"

void transfers_note(Session *session, Transfer note)
{
    TransferState *state = &session->transfers;
    state->notes = alloc_reserve(state->notes, &state->note_capacity, state->note_count + 1, sizeof note);
    state->notes[state->note_count] = note;
    state->note_count += transfer_is_valid(&note);
}

static bool is_beyond_link(const Allocation *allocation)
{
    return allocation->bytes && (allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_MANAGED);
}

static Transfer note_about(const Allocation *allocation, TransferKind kind)
{
    return (Transfer){{.kind = kind, .to = allocation->address, .width = allocation->bytes}};
}

static TransferKind kind_of_note(const Allocation *allocation)
{
    return allocation->kind == MEMORY_PINNED ? TRANSFER_NOTE_PINNED : TRANSFER_NOTE_MANAGED;
}

void transfers_note_allocation(Session *session, const Allocation *allocation)
{
    if (is_beyond_link(allocation))
        transfers_note(session, note_about(allocation, kind_of_note(allocation)));
}

void transfers_note_release(Session *session, const Allocation *allocation)
{
    if (!is_beyond_link(allocation))
        return;
    TransferState *state = &session->transfers;
    advice_forget(session, allocation->address, allocation->address + 1);
    const Transfer *latest = state->note_count ? &state->notes[state->note_count - 1] : NULL;
    if (latest && latest->kind == kind_of_note(allocation) && latest->to == allocation->address)
        state->note_count--;
    else
        transfers_note(session, note_about(allocation, TRANSFER_NOTE_FREED));
}

void transfers_forget_memory(Session *session)
{
    TransferState *state = &session->transfers;
    advice_forget(session, 0, UINT64_MAX);
    free(state->advised);
    free(state->notes);
    *state = (TransferState){.model_must_forget = state->has_sent_notes || state->model_must_forget};
    /* A module's managed variables outlast a reset. */
    const DeviceMemory *memory = &session->device.memory;
    for (size_t i = 0; i < memory->count; i++)
        transfers_note_allocation(session, &memory->allocations[i]);
}

static void send_note(Session *session, Transfer note)
{
    session_add(session, (Command){.kind = COMMAND_TRANSFER, .transfer = note},
                (Order){.ordering = AFTER_NOTHING}, (Effect){0});
}

void transfers_send_notes(Session *session)
{
    TransferState *state = &session->transfers;
    size_t count = state->note_count;
    bool forgets = state->model_must_forget;
    state->note_count = 0;
    state->model_must_forget = false;
    state->has_sent_notes |= count > 0;
    if (forgets) {
        for (uint64_t offset = 0; offset < session->device.memory.span_bytes; offset += TRANSFER_MOST_BYTES)
            send_note(session, (Transfer){{.kind = TRANSFER_NOTE_FREED,
                                           .to = DEVICE_MEMORY_START + offset,
                                           .width = TRANSFER_MOST_BYTES}});
        send_note(session, (Transfer){{.kind = TRANSFER_NOTE_SET_ASIDE}});
    }
    for (size_t i = 0; i < count; i++)
        send_note(session, state->notes[i]);
}
