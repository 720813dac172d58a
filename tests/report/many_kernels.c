/* What the summary and the report show of a run with as many kernels as a model has. */
#include "sim/report/short_names.h"
#include "tests/support/command.h"

Test(many_kernels, a_long_name_loses_its_namespaces)
{
    const char *name = "void at::native::(anonymous namespace)::fill<4, std::array<char*, 1ul> >(int)";
    cr_assert_str_eq(keep(kernel_short_name(name, 44)), "fill<4, array<char*, 1ul> >(int)");
    cr_assert_str_eq(keep(kernel_short_name("void ours::fill(int)", 44)), "ours::fill(int)");
}

Test(many_kernels, the_report_keeps_the_eight_that_take_longest)
{
    static const unsigned lengths[] = {50, 1, 60, 70, 2, 80, 90, 100, 110, 3, 120};
    Text listing = {0};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        text_append(&listing, "Function : kernel%zu\n", i);
        for (unsigned j = 0; j < lengths[i]; j++)
            text_append(&listing, "FADD R0, R0, R1 ;\n");
    }
    exits_with(
        0, SMSIM("run", "--html", scratch_path("page.html"), write_file("many.sass", keep(listing.data))));
    char *page = read_file(scratch_path("page.html"), NULL);
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        cr_expect_eq(strstr(page, formatted("{\"number\":%zu,\"kernel\"", i + 1)) != NULL, lengths[i] >= 50,
                     "%zu", i);
}
