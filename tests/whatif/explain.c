#include "sim/studies/explain/what_ifs.h"
#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"
#include "tests/whatif/reading.h"

#define PLANTED (SOURCE_DIR "/tests/whatif/planted.cu")
#define ONE_SM "--gpu=rtx3070", "--set=gpu.sms=1", "--set=gpu.launch_cycles=500"

#define EXPLAINED(...) JSON_OF("explain", __VA_ARGS__)

static const json_t *first_finding(const json_t *explanation)
{
    return item_at(item_at(explanation, "kernels", 0), "ranking", 0);
}

Test(explain, names_the_planted_bottleneck_first_and_its_line)
{
    skip_if_sanitized();
    json_t *explanation = EXPLAINED(ONE_SM, "--set=dram.bandwidth_gbs=10", build_for(PLANTED, "rtx3070"));
    assert_equal(length_at(explanation, "kernels"), 15);
    size_t lines_checked = 0;
    for (size_t i = 0; i < length_at(explanation, "kernels"); i++) {
        const json_t *kernel = item_at(explanation, "kernels", i), *first = item_at(kernel, "ranking", 0),
                     *culprit = item_at(first, "culprits", 0);
        const char *name = text_at(kernel, "name");
        size_t line = line_with(PLANTED, formatted("// planted %s\n", name));
        cr_expect_str_eq(text_at(first, "resource"), name);
        cr_expect_eq(number_at(culprit, "line"), line, "%s: line %g", name, number_at(culprit, "line"));
        lines_checked += line && strcmp(text_at(culprit, "file"), "planted.cu") == 0;
    }
    assert_equal(lines_checked, 13);
}

Test(explain, names_the_planted_bottleneck_of_a_listing_first_and_its_instruction)
{
    static const struct {
        const char *resource;
        const char *opcode;
        const char *listing;
        const char *setting;
    } cases[] = {
        {"fp32", "FADD", FOUR("FADD", "R0, R1") "NOP\n", "sm.fp32_lanes=64"},
        {"fp16", "HADD2", FOUR("HADD2", "R0, R1"), "sm.fp16_lanes=32"},
        {"issue", "", "FADD R8, R0, R1\nIADD3 R9, R0, R1, RZ\nFADD R10, R0, R1\nNOP\n", "sm.schedulers=2"},
        {"uniform", "UMOV", "UMOV UR4, 0x1\nUMOV UR5, 0x1\n", "sm.uniform_lanes=32"},
        {"branches", "BRA", "NOP\nBRA 0x0\n", "sm.branch_lanes=16"},
        {"special", "S2R", FOUR("S2R", "SR_CTAID.X"), "sm.special_lanes=16"},
        {"texture", "TEX", "TEX R8, R0\n", "texture.units=2"},
        {"register_banks", "FFMA", FOUR("FFMA", "R0, R2, R4"), "sm.reuse_cache=false"},
        {"l2_bandwidth", "STG", "STG.E.128 [R0.64], R4\n", "l2.size_kib=4096"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *first =
            first_finding(EXPLAINED(ONE_SM, "--set", cases[i].setting, "--warps=16", "--repeat=50",
                                    write_file("in.sass", cases[i].listing)));
        cr_expect_str_eq(text_at(first, "resource"), cases[i].resource);
        cr_expect(starts_with(text_at(item_at(first, "culprits", 0), "text"), cases[i].opcode), "%s",
                  cases[i].resource);
    }
}

/* A chain of loads that goes round 32 KiB. */
static char *walk(void)
{
    Text body = {0};
    for (uint32_t i = 0; i < 6 * 256; i++)
        text_append(&body, "1 R0 LDG.E 1 R0 4 1 0x%x 4 0\n", 0x40000000 + i % 256 * 128);
    return write_file("walk.traceg", ONE_WARP(keep(text_take(&body))));
}

Test(explain, names_the_cache_that_is_a_little_too_small)
{
    const char *code = write_file("code.sass", repeated("FADD R8, R0, R1\nIADD3 R9, R0, R1, RZ\n", 256));
    const struct {
        const char *resource;
        json_t *explanation;
    } cases[] = {
        {"l1_size", EXPLAINED(ONE_SM, "--set=l1.unified=false", "--set=l1.size_kib=16", walk())},
        {"l2_size", EXPLAINED(ONE_SM, "--set=l1.caches_global=false", "--set=l2.slices=1",
                              "--set=l2.size_kib=16", "--set=dram.latency_ns=500", walk())},
        {"instruction_cache", EXPLAINED(ONE_SM, "--set=icache.l0_size_kib=4", "--set=icache.l1_size_kib=4",
                                        "--set=icache.l1_prefetch_lines=0", "--repeat=8", code)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(text_at(first_finding(cases[i].explanation), "resource"), cases[i].resource);
}

Test(explain, blames_the_load_and_not_its_user)
{
    static const char *const listings[] = {
        "LDG.E R4, [R0.64] // stream\nNOP\nFADD R8, R4, R8\n",
        "FADD R8, R4, R8\nLDG.E R4, [R0.64] // stream\nNOP\n", /* used in the next round */
    };
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        const json_t *first =
            first_finding(EXPLAINED(ONE_SM, "--repeat=50", write_file("in.sass", listings[i])));
        cr_assert_str_eq(text_at(first, "resource"), "memory_latency");
        cr_assert_str_eq(text_at(item_at(first, "culprits", 0), "text"), "LDG.E R4, [R0.64]");
    }
    const char *trace = write_file(
        "in.traceg", ONE_WARP("1 R4 LDG.E 1 R0 4 1 0x40000000 4 0\n0 ISETP.NE.AND 2 R4 R255 0 0\n"));
    const json_t *first = first_finding(EXPLAINED(ONE_SM, "--set=dram.latency_ns=2000", trace));
    assert_contains(text_at(item_at(first, "culprits", 0), "text"), "LDG");
}

/* 128 FP32 lanes and four schedulers both allow four instructions a cycle. */
Test(explain, finds_two_limits_that_hide_each_other)
{
    const char *out = exits_with(0, SMSIM("explain", ONE_SM, "--warps=32", "--repeat=100",
                                          write_file("in.sass", FOUR("FADD", "R0, R1"))))
                          .out;
    const char *pair = strstr(out, "1. It is limited by two things that hide each other");
    cr_assert(pair && strstr(pair, "the FP32 pipe") && strstr(pair, "issue slots"), "%s", out);
    cr_assert_null(strstr(out, "  2. "), "%s", out);
}

/* Loads of new data, through a port and a DRAM that both move 16 bytes a cycle. */
Test(explain, finds_a_limit_that_hides_behind_the_best)
{
    const json_t *kernel =
        item_at(EXPLAINED(ONE_SM, "--set=gpu.clock_mhz=1000", "--set=dram.bandwidth_gbs=16",
                          "--set=dram.overhead_fraction=0.1", "--set=interconnect.sm_read_bytes_per_cycle=16",
                          "--warps=32", "--set=dram.channels=2", "--repeat=20",
                          write_file("in.sass", "LDG.E.128 R8, [R0.64] // stream\n")),
                "kernels", 0);
    const json_t *pair = item_at(kernel, "pairs", 0);
    cr_assert_str_eq(text_of(item_at(pair, "resources", 0)), "dram_bandwidth");
    cr_assert_str_eq(text_of(item_at(pair, "resources", 1)), "l2_bandwidth");
    assert_between(number_at(pair, "saved_percent"), 40, 50, "the pair's saving");
}

Test(explain, says_it_in_sentences)
{
    const char *out = exits_with(0, SMSIM("explain", "--gpu=orin-nano-4gb", TRANSPOSE)).out;
    assert_contains(out, "limited by bank conflicts in shared memory.");
    assert_contains(out, formatted("transpose.cu:%zu causes 100%% of the conflicts", CONFLICT_LINE));
    assert_contains(out, "takes 32 passes where 1 would do");
}

Test(explain, every_saving_can_be_repeated_with_its_settings)
{
    const char *input = write_file("in.traceg", random_trace((RandomTrace){.seed = 7}, NULL));
    const json_t *kernel = item_at(EXPLAINED("--gpu=rtx3070", input), "kernels", 0);
    cr_assert_geq(length_at(kernel, "ranking"), 20);
    assert_equal(number_at(kernel, "cycles"), smsim_result_cycles(simulate(input, (Run){"rtx3070"})));
    for (size_t i = 0; i < length_at(kernel, "ranking"); i++) {
        const json_t *trial = item_at(kernel, "ranking", i);
        assert_equal(number_at(trial, "cycles"),
                     smsim_result_cycles(simulate(input, (Run){"rtx3070", text_at(trial, "settings")})));
        cr_assert(i == 0 ||
                  number_at(trial, "cycles") >= number_at(item_at(kernel, "ranking", i - 1), "cycles"));
    }
}

Test(explain, every_improvement_is_possible_on_every_generation)
{
    static const char *const gpus[] = {"gtx480", "k40",  "gtx980",        "p100",    "v100",
                                       "t4",     "a100", "orin-nano-4gb", "rtx4090", "h100"};
    for (size_t gpu = 0; gpu < COUNT_OF(gpus); gpu++) {
        const Config *base = load_config(gpus[gpu], "");
        for (const WhatIf *what_if = what_ifs; what_if < what_ifs + what_if_count; what_if++) {
            Config config = *base;
            SmsimError error;
            bool is_absent = strcmp(what_if->id, "uniform") == 0 && !base->values.sm_uniform_lanes;
            cr_expect(keep(what_if_apply(what_if->changes, &config)) || is_absent, "%s on %s", what_if->id,
                      gpus[gpu]);
            cr_expect(config_finish(&config, NULL, 0, "", &error), "%s on %s: %s", what_if->id, gpus[gpu],
                      error.cause);
        }
    }
}

Test(explain, refuses_an_input_without_kernels)
{
    assert_contains(exits_with(2, SMSIM("explain", "--kernel=absent", TRANSPOSE)).err, "kernel");
}
