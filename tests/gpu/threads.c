/* Any number of threads gives the result of one. */
#include "sim/engine/host_load.h"
#include "tests/support/host_threads.h"
#include "tests/support/random.h"
#include "tests/support/random_runs.h"
#include "tests/support/trace_text.h"

/* Returns whether the helpers were started. */
static bool assert_same_for_any_threads(const char *input, Run run)
{
    SmsimError error;
    size_t before = count_threads(), most = 0;
    run.options.per_instruction = true;
    char *expected = outcome_text(try_simulate(input, run, &error));
    run.options.progress = note_threads;
    run.options.progress_context = &most;
    for (run.options.threads = 2; run.options.threads <= 5; run.options.threads += 3)
        cr_assert(strcmp(outcome_text(try_simulate(input, run, &error)), expected) == 0, "%s %s, %u threads",
                  run.gpu, run.set ? run.set : "", run.options.threads);
    return most > before;
}

Test(threads, a_native_trace_gives_the_same_result)
{
    cr_assert(
        assert_same_for_any_threads(SOURCE_DIR "/kernels/lessons/tiling.smt", (Run){.gpu = "orin-nano-4gb"}));
    cr_assert(assert_same_for_any_threads(SOURCE_DIR "/traces/samples/saxpy.smt",
                                          (Run){.gpu = "a100", .options.max_cycles = 4500}));
}

Test(threads, so_do_random_kernels_that_overlap_or_are_cut_short)
{
    skip_if_sanitized();
    enum { SEEDS = 10, KERNELS = 6 };
    uint32_t threaded = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        for (uint32_t i = 0; i < KERNELS; i++) {
            char *trace = random_trace((RandomTrace){.seed = KERNELS * seed + i, .length = 400}, NULL);
            write_file(formatted("kernel-%u.traceg", i + 1),
                       replaced(trace, "stream id = 0", formatted("stream id = %u", 1 + i % 3)));
        }
        Run run = random_gpu(seed);
        run.set = formatted("%s gpu.sms=%u", run.set, 2 + (unsigned)seed);
        run.options.max_cycles = seed % 4 ? 0 : smsim_result_cycles(simulate(scratch_path(""), run)) * 9 / 10;
        threaded += assert_same_for_any_threads(scratch_path(""), run);
    }
    cr_assert(threaded >= SEEDS / 3, "only %u runs were large enough for threads", threaded);
}

Test(threads, and_so_does_a_listing_that_fills_the_memory_system)
{
    cr_assert(assert_same_for_any_threads(SOURCE_DIR "/traces/samples/dot-product.sass",
                                          (Run){.gpu = "h100", .warps = 8, .blocks = 1500, .repeat = 4}));
}

Test(threads, a_run_rests_from_them_ever_longer_while_they_get_one_core)
{
    enum { MILLISECOND_NS = 1000000 };
    const uint64_t span_ns = 60ULL * MILLISECOND_NS;
    HostLoad load = {0};
    host_load_add(&load, span_ns, 2 * span_ns);
    host_load_add(&load, MILLISECOND_NS, 0);
    cr_assert(host_load_allows_threads(&load), "one short stall is no verdict");
    host_load_add(&load, span_ns, span_ns);
    cr_assert_not(host_load_allows_threads(&load));
    uint64_t first_rest_ns = load.rest_ns;
    host_load_add(&load, span_ns, span_ns);
    assert_equal(load.rest_ns, 2 * first_rest_ns);
    host_load_add(&load, span_ns, 2 * span_ns);
    cr_assert(host_load_allows_threads(&load));
}
