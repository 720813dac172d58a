/* Choosing a program's launches by NVTX range, --first and --stop-after, with every command. */
#include "tests/support/cuda.h"

#define RANGES (TEST_PROGRAM("loader/ranges.cu"))
#define GPU "orin-nano-4gb"

static char *program(void)
{
    return build_with(RANGES, GPU, "-DONLY_NVTX");
}

/* As in "first:epoch|second:". */
static char *launches_in(const json_t *kernels)
{
    Text text = {0};
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        const char *name = json_string_value(json_object_get(kernel, "demangled_name")),
                   *range = json_string_value(json_object_get(kernel, "range"));
        text_append(&text, "%s%.*s:%s", i ? "|" : "", (int)strcspn(name, "("), name, range ? range : "");
    }
    return keep(text_take(&text));
}

#define LAUNCHES(...) launches_in(json_object_get(RESULT_OF(__VA_ARGS__), "kernels"))
#define ALL "first:|first:epoch|second:epoch > schritt ä一|second:solver@=sweep|first:everywhere|second:"

Test(ranges, a_cu_file_finds_the_usual_headers_and_libraries_and_results_name_its_ranges)
{
    skip_if_sanitized();
    need_tools(87);
    cr_assert_str_eq(LAUNCHES("--gpu", GPU, RANGES), ALL);
}

Test(ranges, kernel_matches_them_in_a_program_and_in_its_trace)
{
    char *trace = scratch_path("ranges.smt");
    exits_with(0, SMSIM("trace", "-o", trace, "--", program()));
    cr_assert_str_eq(LAUNCHES(trace), ALL);
    const char *const inputs[] = {program(), trace};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        cr_assert_str_eq(LAUNCHES("--kernel", "^epoch$", inputs[i]),
                         "first:epoch|second:epoch > schritt ä一");
        cr_assert_str_eq(LAUNCHES("--kernel", "^=sweep$", inputs[i]), "second:solver@=sweep");
        cr_assert_str_eq(LAUNCHES("--launch", "2..", "--first", "1", inputs[i]),
                         "first:epoch|second:epoch > schritt ä一");
        cr_assert_str_eq(LAUNCHES("--kernel", "first", "--stop-after", "2", inputs[i]), "first:|first:epoch");
    }
    assert_contains(SMSIM("run", trace).out, "epoch > schritt");
    assert_contains(SMSIM("run", "--launch", "5", trace).out, "NVTX range    everywhere");
    exits_with(0, SMSIM("run", "--html", scratch_path("page.html"), trace));
    assert_contains(read_file(scratch_path("page.html"), NULL), "everywhere");
}

Test(ranges, stop_after_ends_a_program_that_would_not_and_keeps_its_output)
{
    Finished run =
        exits_with(0, SMSIM("run", "--first", "2", "--stop-after", "4", "--", program(), "for ever"));
    assert_contains(run.out, "streams\n");
    assert_contains(run.out, "stdio\n");
    assert_contains(run.err, "--stop-after ended the program after 4 launches");
    cr_assert_null(strstr(run.err, "warning"), "%s", run.err);
    json_t *result = RESULT_OF("--stop-after", "9", "--", program(), "for ever");
    cr_assert_str_eq(json_string_value(json_object_get(result, "status")), "ok");
    assert_equal(json_array_size(json_object_get(result, "kernels")), 9);
}

Test(ranges, a_recording_that_is_only_for_timing_skips_the_repeats_and_says_so)
{
    char *trace = scratch_path("first.smt");
    const char *warning = "the program's own results are wrong";
    Finished skipping = SMSIM("trace", "--timing-only", "--first", "1", "-o", trace, "--", program());
    assert_contains(skipping.err, warning);
    cr_assert_str_eq(LAUNCHES(trace), "first:|second:epoch > schritt ä一");
    cr_assert_null(
        strstr(exits_with(0, SMSIM("trace", "--first", "1", "-o", trace, "--", program())).err, warning));
}

#define CHOICE "--launch", "2..", "--first", "1", "--stop-after", "2"
#define FOR_EVER "--", program(), "for ever"

Test(ranges, every_command_chooses_the_same_launches)
{
    exits_with(0, SMSIM("trace", "-o", scratch_path("two.smt"), CHOICE, FOR_EVER));
    cr_assert_str_eq(LAUNCHES(scratch_path("two.smt")), "first:epoch|second:epoch > schritt ä一");

    char *csv = exits_with(0, SMSIM("sweep", "--vary", "gpu.sms=1,2", "--csv", "-", "--results",
                                    scratch_path("results"), CHOICE, FOR_EVER))
                    .out;
    assert_contains(csv, ",ok,,epoch,false,");
    assert_contains(csv, ",ok,,epoch > schritt ä一,false,");
    csv = exits_with(0, SMSIM("sweep", "--vary", "gpu.sms=1", "--csv", "-", "--results",
                              scratch_path("results"), "--launch", "1", scratch_path("two.smt")))
              .out;
    cr_assert_null(strstr(csv, "schritt"));
    csv = exits_with(0, SMSIM("sweep", "--vary", "gpu.sms=1", "--csv", "-", "--results",
                              scratch_path("results"), "--launch", "2", scratch_path("two.smt")))
              .out;
    assert_contains(csv, "schritt");

    json_t *advice =
        keep(json_loads(exits_with(0, SMSIM("explain", "--json", "-", CHOICE, FOR_EVER)).out, 0, NULL));
    assert_equal(json_array_size(json_object_get(advice, "kernels")), 2);
    json_t *fits =
        keep(json_loads(exits_with(0, SMSIM("occupancy", "--json", "-", CHOICE, FOR_EVER)).out, 0, NULL));
    assert_equal(json_array_size(json_object_get(fits, "kernels")), 2);

    char *profile = write_file("profile.csv", "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n"
                                              "0,first,gpc__cycles_elapsed.max,cycle,3000\n"
                                              "1,second,gpc__cycles_elapsed.max,cycle,3000\n");
    Finished compared =
        exits_with(0, SMSIM("validate", "--gpu", GPU, "--profile", profile, CHOICE, FOR_EVER));
    assert_contains(compared.out, "second");
    cr_assert_null(strstr(compared.err, "launches of"), "%s", compared.err);
}
