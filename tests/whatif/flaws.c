/* The flaws that explain and the report name. */
#include "base/json_file.h"
#include "tests/support/cuda.h"

#define FLAWS TEST_PROGRAM("flaws.cu")

static double marked_line(const char *kind)
{
    const char *source = read_file(FLAWS, NULL), *mark = strstr(source, formatted("; // %s\n", kind));
    double line = mark ? 1 : 0;
    for (; mark && source < mark; source++)
        line += *source == '\n';
    return line;
}

Test(flaws, each_is_the_first_that_explain_names_for_its_kernel_at_its_line)
{
    skip_if_sanitized();
    const char *path = scratch_path("explained.json");
    char *text = exits_with(0, SMSIM("explain", "--gpu", "orin-nano-4gb", "--json", path, "--",
                                     build_with(FLAWS, "orin-nano-4gb", "-lineinfo")))
                     .out;
    json_t *explained = json_load_file(path, 0, NULL);
    assert_equal(length_at(explained, "kernels"), 9);
    for (size_t i = 0; i < length_at(explained, "kernels"); i++) {
        const json_t *kernel = item_at(explained, "kernels", i), *first = item_at(kernel, "flaws", 0);
        const char *name = text_at(kernel, "name");
        cr_expect_str_eq(first ? text_at(first, "kind") : "none", name);
        cr_expect(!marked_line(name) || number_at(first, "line") == marked_line(name), "%s", name);
        if (strcmp(name, "small_grid") == 0)
            assert_equal(number_at(first, "percent"), 100 * (1 - 1 / 4.0));
        if (strcmp(name, "partial_wave") == 0)
            assert_between(number_at(first, "percent"), 25, 100 * (1 - 5 / 8.0),
                           "the cost of five blocks in two waves of four");
        if (!i)
            assert_contains(text, text_at(first, "advice"));
    }
    json_decref(explained);
}
