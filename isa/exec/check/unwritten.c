/* Which bytes of the program's allocations nothing has written yet. */
#include "isa/exec/check/check_state.h"

struct Unwritten {
    uint64_t address;
    uint64_t bytes;
    uint8_t *written; /* a bit for each byte */
};

static Unwritten *record_of(const Checker *checker, const Allocation *allocation)
{
    uint32_t number = checker && allocation ? map_get(&checker->unwritten_numbers, allocation->address) : 0;
    return number ? &checker->unwritten[number - 1] : NULL;
}

static void drop(Checker *checker, Unwritten *record)
{
    if (!record)
        return;
    Unwritten gone = *record;
    *record = checker->unwritten[--checker->unwritten_count];
    *map_slot(&checker->unwritten_numbers, record->address) = (uint32_t)(record - checker->unwritten) + 1;
    *map_slot(&checker->unwritten_numbers, gone.address) = 0;
    free(gone.written);
}

void check_note_allocation(Checker *checker, uint64_t address, uint64_t bytes)
{
    if (!checker || !address)
        return;
    drop(checker, record_of(checker, &(Allocation){.address = address}));
    checker->unwritten = alloc_reserve(checker->unwritten, &checker->unwritten_capacity,
                                       checker->unwritten_count + 1, sizeof(Unwritten));
    checker->unwritten[checker->unwritten_count++] =
        (Unwritten){address, bytes, alloc_zeroed(bytes / 8 + 1, 1)};
    *map_slot(&checker->unwritten_numbers, address) = (uint32_t)checker->unwritten_count;
}

void check_forget_allocation(Checker *checker, const DeviceMemory *memory, uint64_t address)
{
    drop(checker, record_of(checker, device_memory_find(memory, address, 1)));
}

void check_forget_allocations(Checker *checker)
{
    if (!checker)
        return;
    for (size_t i = 0; i < checker->unwritten_count; i++)
        free(checker->unwritten[i].written);
    free(checker->unwritten);
    checker->unwritten = NULL;
    checker->unwritten_count = checker->unwritten_capacity = 0;
    map_free(&checker->unwritten_numbers);
}

void check_note_written(Checker *checker, const DeviceMemory *memory, uint64_t address, uint64_t bytes)
{
    Unwritten *record = checker ? record_of(checker, device_memory_find(memory, address, bytes)) : NULL;
    if (!record)
        return;
    if (bytes >= record->bytes) {
        drop(checker, record);
        return;
    }
    for (uint64_t at = address - record->address, end = min_u64(at + bytes, record->bytes); at < end;
         at += 8 - at % 8)
        record->written[at / 8] |= (uint8_t)(low_bits((uint32_t)min_u64(end - at, 8)) << at % 8);
}

/* New memory holds zeros, so anything else was written, whether or not the checker saw it. */
bool unwritten_holds(const Checker *checker, const DeviceMemory *memory, uint64_t address, uint32_t bytes)
{
    const Unwritten *record =
        checker->unwritten_count ? record_of(checker, device_memory_find(memory, address, bytes)) : NULL;
    if (!record || address - record->address + bytes > record->bytes)
        return false;
    for (uint64_t at = address - record->address; at < address - record->address + bytes; at++) {
        if (record->written[at / 8] >> at % 8 & 1 || *device_memory_at(memory, record->address + at))
            return false;
    }
    return true;
}
