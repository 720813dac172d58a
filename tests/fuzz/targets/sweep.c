/* Sweep files. They are only read, as they name programs to run. */
#include "sim/studies/sweep/plan.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SweepPlan plan = {0};
    SmsimError error = {0};
    bool is_read = plan_read_file(&plan, fuzz_file("sweep.ini", data, size), &error);
    fuzz_check_outcome(is_read, &error);
    if (is_read) {
        size_t points = plan_points(&plan);
        fuzz_require(points >= 1 && points <= MAX_POINTS, "a plan has a point, and no more than the limit");
        free(plan_describe(&plan, points - 1));
    }
    plan_free(&plan);
    return 0;
}
