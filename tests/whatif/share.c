/* Several inputs on one GPU at once. */
#include "tests/support/random_runs.h"
#include "tests/whatif/reading.h"

#include <math.h>

#define FOUR_SMS "--gpu=a100", "--set=gpu.sms=4", "--set=gpu.launch_cycles=0"
#define GRID "--warps=8", "--blocks=4", "--repeat=400"

static char *ffmas(void)
{
    return write_file("ffmas.sass", FOUR("FFMA", "R0, R1, RZ"));
}

static double slowdown(const json_t *sharing, size_t input)
{
    return number_at(item_at(sharing, "inputs", input), "slowdown");
}

Test(share, inputs_slow_each_other_by_what_they_both_need)
{
    const json_t *same = JSON_OF("share", FOUR_SMS, GRID, ffmas(), ffmas());
    assert_between(fmax(slowdown(same, 0), slowdown(same, 1)), 1.9, 2.05, "one pipe for both");
    const char *specials = write_file("specials.sass", "MUFU.RCP R8, R0\n");
    const json_t *apart = JSON_OF("share", FOUR_SMS, GRID, ffmas(), specials);
    for (size_t input = 0; input < 2; input++)
        assert_between(slowdown(apart, input), 1, 1.3, "a pipe for each");
    assert_between(number_at(apart, "throughput") - 1 / slowdown(apart, 0) - 1 / slowdown(apart, 1), -1e-6,
                   1e-6, "the throughput");
}

Test(share, each_input_keeps_to_its_sms)
{
    const json_t *sharing = JSON_OF("share", FOUR_SMS, GRID, "--sms=0..0", "--sms=1..2", ffmas(), ffmas());
    assert_between(slowdown(sharing, 0), 3.6, 4, "on one SM of four");
    assert_between(slowdown(sharing, 1), 1.85, 2, "on two");
    assert_equal(number_at(item_at(sharing, "inputs", 0), "alone_cycles"),
                 number_at(json_object_get(JSON_OF("run", FOUR_SMS, GRID, ffmas()), "total"), "cycles"));
}

Test(share, two_copies_of_an_input_have_memory_of_their_own)
{
    const char *stream = write_file("stream.sass", "LDG.E.128 R8, [R0.64] // stream\n");
    const json_t *sharing = JSON_OF("share", FOUR_SMS, "--set=dram.bandwidth_gbs=50", "--warps=16",
                                    "--blocks=4", "--repeat=20", "--sms=0..1", "--sms=2..3", stream, stream);
    for (size_t input = 0; input < 2; input++)
        assert_between(slowdown(sharing, input), 1.7, 2.15, "half of DRAM's bandwidth");
}

Test(share, runs_all_of_each_input_with_one_result_on_any_threads)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        const char *inputs[] = {random_workload(seed), TRANSPOSE};
        json_t *sharing = JSON_OF("share", "--gpu=agx-orin", "--threads=1", inputs[0], inputs[1]);
        cr_assert(
            json_equal(sharing, JSON_OF("share", "--gpu=agx-orin", "--threads=3", inputs[0], inputs[1])));
        for (size_t i = 0; i < COUNT_OF(inputs); i++) {
            const json_t *input = item_at(sharing, "inputs", i);
            double instructions = 0;
            for (size_t k = 0; k < length_at(input, "kernels"); k++)
                instructions += number_at(item_at(input, "kernels", k), "warp_instructions");
            const json_t *alone = json_object_get(JSON_OF("run", "--gpu=agx-orin", inputs[i]), "total");
            assert_equal(instructions, number_at(alone, "warp_instructions"));
        }
    }
}

/* The second one's path depends on timing, so it is executed again beside the first. */
Test(share, takes_programs)
{
    need_tools(80);
    const char *text = exits_with(0, SMSIM("share", FOUR_SMS, (SAMPLE_PROGRAM("transpose.cu")),
                                           (SOURCE_DIR "/kernels/workloads/bfs.cu")))
                           .out;
    assert_contains(text, "2 inputs share a100");
    assert_contains(text, "System throughput");
}

Test(share, refuses_what_it_cannot_run_and_says_why)
{
    assert_contains(exits_with(2, SMSIM("share", ffmas())).err, "it takes 2 to");
    assert_contains(exits_with(2, SMSIM("share", "--sms=0..1", ffmas(), ffmas())).err, "and SMs for 1");
    assert_contains(exits_with(2, SMSIM("share", FOUR_SMS, "--sms=0..1", "--sms=2..4", ffmas(), ffmas())).err,
                    "which are 0..3");
    assert_contains(exits_with(2, SMSIM("share", ffmas(), scratch_path("absent.smt"))).err, "absent.smt");
}
