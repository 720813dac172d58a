/* Untimed blocks give the results of their own order, however many threads run them. */
#include "isa/exec/memory_log.h"
#include "isa/exec/update.h"
#include "tests/support/cuda.h"
#include "tests/support/random.h"
#include "traces/footprint.h"

static const char *const thread_counts[] = {"1", "2", "5"};

#define UNTIMED(threads, ...)                                                                                \
    SMSIM("run", "--gpu", "h100", "--launch", "1000", "--threads", threads, "--", __VA_ARGS__)

Test(untimed, atomics_and_races_follow_the_order_of_the_blocks)
{
    char *program = build_for(TEST_PROGRAM("untimed_order.cu"), "h100");
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++)
        cr_assert_str_eq(exits_with(0, UNTIMED(thread_counts[i], program)).out, "passed\n");
}

Test(untimed, output_and_the_first_fault_follow_the_order_of_the_blocks)
{
    char *program = build_for(TEST_PROGRAM("untimed_order.cu"), "h100");
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        cr_assert_str_eq(exits_with(0, UNTIMED(thread_counts[i], program, "600")).out,
                         "block 7\nblock 107\nblock 207\nblock 307\nblock 407\nblock 507\n");
        char *message = exits_with(1, UNTIMED(thread_counts[i], program, "390")).err;
        cr_assert(strstr(message, "out-of-bounds global store") &&
                      strstr(message, "block (390,0,0), thread (0,0,0)"),
                  "%s", message);
    }
}

/* These builds are those of other tests. Their small grids run ahead from the first block. */
Test(untimed, every_kind_of_instruction_can_run_ahead)
{
    static const char *const names[] = {"memory",   "warps",           "control",
                                        "textures", "generic_atomics", "matrices"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *program = build_for(formatted(TEST_PROGRAM("%s.cu"), names[i]), "h100");
        cr_assert_str_eq(exits_with(0, UNTIMED("2", program)).out, "passed\n", "%s", names[i]);
    }
}

enum { ARENA_BYTES = 1024 };

/* Logs a random access, and makes the same access to `direct` at once. Returns whether a load saw a write. */
static bool add_random_access(Random *random, MemoryLog *log, uint8_t *memory, uint8_t *direct)
{
    uint32_t bytes = 4U << random_below(random, 3), offsets[WARP_LANES], kind = random_below(random, 8);
    uint32_t lanes = (uint32_t)random_bits(random) | 1,
             start = random_below(random, ARENA_BYTES / 2 / 16) * 16;
    EACH_LANE (i)
        offsets[i] = start + random_below(random, 4) * bytes;
    bool is_range = random_below(random, 2), differs = false;
    LanePlaces places = {memory, offsets, is_range ? 1 : lanes, bytes};
    Update how = kind % 2 ? PLAIN_STORE : (Update){ADD, U32, false, 4};
    uint8_t *data = NULL;
    if (kind >= 3)
        data = is_range ? memory_log_write(log, memory + offsets[0], bytes, how)
                        : memory_log_write_lanes(log, &places, how);
    else if (is_range)
        memory_log_load(log, memory + offsets[0], bytes);
    else
        memory_log_load_lanes(log, &places);
    EACH_OF (i, places.lanes) {
        differs |= !data && memcmp(memory + offsets[i], direct + offsets[i], bytes) != 0;
        for (size_t at = 0; data && at < bytes; at += 4) {
            uint32_t operand = (uint32_t)random_bits(random), value = 0;
            memcpy(data + i * bytes + at, &operand, 4);
            memcpy(&value, direct + offsets[i] + at, 4);
            value = kind % 2 ? operand : value + operand;
            memcpy(direct + offsets[i] + at, &value, 4);
        }
    }
    return differs;
}

Test(untimed, a_log_has_the_effect_of_its_accesses_or_none)
{
    Random random = {test_seed()};
    MemoryLog log = {0};
    uint32_t outcomes[2] = {0};
    for (int trial = 0; trial < 400; trial++) {
        uint8_t memory[ARENA_BYTES], before[ARENA_BYTES], direct[ARENA_BYTES];
        for (size_t i = 0; i < ARENA_BYTES; i++)
            memory[i] = before[i] = direct[i] = (uint8_t)random_bits(&random);
        memory_log_start(&log, 1, false);
        bool is_stale = false;
        for (int i = 0; i < 8; i++)
            is_stale |= add_random_access(&random, &log, memory, direct);
        cr_assert_arr_eq(memory, before, ARENA_BYTES);
        cr_assert_eq(memory_log_replay(&log, 1), !is_stale, "trial %d", trial);
        cr_assert_arr_eq(memory, is_stale ? before : direct, ARENA_BYTES, "trial %d", trial);
        outcomes[is_stale]++;
    }
    cr_assert(outcomes[0] > 40 && outcomes[1] > 40);
    memory_log_free(&log);
}

enum { LINES = 64 };

static void keep_lines(void *context, const TouchedLine *lines, size_t count)
{
    cr_assert_leq(count, LINES);
    memcpy(context, lines, count * sizeof *lines);
}

Test(untimed, a_footprint_has_each_lines_sectors_in_order_of_last_use)
{
    Random random = {test_seed()};
    TouchedLine received[LINES + 1] = {0};
    Footprint footprint = {.sink = {keep_lines, received}};
    uint8_t expected[LINES] = {0};
    uint64_t last_use[LINES] = {0};
    for (int access = 0; access < 3000; access++) {
        /* Only the first sector of each line is within reach until near the end. */
        uint32_t lanes = random_below(&random, 2) ? UINT32_MAX : (uint32_t)random_bits(&random) | 1;
        bool is_strided = random_below(&random, 2);
        uint64_t step[STEP_MAX_WORDS] = {
            step_header(0, lanes, is_strided ? ADDRESSES_STRIDED : ADDRESSES_LISTED, SPACE_GLOBAL)};
        uint64_t unit = access < 2995 ? FOOTPRINT_LINE_BYTES : 4, sectors = 0, previous = UINT64_MAX;
        for (size_t i = 1; i < STEP_MAX_WORDS; i++)
            step[i] = random_below(&random, LINES / 2 * FOOTPRINT_LINE_BYTES / unit) * unit;
        step[2] = is_strided ? random_below(&random, FOOTPRINT_LINE_BYTES / unit + 1) * unit : step[2];
        WarpStep view = step_view(step);
        for (uint32_t i = 0; i < bit_count(lanes); i++) {
            uint64_t sector = step_address(&view, i) / FOOTPRINT_SECTOR_BYTES;
            expected[sector / 4] |= (uint8_t)bit(sector % 4);
            last_use[sector / 4] = (uint64_t)access;
            sectors += sector != previous;
            previous = sector;
        }
        cr_assert_eq(step_sectors(step), sectors);
        footprint_add_access(&footprint, &(SassInstr){.class = SASS_LOAD}, step, 0);
    }
    footprint_drain(&footprint);
    for (const TouchedLine *line = received; line->read; line++) {
        cr_assert(line == received || last_use[line->line] >= last_use[line[-1].line]);
        cr_assert(line->read == expected[line->line] && !line->written);
        expected[line->line] = 0;
    }
    cr_assert_arr_eq(expected, (uint8_t[LINES]){0}, LINES);
    footprint_free(&footprint);
}
