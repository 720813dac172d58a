/* The files and the text that show a window. The page itself is tested in a browser. */
#include "tests/report/reports.h"
#include "tests/support/random.h"
#include "tests/support/trace_text.h"

#include <inttypes.h>
#include <unistd.h>

Test(outputs, the_text_timeline_shows_a_chain_at_the_published_latency)
{
    char *listing =
        write_file("chain.sass", "FFMA R0, R1, R2, R0\nFFMA R0, R1, R2, R0\nLDS R4, [R5]\nFADD R0, R4, R0\n");
    char *out = exits_with(0, SMSIM("run", "--gpu", "a100", "--timeline", listing)).out;
    /* An FFMA takes 4 cycles and a shared load 23, which is long enough to be folded. */
    assert_contains(out, "fI--- ");
    assert_contains(out, " wwwI--- ");
    assert_contains(out, " ssss~sssI--- ");
    assert_contains(out, "s  short_scoreboard");
}

Test(outputs, the_perfetto_trace_has_each_warp_cycle_once)
{
    char *trace = scratch_path("trace.json"), *result_path = scratch_path("result.json");
    exits_with(0, SMSIM("run", "--gpu", "orin-nano-4gb", "--kernel", "padded", "--perfetto", trace, "--json",
                        result_path, LESSON_FILE("banks.smt")));
    json_t *document = json_load_file(trace, 0, NULL), *result = json_load_file(result_path, 0, NULL);
    double cycles = 0, barrier_cycles = 0;
    int open_slices = 0;
    for (size_t i = 0; i < length_at(document, "traceEvents"); i++) {
        const json_t *event = item_at(document, "traceEvents", i);
        cycles += 1000 * number_at(event, "dur");
        barrier_cycles += strcmp(text_at(event, "name"), "barrier") == 0 ? 1000 * number_at(event, "dur") : 0;
        open_slices += (text_at(event, "ph")[0] == 'b') - (text_at(event, "ph")[0] == 'e');
    }
    const json_t *total = json_object_get(result, "total");
    assert_equal(cycles + 0.5, number_at(total, "warp_cycles"));
    assert_equal(barrier_cycles + 0.5, number_at(json_object_get(total, "stalls"), "barrier"));
    assert_equal(open_slices, 0);
    json_decref(document);
    json_decref(result);
}

/* No two of its loads have the same shape, which is what costs a report most. */
static char *scattered_loads(void)
{
    Random random = {1};
    Text body = {0};
    for (int load = 0; load < 1500; load++) {
        text_append(&body, "1 R%d LDG.E 1 R2 4 0", 4 + load % 32);
        for (int lane = 0; lane < 32; lane++)
            text_append(&body, " 0x%" PRIx64,
                        0x7f0000000000 + ((uint64_t)random_below(&random, 8) << 36) +
                            4 * (uint64_t)random_below(&random, 256));
        text_append(&body, "\n");
    }
    return ONE_WARP(keep(text_take(&body)));
}

Test(outputs, two_runs_of_many_kernels_stay_under_ten_megabytes)
{
    skip_if_sanitized();
    char *trace = scattered_loads(), *page = scratch_path("report.html");
    Text list = {0};
    for (int kernel = 0; kernel < 9; kernel++) {
        write_file(formatted("kernel-%d.traceg", kernel),
                   replaced(trace, "-kernel name = ", formatted("-kernel name = k%d", kernel)));
        text_append(&list, "kernel-%d.traceg\n", kernel);
    }
    char *input = write_file("kernelslist.g", keep(text_take(&list)));
    exits_with(0, SMSIM("run", "--gpu", "v100", "--window", "0..9999999", "--html", page, input));
    exits_with(
        0, SMSIM("run", "--gpu", "v100", "--window", "0..9999999", "--html", page, "--beside", page, input));
    size_t size = 0;
    read_file(page, &size);
    assert_between((double)size, 7e6, 10e6, "bytes");
    json_t *run = run_in_report(page);
    assert_equal(length_at(run, "launches"), 8);
    cr_assert(json_is_true(json_object_get(item_at(run, "launches", 0), "is_full")),
              "the windows were shortened");
    json_decref(run);
}

static char *source_line(const char *const *words, const char *line)
{
    exits_with(0, run_command(words));
    json_t *run = run_in_report(scratch_path("report.html"));
    char *text = formatted(
        "%s", text_at(json_object_get(item_at(item_at(run, "launches", 0), "sources", 0), "lines"), line));
    json_decref(run);
    return text;
}

#define SOURCE_LINE(line, ...)                                                                               \
    source_line((const char *const[]){SMSIM_PROGRAM, "run", "--html", scratch_path("report.html"),           \
                                      __VA_ARGS__, NULL},                                                    \
                line)

Test(outputs, source_is_found_beside_the_trace_or_where_it_is_named_however_it_was_saved)
{
    const char *expected = "        sum += tile[lane][column];";
    cr_assert_str_eq(SOURCE_LINE("14", LESSON_FILE("banks.smt")), expected);
    size_t size = 0;
    char *bytes = read_file(LESSON_FILE("banks.smt"), &size), *moved = write_bytes("moved.smt", bytes, size);
    cr_assert_str_eq(SOURCE_LINE("14", moved), "");
    cr_assert_str_eq(SOURCE_LINE("14", moved, "--source", LESSON_FILE("")), expected);
    write_file(
        "banks.cu",
        formatted("\xef\xbb\xbf%s",
                  replaced(replaced(read_file(LESSON_FILE("banks.cu"), NULL), "\n", "\r\n"), "    ", "\t")));
    cr_assert_str_eq(SOURCE_LINE("14", moved), expected);
}

Test(outputs, a_file_that_is_no_source_stays_out_of_the_report)
{
    const char *names[] = {"notes.cu", "notes.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *listing = write_file("listing.sass",
                                   formatted("Function : f\n//## File \"%s\", line 1\nFADD R0, R1, R2 ;\n",
                                             write_file(names[i], "private\n")));
        cr_assert_str_eq(SOURCE_LINE("1", listing), i ? "" : "private");
    }
}

Test(outputs, a_mistaken_option_is_refused_before_the_run)
{
    const char *trace = LESSON_FILE("banks.smt");
    char *page = scratch_path("report.html");
    const char *const mistakes[][3] = {
        {"--window", "900..100", "no range of cycles"},
        {"--window", "100", "2000..3000"},
        {"--window-sm", "4", "has SMs 0 to 3"},
        {"--window-launch", "0", "from 1 to"},
        {"--source", "no/such/folder", "no such file"},
        {"--beside", trace, "no report of a run"},
        {"--perfetto", page, "two outputs have this name"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_contains(exits_with(2, SMSIM("run", "--gpu", "orin-nano-4gb", "--html", page, mistakes[i][0],
                                            mistakes[i][1], trace))
                            .err,
                        mistakes[i][2]);
        cr_assert(access(page, F_OK) != 0);
    }
    assert_contains(exits_with(2, SMSIM("run", "--window", "5..", trace)).err, "nothing shows it");
}

Test(outputs, an_empty_window_gets_a_warning)
{
    const char *const choices[][3] = {
        {"--window", "900000..", "has left its SM by then"},
        {"--window-sm", "3", "no block on SM 3"},
        {"--window-launch", "3", "launch 3 did not run"},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        assert_contains(exits_with(0, SMSIM("run", "--timeline", "--html", scratch_path("report.html"),
                                            choices[i][0], choices[i][1], LESSON_FILE("banks.smt")))
                            .err,
                        choices[i][2]);
}
