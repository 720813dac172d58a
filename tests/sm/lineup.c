/* The lineup's vector rows, against a scheduler that looks at every warp in every cycle. */
#include "sim/engine/rows/lineup.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

enum { GATES = 3, ISSUES = 150 };

typedef struct {
    Cycle ready;
    uint16_t gate;
    Delays delays;
} PlainWarp;

/* Warps rank by position. */
typedef struct {
    PlainWarp warps[LINEUP_WARPS];
    uint32_t count;
    uint32_t greedy;
    Cycle gate_opens[GATES];
    Cycle dispatch_opens;
} PlainScheduler;

static uint32_t run_plain_cycle(PlainScheduler *plain, Cycle now)
{
    uint32_t chosen = NO_WARP;
    for (uint32_t i = 0; i < plain->count; i++) {
        PlainWarp *warp = &plain->warps[i];
        if (warp->ready > now)
            continue;
        if (now < plain->dispatch_opens) {
            warp->delays.held++;
        } else if (now >= plain->gate_opens[warp->gate]) {
            warp->delays.passed_over++;
            chosen = chosen == NO_WARP || i == plain->greedy ? i : chosen;
        }
    }
    if (chosen != NO_WARP)
        plain->warps[chosen].delays.passed_over--;
    return chosen;
}

/* Mostly short, but some outlast the rows' sight, an epoch or 16 bits. */
static Cycle random_delay(Random *random)
{
    static const uint32_t long_limits[] = {2 * SIGHT_CYCLES, 2 * SIGHT_CYCLES, EPOCH_CYCLES, 2 * UINT16_MAX};
    return 1 + random_below(random, random_below(random, 24) ? 6 : random_item(random, long_limits));
}

static void issue_in_both(Lineup *lineup, PlainScheduler *plain, uint32_t position, Cycle now, Random *random)
{
    PlainWarp *warp = &plain->warps[position];
    Delays delays = lineup_begin_issue(lineup, lineup->plane_count, position, now);
    assert_equal(delays.held, warp->delays.held);
    assert_equal(delays.passed_over, warp->delays.passed_over);

    plain->gate_opens[warp->gate] = now + random_delay(random);
    lineup_delay_gate(lineup, lineup->plane_count, warp->gate, plain->gate_opens[warp->gate]);
    if (random_below(random, 4) == 0) {
        plain->dispatch_opens = now + min_u64(random_delay(random), MAX_HOLD_CYCLES);
        lineup_close_dispatch(lineup, lineup->plane_count, plain->dispatch_opens);
    }
    *warp = (PlainWarp){.ready = now + random_delay(random), .gate = (uint16_t)random_below(random, GATES)};
    uint16_t yield = random_below(random, 3) ? 0 : NO_WARP;
    plain->greedy = position + yield;
    /* Some warps park, and are woken at once. */
    bool parks = random_below(random, 3) == 0;
    lineup_end_issue(lineup, lineup->plane_count, position, warp->gate, parks ? NEVER : warp->ready, yield);
    if (parks)
        lineup_join(lineup, position, warp->gate, warp->ready);
}

Test(lineup, chooses_and_counts_as_a_loop_over_the_warps_does)
{
    static const uint32_t warp_counts[] = {1, 2, 5, ROW_WARPS, ROW_WARPS + 1, LINEUP_WARPS};
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(warp_counts); seed++) {
        Random random = {seed};
        PlainScheduler plain = {.count = warp_counts[seed / 2], .greedy = NO_WARP};
        Lineup lineup;
        lineup_init(&lineup, plain.count);
        for (uint32_t i = 0; i < plain.count; i++) {
            plain.warps[i].ready = random_delay(&random);
            lineup_add_rank(&lineup, i, 0);
            lineup_join(&lineup, i, 0, plain.warps[i].ready);
        }
        for (Cycle now = 0, issues = 0; issues < ISSUES; now++) {
            uint32_t chosen = run_plain_cycle(&plain, now);
            if (chosen == NO_WARP)
                continue;
            assert_equal(lineup.next_cycle, now);
            assert_equal(lineup.next_warp, chosen);
            if (now >= lineup.epoch_end)
                lineup_move_epoch(&lineup, now);
            issue_in_both(&lineup, &plain, chosen, now, &random);
            issues++;
        }
        lineup_free(&lineup);
    }
}
