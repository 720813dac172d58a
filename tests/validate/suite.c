/* The suites here have made-up figures, set at known multiples of a listing's cycles. */
#include "sim/studies/validate/accuracy.h"
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

#include <math.h>

#define CASES_HEADER                                                                                         \
    "setup,program,command,stand_in,launch,scale,hardware,spread,warp_instructions,accelsim_cycles\n"

/* Returns the cycles of its one program. */
static double write_suite(void)
{
    write_file("setups.csv", "setup,gpu,group,folder,cache,unit,settings,source\n"
                             "counted,t4,Turing,.,warm,cycles,gpu.launch_cycles=1000,me\n"
                             "timed,t4,TURING,.,warm,ms,gpu.launch_cycles=1000 gpu.clock_mhz=1000,me\n");
    write_file("programs.csv", "program,set,origin\nmany,test,here\nlone,test,here\nseen,fit,here\n");
    return (double)smsim_result_cycles(simulate(write_file("chain.sass", repeated("FADD R0, R0, R1\n", 100)),
                                                (Run){"t4", "gpu.launch_cycles=1000"}));
}

static json_t *validate(int exit_code, const char *cases)
{
    write_file("cases.csv", cases);
    char *folder = scratch_path("");
    return keep(json_loads(exits_with(exit_code, SMSIM("validate", "--suite", folder, "--programs", folder,
                                                       "--json", "-", "--html", scratch_path("page.html")))
                               .out,
                           0, NULL));
}

static double number_in(const json_t *document, const char *list, size_t index, const char *field)
{
    return json_number_value(json_object_get(json_array_get(json_object_get(document, list), index), field));
}

Test(suite, programs_count_alike_and_the_spread_is_allowed_for)
{
    double cycles = write_suite();
    char *exact = formatted("counted,many,chain.sass,,,,%.0f,,100,%.0f\n", cycles, 2 * cycles);
    json_t *result = validate(
        0, formatted(CASES_HEADER
                     "%s%s%scounted,lone,chain.sass,,,,%.0f,%f,100,%.0f\ncounted,seen,chain.sass,,,,1,,,\n",
                     exact, exact, exact, 2 * cycles, 0.4 * cycles, 2 * cycles));
    /* One program is exact, and the other 50% low with a spread of 20%. */
    assert_equal(number_in(result, "scores", 0, "cases"), 4);
    assert_between(number_in(result, "scores", 0, "mean_error_percent"), 24.99, 25.01, "mean");
    assert_between(number_in(result, "scores", 0, "bias_percent"), -25.01, -24.99, "bias");
    assert_between(number_in(result, "scores", 0, "error_beyond_spread_percent"), 14.99, 15.01, "beyond");
    assert_between(number_in(result, "scores", 0, "accelsim_error_percent"), 49.99, 50.01, "Accel-Sim");
}

Test(suite, times_become_cycles_and_only_the_work_is_scaled)
{
    double scaled = 1000 + 3 * (write_suite() - 1000);
    json_t *result =
        validate(0, formatted(CASES_HEADER "timed,many,chain.sass,,1,3,%.9f,,,\n", scaled / 1e6));
    assert_between(number_in(result, "scores", 0, "worst_error_percent"), 0, 0.001, "error");
    assert_equal(number_in(result, "scores", 0, "cases"), 1);
}

Test(suite, a_case_that_fails_or_is_missing_says_so_and_spares_the_others)
{
    write_suite();
    write_file("broken.sass", "FADD R0 R1\n");
    json_t *result =
        validate(1, CASES_HEADER
                 "counted,many,broken.sass,,,,9,,,\ncounted,many,absent,,,,9,,,\n"
                 "counted,many,absent,chain.sass,,,9,,200,\ncounted,many,absent,chain.sass,,,9,,101,\n");
    static const char *const statuses[] = {"failed", "not run", "failed", "ok"};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        cr_assert_str_eq(
            json_string_value(json_object_get(json_array_get(json_object_get(result, "cases"), i), "status")),
            statuses[i]);
}

Test(suite, a_bad_row_is_named)
{
    write_suite();
    write_file("cases.csv",
               CASES_HEADER "counted,many,chain.sass,,,,9,,,\ncounted,other,chain.sass,,,,9,,,\n");
    assert_contains(exits_with(2, SMSIM("validate", "--suite", scratch_path(""))).err,
                    "cases.csv:3: 'other'");
}

Test(suite, figures_that_could_be_misread_are_refused)
{
    write_suite();
    write_file("cases.csv", replaced(CASES_HEADER "counted,many,chain.sass,,,,12.648,,,\n", ",", ";"));
    assert_contains(exits_with(2, SMSIM("validate", "--suite", scratch_path(""))).err, "thousands separator");
    write_file("programs.csv", "program,set,origin\nmany,test,here\nMany,fit,here\n");
    assert_contains(exits_with(2, SMSIM("validate", "--suite", scratch_path(""))).err,
                    "programs.csv:3: 'Many'");
}

Test(suite, a_group_is_the_same_in_any_case)
{
    write_suite();
    json_t *result =
        validate(0, CASES_HEADER "counted,many,chain.sass,,,,9,,,\ntimed,many,chain.sass,,,,0.009,,,\n");
    assert_equal(number_in(result, "scores", 0, "cases"), 2);
}

Test(suite, ranks_ignore_distances_and_share_ties)
{
    Pair rising[] = {{0, 1, 10}, {0, 2, 11}, {0, 900, 12}},
         tied[] = {{0, 1, 1}, {0, 2, 2}, {0, 2, 3}, {0, 3, 4}};
    assert_between(rank_correlation_of(rising, COUNT_OF(rising)), 0.9999, 1.0001, "rising");
    assert_between(rank_correlation_of(tied, COUNT_OF(tied)) / sqrt(0.9), 0.9999, 1.0001, "tied");
}

/* The regression check. Compiling is most of its cost, so it takes one program on each generation, and leaves
 * out the misses that docs/validation.md lists. */
Test(public_figures, microbenchmarks_and_stand_ins_stay_near_them)
{
    skip_unless_slow_tests_are_wanted();
    need_tools(35);
    const char *chosen =
        "^(gtx560ti/load_32|(k40|rtx4090|h100-pcie)/(l1|l2|dram)/|gtx980/load_32|"
        "(p100|rtx3060)/(l1|l2|dram)_read|(v100-pcie|t4)/(ffma|dfma|imad|iadd|rsqrt|shuffle)|"
        "a100/m[0-9]|titanx-maxwell/matrix_sum)";
    Finished run = exits_with(
        0, SMSIM("validate", "--suite", (SOURCE_DIR "/validate/suite"), "--only", chosen, "--json", "-"));
    json_t *result = keep(json_loads(run.out, 0, NULL));
    size_t generations = json_array_size(json_object_get(result, "generations"));
    assert_equal(generations, 10);
    for (size_t i = 0; i < generations; i++)
        cr_assert_eq(number_in(result, "generations", i, "within"),
                     number_in(result, "generations", i, "quantities"), "%s", run.err);
    assert_equal(number_in(result, "scores", 0, "cases"), 4);
    cr_assert_leq(number_in(result, "scores", 0, "mean_error_percent"), 15, "%s", run.err);
}
