/* The host beside the GPU: tests/programs/host.cu has the cases. */
#include "tests/support/cuda.h"
#include "tests/support/files.h"

#include <math.h>

#define GPU "a100"

static char *host_program(void)
{
    return build_with(TEST_PROGRAM("host.cu"), GPU, "-L" RUNTIME_FOLDER " -l:libcuda.so.1");
}

#define ASSERT_PASSES(...)                                                                                   \
    cr_assert_str_eq(exits_with(0, SMSIM("run", "--gpu", GPU, __VA_ARGS__)).out, "passed\n")

Test(host, queries_never_block_and_both_sides_can_poll_mapped_memory)
{
    ASSERT_PASSES("--", host_program(), "queries", "rescue", "polls");
}

Test(host, a_launch_that_is_left_out_can_wait_for_a_host_that_queries)
{
    skip_if_sanitized();
    ASSERT_PASSES("--launch", "2", "--", host_program(), "queries", "waits");
}

Test(host, threads_callbacks_and_streams_that_wait_for_words_hold_up_no_other)
{
    ASSERT_PASSES("--", host_program(), "helper", "callbacks", "words", "forks", "frees");
}

Test(host, a_stream_that_waits_for_a_word_that_nothing_writes_is_a_deadlock)
{
    assert_contains(exits_with(1, SMSIM("run", "--gpu", GPU, "--", host_program(), "stuck")).err,
                    "deadlock: the program waits for a stream");
}

Test(host, the_programs_clocks_and_sleeps_follow_simulated_time)
{
    ASSERT_PASSES("--", host_program(), "clocks");
}

static void read_stopwatch(Finished run, double *events_us, double *chrono_us)
{
    char *rest = NULL;
    *events_us = strtod(run.out, &rest);
    *chrono_us = strtod(rest, NULL);
}

/* Four launches of 20,000 dependent FFMAs, 4 cycles each at 1,410 MHz, take 227 us and their launch costs. */
Test(host, events_and_chrono_agree_and_count_launches_that_are_left_out)
{
    double events_us = 0, chrono_us = 0, estimated_us = 0;
    read_stopwatch(exits_with(0, SMSIM("run", "--gpu", GPU, "--", host_program(), "stopwatch")), &events_us,
                   &chrono_us);
    cr_assert(events_us > 227 && events_us < 1.5 * 227, "%g", events_us);
    cr_assert(chrono_us > 0.999 * events_us && chrono_us < 1.25 * events_us, "%g against %g", chrono_us,
              events_us);
    read_stopwatch(
        exits_with(0, SMSIM("run", "--gpu", GPU, "--launch", "2", "--", host_program(), "stopwatch")),
        &estimated_us, &chrono_us);
    cr_assert_lt(fabs(estimated_us / events_us - 1), 0.02, "%g against %g", estimated_us, events_us);
    cr_assert(chrono_us > 0.999 * estimated_us && chrono_us < 1.25 * estimated_us, "%g", chrono_us);
}

static uint64_t kernel_cycles(const json_t *result, size_t index)
{
    return (uint64_t)json_integer_value(
        json_object_get(json_array_get(json_object_get(result, "kernels"), index), "cycles"));
}

/* The four streams overlap, so five rounds take about as long as five launches. */
Test(host, threads_that_each_drive_a_stream_give_the_same_cycles_on_every_run)
{
    json_t *first = RESULT_OF("--gpu", GPU, "--", host_program(), "threads");
    cr_assert_lt(total_of(first, "cycles"), 6 * kernel_cycles(first, 0));
    for (int run = 0; run < 4; run++)
        assert_equal(total_of(RESULT_OF("--gpu", GPU, "--", host_program(), "threads"), "cycles"),
                     total_of(first, "cycles"));
}

Test(host, a_replay_keeps_the_order_that_the_hosts_waits_gave)
{
    static const char *const cases[] = {"waits", "threads"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *trace = scratch_path("host.smt");
        exits_with(0, SMSIM("trace", "--gpu", GPU, "-o", trace, "--", host_program(), cases[i]));
        assert_equal(total_of(RESULT_OF("--gpu", GPU, trace), "cycles"),
                     total_of(RESULT_OF("--gpu", GPU, "--", host_program(), cases[i]), "cycles"));
    }
}
