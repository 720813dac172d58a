/* What holds for every hook: what it sees, and that no answer breaks a run. */
#include "tests/policies/plugged.h"
#include "tests/support/random.h"
#include "tests/support/random_runs.h"

#include <inttypes.h>

/* ---- Hooks that answer as the GPU would ---- */

static uint64_t reused(SmsimUnit *sm, const SmsimOperands *operands)
{
    (void)sm;
    return operands->reused;
}

static SmsimInsertion insert(SmsimUnit *cache, const SmsimAccess *access)
{
    (void)cache, (void)access;
    return SMSIM_INSERT;
}

static void no_prefetch(SmsimUnit *cache, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    (void)cache, (void)access, (void)prefetches;
}

static void same_l2_place(const SmsimUnit *unit, uint64_t address, SmsimL2Place *place)
{
    (void)unit, (void)address, (void)place;
}

static void same_dram_place(const SmsimUnit *unit, uint64_t address, SmsimDramPlace *place)
{
    (void)unit, (void)address, (void)place;
}

static size_t first_ready(SmsimUnit *channel, const SmsimDramQueue *queue)
{
    (void)channel;
    return queue->first_ready(queue, UINT64_MAX);
}

static uint32_t occupancy(SmsimUnit *gpu, const SmsimBlock *block, uint32_t sm)
{
    (void)gpu, (void)sm;
    return block->blocks_per_sm;
}

static uint32_t usual_sm(SmsimUnit *gpu, const SmsimBlock *block, const uint32_t *room, uint32_t usual)
{
    (void)gpu, (void)block, (void)room;
    return usual;
}

static char *measures_of(SmsimResult *result)
{
    result->config.values.plugins = (PluginSet){0};
    return outcome_text(result);
}

Test(hooks, the_usual_answers_change_nothing)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        const char *input = random_workload(seed);
        Run run = random_gpu(seed);
        char *expected = measures_of(simulate(input, run));
        run.options.plugins = plugged((SmsimPlugin){.read_registers = reused,
                                                    .l1_insert = insert,
                                                    .l1_prefetch = no_prefetch,
                                                    .l2_insert = insert,
                                                    .l2_prefetch = no_prefetch,
                                                    .l2_map = same_l2_place,
                                                    .dram_map = same_dram_place,
                                                    .dram_schedule = first_ready,
                                                    .throttle_blocks = occupancy,
                                                    .place_block = usual_sm});
        cr_assert(strcmp(measures_of(simulate(input, run)), expected) == 0, "seed %" PRIu64 ": %s %s", seed,
                  run.gpu, run.set);
    }
}

/* ---- Hooks that answer at random, from all that they have seen ---- */

enum { SCHEDULE, REGISTERS, INSERT, PREFETCH, EVICT, TOUCH, DRAM, THROTTLE, PLACE, NOTE, DONE, KINDS };

/* Any change in the order of calls, or in what they are shown, changes every later answer. */
static uint64_t wild(SmsimUnit *unit, int kind, uint64_t seen)
{
    Random *random = unit->state;
    unit->counters[kind]++;
    random->state = random_bits(random) ^ seen;
    uint64_t bits = random_bits(random);
    return bits % 4 == 0 ? random_bits(random) : bits % 16 == 1 ? UINT64_MAX : bits >> 61;
}

static uint64_t digest_of(const SmsimAccess *access)
{
    return access->cycle ^ access->address << 8 ^ access->pc ^ access->sm << 20 ^ access->warp_slot << 26;
}

static size_t wild_warp(SmsimUnit *sm, const SmsimIssue *issue)
{
    return wild(sm, SCHEDULE, issue->cycle ^ issue->count << 32);
}

static uint64_t wild_registers(SmsimUnit *sm, const SmsimOperands *operands)
{
    return wild(sm, REGISTERS, operands->cycle ^ (uint64_t)operands->pc << 32);
}

static SmsimInsertion wild_insertion(SmsimUnit *cache, const SmsimAccess *access)
{
    return (SmsimInsertion)wild(cache, INSERT, digest_of(access));
}

static void wild_prefetch(SmsimUnit *cache, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    for (uint64_t left = wild(cache, PREFETCH, digest_of(access) + access->missed) % 4; left; left--) {
        uint64_t step = wild(cache, PREFETCH, 0);
        smsim_prefetch(prefetches, step < 8 ? access->address + step * 128 : step >> step % 40,
                       (uint32_t)wild(cache, PREFETCH, 0));
    }
    if (wild(cache, PREFETCH, 0) == UINT64_MAX)
        prefetches->count = UINT32_MAX;
}

static size_t wild_victim(SmsimUnit *cache, const SmsimAccess *access, SmsimLine *lines, size_t count)
{
    return wild(cache, EVICT, digest_of(access) ^ lines[count - 1].note);
}

static void wild_note(SmsimUnit *cache, const SmsimAccess *access, SmsimLine *line, bool is_hit)
{
    line->note = wild(cache, TOUCH, digest_of(access) + is_hit);
}

static void wild_l2_place(const SmsimUnit *unit, uint64_t address, SmsimL2Place *place)
{
    (void)unit;
    Random random = {address % 1021};
    for (size_t at = 0; at < sizeof *place; at++)
        ((uint8_t *)place)[at] = (uint8_t)random_bits(&random);
}

static void wild_dram_place(const SmsimUnit *unit, uint64_t address, SmsimDramPlace *place)
{
    (void)unit;
    memset(place, address & 128 ? 0xff : (int)(address >> 8 & 0xff), sizeof *place);
}

static size_t wild_request(SmsimUnit *channel, const SmsimDramQueue *queue)
{
    return wild(channel, DRAM, queue->cycle ^ queue->requests[queue->count - 1]->address << 8);
}

static uint32_t wild_limit(SmsimUnit *gpu, const SmsimBlock *block, uint32_t sm)
{
    return (uint32_t)wild(gpu, THROTTLE, block->cycle + block->resident[sm]);
}

static uint32_t wild_sm(SmsimUnit *gpu, const SmsimBlock *block, const uint32_t *room, uint32_t usual)
{
    uint32_t sm = (uint32_t)wild(gpu, PLACE, block->cycle + room[0]), resident = 0;
    for (uint32_t i = 0; i < block->sms; i++)
        resident += block->resident[i];
    return resident ? sm : usual;
}

static uint64_t wild_block_note(SmsimUnit *sm, const SmsimFinishedBlock *block)
{
    return wild(sm, NOTE, block->end_cycle);
}

static void wild_block_done(SmsimUnit *gpu, const SmsimFinishedBlock *block)
{
    wild(gpu, DONE, block->end_cycle ^ block->note);
}

static const SmsimPlugin wild_plugin = {.counters = {{"schedule"},
                                                     {"registers"},
                                                     {"insert"},
                                                     {"prefetch"},
                                                     {"evict"},
                                                     {"touch"},
                                                     {"dram"},
                                                     {"throttle"},
                                                     {"place"},
                                                     {"note"},
                                                     {"done"}},
                                        .state_bytes = sizeof(Random),
                                        .is_thread_safe = true,
                                        .schedule_warp = wild_warp,
                                        .read_registers = wild_registers,
                                        .l1_insert = wild_insertion,
                                        .l1_prefetch = wild_prefetch,
                                        .l1_evict = wild_victim,
                                        .l1_touch = wild_note,
                                        .l2_insert = wild_insertion,
                                        .l2_prefetch = wild_prefetch,
                                        .l2_evict = wild_victim,
                                        .l2_touch = wild_note,
                                        .l2_map = wild_l2_place,
                                        .dram_map = wild_dram_place,
                                        .dram_schedule = wild_request,
                                        .throttle_blocks = wild_limit,
                                        .place_block = wild_sm,
                                        .block_note = wild_block_note,
                                        .block_done = wild_block_done};

static void assert_wild_run_is_stable(const char *input, Run run, double calls[KINDS])
{
    uint64_t instructions = smsim_result_warp_instructions(simulate(input, run));
    run.options.plugins = plugged(wild_plugin);
    SmsimResult *result = simulate(input, run);
    assert_equal(smsim_result_warp_instructions(result), instructions);
    for (int kind = 0; kind < KINDS; kind++)
        calls[kind] += value_of(result, formatted("test.%s", wild_plugin.counters[kind].name));
    char *expected = outcome_text(result);
    Run threaded = run, short_windows = run;
    threaded.options.threads = 3;
    short_windows.probe.window_cycles = 3;
    const SmsimResult *others[] = {simulate(input, threaded), simulate(input, short_windows),
                                   record_timeline(input, run).result};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_assert(strcmp(outcome_text(others[i]), expected) == 0, "way %zu: %s %s", i, run.gpu, run.set);
}

Test(hooks, wild_answers_give_one_result_on_any_threads_and_windows)
{
    double calls[KINDS] = {0};
    for (uint64_t seed = 0; seed < 12; seed++) {
        Run run = random_gpu(seed);
        run.set = formatted("%s l2.size_kib=128", run.set);
        assert_wild_run_is_stable(random_workload(seed), run, calls);
    }
    assert_wild_run_is_stable(SOURCE_DIR "/kernels/lessons/coalescing.smt",
                              (Run){"a100", "gpu.sms=4", .options.cold_cache = true}, calls);
    for (int kind = 0; kind < KINDS; kind++)
        cr_expect_gt(calls[kind], 0, "%s was never called", wild_plugin.counters[kind].name);
}

static size_t never_issue(SmsimUnit *sm, const SmsimIssue *issue)
{
    (void)sm, (void)issue;
    return SMSIM_ISSUE_NOTHING;
}

static size_t always_first(SmsimUnit *sm, const SmsimIssue *issue)
{
    (void)sm, (void)issue;
    return 0;
}

Test(hooks, a_scheduler_that_never_issues_costs_its_allowance_once)
{
    const char *listing = "FADD R0, R0, R1\n";
    assert_equal(cycles_of_text(listing, (Run){"a100", .repeat = 50, WITH(.schedule_warp = never_issue)}),
                 cycles_of_text(listing, (Run){"a100", .repeat = 50, WITH(.schedule_warp = always_first)}) +
                     SMSIM_MAX_IDLE_CYCLES);
}

/* ---- What the hooks of the memory system see ---- */

enum { PC = 0x30, LINE = 7 };

static void check_access(SmsimUnit *cache, const SmsimAccess *access)
{
    if (access->address >= SMSIM_PRIVATE_ADDRESSES)
        return;
    cr_expect(access->pc == PC && access->sm == 1 && access->warp_slot == 0 && access->cycle > 0 &&
                  access->address == DATA + LINE * 128 && access->sectors == SMSIM_ALL_SECTORS &&
                  access->kind == SMSIM_LOAD,
              "unit of kind %d: PC %x, SM %u, warp %u", cache->kind, access->pc, access->sm,
              access->warp_slot);
    cache->counters[cache->kind]++;
}

static SmsimInsertion check_insertion(SmsimUnit *cache, const SmsimAccess *access)
{
    check_access(cache, access);
    return SMSIM_INSERT;
}

static void check_touch(SmsimUnit *cache, const SmsimAccess *access, SmsimLine *line, bool is_hit)
{
    cr_expect(line->address == access->address && !is_hit);
    check_access(cache, access);
}

static void check_prefetch(SmsimUnit *cache, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    (void)prefetches;
    cr_expect(access->missed == SMSIM_ALL_SECTORS && cache->key(cache, "gpu.sms") == 2 &&
              isnan(cache->key(cache, "gpu.wheels")));
    check_access(cache, access);
}

static size_t check_request(SmsimUnit *channel, const SmsimDramQueue *queue)
{
    const SmsimDramRequest *request = queue->requests[0];
    if (request->address >= SMSIM_PRIVATE_ADDRESSES)
        return 0;
    cr_expect(request->pc == PC && request->sm == 1 && request->warp_slot == 0 && !request->is_write &&
              request->bank == 2 && request->row == 77 && channel->index == 3);
    channel->counters[channel->kind] = 1;
    return 0;
}

static void to_channel_3(const SmsimUnit *unit, uint64_t address, SmsimDramPlace *place)
{
    (void)unit, (void)address;
    *place = (SmsimDramPlace){.channel = 3 + place->channels, .bank = 2, .row = 77};
}

static uint32_t to_sm_1(SmsimUnit *gpu, const SmsimBlock *block, const uint32_t *room, uint32_t usual)
{
    (void)gpu, (void)block, (void)room, (void)usual;
    return 1;
}

Test(hooks, a_miss_is_seen_with_its_pc_sm_and_warp_all_the_way_to_dram)
{
    SmsimResult *result = simulate_text(
        warp_with_pcs(chained_load(PC, DATA + LINE * 128)),
        (Run){"t4", "gpu.sms=2", .options.cold_cache = true,
              WITH(.counters = {{"gpu"}, {"sm"}, {"slice"}, {"channel"}}, .l1_insert = check_insertion,
                   .l1_touch = check_touch, .l1_prefetch = check_prefetch, .l2_insert = check_insertion,
                   .l2_touch = check_touch, .l2_prefetch = check_prefetch, .dram_map = to_channel_3,
                   .dram_schedule = check_request, .place_block = to_sm_1)});
    assert_equal(value_of(result, "test.sm"), 3);
    assert_equal(value_of(result, "test.slice"), 3);
    cr_assert_geq(value_of(result, "test.channel"), 1);
}
