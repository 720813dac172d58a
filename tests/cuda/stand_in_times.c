/* How long a library's call takes. */
#include "sim/cuda/stand_ins/bench.h"
#include "sim/cuda/stand_ins/timer.h"
#include "sim/model/gpu/occupancy.h"
#include "tests/support/cuda.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

#include <math.h>

static Problem product(Math math, uint32_t result_bytes, uint64_t m, uint64_t n, uint64_t k)
{
    return (Problem){PROBLEM_PRODUCT, math, result_bytes, false, m, n, k, 1};
}

static KernelResult time_with(const Config *config, Problem problem, bool is_cold)
{
    need_tools(config_sm_version(&config->values));
    Kernel kernel = {.name = "call", .path = "test", .stand_in = true};
    problem_encode(&problem, kernel.problem);
    StandInTimer *timer = stand_in_timer_new(config, &(SmsimOptions){.cold_cache = is_cold});
    SmsimError error = {0};
    const KernelResult *result = timer->time(timer, &kernel, &error);
    cr_assert(result, "%s", error.cause);
    KernelResult kept = *result;
    stand_in_timer_free(timer);
    return kept;
}

static KernelResult time_on(const Config *config, Problem problem)
{
    return time_with(config, problem, false);
}

static double busy_cycles_of(const KernelResult *result)
{
    return (double)(kernel_cycles(result) - result->launch_cycles);
}

/* Every block and every step, with no extrapolation. */
static double ratio_to_whole(const Config *config, Problem problem)
{
    Plan plans[MOST_PLANS];
    double whole = 0, bytes[3];
    size_t count = plans_for(&problem, &config->values, plans);
    KernelResult sampled = time_on(config, problem);
    for (size_t i = 0; i < count; i++) {
        plan_operand_bytes(&plans[i], bytes);
        Trial trial = {plans[i], (uint32_t)plan_blocks(&plans[i]),
                       bytes[0] + bytes[1] + bytes[2] <= config->values.l2_size_kib * 1024.0};
        Measurement measured;
        SmsimError error = {0};
        cr_assert(bench_measure(&(Bench){config, false, "test"}, &trial, &measured, &error), "%s",
                  error.cause);
        whole += (double)measured.cycles;
    }
    return (double)kernel_cycles(&sampled) / whole;
}

Test(stand_in_times, every_plan_covers_its_problem_and_fits_its_gpu)
{
    static const char *const gpus[] = {"gtx480", "k40", "jetson-nano",     "p100", "jetson-xavier", "v100",
                                       "t400",   "t4",  "a100-mig-1g.5gb", "a100", "rtx3070",       "rtx4090",
                                       "h100"};
    static const uint32_t bytes_of[MATH_KINDS] = {4, 8, 4, 2, 2, 2, 1, 1, 8, 16};
    Random random = {test_seed()};
    for (size_t gpu = 0; gpu < COUNT_OF(gpus); gpu++) {
        const GpuConfig *config = &load_config(gpus[gpu], "")->values;
        for (int i = 0; i < 500; i++) {
            uint64_t sizes[4], words[STAND_IN_WORDS];
            for (size_t j = 0; j < COUNT_OF(sizes); j++)
                sizes[j] = 1 + random_below(&random, bit(random_below(&random, j < 3 ? 16 : 8)));
            Problem problem = product(random_below(&random, MATH_KINDS), 4, sizes[0], sizes[1], sizes[2]),
                    decoded;
            problem.batch = sizes[3];
            problem_encode(&problem, words);
            cr_assert(problem_decode(words, &decoded));
            Plan plans[MOST_PLANS];
            double bytes[3];
            plans_for(&decoded, config, plans);
            plan_operand_bytes(plans, bytes);
            cr_assert_geq(bytes[0] + bytes[1],
                          (double)((sizes[0] + sizes[1]) * sizes[2] * sizes[3] * bytes_of[problem.math]));
            Kernel kernel = {.block = {plans->kernel.threads, 1, 1},
                             .shared_bytes = plans->kernel.dynamic_shared_bytes,
                             .registers = 32};
            cr_assert_gt(occupancy_of(&kernel, config).blocks_per_sm, 0, "%s", plans->kernel.macros);
            assert_equal(plans->tiles_m % plans->kernel.cluster_blocks, 0);
        }
    }
}

Test(stand_in_times, words_that_are_no_problem_are_refused)
{
    static const uint64_t wrong[][STAND_IN_WORDS] = {{0, 0, 8, 8, 8, 1},
                                                     {PROBLEM_PRODUCT, MATH_KINDS, 8, 8, 8, 1},
                                                     {PROBLEM_PRODUCT, 0, 8, 0, 8, 1},
                                                     {PROBLEM_PRODUCT, 0, 8, 8, 8, 0},
                                                     {PROBLEM_PRODUCT, 0, 1 << 30, 1 << 30, 8, 1},
                                                     {PROBLEM_VECTORS, 0, 8, 1000, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_expect_not(problem_decode(wrong[i], &(Problem){0}), "row %zu", i);
}

/* Orin Nano 4 GB has four SMs, so whole runs are short. */
Test(stand_in_times, a_product_is_near_the_whole_simulation_and_follows_a_what_if)
{
    Problem problem = product(MATH_FP16, 2, 1280, 1024, 1024);
    const Config *config = load_config("orin-nano-4gb", "");
    assert_between(ratio_to_whole(config, problem), 0.9, 1.1, "sampled over whole");
    const GpuConfig *gpu = &config->values;
    double least = 1280.0 * 1024 * 1024 / gpu->gpu_sms / gpu->tensor_cores / gpu->tensor_fp16_fma_per_core;
    KernelResult result = time_on(config, problem);
    assert_between(busy_cycles_of(&result) / least, 1, 2, "cycles over the tensor cores' bound");
    result = time_on(load_config("orin-nano-4gb",
                                 formatted("tensor.fp16_fma_per_core=%u", gpu->tensor_fp16_fma_per_core / 4)),
                     problem);
    assert_between(busy_cycles_of(&result) / least, 4, 5, "with a quarter of the rate");
}

Test(stand_in_times, a_long_axpy_moves_its_bytes_at_near_the_rate_of_dram)
{
    const Config *config = load_config("orin-nano-4gb", "");
    double bytes = 3.0 * (1 << 30);
    KernelResult result =
        time_on(config, (Problem){PROBLEM_VECTORS, .m = 1 << 30, .n = 1, .k = 2, .batch = 1});
    assert_between((double)(result.counters.dram_read_bytes + result.counters.dram_write_bytes) / bytes, 0.95,
                   1.05, "traffic");
    double gbs = bytes / busy_cycles_of(&result) * config->values.gpu_clock_mhz / 1000;
    assert_between(gbs / config->values.dram_bandwidth_gbs, 0.6, 1, "share of the bandwidth");
}

/* docs/cuda-libraries.md has the figures that these two print. */
Test(cublas_figures, sampling_is_near_the_whole_simulation)
{
    const struct {
        const char *gpu;
        Problem problem;
    } cases[] = {{"rtx-a6000", product(MATH_FP32, 4, 1536, 1792, 1024)},
                 {"a100", product(MATH_FP32, 4, 1536, 1536, 256)},
                 {"a100", product(MATH_FP16, 2, 2048, 2048, 2048)},
                 {"a100", product(MATH_FP16, 2, 4096, 4096, 1024)},
                 {"h100", product(MATH_FP16, 2, 4096, 4096, 2048)},
                 {"h100", product(MATH_FP16, 2, 8192, 8192, 128)},
                 {"rtx4090", product(MATH_FP16, 2, 8192, 16, 8192)},
                 {"a100", product(MATH_FP32, 4, 8192, 1, 4096)},
                 {"a100", {PROBLEM_VECTORS, .m = 1 << 27, .n = 1, .k = 2, .batch = 1}}};
    skip_unless_slow_tests_are_wanted();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Problem *p = &cases[i].problem;
        double error = ratio_to_whole(load_config(cases[i].gpu, ""), *p) - 1;
        cr_log_warn("%s, %lu x %lu x %lu: %+.1f%%", cases[i].gpu, p->m, p->n, p->k, 100 * error);
        cr_expect_lt(fabs(error), 0.15);
    }
}

Test(cublas_figures, large_products_are_within_a_fifth_of_published_times_on_three_generations)
{
    static const struct {
        const char *gpu, *set;
        Math math;
        uint64_t size;
        double tflops;
        bool is_cold; /* each call had other operands */
    } published[] = {
        {"rtx2080-super", "", MATH_FP32, 2048, 9.136}, /* yzhaiustc/Optimizing-SGEMM..., data/res_0.txt */
        {"rtx2080-super", "", MATH_FP32, 4096, 10.595},
        {"rtx2080-super", "", MATH_FP32, 6144, 10.717},
        {"a100", "", MATH_BF16, 2048, 155.31, true}, /* gau-nernst/learn-cuda, 02b_matmul_sm80 */
        {"a100", "", MATH_BF16, 4096, 246.29, true},
        {"a100", "", MATH_BF16, 8192, 261.82, true},
        {"rtx-a6000", "", MATH_FP32, 4096, 23.250}, /* siboehm/SGEMM_CUDA */
        {"rtx4090", "", MATH_FP16, 4096, 153.6},    /* spatters/mma-matmul */
        {"h100", "", MATH_BF16, 4096, 716},         /* pranjalssh/fast.cu */
        {"h100", "", MATH_BF16, 8192, 795},
        {"h100", "", MATH_FP32, 8192, 51.5}, /* HamzaElshafie/h100_gemm */
    };
    skip_unless_slow_tests_are_wanted();
    uint64_t tried = 0, missed = 0; /* a bit for each SM version, less 70 */
    for (size_t i = 0; i < COUNT_OF(published); i++) {
        const Config *config = load_config(published[i].gpu, published[i].set);
        uint64_t size = published[i].size, version = bit(config_sm_version(&config->values) - SASS_VOLTA);
        KernelResult result =
            time_with(config, product(published[i].math, published[i].math ? 2 : 4, size, size, size),
                      published[i].is_cold);
        double us = (double)kernel_cycles(&result) / config->values.gpu_clock_mhz;
        double published_us = 2 * pow((double)size, 3) / published[i].tflops / 1e6;
        cr_log_warn("%s, %lu cubed: %.1f us, published %.1f: %+.1f%%", published[i].gpu, size, us,
                    published_us, 100 * (us / published_us - 1));
        tried |= version;
        missed |= fabs(us / published_us - 1) > 0.2 ? version : 0;
    }
    cr_assert_geq(bit_count((uint32_t)(tried & ~missed)), 3);
}
