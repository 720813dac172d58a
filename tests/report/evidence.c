/* What a result says of its own accuracy. */
#include "sim/report/evidence.h"
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

static const char *listing(void)
{
    return write_file("one.sass", "FADD R0, R0, R1\n");
}

Test(evidence, a_result_names_its_own_gpu_or_a_relative_or_none)
{
    assert_contains(SMSIM("run", "--gpu", "a10", listing()).out, "Accuracy      the built-in a10 was ");
    assert_contains(SMSIM("run", "--gpu", "rtx3090", listing()).out,
                    "Accuracy      its relative rtx3080 was ");
    assert_contains(SMSIM("run", "--gpu", "gtx480", listing()).out, "Accuracy      unknown");
    const json_t *accuracy = json_object_get(RESULT_OF("--gpu", "h200", listing()), "accuracy");
    cr_assert_str_eq(json_string_value(json_object_get(accuracy, "gpu")), "h100");
    cr_assert(json_is_true(json_object_get(accuracy, "is_relative")));
    cr_assert(json_is_null(json_object_get(RESULT_OF("--gpu", "gtx480", listing()), "accuracy")));
}

Test(evidence, each_figure_is_a_row_of_the_manual)
{
    char *manual = read_file(SOURCE_DIR "/docs/validation.md", NULL);
    for (const Evidence *row = evidence; row < evidence + evidence_count; row++) {
        cr_assert_eq(evidence_for(load_config(row->gpu, "")), row);
        char *programs = formatted("| %u |", row->programs),
             *error = formatted("| %.1f%% |", row->mean_error_percent);
        /* The page writes rtx4060 as RTX 4060, and v100-pcie as V100. */
        const char *digits = row->gpu + strcspn(row->gpu, "0123456789");
        char *mark = *digits ? formatted("%.*s", (int)strspn(digits, "0123456789"), digits) : "Orin";
        bool is_there = false;
        for (char *rest = formatted("%s", manual), *line; (line = strsep(&rest, "\n"));)
            is_there |= strstr(line, programs) && strstr(line, error) && strstr(line, mark);
        cr_expect(is_there, "docs/validation.md has no row with %s and %s for %s", programs, error, row->gpu);
    }
}

Test(evidence, the_manual_counts_every_published_microbenchmark)
{
    char *manual = read_file(SOURCE_DIR "/docs/validation.md", NULL);
    char *table = read_file(SOURCE_DIR "/validate/suite/published.csv", NULL);
    uint32_t uncounted = 0;
    for (const char *end = strchr(table, '\n'); (end = strchr(end + 1, '\n'));)
        uncounted++;
    for (char *rest = strstr(manual, "| Generation | Within 5% |"), *line; *(line = strsep(&rest, "\n"));) {
        const char *of = strstr(line, " of ");
        if (!of)
            continue;
        char *start = formatted("\n%.*s,", (int)strcspn(line + 2, " "), line + 2);
        uint32_t rows = 0;
        for (const char *row = table; (row = strstr(row, start)); row++)
            rows++;
        cr_expect_eq(strtoul(of + strlen(" of "), NULL, 10), rows, "%s: the suite has %u", line, rows);
        uncounted -= rows;
    }
    assert_equal(uncounted, 0);
}
