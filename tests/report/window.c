/* What is recorded of one SM. */
#include "base/json_file.h"
#include "sim/model/sm/banks.h"
#include "sim/studies/detail/detail.h"
#include "tests/support/random.h"
#include "tests/support/random_runs.h"

enum { SEEDS = 16 };

static SmsimResult *record(Detail *detail, const char *input, Run run, WindowChoice choice)
{
    detail_init(detail, &choice);
    run.probe.observer = &detail->observer;
    return simulate(input, run);
}

/* Adds up the warp's cycles in the window by state, and asserts that they leave no gap. */
static void tally(const LaunchDetail *launch, const WarpRecord *warp, uint64_t stalls[STALL_COUNT])
{
    Cycle cycle = max_u64(warp->start, launch->first), end = min_u64(warp->end, launch->end);
    size_t issue = 0, wait = 0;
    while (cycle < end) {
        while (issue < warp->issue_count && warp->issues[issue].cycle < cycle)
            issue++;
        if (issue < warp->issue_count && warp->issues[issue].cycle == cycle) {
            stalls[STALL_SELECTED]++;
            cycle++;
            continue;
        }
        if (wait == warp->wait_count || max_u64(warp->waits[wait].from, launch->first) != cycle)
            cr_assert_fail("nothing is recorded for cycle %u", (unsigned)cycle);
        stalls[warp->waits[wait].stall] += min_u64(warp->waits[wait].until, end) - cycle;
        cycle = warp->waits[wait++].until;
    }
}

static void tally_launch(const LaunchDetail *launch, uint64_t stalls[STALL_COUNT])
{
    for (size_t i = 0; i < launch->warp_count; i++)
        tally(launch, launch->warps[i], stalls);
}

Test(window, recording_changes_nothing_and_the_windows_of_all_sms_add_up_to_the_counters)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        char *input = random_workload(seed);
        Run run = random_gpu(seed);
        SmsimResult *plain = simulate(input, run);
        Random random = {seed};
        Cycle cut =
            1 + random_below(&random, kernel_cycles(&plain->kernels[1]) - plain->kernels[1].launch_cycles);
        uint64_t stalls[STALL_COUNT] = {0};
        for (uint32_t part = 0; part < 2 * plain->config.values.gpu_sms; part++) {
            Detail detail;
            WindowChoice choice = {.launches = {1},
                                   .launch_count = 1,
                                   .names_sm = true,
                                   .sm = part / 2,
                                   .first_cycle = part % 2 * cut,
                                   .cycles = part % 2 ? UINT32_MAX : cut};
            cr_assert(strcmp(outcome_text(record(&detail, input, run, choice)), outcome_text(plain)) == 0,
                      "seed %u", (unsigned)seed);
            tally_launch(&detail.launches[0], stalls);
            detail_free(&detail);
        }
        for (int stall = 0; stall < STALL_COUNT; stall++)
            assert_equal(stalls[stall], plain->kernels[1].counters.stalls[stall]);
    }
}

static bool waits_for_result(Stall stall)
{
    return stall == STALL_WAIT || stall == STALL_SHORT_SCOREBOARD || stall == STALL_LONG_SCOREBOARD;
}

static size_t check_producers(const LaunchDetail *launch, const WarpRecord *warp)
{
    size_t checked = 0;
    for (size_t i = 0; i < warp->wait_count; i++) {
        const WaitRecord *wait = &warp->waits[i];
        if (!waits_for_result(wait->stall))
            continue;
        const char *text = text_at(detail_row(launch, wait->row), "text");
        if (wait->producer == NO_RECORD)
            cr_assert_fail("%s before %s has no producer", stall_name(wait->stall), text);
        const IssueRecord *producer = &warp->issues[wait->producer];
        /* Once a reply's time is known, a longer wait of another kind takes over. */
        bool is_last =
            i + 1 == warp->wait_count || wait[1].from != wait->until || !waits_for_result(wait[1].stall);
        if (wait->cause == CAUSE_RESULT && wait->stall != STALL_WAIT &&
            (is_last ? producer->ready != wait->until : producer->ready < wait->until))
            cr_assert_fail("%s waits until %u for what is ready at %u", text, (unsigned)wait->until,
                           (unsigned)producer->ready);
        checked++;
    }
    return checked;
}

Test(window, every_wait_for_a_result_names_a_producer_that_ends_when_it_does)
{
    for (uint64_t seed = 0; seed <= SEEDS; seed++) {
        Detail detail;
        if (seed < SEEDS)
            record(&detail, random_workload(seed), random_gpu(seed),
                   (WindowChoice){.first_cycle = seed % 2 * 300});
        else
            record(&detail, SOURCE_DIR "/traces/samples/sgemm.smt", (Run){.gpu = "rtx3070"},
                   (WindowChoice){.first_cycle = 2000});
        size_t checked = 0;
        for (size_t i = 0; i < detail.launches[0].warp_count; i++)
            checked += check_producers(&detail.launches[0], detail.launches[0].warps[i]);
        cr_assert(checked > 0, "seed %u", (unsigned)seed);
        detail_free(&detail);
    }
}

Test(window, a_wait_points_past_later_instructions_to_the_one_that_it_needs)
{
    static const struct {
        const char *listing;
        Stall stall;
        Cause cause;
        uint32_t producer;
    } cases[] = {
        {"LDG.E R4, [R2.64]\nLDG.E R5, [R6.64]\nMUFU.RCP R8, R9\nFADD R0, R4, R1\n", STALL_LONG_SCOREBOARD,
         CAUSE_RESULT, 0},
        {"LDG.E R4, [R2.64]\nMUFU.RCP R8, R9\nMOV R10, R11\nFADD R0, R8, R1\n", STALL_SHORT_SCOREBOARD,
         CAUSE_RESULT, 1},
        {"MOV R10, R11\nFMUL R4, R2, R3\nMOV R12, R11\nFADD R0, R4, R1\n", STALL_WAIT, CAUSE_RESULT, 1},
        {"MOV R10, R11\nSTS [R2], R4\nMOV R12, R11\nFADD R4, R0, R1\n", STALL_SHORT_SCOREBOARD, CAUSE_SOURCES,
         1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Detail detail;
        record(&detail, write_file("case.sass", cases[i].listing), (Run){.gpu = "a100"}, (WindowChoice){0});
        const WarpRecord *warp = detail.launches[0].warps[0];
        const WaitRecord *wait = warp->waits;
        while (wait < warp->waits + warp->wait_count && (wait->row != 3 || wait->stall != cases[i].stall))
            wait++;
        cr_assert(wait < warp->waits + warp->wait_count, "case %zu", i);
        assert_equal(wait->cause, cases[i].cause);
        assert_equal(wait->producer, cases[i].producer);
        detail_free(&detail);
    }
}

Test(window, the_history_has_every_block_in_no_more_slots_than_fit)
{
    const uint32_t grids[] = {300, 9000};
    for (size_t i = 0; i < COUNT_OF(grids); i++) {
        Detail detail;
        record(&detail, write_file("one.sass", "LDG.E R4, [R2.64]\n"),
               (Run){.gpu = "orin-nano-4gb", .warps = 8, .blocks = grids[i]}, (WindowChoice){0});
        const BlockHistory *history = &detail.launches[0].blocks;
        uint32_t blocks = 0, slots = 0;
        for (const BlockRun *run = history->runs; run < history->runs + history->count; run++) {
            blocks += run->blocks;
            slots = max_u32(slots, run->slot + 1);
        }
        assert_equal(blocks, grids[i]);
        assert_equal(slots, 48 / 8);
        cr_assert(history->count < 4200);
        detail_free(&detail);
    }
}

Test(window, no_pass_has_two_words_of_one_bank_and_none_is_spare)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = {seed};
        uint64_t addresses[WARP_LANES];
        uint32_t lane_bytes = 4U << seed % 3, lanes = (uint32_t)random_bits(&random) | 1,
                 spread = 1 + random_below(&random, 200);
        for (uint32_t i = 0; i < WARP_LANES; i++)
            addresses[i] = (uint64_t)random_below(&random, spread) * lane_bytes;
        WarpStep step = {lanes, ADDRESSES_LISTED, SPACE_SHARED, addresses};
        BankLayout layout = {32, 4, false};
        uint8_t passes[WARP_LANES];
        banks_assign_passes(layout, &step, lane_bytes, BANKS_LOAD, passes);
        uint32_t used = 0, clashes = 0;
        for (uint32_t i = 0; i < bit_count(lanes); i++) {
            used = max_u32(used, passes[i] + 1U);
            for (uint32_t j = 0; j < i; j++)
                clashes += passes[i] == passes[j] && addresses[i] != addresses[j] &&
                           addresses[i] % 128 == addresses[j] % 128;
        }
        assert_equal(clashes, 0);
        assert_equal(used, banks_cost(layout, &step, lane_bytes, BANKS_LOAD).passes);
    }
}
