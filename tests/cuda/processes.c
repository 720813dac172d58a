#include "tests/support/cuda.h"

Test(processes, share_memory_and_events_and_one_that_resets_or_dies_harms_no_other)
{
    char *program = build_with(TEST_PROGRAM("processes.cu"), "a100", "-ldl");
    assert_passes(program, "a100");
    const json_t *live = RESULT_OF("--gpu", "a100", "--", program);
    assert_equal(json_array_size(json_object_get(live, "kernels")), 3);
    exits_with(0, SMSIM("trace", "--gpu", "a100", "-o", scratch_path("all.smt"), "--", program));
    assert_equal(total_of(RESULT_OF("--gpu", "a100", scratch_path("all.smt")), "warp_instructions"),
                 total_of(live, "warp_instructions"));
}
