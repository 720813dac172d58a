/* Nothing hangs, and a run that is stopped keeps what had finished. */
#include "tests/support/cuda.h"

#define GPU "h100-mig-1g.10gb"

static char *program(void)
{
    return build_for(TEST_PROGRAM("endless.cu"), "h100");
}

static const char *status_in(const char *json)
{
    json_t *result = keep(json_loads(json, 0, NULL));
    cr_assert(
        json_is_true(json_object_get(json_array_get(json_object_get(result, "kernels"), 0), "finished")),
        "%s", json);
    return json_string_value(json_object_get(result, "status"));
}

Test(endless, warps_that_poll_for_what_cannot_happen_are_a_deadlock)
{
    static const char *const cases[][2] = {{"spin", "warps 0 to 1 wait for global memory"},
                                           {"counts", "warp 0 waits for global memory"},
                                           {"lock", "for global memory"},
                                           {"together", "polls_together"},
                                           {"grid", "warps 1 to 31 wait at a barrier"},
                                           {"arrivals", "wait for the mbarrier"},
                                           {"bytes", "waits for the mbarrier"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int is_timed = 0; is_timed < 2; is_timed++) {
            Finished run = exits_with(1, SMSIM("run", "--gpu", GPU, "--launch", is_timed ? "1.." : "1",
                                               "--json", "-", "--", program(), cases[i][0]));
            cr_assert_str_eq(status_in(run.out), "deadlock", "%s: %s", cases[i][0], run.err);
            assert_contains(run.err, cases[i][1]);
            assert_contains(run.err, "endless.cu:");
        }
    }
}

Test(endless, a_deadlock_is_found_in_code_that_was_built_for_debugging)
{
    char *built = build_with(TEST_PROGRAM("flag.cu"), "v100", "-G");
    assert_contains(exits_with(1, SMSIM("run", "--gpu", "v100", "--set", "gpu.sms=1", "--set",
                                        "sm.max_blocks=1", "--", built, "last"))
                        .err,
                    "deadlock");
}

Test(endless, a_wait_that_can_end_is_no_deadlock)
{
    static const char *const cases[] = {"drains", "gives_up", "votes", "times_out", "streams", "host_sets"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_eq(exits_with(0, SMSIM("run", "--gpu", GPU, "--", program(), cases[i])).out,
                         "passed\n");
    cr_assert_str_eq(
        exits_with(0, SMSIM("run", "--gpu", GPU, "--launch", "1", "--", program(), "times_out")).out,
        "passed\n");
}

Test(endless, a_deadlock_names_the_option_that_causes_it)
{
    static const char *const options[][2] = {{"--serial", "--serial runs one"},
                                             {"--kernel=touch|set", "--kernel or --launch leaves"}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_contains(
            exits_with(1, SMSIM("run", "--gpu", GPU, options[i][0], "--", program(), "streams")).err,
            options[i][1]);
}

Test(endless, streams_that_wait_for_each_other_end_when_sampled)
{
    exits_with(0, SMSIM("run", "--gpu", GPU, "--sample", "--", program(), "streams"));
}

Test(endless, max_cycles_holds_in_every_mode)
{
    skip_if_sanitized();
    static const char *const modes[][2] = {
        {"--serial", "writes"}, {"--kernel=touch", "writes"}, {"--sample", "late_writes"}};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        cr_assert_str_eq(
            status_in(exits_with(1, SMSIM("run", "--gpu", GPU, "--max-cycles", "200000", modes[i][0],
                                          "--json", "-", "--", program(), modes[i][1]))
                          .out),
            "cut_short");
    assert_contains(
        exits_with(1, SMSIM("sweep", "--gpu", GPU, "--max-cycles", "200000", "--vary", "gpu.sms=1,2",
                            "--results", scratch_path("results"), "--", program(), "writes"))
            .out,
        "cut short at cycle 200000");
}

Test(endless, printf_keeps_the_latest_output_that_fits_its_buffer)
{
    Finished run = exits_with(0, SMSIM("run", "--gpu", GPU, "--", program(), "prints"));
    /* 111 lines of 9 bytes fit in 1,000. */
    cr_assert(starts_with(run.out, "line 889\n") && ends_with(run.out, "line 999\npassed\n"), "%s", run.out);
    assert_contains(run.err, "cudaLimitPrintfFifoSize");
}

/* Sends the signal once the program is ready, and lists those of its processes that are left afterwards. */
static Finished signalled(const char *signal, const char *command, const char *mode)
{
    static const char script[] =
        "ready=$1 signal=$2; shift 2; rm -f \"$ready\"; \"$@\" \"$ready\" & smsim=$!\n"
        "until [ -s \"$ready\" ]; do sleep 0.02; done\n"
        "kill -s \"$signal\" $smsim; wait $smsim; status=$?\n"
        "for process in $(cat \"$ready\"); do kill -s KILL $process 2>/dev/null && echo left >&2; done\n"
        "exit $status\n";
    /* A shell has its background jobs ignore SIGINT. */
    const char *words[24] = {
        "sh", "-c", script, "sh", scratch_path("ready"), signal, "env", "--default-signal", SMSIM_PROGRAM};
    size_t count = 9;
    for (char *rest = formatted("%s --gpu " GPU " --", command); rest;)
        words[count++] = strsep(&rest, " ");
    words[count++] = program();
    words[count++] = mode;
    Finished finished = run_command(words);
    cr_assert_null(strstr(finished.err, "left\n"), "%s left a process", signal);
    return finished;
}

Test(endless, a_signal_keeps_the_finished_kernels_and_leaves_no_process)
{
    static const char *const signals[] = {"INT", "TERM", "HUP", "USR1", "XCPU"};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        Finished run = exits_with(1, signalled(signals[i], i % 3 ? "run --json -" : "run --launch 1 --json -",
                                               i % 2 ? "sleeps" : "launches"));
        cr_assert_str_eq(status_in(run.out), "cut_short");
    }
    assert_contains(exits_with(1, signalled("TERM", "sweep --vary gpu.sms=1,2", "sleeps")).err, "cut short");
}

Test(endless, a_limit_on_the_size_of_files_does_not_stop_a_program)
{
    char *run = formatted("exec '%s' run --gpu " GPU " -- '%s' none", SMSIM_PROGRAM, program());
    cr_assert_str_eq(exits_with(0, COMMAND("sh", "-c", formatted("ulimit -f 2000000; %s", run))).out,
                     "passed\n");
    assert_contains(exits_with(1, COMMAND("sh", "-c", formatted("ulimit -f 1000; %s", run))).err,
                    "ulimit -f");
}
