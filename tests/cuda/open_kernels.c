/* The kernels that give a library's call its time must do that call's work. */
#include "sim/cuda/stand_ins/bench.h"
#include "sim/cuda/stand_ins/matrices.h"
#include "tests/support/cuda.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

typedef struct {
    Plan plan;
    DataType operands, result;
    uint64_t tile_m, tile_n, depth;
    bool is_k_fast;
    Random random;
    Matrix expected;
    uint64_t checked;
} Check;

/* The batch's matrices lie one after the other. A has a row, and B a column, for each of `size`. */
static Matrix operand(const Check *check, uint8_t *start, uint64_t member, uint64_t size)
{
    View view = {.row_step = check->is_k_fast ? (int64_t)check->depth : 1,
                 .column_step = check->is_k_fast ? 1 : (int64_t)size,
                 .type = check->operands};
    return (Matrix){view, start + member * size * check->depth * data_bits(check->operands) / 8, size,
                    check->depth};
}

static void fill_with_small_numbers(Check *check, const Matrix *matrix)
{
    for (uint64_t i = 0; i < matrix->rows * matrix->columns; i++)
        matrix_set(matrix, i % matrix->rows, i / matrix->rows, random_below(&check->random, 5) - 2.0);
}

static void expect_product(Check *check, const Matrix *a, const Matrix *b, const Matrix *d, uint64_t top)
{
    /* A prime step reaches every place in a tile, and keeps the test short. */
    for (uint64_t i = 0; i < a->rows * b->rows; i += 7) {
        uint64_t row = i % a->rows, column = i / a->rows;
        Number sum = matrix_get(d, top + row, column);
        for (uint64_t k = 0; k < check->depth; k++)
            sum += times(matrix_get(a, row, k), matrix_get(b, column, k));
        matrix_set(&check->expected, top + row, column, sum + 0.5);
    }
}

/* Small whole numbers are exact in every type. What is to be checked is kept with a half added. */
static void inspect_product(void *context, uint8_t *const operands[3], bool has_run)
{
    Check *check = context;
    uint64_t m = check->plan.tiles_m * check->tile_m, n = check->plan.tiles_n * check->tile_n;
    Matrix d = {{.row_step = (int64_t)n, .column_step = 1, .type = check->result},
                operands[2],
                m * check->plan.batch,
                n};
    if (!has_run) {
        check->expected = matrix_new(R_32F, d.rows, n);
        fill_with_small_numbers(check, &d);
    }
    for (uint64_t member = 0; member < check->plan.batch && !has_run; member++) {
        Matrix a = operand(check, operands[0], member, m), b = operand(check, operands[1], member, n);
        fill_with_small_numbers(check, &a);
        fill_with_small_numbers(check, &b);
        expect_product(check, &a, &b, &d, member * m);
    }
    for (uint64_t i = 0; i < d.rows * n && has_run; i++) {
        double expected = creal(matrix_get(&check->expected, i / n, i % n)),
               got = creal(matrix_get(&d, i / n, i % n));
        check->checked += expected != 0;
        if (expected != 0 && got != expected - 0.5)
            cr_assert_fail("%s: %g at (%lu, %lu), not %g", check->plan.kernel.macros, got, i / n, i % n,
                           expected - 0.5);
    }
}

static uint64_t macro_value(const Plan *plan, const char *name)
{
    const char *at = strstr(plan->kernel.macros, name);
    return at ? strtoull(at + strlen(name), NULL, 10) : 1;
}

/* The kernel that a square product of that size gets, on a few tiles. */
static void check_kernel(const char *gpu, Math math, DataType operands, DataType result, uint64_t size,
                         uint64_t n)
{
    const Config *config = load_config(gpu, "");
    need_tools(config_sm_version(&config->values));
    Plan plans[MOST_PLANS];
    Problem problem = {PROBLEM_PRODUCT, math, data_bits(result) / 8, true, size, n, 256, 1};
    /* The parts of a product that is split are not narrowed. */
    if (plans_for(&problem, &config->values, plans) > 1 && result == R_16F)
        result = R_32F;
    Check check = {plans[0], operands, result, macro_value(plans, "TILE_M="), macro_value(plans, "TILE_N=")};
    Plan *plan = &check.plan;
    plan->reads_d = true;
    plan->tiles_m = 2;
    plan->tiles_n = size > 1024 || n == 1 ? 1 : 2;
    plan->batch = size > 1024 ? 1 : 2;
    plan->steps = plan->kernel.steps_to_settle + 2;
    check.depth = plan->steps * plan->kernel.a_step_bytes / check.tile_m / (data_bits(operands) / 8);
    check.is_k_fast = strcmp(plan->kernel.source, "gemm_cores.cu") != 0;
    Bench bench = {config, false, gpu, inspect_product, &check};
    SmsimError error = {0};
    cr_assert(bench_measure(&bench, &(Trial){*plan, (uint32_t)plan_blocks(plan)}, &(Measurement){0}, &error),
              "%s: %s", plan->kernel.macros, error.cause);
    cr_assert_gt(check.checked, check.expected.rows * check.expected.columns / 8);
    free(check.expected.start);
}

Test(open_kernels, multiply_on_cuda_cores)
{
    check_kernel("a100", MATH_FP32, R_32F, R_32F, 4096, 4096);
}

Test(open_kernels, multiply_with_mma)
{
    check_kernel("a100", MATH_FP16, R_16F, R_16F, 256, 256);
}

Test(open_kernels, multiply_with_wgmma_in_clusters)
{
    check_kernel("h100", MATH_FP16, R_16F, R_32F, 4096, 4096);
}

Test(open_kernels, multiply_with_tcgen05_on_pairs)
{
    check_kernel("b200", MATH_FP16, R_16F, R_32F, 4096, 4096);
}

static void check_sizes(const char *gpu, Math math, DataType operands, DataType result)
{
    static const uint64_t sizes[][2] = {{8192, 8192}, {1280, 1280}, {768, 768}, {256, 256}, {512, 16}};
    skip_unless_slow_tests_are_wanted();
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        check_kernel(gpu, math, operands, result, sizes[i][0], sizes[i][1]);
}

#define ALL_SIZES(name, ...)                                                                                 \
    Test(all_open_kernels, name)                                                                             \
    {                                                                                                        \
        check_sizes(__VA_ARGS__);                                                                            \
    }

ALL_SIZES(fermi_fp32, "gtx480", MATH_FP32, R_32F, R_32F)
ALL_SIZES(pascal_fp64, "p100", MATH_FP64, R_64F, R_64F)
ALL_SIZES(volta_fp16, "v100", MATH_FP16, R_16F, R_16F)
ALL_SIZES(turing_fp16, "t4", MATH_FP16, R_16F, R_32F)
ALL_SIZES(turing_fp16_sums, "t4", MATH_FP16_SUMS, R_16F, R_16F)
ALL_SIZES(turing_int8, "t4", MATH_INT8, R_8I, R_32F)
ALL_SIZES(ampere_fp64, "a100", MATH_FP64, R_64F, R_64F)
ALL_SIZES(ampere_tf32, "a100", MATH_TF32, R_32F, R_32F)
ALL_SIZES(ampere_fp16_sums, "rtx3090", MATH_FP16_SUMS, R_16F, R_16F)
ALL_SIZES(ampere_int8, "agx-orin", MATH_INT8, R_8I, R_32F)
ALL_SIZES(ada_fp8, "rtx4090", MATH_FP8, R_E4M3, R_16F)
ALL_SIZES(hopper_tf32, "h100", MATH_TF32, R_32F, R_32F)
ALL_SIZES(hopper_int8, "h100", MATH_INT8, R_8I, R_32F)
ALL_SIZES(hopper_fp8, "h100", MATH_FP8, R_E4M3, R_16F)

Test(all_open_kernels, gemv)
{
    skip_unless_slow_tests_are_wanted();
    check_kernel("k40", MATH_FP32, R_32F, R_32F, 512, 1);
}
ALL_SIZES(b200_fp16, "b200", MATH_FP16, R_16F, R_16F)
ALL_SIZES(b200_tf32, "b200", MATH_TF32, R_32F, R_32F)
ALL_SIZES(b200_int8, "b200", MATH_INT8, R_8I, R_32F)
ALL_SIZES(b200_fp8, "b200", MATH_FP8, R_E4M3, R_16F)
ALL_SIZES(rtx5090_fp16_sums, "rtx5090", MATH_FP16_SUMS, R_16F, R_16F)
ALL_SIZES(rtx5090_fp8, "rtx5090", MATH_FP8, R_E4M3, R_16F)
