/* The exports of Nsight Compute and nvprof, compared with a run of a kernel named "k". */
#include "sim/studies/validate/comparison.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

static const char listing[] = "Function : _Z1kPf\nLDG.E R4, [R2.64]\nFADD R0, R4, R4\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *kernel;
    kernel = kernel ? kernel : fuzz_file("kernel.sass", listing, sizeof listing - 1);
    SmsimOptions options = fuzz_options(0);
    SmsimError error = {0};
    Comparison comparison;
    bool made =
        comparison_make(&comparison, kernel, &options, false, fuzz_file("ncu.csv", data, size), &error);
    fuzz_check_outcome(made, &error);
    if (made) {
        char *reports[] = {comparison_text(&comparison), comparison_json(&comparison),
                           comparison_html(&comparison)};
        for (size_t i = 0; i < sizeof reports / sizeof *reports; i++) {
            fuzz_require(reports[i] != NULL, "a comparison has its reports");
            free(reports[i]);
        }
    }
    comparison_free(&comparison);
    return 0;
}
