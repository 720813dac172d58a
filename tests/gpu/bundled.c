/* How a run is carried out changes no result, for every input that comes with smsim. */
#include "tests/support/simulate.h"

#include <glob.h>

static void count_event(void *events, const Event *event)
{
    (void)event;
    ++*(uint64_t *)events;
}

static void expect_one_result(const char *input)
{
    Run plain = {.options.per_instruction = true};
    if (ends_with(input, ".sass"))
        plain = (Run){.warps = 8, .blocks = 24, .repeat = 2, .options = plain.options};
    SmsimResult *result = simulate(input, plain);
    char *expected = outcome_text(result);

    uint64_t events = 0;
    Run observed = plain, threaded = plain, short_windows = plain;
    observed.probe.observer = &(Observer){.receive = count_event, .context = &events};
    threaded.options.threads = 3;
    short_windows.probe.window_cycles = 7;
    cr_expect(strcmp(outcome_text(simulate(input, observed)), expected) == 0, "observing %s", input);
    cr_expect_gt(events, smsim_result_warp_instructions(result), "%s was not observed", input);
    cr_expect(strcmp(outcome_text(simulate(input, threaded)), expected) == 0, "%s on threads", input);
    cr_expect(strcmp(outcome_text(simulate(input, short_windows)), expected) == 0, "%s in short windows",
              input);
}

static void expect_one_result_of_each(const char *pattern)
{
    glob_t inputs;
    cr_assert_eq(glob(pattern, GLOB_BRACE, NULL, &inputs), 0, "nothing matches %s", pattern);
    for (size_t i = 0; i < inputs.gl_pathc; i++)
        expect_one_result(inputs.gl_pathv[i]);
    globfree(&inputs);
}

Test(bundled, samples_give_one_result_observed_on_threads_and_in_short_windows)
{
    skip_if_sanitized();
    expect_one_result_of_each(SOURCE_DIR "/traces/samples/*.{smt,sass}");
}

Test(bundled, so_do_the_lessons)
{
    skip_if_sanitized();
    expect_one_result_of_each(SOURCE_DIR "/kernels/lessons/*.smt");
}
