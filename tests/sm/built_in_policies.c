/* The SM's own policies have fast paths. Through their hooks they must give the same result. */
#include "sim/model/policies/warp_schedulers.h"
#include "tests/policies/plugged.h"
#include "tests/support/random_runs.h"

enum { SEEDS = 8 };

static void assert_same_counts(const SmsimResult *result, const SmsimResult *expected)
{
    assert_equal(result->kernel_count, expected->kernel_count);
    for (size_t i = 0; i < result->kernel_count; i++) {
        assert_equal(result->kernels[i].end_cycle, expected->kernels[i].end_cycle);
        for (int stall = 0; stall < STALL_COUNT; stall++)
            assert_equal(result->kernels[i].counters.stalls[stall],
                         expected->kernels[i].counters.stalls[stall]);
    }
}

/* Random traces have no control bits, so the last seeds take a recording, with its yield and reuse flags. */
static char *input_of(uint64_t seed, Run *run)
{
    if (seed < SEEDS) {
        *run = random_gpu(seed);
        return random_workload(seed);
    }
    *run = (Run){.set = "gpu.sms=2"};
    return SOURCE_DIR "/traces/samples/sgemm.smt";
}

Test(built_in_policies, the_greedy_schedulers_choose_as_their_hooks_do)
{
    for (uint64_t seed = 0; seed < SEEDS + 2; seed++) {
        Run run;
        char *input = input_of(seed, &run);
        run.set = formatted("%s sm.scheduler_policy=%s", run.set, seed % 2 ? "gto" : "gty");
        SmsimResult *expected = simulate(input, run);
        run.options.plugins = plugged((SmsimPlugin){
            .schedule_warp = warp_scheduler_hook(seed % 2 ? POLICY_GREEDY_OLDEST : POLICY_GREEDY_YOUNGEST)});
        assert_same_counts(simulate(input, run), expected);
    }
}

static uint64_t only_the_reuse_cache(SmsimUnit *unit, const SmsimOperands *operands)
{
    (void)unit;
    return operands->reused;
}

Test(built_in_policies, the_reuse_cache_hits_as_its_hook_does)
{
    for (uint64_t seed = 0; seed <= SEEDS; seed++) {
        Run run;
        char *input = input_of(seed, &run);
        SmsimResult *expected = simulate(input, run);
        run.options.plugins = plugged((SmsimPlugin){.read_registers = only_the_reuse_cache});
        assert_same_counts(simulate(input, run), expected);
    }
}

static uint64_t holds_the_first_source(SmsimUnit *unit, const SmsimOperands *operands)
{
    (void)unit;
    (void)operands;
    return 1;
}

/* Three reads of one bank take three cycles. Two fit in the two cycles of Volta's 16 lanes. */
Test(built_in_policies, a_register_cache_hit_spares_its_bank_read)
{
    const char *one_bank = repeated("FFMA R9, R0, R2, R4\n", 8);
    Run run = {.gpu = "v100", .warps = 4};
    assert_between(cycles_per_repeat(one_bank, run), 24, 24, "without the cache");
    run.options.plugins = plugged((SmsimPlugin){.read_registers = holds_the_first_source});
    assert_between(cycles_per_repeat(one_bank, run), 16, 16, "with it");
}
