/* Block placement and throttling. */
#include "tests/policies/plugged.h"

#define WORK "FADD R0, R0, R1\n"
enum { SMS = 6, BLOCKS = 24 };

typedef struct {
    uint32_t answer;
    uint32_t sm_of_block[BLOCKS];
    uint32_t most_resident;
    uint64_t notes;
} Seen;

static void note_sm(SmsimUnit *gpu, const SmsimFinishedBlock *block)
{
    Seen *seen = gpu->context;
    seen->sm_of_block[block->block] = block->sm;
    seen->notes += block->note;
}

static uint32_t in_fours(SmsimUnit *gpu, const SmsimBlock *block, const uint32_t *room, uint32_t usual)
{
    (void)gpu;
    cr_assert(room[usual] && block->position[0] == block->block && block->grid[0] == BLOCKS);
    return block->position[0] / 4;
}

static uint32_t fixed_sm(SmsimUnit *gpu, const SmsimBlock *block, const uint32_t *room, uint32_t usual)
{
    (void)block, (void)room, (void)usual;
    return ((Seen *)gpu->context)->answer;
}

static uint32_t fixed_limit(SmsimUnit *gpu, const SmsimBlock *block, uint32_t sm)
{
    Seen *seen = gpu->context;
    seen->most_resident = max_u32(seen->most_resident, block->resident[sm]);
    return seen->answer;
}

static uint64_t count_blocks(SmsimUnit *sm, const SmsimFinishedBlock *block)
{
    cr_assert(sm->kind == SMSIM_SM && sm->index == block->sm && block->end_cycle > block->start_cycle);
    return ++*(uint64_t *)sm->state;
}

Test(block_policies, blocks_go_where_the_plugin_says_and_each_sm_reports_from_its_own_state)
{
    Seen seen = {0};
    simulate_text(WORK, (Run){"a100", "gpu.sms=6", .blocks = BLOCKS, .repeat = 100,
                              WITH(.context = &seen, .state_bytes = sizeof(uint64_t), .place_block = in_fours,
                                   .block_note = count_blocks, .block_done = note_sm)});
    for (uint32_t block = 0; block < BLOCKS; block++)
        assert_equal(seen.sm_of_block[block], block / 4);
    assert_equal(seen.notes, SMS * (1 + 2 + 3 + 4));
}

Test(block_policies, a_block_waits_for_a_full_sm)
{
    Seen seen = {.answer = 5};
    simulate_text(WORK, (Run){"a100", "gpu.sms=6 sm.max_blocks=2", .blocks = BLOCKS, .repeat = 100,
                              WITH(.context = &seen, .place_block = fixed_sm, .block_done = note_sm)});
    for (uint32_t block = 0; block < BLOCKS; block++)
        assert_equal(seen.sm_of_block[block], 5);
}

Test(block_policies, a_block_that_is_never_placed_is_an_error)
{
    const uint32_t answers[] = {SMS, SMSIM_NONE};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_contains(refusal(write_file("in.sass", WORK),
                                (Run){"a100", "gpu.sms=6",
                                      WITH(.context = &(Seen){answers[i]}, .place_block = fixed_sm)}),
                        "test: place_block gave block 0 of launch 1 no SM, though the GPU is empty");
}

Test(block_policies, a_limit_of_zero_runs_one_block_at_a_time)
{
    Seen seen = {0};
    Run run = {"a100", "gpu.sms=6", .blocks = BLOCKS, .repeat = 1000,
               WITH(.context = &seen, .throttle_blocks = fixed_limit)};
    /* A dependent FADD takes 4 cycles. */
    cr_assert_geq(cycles_of_text(WORK, run), BLOCKS * 1000 * 4);
    assert_equal(seen.most_resident, 1);
}

/* Clusters of four blocks that wait for each other. */
static char *clustered_kernel(void)
{
    char *text = TRACE(((TraceLaunch){.blocks = BLOCKS}), "0 UCGABAR_ARV 0 0 0\n0 UCGABAR_WAIT 0 0 0\n");
    for (uint32_t block = 0; block < BLOCKS; block++)
        text = replaced(text, formatted("thread block = %u,0,0\n", block),
                        formatted("thread block = %u,0,0\ncluster id = %u,0,0\ncluster cta = %u,0,0\n"
                                  "cluster rank = %u\n",
                                  block, block / 4, block % 4, block % 4));
    return write_file("in.traceg", replaced(text, "binary version = 86", "binary version = 90"));
}

Test(block_policies, a_cluster_stays_whole_and_in_one_gpc_whatever_the_answers)
{
    const char *input = clustered_kernel(), *gpu = "gpu.sms=8 gpu.gpcs=2";
    const GpuConfig *config = &load_config("h100", gpu)->values;
    for (uint32_t limit = 0; limit <= 2; limit++) {
        Seen seen = {.answer = limit};
        SmsimResult *result = simulate(
            input, (Run){"h100", gpu,
                         WITH(.context = &seen, .throttle_blocks = fixed_limit, .block_done = note_sm)});
        assert_equal(result->kernels[0].occupancy.cluster_blocks, 4);
        cr_assert(!limit || seen.most_resident <= limit);
        for (uint32_t block = 0; block < BLOCKS; block++)
            assert_equal(config_gpc_of_sm(config, seen.sm_of_block[block]),
                         config_gpc_of_sm(config, seen.sm_of_block[block / 4 * 4]));
    }
    /* SM 0 has no room for a cluster's last two, which then go where they usually would. */
    Seen seen = {0};
    simulate(input, (Run){"h100", formatted("%s sm.max_blocks=2", gpu),
                          WITH(.context = &seen, .place_block = fixed_sm, .block_done = note_sm)});
    cr_assert(seen.sm_of_block[0] == 0 && seen.sm_of_block[1] == 0 && seen.sm_of_block[2] != 0);
}
