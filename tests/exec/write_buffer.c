#include "isa/exec/write_buffer.h"

#include "isa/exec/update.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

enum { MEMORY_BYTES = 1 << 14, LONGEST_BYTES = 200 };

/* `direct` gets the same write at once. */
static void write_randomly(Random *random, WriteBuffer *buffer, uint8_t *memory, uint8_t *direct,
                           uint32_t span)
{
    uint32_t at = random_below(random, span - LONGEST_BYTES), kind = random_below(random, 3);
    if (kind == 0) {
        uint32_t bytes = 1 + random_below(random, random_below(random, 2) ? 8 : LONGEST_BYTES);
        for (uint32_t i = 0; i < bytes; i++)
            direct[at + i] = (uint8_t)random_bits(random);
        write_buffer_store(buffer, memory + at, direct + at, bytes);
        return;
    }
    uint8_t bytes = kind == 1 ? 4 : 8;
    at -= at % bytes;
    uint64_t operand = random_bits(random) >> (64 - 8 * bytes), value = 0;
    memcpy(&value, direct + at, bytes);
    value = kind == 1 ? value + operand : max_u64(value, operand);
    memcpy(direct + at, &value, bytes);
    write_buffer_reduce(buffer, memory + at,
                        (Reduction){operand, bytes, kind == 1 ? ADD : MAX, kind == 1 ? U32 : U64, false});
}

Test(write_buffer, its_owner_sees_writes_at_once_and_memory_gets_them_at_the_commit)
{
    uint8_t *memory = keep(alloc_in_own_lines(MEMORY_BYTES, 1)), direct[MEMORY_BYTES] = {0},
            before[MEMORY_BYTES];
    WriteBuffer buffer = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        Random random = {seed};
        uint32_t span = seed % 2 ? MEMORY_BYTES : 2 * LONGEST_BYTES;
        memcpy(before, memory, MEMORY_BYTES);
        for (uint32_t writes = random_below(&random, 400); writes--;) {
            write_randomly(&random, &buffer, memory, direct, span);
            if (seed % 3 && random_below(&random, 8))
                continue;
            uint32_t at = random_below(&random, span - LONGEST_BYTES),
                     bytes = 1 + random_below(&random, LONGEST_BYTES);
            uint8_t seen[LONGEST_BYTES];
            memcpy(seen, memory + at, bytes);
            if (write_buffer_touches(&buffer, memory + at, bytes))
                write_buffer_overlay(&buffer, memory + at, seen, bytes);
            if (memcmp(seen, direct + at, bytes) != 0)
                cr_assert_fail("seed %u: %u bytes at %u", (unsigned)seed, bytes, at);
        }
        cr_assert(memcmp(memory, before, MEMORY_BYTES) == 0);
        write_buffer_commit(&buffer);
        cr_assert(memcmp(memory, direct, MEMORY_BYTES) == 0, "seed %u", (unsigned)seed);
        cr_assert_not(write_buffer_touches(&buffer, memory, MEMORY_BYTES));
    }
    write_buffer_free(&buffer);
}
