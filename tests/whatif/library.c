/* The simulator is reached only through its public header here. */
#include "tests/support/command.h"
#include "tests/support/random.h"
#include "tests/support/trace_text.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <smsim.h>
#include <unistd.h>

static SmsimConfig *config_with(const char *gpu, const char *const *pairs)
{
    SmsimError error;
    SmsimConfig *config = smsim_config_load(gpu, &error);
    cr_assert(config, "%s", error.cause);
    for (; *pairs; pairs += 2)
        cr_assert(smsim_config_set(config, pairs[0], pairs[1], &error), "%s", error.cause);
    return config;
}

#define CONFIG(gpu, ...) config_with(gpu, (const char *const[]){__VA_ARGS__, NULL})

static double value_of(const char *input, const SmsimConfig *config, const char *name)
{
    SmsimError error;
    SmsimResult *result = smsim_run(input, &(SmsimOptions){.config = config}, &error);
    cr_assert(result && error.status == SMSIM_OK, "%s", error.cause);
    double value = smsim_result_value(result, SMSIM_WHOLE_RUN, name);
    smsim_result_free(result);
    return value;
}

Test(library, loads_runs_and_reads)
{
    SmsimError error;
    cr_assert_null(smsim_config_load("a1000", &error));
    assert_contains(error.remedy, "a100");
    SmsimConfig *config = CONFIG("a100", "gpu.sms", "3");
    cr_assert_not(smsim_config_set(config, "gpu.sms", "0", &error));
    cr_assert_str_eq(keep(smsim_config_get(config, "gpu.sms")), "3");
    cr_assert_null(smsim_config_get(config, "gpu.smss"));

    uint64_t instructions = 0;
    const char *input = write_file("in.traceg", random_trace((RandomTrace){.seed = 1}, &instructions));
    SmsimResult *result = smsim_run(input, &(SmsimOptions){.config = config}, &error);
    smsim_config_free(config);
    assert_equal(smsim_result_kernels(result), 1);
    cr_assert_str_eq(smsim_result_kernel_name(result, 0), "test");
    cr_assert_null(smsim_result_kernel_name(result, 1));
    assert_equal(smsim_result_value(result, 0, "warp_instructions"), instructions);
    assert_equal(smsim_result_value(result, 0, "selected"), instructions);
    assert_equal(smsim_result_value(result, SMSIM_WHOLE_RUN, "smsp__inst_executed.sum"), instructions);
    cr_assert(isnan(smsim_result_value(result, 0, "speed")) &&
              isnan(smsim_result_value(result, 1, "cycles")));
    smsim_result_free(result);
}

typedef struct {
    const SmsimTrace *trace;
    SmsimConfig *config;
    uint64_t cycles;
} Simulation;

static void *replay(void *context)
{
    Simulation *simulation = context;
    SmsimError error;
    SmsimResult *result =
        smsim_replay(simulation->trace, &(SmsimOptions){.config = simulation->config}, &error);
    simulation->cycles = result ? smsim_result_cycles(result) : 0;
    smsim_result_free(result);
    return NULL;
}

Test(library, simulations_on_several_threads_give_what_each_gives_alone)
{
    static const char *const gpus[] = {"t4", "a100", "rtx3070", "h100", "orin-nano-4gb", "a100"};
    const char *input = write_file("in.traceg", random_trace((RandomTrace){.seed = 2, .length = 200}, NULL));
    SmsimError error;
    SmsimTrace *trace = smsim_trace_open(input, &(SmsimOptions){0}, &error);
    cr_assert(trace, "%s", error.cause);
    Simulation simulations[COUNT_OF(gpus)];
    pthread_t threads[COUNT_OF(gpus)];
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        simulations[i] = (Simulation){trace, CONFIG(gpus[i], "gpu.sms", formatted("%zu", i + 1))};
        cr_assert_eq(pthread_create(&threads[i], NULL, replay, &simulations[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        pthread_join(threads[i], NULL);
        assert_equal(simulations[i].cycles, value_of(input, simulations[i].config, "cycles"));
        smsim_config_free(simulations[i].config);
    }
    smsim_trace_close(trace);
}

static size_t greedy_then_oldest(void *calls, const SmsimIssue *issue)
{
    ++*(uint64_t *)calls;
    for (size_t i = 0; i < issue->count; i++) {
        if (issue->warps[i].issued_last)
            return i;
    }
    return 0;
}

Test(library, a_registered_scheduler_can_stand_in_for_a_built_in_one)
{
    SmsimConfig *built_in = CONFIG("rtx3070", "gpu.sms", "1", "sm.scheduler_policy", "gto"),
                *other = CONFIG("rtx3070", "gpu.sms", "1", "sm.scheduler_policy", "lrr");
    size_t told_apart = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t calls = 0, instructions = 0;
        const char *input = write_file("in.traceg", random_trace((RandomTrace){seed}, &instructions));
        double expected = value_of(input, built_in, "warp_cycles");
        smsim_config_use_scheduler(other, NULL, NULL, NULL);
        told_apart += value_of(input, other, "warp_cycles") != expected;
        smsim_config_use_scheduler(other, "mine", greedy_then_oldest, &calls);
        assert_equal(value_of(input, other, "warp_cycles"), expected);
        assert_equal(calls, instructions);
    }
    cr_assert_geq(told_apart, 4);
    smsim_config_free(built_in);
    smsim_config_free(other);
}

/* The note counts a line's hits, and the line with the fewest goes; of those, the latest. */
static size_t least_often_used(void *context, SmsimLine *lines, size_t count)
{
    (void)context;
    size_t victim = 0;
    for (size_t i = 1; i < count; i++)
        victim = lines[i].note <= lines[victim].note ? i : victim;
    return victim;
}

static void count_hit(void *context, SmsimLine *line, bool is_hit)
{
    *(uint64_t *)context += is_hit;
    line->note += is_hit;
}

/* A loop over 16 lines, in one set of 8. LRU never hits. This policy keeps the first 7 for good. */
Test(library, a_registered_replacement_policy_decides_what_stays)
{
    enum { LINES = 16, ROUNDS = 10, HITS = 7 * (ROUNDS - 1) };
    Text body = {0};
    for (uint32_t i = 0; i < LINES * ROUNDS; i++)
        text_append(&body, "1 R0 LDG.E 1 R0 4 1 0x%x 0 0\n", 0x40000000 + i % LINES * 128);
    const char *input = write_file("in.traceg", ONE_WARP(keep(text_take(&body))));
    SmsimConfig *config = CONFIG("rtx3070", "l1.unified", "false", "l1.size_kib", "1", "l1.ways", "8");
    uint64_t hits = 0;
    assert_equal(value_of(input, config, "l1tex__t_sector_hit_rate.pct"), 0);
    smsim_config_use_replacement(config, SMSIM_L1,
                                 (SmsimReplacement){"lfu", least_often_used, count_hit, &hits});
    assert_equal(round(value_of(input, config, "l1tex__t_sector_hit_rate.pct") / 100 * LINES * ROUNDS), HITS);
    assert_equal(hits, HITS);
    smsim_config_free(config);

    config =
        CONFIG("rtx3070", "l1.caches_global", "false", "l2.slices", "1", "l2.size_kib", "1", "l2.ways", "8");
    assert_equal(value_of(input, config, "lts__t_sector_hit_rate.pct"), 0);
    smsim_config_use_replacement(config, SMSIM_L2,
                                 (SmsimReplacement){"lfu", least_often_used, count_hit, &hits});
    assert_equal(round(value_of(input, config, "lts__t_sector_hit_rate.pct") / 100 * LINES * ROUNDS), HITS);
    smsim_config_free(config);
}

static void note_address(void *context, SmsimLine *line, bool is_hit)
{
    (void)is_hit;
    text_append(context, "%" PRIx64 " ", line->address);
}

Test(library, a_replacement_policy_is_given_each_lines_address)
{
    const char *gpus[] = {"v100", "rtx3070", "orin-nano-4gb"};
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(gpus) * 2; i++) {
        Text body = {0}, expected = {0}, seen = {0};
        for (int load = 0; load < 40; load++) {
            uint64_t address = load < 2 ? 0x40000000 + 0x1000U * load : random_bits(&random) >> 24 << 7;
            text_append(&body, "1 R0 LDG.E 1 R0 4 1 0x%" PRIx64 " 0 0\n", address);
            text_append(&expected, "%" PRIx64 " ", address);
        }
        SmsimConfig *config = CONFIG(gpus[i / 2], NULL);
        smsim_config_use_replacement(config, i % 2 ? SMSIM_L2 : SMSIM_L1,
                                     (SmsimReplacement){"notes", least_often_used, note_address, &seen});
        value_of(write_file("in.traceg", ONE_WARP(keep(text_take(&body)))), config, "cycles");
        cr_assert_str_eq(keep(text_take(&seen)), keep(text_take(&expected)));
        smsim_config_free(config);
    }
}

Test(library, the_example_is_short_and_its_scheduler_takes_effect)
{
    size_t lines = 0;
    for (const char *c = read_file(SOURCE_DIR "/examples/scheduler.c", NULL); *c; c++)
        lines += *c == '\n';
    cr_assert_lt(lines, 50);
    const char *input = SOURCE_DIR "/traces/samples/transpose.smt";
    SmsimConfig *config = CONFIG("t4", NULL);
    double cycles = value_of(input, config, "cycles");
    smsim_config_free(config);
    const char *out = exits_with(0, COMMAND(EXAMPLE_SCHEDULER, "t4", input)).out;
    assert_contains(out, formatted("built in     %.0f cycles\nmemory first ", cycles));
    cr_assert_null(strstr(out, formatted("memory first %.0f ", cycles)));
    assert_contains(exits_with(2, COMMAND(EXAMPLE_SCHEDULER, "t4", "absent.smt")).err, "absent.smt");
}

static bool dies_in_another_process(void *caller, const SmsimProgress *progress)
{
    (void)progress;
    if (getpid() != *(pid_t *)caller)
        _exit(1);
    return true;
}

/* A forked process may find the function's locks held for ever. */
Test(library, a_study_calls_the_progress_function_only_in_the_callers_process)
{
    pid_t caller = getpid();
    SmsimOptions options = {.gpu = "a100", .progress = dies_in_another_process, .progress_context = &caller};
    const char *input = write_file("in.sass", "FFMA R0, R0, R1, R2\n"), *axis = "gpu.sms=1,2";
    SmsimReport report;
    SmsimError error;
    cr_assert(
        smsim_report_sweep(input, &options, &(SmsimSweep){.axes = &axis, .axis_count = 1}, &report, &error),
        "%s", error.cause);
    smsim_report_free(&report);
    cr_assert(smsim_report_explain(input, &options, &report, &error), "%s", error.cause);
    cr_assert_null(strstr(report.json, "died"));
    smsim_report_free(&report);
}
