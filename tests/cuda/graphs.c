#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

#include <math.h>

#define GPU "h100"
#define SMALL "--gpu", GPU, "--set", "gpu.sms=8"

static char *program(void)
{
    return build_with(TEST_PROGRAM("graphs.cu"), GPU, "-L" RUNTIME_FOLDER " -l:libcuda.so.1");
}

static void assert_group_passes(const char *group, const char *argument)
{
    cr_assert_str_eq(exits_with(0, SMSIM("run", SMALL, "--", program(), group, argument)).out, "passed\n");
}

Test(graphs, random_ones_compute_what_the_host_does)
{
    assert_group_passes("random", formatted("%u", (unsigned)test_seed()));
}

Test(graphs, capture_follows_the_manual)
{
    assert_group_passes("capture", "");
}

Test(graphs, can_be_edited_updated_and_drawn)
{
    assert_group_passes("editing", scratch_path("graph.dot"));
    char *dot = read_file(scratch_path("graph.dot"), NULL);
    assert_contains(dot, "KERNEL\\n_Z12append_digitPii\\n<<<(1, 1, 1), (1, 1, 1), 0>>>");
    assert_equal(strlen(dot) - strlen(replaced(dot, " -> ", " > ")), 3);
}

Test(graphs, own_memory_and_user_objects)
{
    assert_group_passes("resources", "");
}

Test(graphs, branches_and_programmatic_edges_overlap)
{
    assert_group_passes("timing", "");
}

/* Two launches, with 4 and 1 turns of the loop. Each turn tests three conditions, and leaving the loop one.
 */
Test(graphs, conditionals_cost_their_keys_live_and_in_a_replay)
{
    enum { LAUNCHES = 2, TESTS = 5 * 3 + LAUNCHES };
    char *trace = scratch_path("conditionals.smt");
    cr_assert_str_eq(exits_with(0, SMSIM("trace", SMALL, "-o", trace, "--", program(), "conditionals")).out,
                     "passed\n");
    cr_assert(json_equal(json_object_get(RESULT_OF(SMALL, "--", program(), "conditionals"), "kernels"),
                         json_object_get(RESULT_OF(SMALL, trace), "kernels")));
    static const char *const costs[] = {"graph.launch_ns=0 graph.conditional_ns=0",
                                        "graph.launch_ns=10000 graph.conditional_ns=0",
                                        "graph.launch_ns=0 graph.conditional_ns=10000"};
    double ends[COUNT_OF(costs)] = {0};
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        const SmsimResult *result =
            simulate(trace, (Run){GPU, formatted("gpu.sms=8 gpu.clock_mhz=1000 %s", costs[i])});
        for (size_t kernel = 0; kernel < result->kernel_count; kernel++)
            ends[i] = fmax(ends[i], (double)result->kernels[kernel].end_cycle);
    }
    assert_between((ends[1] - ends[0]) / 10000, LAUNCHES - 0.1, LAUNCHES + 0.1, "launches");
    assert_between((ends[2] - ends[0]) / 10000, TESTS - 0.1, TESTS + 0.1, "tests of a condition");
}

Test(graphs, can_leave_kernels_out_and_stop_in_a_body)
{
    json_t *stopped = RESULT_OF(SMALL, "--stop-after", "4", "--", program(), "conditionals");
    assert_equal(json_array_size(json_object_get(stopped, "kernels")), 4);
    Finished run = exits_with(0, SMSIM("run", SMALL, "--launch", "3", "--", program(), "conditionals"));
    cr_assert_str_eq(run.out, "passed\n");
}

/* A test takes 2,000 cycles here. So 20 loops of 5 turns pass the limit together, but no single one does. */
Test(graphs, max_cycles_stops_an_endless_loop_without_timed_kernels)
{
#define LOOP(turns)                                                                                          \
    SMSIM("run", SMALL, "--set", "gpu.clock_mhz=1000", "--set", "graph.conditional_ns=2000", "--max-cycles", \
          "100000", "--launch", "1", "--json", scratch_path("loop.json"), "--", program(), "loop", turns)
    cr_assert_str_eq(exits_with(0, LOOP("5")).out, "passed\n");
    static const char *const endless[] = {"-1", "0"};
    for (size_t i = 0; i < COUNT_OF(endless); i++) {
        assert_contains(exits_with(1, LOOP(endless[i])).err, "cut short in a graph's WHILE node");
        assert_contains(read_file(scratch_path("loop.json"), NULL), "cut_short");
    }
}
