#include "sim/model/stats/result_file.h"
#include "tests/support/random.h"
#include "tests/support/trace_text.h"
#include "tests/whatif/reading.h"

#include <sys/resource.h>

static char *result_file(const char *name, const char *input, const char *setting)
{
    char *path = scratch_path(name);
    exits_with(0, SMSIM("run", "--gpu=rtx3070", "--set=gpu.sms=4", "--set", setting, "--json", path, input));
    return path;
}

static double side(const json_t *comparison, const char *section, const char *row, const char *which)
{
    const json_t *value = json_object_get(json_object_get(json_object_get(comparison, section), row), which);
    cr_assert(json_is_number(value), "no %s in %s", row, section);
    return json_number_value(value);
}

Test(diff, shows_the_metric_and_the_line_that_changed)
{
    static const char conflicts[] = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
    const char *before = result_file("before.json", TRANSPOSE, "shared.banks=32"),
               *after = result_file("after.json", TRANSPOSE, "shared.banks=33"),
               *line = formatted("transpose.cu:%zu", CONFLICT_LINE);
    const json_t *kernel = item_at(JSON_OF("diff", before, after), "kernels", 0);
    /* Each warp's read of 32 of the 512 x 512 elements takes 31 passes too many. */
    assert_equal(side(kernel, "metrics", conflicts, "before"), 512 * 512 / 32 * 31);
    assert_equal(side(kernel, "metrics", conflicts, "after"), 0);
    assert_equal(side(kernel, "measures", "cycles", "after"),
                 total_of(parsed(read_file(after, NULL)), "cycles"));
    cr_assert_lt(side(kernel, "lines", line, "after"), side(kernel, "lines", line, "before") / 2);

    const char *out = exits_with(0, SMSIM("diff", before, after)).out;
    assert_contains(out, "times as fast");
    assert_contains(out, "shared.banks: 32 -> 33");
    assert_contains(out, line);
    cr_assert_null(strstr(out, "warp_instructions"), "%s", out);
    assert_contains(exits_with(0, SMSIM("diff", after, before)).out, "times as slow");
    assert_contains(exits_with(0, SMSIM("diff", after, after)).out, "Nothing differs.");

    const char *copy = write_file("copy.json", replaced(read_file(after, NULL), "transpose.cu", "copy.cu"));
    const json_t *renamed = item_at(JSON_OF("diff", before, copy), "kernels", 0);
    assert_equal(side(renamed, "lines", replaced(line, "transpose", "copy"), "before"),
                 side(kernel, "lines", line, "before"));
}

/* A kernel for each letter of `names`, with as many instructions as its place in the alphabet. */
static char *result_of_kernels(const char *names)
{
    for (size_t i = 0; names[i]; i++)
        write_file(formatted("%s/kernel-%zu.traceg", names, i + 1),
                   replaced(ONE_WARP(repeated("0 NOP 0 0 0\n", (size_t)(names[i] - 'a') + 1)), "= test",
                            formatted("= %c", names[i])));
    return result_file(formatted("%s.json", names), scratch_path(names), "shared.banks=32");
}

Test(diff, pairs_launches_by_name_and_then_in_order)
{
    const char *before = result_of_kernels("abc"), *after = result_of_kernels("cdae");
    json_t *difference = JSON_OF("diff", before, after);
    Text pairs = {0};
    for (size_t i = 0; i < length_at(difference, "kernels"); i++) {
        const json_t *names = json_object_get(item_at(difference, "kernels", i), "name");
        text_append(&pairs, "%s>%s ", text_at(names, "before"), text_at(names, "after"));
    }
    cr_assert_str_eq(keep(pairs.data), "a>a b>d c>c >e ");
    assert_equal(side(item_at(difference, "kernels", 1), "measures", "warp_instructions", "after"), 4);
    assert_contains(exits_with(0, SMSIM("diff", before, after)).out, "Kernel: none -> e");
}

Test(diff, refuses_what_is_no_result)
{
    const char *good = result_of_kernels("a");
    assert_contains(exits_with(2, SMSIM("diff", good)).err, "two results, not 1");
    assert_contains(exits_with(2, SMSIM("diff", good, write_file("list.json", "[1]"))).err,
                    "list.json: this is not the result of a run");
    assert_contains(exits_with(2, SMSIM("diff", write_file("cut.json", "{\"schema\": 1,\n\"tot"), good)).err,
                    "cut.json:2");
    assert_contains(exits_with(2, SMSIM("diff", good, write_file("new.json", "{\"schema\": 2}"))).err,
                    "newer");
}

/* Held whole, these 1,500 launches would take 80 MB to write and 200 MB to compare. */
Test(diff, many_launches_are_written_and_compared_in_little_memory, .init = skip_if_sanitized)
{
    enum { LAUNCHES = 1500 };
    const char *input = write_file("many.sass", repeated("Function : k\nEXIT\n", LAUNCHES));
    const char *result = scratch_path("many.json"), *difference = scratch_path("difference.json");
    exits_with(0, SMSIM("run", "--gpu=jetson-nano", "--threads=1", "--json", result, input));
    exits_with(0, SMSIM("diff", "--json", difference, result, result));
    struct rusage children;
    cr_assert(getrusage(RUSAGE_CHILDREN, &children) == 0);
    cr_assert_lt(children.ru_maxrss, 50000, "%ld KiB", children.ru_maxrss);
    assert_equal(strtoul(exits_with(0, COMMAND("grep", "-c", "has_all_lines", difference)).out, NULL, 10),
                 LAUNCHES);
}

Test(diff, launches_come_back_from_the_temporary_file)
{
    enum { LAUNCHES = 40, NOISE_BYTES = 500000 }; /* packed, they are more than stays in memory */
    Random random = {1};
    Text text = {0};
    char *noise = keep(alloc_zeroed(NOISE_BYTES + 1, 1));
    for (size_t i = 0; i < NOISE_BYTES; i++)
        noise[i] = (char)('a' + random_below(&random, 26));
    for (int i = 0; i < LAUNCHES; i++)
        text_append(&text, "%s{\"name\": \"k\", \"cycles\": %d, \"noise\": \"%s\"}", i ? "," : "", i, noise);
    const char *path =
        write_file("big.json", formatted("{\"kernels\": [%s], \"schema\": 1, \"total\": {\"cycles\": 1}}",
                                         (char *)keep(text.data)));
    ResultFile file;
    SmsimError error;
    cr_assert(result_file_open(&file, path, &error), "%s", error.cause);
    cr_assert(file.count == LAUNCHES && file.scratch_bytes > 0);
    for (size_t i = LAUNCHES; i-- > 0;) {
        json_t *launch = result_file_launch(&file, i, &error);
        cr_assert(launch && number_at(launch, "cycles") == (double)i);
        json_decref(launch);
    }
    result_file_close(&file);
}
