#include "sim/cuda/device/session_state.h"

enum { AT_LEAST, EQUAL, ANY_BIT_SET, ANY_BIT_CLEAR, CONDITIONS, FLUSHES = 1 << 30 };

static bool is_wait(const MemoryOperation *operation)
{
    return operation->operation == WAIT_VALUE_32 || operation->operation == WAIT_VALUE_64;
}

static bool has_word(const MemoryOperation *operation)
{
    return is_wait(operation) || operation->operation == WRITE_VALUE_32 ||
           operation->operation == WRITE_VALUE_64;
}

static size_t word_bytes(const MemoryOperation *operation)
{
    return operation->operation >= WAIT_VALUE_64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* NULL if it is in no allocation. */
static uint8_t *word_of(const Session *session, const MemoryOperation *operation)
{
    const DeviceMemory *memory = &session->device.memory;
    return device_memory_find(memory, operation->address, word_bytes(operation))
               ? device_memory_at(memory, operation->address)
               : NULL;
}

/* Both numbers are shifted to the top of 64 bits, so that one cyclic comparison serves 32-bit and 64-bit
 * words. */
static bool is_met(const Session *session, const MemoryOperation *operation)
{
    const uint8_t *place = word_of(session, operation);
    uint64_t word = 0, shift = 64 - 8 * word_bytes(operation), value = operation->value << shift;
    if (!place)
        return true;
    memcpy(&word, place, word_bytes(operation));
    word <<= shift;
    switch (operation->flags & ~(uint32_t)FLUSHES) {
    case AT_LEAST: return (int64_t)(word - value) >= 0;
    case EQUAL: return word == value;
    case ANY_BIT_SET: return word & value;
    default: return ~(word | value) >> shift;
    }
}

bool memory_waits_release(Session *session)
{
    MemoryWaits *waits = &session->memory_waits;
    size_t count = waits->count;
    waits->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_met(session, &waits->all[i].operation))
            workload_release(session->setup.workload, waits->all[i].held,
                             &(Dependency){session->latest_finished, DEPENDS_ON_FINISH}, 1);
        else
            waits->all[waits->count++] = waits->all[i];
    }
    return waits->count < count;
}

static double begin_wait(Session *session, const Finish *finish)
{
    MemoryWaits *waits = &session->memory_waits;
    waits->all = alloc_reserve(waits->all, &waits->capacity, waits->count + 1, sizeof(MemoryWait));
    waits->all[waits->count++] = *(const MemoryWait *)finish->data;
    session->setup.workload->observations.depends_on_timing = true;
    return 0;
}

static double write_word(Session *session, const Finish *finish)
{
    const MemoryOperation *operation = &((const MemoryWait *)finish->data)->operation;
    uint8_t *place = word_of(session, operation);
    recorder_note_outsider(session->recorder);
    if (place)
        memcpy(place, &operation->value, word_bytes(operation));
    return 0;
}

static bool is_valid(const Session *session, const MemoryOperation *operation)
{
    if (!has_word(operation))
        return operation->operation == FLUSH_REMOTE_WRITES || operation->operation == MEMORY_BARRIER;
    return word_of(session, operation) && operation->address % word_bytes(operation) == 0 &&
           (!is_wait(operation) || (operation->flags & ~(uint32_t)FLUSHES) < CONDITIONS);
}

/* With one GPU and one memory, the fences have nothing to do. */
CudaStatus serve_memory_operations(Session *session)
{
    const MemoryOperation *operations = (const MemoryOperation *)session->payload.data;
    size_t count = session->payload.size / sizeof *operations;
    for (size_t i = 0; i < count; i++) {
        if (!is_valid(session, &operations[i]))
            return CUDA_INVALID_VALUE;
    }
    Order order = session->request.order;
    session_add(session, (Command){.kind = COMMAND_MARKER}, order, (Effect){0});
    for (size_t i = 0; i < count; i++) {
        if (!has_word(&operations[i]))
            continue;
        After previous = {session->setup.workload->count, ON_FINISH};
        order.after = &previous;
        order.after_count = 1;
        MemoryWait *wait = alloc_uninitialised(1, sizeof *wait);
        wait->operation = operations[i];
        if (is_wait(&operations[i]))
            wait->held = session_add_gate(session, order, (Effect){.finish = begin_wait, .data = wait});
        else
            session_add(session, (Command){.kind = COMMAND_MARKER}, order,
                        (Effect){.finish = write_word, .data = wait});
    }
    return CUDA_SUCCESS;
}
