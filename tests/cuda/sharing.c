/* A running program's cycles, counters, memory, output and faults are the same for any threads and window. */
#include "base/files.h"
#include "isa/exec/program.h"
#include "tests/support/cuda.h"
#include "tests/support/host_threads.h"
#include "tests/support/simulate.h"
#include "traces/input/open.h"

#define FEW_SMS "gpu.sms=12 gpu.gpcs=3"

static char *sharing_program(void)
{
    return build_for(TEST_PROGRAM("sharing.cu"), "h100");
}

/* The result, the error and all that the program printed. */
static char *all_that_happens(const char *which, Run run)
{
    char *output = scratch_path("output.txt");
    run.gpu = "h100";
    run.set = FEW_SMS;
    run.options.arguments = (const char *const[]){which, output, NULL};
    SmsimError error;
    SmsimResult *result = try_simulate(sharing_program(), run, &error);
    cr_assert(result, "%s", error.cause);
    return formatted("%s\n%s\n%s", read_file(output, NULL), error.status ? error.cause : "",
                     outcome_text(result));
}

static char *assert_same_however_it_runs(const char *which, SmsimOptions options)
{
    static const uint32_t ways[][2] = {{2, 0}, {5, 0}, {1, 7}, {3, 61}};
    char *expected = all_that_happens(which, (Run){.options = options});
    size_t before = count_threads(), most = 0;
    options.progress = note_threads;
    options.progress_context = &most;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        options.threads = ways[i][0];
        char *found = all_that_happens(which, (Run){.options = options, .probe.window_cycles = ways[i][1]});
        cr_assert(strcmp(found, expected) == 0, "%u threads, window %u:\n%.600s\nnot\n%.600s", ways[i][0],
                  ways[i][1], found, expected);
    }
    cr_assert(most > before || options.sample, "%s has too little work for threads", which);
    return expected;
}

/* Returns the recording. */
static char *assert_replays_as_it_ran(const char *which)
{
    char *trace = scratch_path("trace.smt"), *output = scratch_path("output.txt");
    exits_with(0, SMSIM("trace", "--gpu", "h100", "-o", trace, "--", sharing_program(), which, output));
    json_t *live = json_loads(strchr(strstr(all_that_happens(which, (Run){0}), "passed"), '{'), 0, NULL);
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        Run run = {"h100", FEW_SMS, .options.threads = threads, .probe.window_cycles = 20 * (threads - 1)};
        json_t *replay = json_loads(outcome_text(simulate(trace, run)), 0, NULL);
        cr_assert(json_equal(json_object_get(replay, "kernels"), json_object_get(live, "kernels")),
                  "%s, %u threads", which, threads);
        json_decref(replay);
    }
    json_decref(live);
    return trace;
}

Test(sharing, races_float_atomics_and_printf_have_one_outcome)
{
    char *outcome = assert_same_however_it_runs("plain", (SmsimOptions){0});
    assert_contains(outcome, "block 88 has");
    assert_contains(outcome, "passed");
    assert_replays_as_it_ran("plain");
}

Test(sharing, so_have_atomics_whose_results_steer)
{
    assert_contains(assert_same_however_it_runs("atomics", (SmsimOptions){0}), "passed");
    assert_replays_as_it_ran("atomics");
}

static Scope recorded_scope(const char *trace, size_t launch)
{
    Workload workload;
    SmsimError error = {0};
    cr_assert(workload_open(&workload, trace, &(SmsimOptions){0}, 0, &error), "%s", error.cause);
    size_t command = 0;
    while (!command_has_steps(workload.commands[command]) || launch--)
        command++;
    KernelReader *reader = workload_open_for_timing(&workload, &workload.commands[command]->kernel, &error);
    Scope scope = reader->scope;
    reader->close(reader);
    workload_free(&workload);
    return scope;
}

Test(sharing, and_bulk_copies_and_clusters)
{
    assert_contains(assert_same_however_it_runs("hopper", (SmsimOptions){0}), "passed");
    char *trace = assert_replays_as_it_ran("hopper");
    assert_equal(recorded_scope(trace, 0), SCOPE_BLOCK);
    assert_equal(recorded_scope(trace, 1), SCOPE_CLUSTER);
}

Test(sharing, and_kernels_and_copies_that_overlap)
{
    assert_contains(assert_same_however_it_runs("streams", (SmsimOptions){0}), "passed");
}

Test(sharing, and_a_run_that_is_sampled_cut_short_or_faults)
{
    assert_contains(assert_same_however_it_runs("hopper", (SmsimOptions){.sample = true}), "passed");
    assert_contains(assert_same_however_it_runs("plain", (SmsimOptions){.max_cycles = 12000}), "cut short");
    assert_contains(assert_same_however_it_runs("overrun", (SmsimOptions){0}), "out-of-bounds global store");
}

Test(sharing, a_kernels_code_gives_its_scope_and_whether_its_writes_can_wait)
{
    static const struct {
        const char *name;
        bool spans_grid, writes_can_wait;
    } kernels[] = {{"own_writes", false, true}, {"races", false, true},    {"bulk_rounds", false, true},
                   {"neighbours", false, true}, {"tickets", false, false}, {"work_queue", true, false},
                   {"stopwatch", true, false},  {"backs_off", false, true}};
    SmsimError error = {0};
    Bytes image = {0};
    DeviceMemory memory;
    cr_assert(file_read_whole(build_with(TEST_PROGRAM("sharing.cu"), "h100", "-cubin"), &image, &error) &&
              device_memory_open(&memory, MAPPED_SHARED, &error));
    ExecModule *module = exec_module_load(image, "sharing", &memory, &error);
    cr_assert(module, "%s", error.cause);
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        const ExecProgram *program =
            exec_module_program(module, cubin_find_kernel(&module->cubin, kernels[i].name), &error);
        cr_assert(program, "%s", error.cause);
        cr_expect_eq(program->spans_grid, kernels[i].spans_grid, "%s", kernels[i].name);
        cr_expect_eq(program->writes_can_wait, kernels[i].writes_can_wait, "%s", kernels[i].name);
        cr_expect_not(program->changes_device, "%s", kernels[i].name);
    }
    exec_module_free(module);
    device_memory_close(&memory);
}
