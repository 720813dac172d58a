/* Runs each lesson's command as the lesson prints it, with no CUDA in reach, and checks what the lesson says.
 * The expected figures are counted from the kernels' source and the hardware's published rates. */
#include "tests/report/reports.h"

#include <sys/stat.h>
#include <unistd.h>

/* To fetch the first instructions and operands from DRAM, and to store the result. */
enum { MOST_OVERHEAD_CYCLES = 2900 };

typedef struct {
    double cycles; /* after the launch */
    double instructions;
    double blocks_per_sm;
    const json_t *json;
} Figures;

typedef struct {
    Figures first;
    Figures second;
} Pair;

static json_t *kept_runs;

static void free_runs(void)
{
    json_decref(kept_runs);
}

TestSuite(lessons, .fini = free_runs);

static Figures figures_of(const json_t *launch)
{
    const json_t *kernel = json_object_get(launch, "kernel");
    return (Figures){number_at(kernel, "cycles") - number_at(kernel, "launch_cycles"),
                     number_at(kernel, "warp_instructions"), number_at(kernel, "blocks_per_sm"), kernel};
}

static Pair pair_in(const char *report)
{
    json_t *run = run_in_report(scratch_path(report));
    kept_runs = kept_runs ? kept_runs : json_array();
    json_array_append_new(kept_runs, run);
    assert_equal(length_at(run, "launches"), 2);
    const json_t *source = item_at(item_at(run, "launches", 0), "sources", 0);
    cr_assert(json_object_size(json_object_get(source, "lines")) > 0, "the report shows the source");
    return (Pair){figures_of(item_at(run, "launches", 0)), figures_of(item_at(run, "launches", 1))};
}

/* `option` must stand in the lesson too. */
static void run_lesson(const char *name, const char *option)
{
    char *text = read_file(formatted("%s/docs/lessons/%s.md", SOURCE_DIR, name), NULL);
    assert_contains(text, option);
    assert_contains(text, formatted("(images/%s.png)", name));
    cr_assert(path_exists(formatted("%s/docs/lessons/images/%s.png", SOURCE_DIR, name)));
    char *command = strstr(text, "\n    ");
    cr_assert(command);
    *strstr(command, "\n\n") = '\0';
    command = replaced(replaced(command, "build/smsim run", formatted("'%s' run %s", SMSIM_PROGRAM, option)),
                       "kernels/", "'" SOURCE_DIR "'/kernels/");
    exits_with(0, COMMAND("env", "-C", scratch_path(""), "PATH=/nowhere", "/bin/sh", "-ec", command));
}

static Pair lesson(const char *name, const char *option)
{
    run_lesson(name, option);
    return pair_in("lesson.html");
}

static double metric(Figures figures, const char *name)
{
    return number_at(json_object_get(figures.json, "metrics"), name);
}

static double share(Figures figures, const char *stall)
{
    return number_at(json_object_get(figures.json, "stalls"), stall) / number_at(figures.json, "warp_cycles");
}

static double speedup(Pair pair)
{
    return pair.first.cycles / pair.second.cycles;
}

static void assert_takes(Figures figures, double least_cycles)
{
    assert_between(figures.cycles, least_cycles, least_cycles + MOST_OVERHEAD_CYCLES,
                   text_at(figures.json, "demangled_name"));
}

static void assert_alike(double a, double b, const char *what)
{
    assert_between(a / b, 0.94, 1.06, what);
}

static double sectors_per_request(Figures figures)
{
    return metric(figures, "l1tex__t_sectors.sum") / metric(figures, "l1tex__t_requests.sum");
}

Test(lessons, latency)
{
    Pair pair = lesson("latency", "");
    assert_takes(pair.first, 4 * 4096);
    assert_takes(pair.second, 4096);
    assert_alike(pair.first.instructions, pair.second.instructions, "instructions");
    pair = lesson("latency", "--set latency.fp32_cycles=8");
    assert_takes(pair.first, 8 * 4096);
    assert_takes(pair.second, 2 * 4096);
}

Test(lessons, occupancy)
{
    Pair pair = lesson("occupancy", "");
    assert_equal(metric(pair.first, "launch__registers_per_thread"), 103);
    assert_equal(metric(pair.second, "launch__registers_per_thread"), 40);
    assert_equal(pair.first.blocks_per_sm, 65536 / (104 * 256));
    assert_equal(pair.second.blocks_per_sm, 6);
    assert_equal(metric(pair.first, "launch__waves_per_multiprocessor"), 3);
    assert_between(speedup(pair), 1.8, 2.2, "speed-up");
    assert_between(share(pair.first, "long_scoreboard"), 0.85, 0.95, "waiting for memory");
    assert_between(share(pair.second, "long_scoreboard"), 0.85, 0.95, "waiting for memory");
    pair = lesson("occupancy", "--set sm.registers=196608");
    assert_equal(pair.first.blocks_per_sm, 6);
    assert_alike(pair.first.cycles, pair.second.cycles, "cycles");
}

Test(lessons, coalescing)
{
    Pair pair = lesson("coalescing", "");
    assert_equal(sectors_per_request(pair.first), 32);
    assert_equal(sectors_per_request(pair.second), 4);
    assert_equal(pair.first.instructions, pair.second.instructions);
    assert_equal(metric(pair.first, "dram__bytes.sum"), metric(pair.second, "dram__bytes.sum"));
    assert_between(speedup(pair), 4, 8, "speed-up");
    assert_alike(lesson("coalescing", "--set dram.bandwidth_gbs=68").first.cycles, pair.first.cycles,
                 "cycles");
}

Test(lessons, banks)
{
    const char *passes = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum";
    Pair pair = lesson("banks", "");
    assert_equal(metric(pair.first, passes), 32 * 32 * 32);
    assert_equal(metric(pair.second, passes), 32 * 32);
    assert_takes(pair.first, 32 * 32 * 32);
    assert_takes(pair.second, 32 * 32);
    assert_between(share(pair.first, "mio_throttle"), 0.5, 1, "the full queue");
    pair = lesson("banks", "--set shared.banks=33");
    assert_equal(metric(pair.first, passes), 32 * 32);
    assert_equal(metric(pair.second, passes), 32 * 32 * 32);
}

Test(lessons, divergence)
{
    skip_if_sanitized();
    const char *lanes = "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio";
    Pair pair = lesson("divergence", "");
    assert_alike(metric(pair.first, lanes), 16, "lanes");
    assert_alike(metric(pair.second, lanes), 32, "lanes");
    assert_alike(pair.first.instructions, 2 * pair.second.instructions, "instructions");
    assert_between(speedup(pair), 1.75, 2, "speed-up");
    assert_alike(lesson("divergence", "--set sm.fp32_lanes=256").first.cycles, pair.first.cycles, "cycles");
}

Test(lessons, overlap)
{
    skip_if_sanitized();
    Pair pair = lesson("overlap", "");
    assert_takes(pair.first, 3 * 4096);
    assert_takes(pair.second, 2 * 4096);
    assert_alike(pair.first.instructions, pair.second.instructions, "instructions");
    pair = lesson("overlap", "--set sm.int32_lanes=128");
    assert_takes(pair.first, 2 * 4096);
    assert_takes(pair.second, 2 * 4096);
}

Test(lessons, sfu)
{
    skip_if_sanitized();
    Pair pair = lesson("sfu", "");
    assert_between(pair.first.instructions / 4096, 25, 32, "instructions a sine");
    assert_alike(pair.second.instructions / 4096, 2, "instructions a sine");
    assert_takes(pair.second, 4096 * 32 / 16.0);
    /* Four issues a cycle against a sine in two cycles, and the stalls of the longer code. */
    assert_between(speedup(pair), 25 / 4.0 / 2, 32 / 4.0 / 2 * 1.1, "speed-up");
    Pair wider = lesson("sfu", "--set sm.sfu_lanes=32");
    /* The last warp may be left to take its 128 sines alone, at 20 cycles and a multiply each. */
    assert_between(wider.second.cycles, 4096, 4096 + 128 * 25 + MOST_OVERHEAD_CYCLES, "fast");
    cr_assert_lt(wider.second.cycles, pair.second.cycles * 0.9);
    assert_alike(wider.first.cycles, pair.first.cycles, "cycles");
}

Test(lessons, tiling)
{
    skip_if_sanitized();
    const char *loads = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum";
    Pair pair = lesson("tiling", "");
    assert_equal(metric(pair.first, loads), 2 * 128 * 128 * 128 / 32);
    assert_equal(metric(pair.second, loads), 2 * 128 * 128 * 128 / 32 / 64);
    assert_equal(metric(pair.first, "dram__bytes.sum"), metric(pair.second, "dram__bytes.sum"));
    assert_between(share(pair.first, "lg_throttle"), 0.5, 1, "the full queue");
    assert_between(speedup(pair), 3, 4, "speed-up");
    assert_alike(lesson("tiling", "--set sm.fp32_lanes=256").first.cycles, pair.first.cycles, "cycles");
}

Test(lessons, tensor)
{
    Pair pair = lesson("tensor", "");
    assert_equal(metric(pair.second, "sm__inst_executed_pipe_tensor.sum"), 128 * 128 * 128 / (16 * 8 * 16));
    assert_between(pair.first.instructions / pair.second.instructions, 8.5, 9.5, "instructions");
    assert_between(speedup(pair), 1.35, 1.7, "speed-up");
    assert_between(metric(pair.second, "sm__inst_executed_pipe_tensor.avg.pct_of_peak_sustained_active"), 1,
                   10, "tensor use");
    assert_between(share(pair.second, "lg_throttle"), 0.4, 1, "the full queue");
    assert_alike(lesson("tensor", "--set tensor.fp16_fma_per_core=512").second.cycles, pair.second.cycles,
                 "cycles");
}

Test(lessons, generations)
{
    skip_if_sanitized();
    enum { MULTIPLY_ADDS = 1024 * 1024 };
    static const struct {
        const char *report;
        double fp32_lanes, fp64_lanes;
    } gpus[] = {{"gtx480.html", 32, 4},
                {"k40.html", 192, 64},
                {"gtx980.html", 128, 4},
                {"v100.html", 64, 32},
                {"h100.html", 128, 64}};
    run_lesson("generations", "");
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        assert_takes(pair_in(gpus[i].report).first, MULTIPLY_ADDS / gpus[i].fp32_lanes);
        assert_takes(pair_in(gpus[i].report).second, MULTIPLY_ADDS / gpus[i].fp64_lanes);
    }
    run_lesson("generations", "--set sm.dispatch_units=1");
    assert_takes(pair_in("k40.html").first, MULTIPLY_ADDS / 128.0);
}

/* The cycles from the start of a kernel's second launch to that of its third. */
static double pace_in(const json_t *run, size_t first_launch)
{
    return json_number_value(json_array_get(item_at(run, "schedule", first_launch + 2), 2)) -
           json_number_value(json_array_get(item_at(run, "schedule", first_launch + 1), 2));
}

Test(lessons, streams)
{
    /* 32,768 floats at 12 GB/s and 1,590 MHz. */
    double copy = 32768 * 4 / 12e9 * 1590e6;
    Pair pair = lesson("streams", "");
    const json_t *usual = json_array_get(kept_runs, 0);
    assert_alike(pair.first.cycles, pair.second.cycles, "the kernels");
    assert_alike(pace_in(usual, 4), copy, "four streams");
    assert_alike(pace_in(usual, 0), 3 * copy, "one stream");
    lesson("streams", "--set host.link_gbs=24");
    assert_alike(pace_in(json_array_get(kept_runs, 1), 4), copy / 2, "four streams");
    assert_alike(pace_in(json_array_get(kept_runs, 1), 0), 2 * copy, "one stream");
}

Test(lessons, copies)
{
    enum { TILES = 64, STEPS = 64 };
    Pair pair = lesson("copies", "");
    assert_alike(pair.first.cycles - pair.second.cycles, TILES * STEPS * 4, "the hidden arithmetic");
    Pair slower = lesson("copies", "--set latency.fp32_cycles=6");
    assert_alike(slower.first.cycles - pair.first.cycles, TILES * STEPS * 2, "the added cycles");
    assert_alike(slower.second.cycles, pair.second.cycles, "cycles");
}

Test(lessons, products)
{
    skip_if_sanitized();
    enum { MULTIPLY_ADDS = 128 * 128 * 64 * 128, TO_FILL_AND_WRITE = 12000 };
    run_lesson("products", "");
    Pair hopper = pair_in("h100.html"), blackwell = pair_in("b200.html");
    assert_between(hopper.second.cycles - MULTIPLY_ADDS / 2048.0, 0, TO_FILL_AND_WRITE, "wgmma");
    assert_between(blackwell.second.cycles - MULTIPLY_ADDS / 4096.0, 0, TO_FILL_AND_WRITE, "tcgen05");
    cr_assert_gt(hopper.first.cycles, 1.3 * hopper.second.cycles);
    cr_assert_gt(blackwell.first.cycles, 2 * blackwell.second.cycles);
    cr_assert_gt(hopper.first.instructions, 4 * hopper.second.instructions);
    run_lesson("products", "--set tcgen05.operand_bytes_per_cycle=64");
    Pair narrower = pair_in("b200.html");
    assert_alike(narrower.second.cycles - blackwell.second.cycles, MULTIPLY_ADDS / 4096.0,
                 "the added cycles");
    assert_alike(narrower.first.cycles, blackwell.first.cycles, "with_mma");
}
