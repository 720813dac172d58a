#include "sim/cuda/stand_ins/plans.h"

#include "base/alloc.h"

#include <math.h>
#include <stdio.h>

enum { TURING = 75, AMPERE = 80, ADA = 89 };
enum { VECTOR_THREADS = 256, VECTOR_PARTS = 2, RANDOM_PARTS = 8, PART_BYTES = 16 };
enum { GEMV_ROWS = 8, GEMV_ROW_BYTES = 128, GEMV_STEPS_AT_ONCE = 8 };
enum { MOST_SPLITS = 64, LEAST_SPLIT_STEPS = 4 };

typedef enum { ON_CORES, ON_WARPS, ON_WARPGROUPS, IN_TENSOR_MEMORY } Family;

typedef struct {
    Family family;
    uint32_t m, n;           /* a block's tile */
    uint32_t part_m, part_n; /* a thread's on CUDA cores, and otherwise a warp's */
    uint32_t depth;          /* of a step: elements on CUDA cores, and otherwise bytes */
    uint32_t stages;
    uint32_t cluster;
    uint32_t blocks; /* that an SM should hold */
} Tile;

/* Of two that seem as good, the first is taken. Each family ends with the one that needs the least. */
static const Tile tiles[] = {
    {ON_CORES, 128, 128, 8, 8, 8, 2, 1, 2},
    {ON_CORES, 64, 64, 8, 8, 8, 2, 1, 8},
    {ON_CORES, 32, 32, 4, 4, 16, 2, 1, 8},
    {ON_WARPS, 256, 128, 64, 64, 128, 3, 1, 1},
    {ON_WARPS, 256, 128, 64, 64, 64, 4, 1, 1},
    {ON_WARPS, 128, 128, 64, 64, 128, 3, 1, 1},
    {ON_WARPS, 64, 64, 32, 32, 128, 3, 1, 2},
    {ON_WARPS, 64, 32, 16, 32, 128, 4, 1, 2},
    {ON_WARPGROUPS, 128, 256, 16, 256, 128, 4, 2, 1},
    {ON_WARPGROUPS, 128, 128, 16, 128, 128, 6, 2, 1},
    {ON_WARPGROUPS, 64, 64, 16, 64, 128, 6, 1, 2},
    {IN_TENSOR_MEMORY, 128, 256, 32, 256, 128, 3, 2, 2},
    {IN_TENSOR_MEMORY, 128, 128, 32, 128, 128, 4, 2, 2},
    {IN_TENSOR_MEMORY, 128, 64, 32, 64, 128, 4, 1, 2},
};

static const struct {
    const char *macro;
    uint32_t bytes;
} maths[MATH_KINDS] = {
    [MATH_FP32] = {"", 4},
    [MATH_FP64] = {"MATH_FP64", 8},
    [MATH_TF32] = {"MATH_TF32", 4},
    [MATH_FP16] = {"MATH_FP16", 2},
    [MATH_FP16_SUMS] = {"MATH_FP16_SUMS", 2},
    [MATH_BF16] = {"MATH_FP16", 2},
    [MATH_INT8] = {"MATH_INT8", 1},
    [MATH_FP8] = {"MATH_FP8", 1},
};

static uint64_t whole_tiles(uint64_t size, uint64_t tile)
{
    return (size + tile - 1) / tile;
}

static bool has_tcgen05(const GpuConfig *gpu)
{
    return config_sm_version(gpu) / 10 == SASS_BLACKWELL / 10 && gpu->tcgen05_memory_columns &&
           gpu->tma_queue_entries;
}

/* The nearest arithmetic that the GPU has. */
static Math math_on(Math math, const GpuConfig *gpu)
{
    static const uint32_t since[MATH_KINDS] = {
        [MATH_TF32] = AMPERE,          [MATH_FP16] = SASS_VOLTA, [MATH_BF16] = AMPERE,
        [MATH_FP16_SUMS] = SASS_VOLTA, [MATH_INT8] = TURING,     [MATH_FP8] = SASS_VOLTA};
    uint32_t version = config_sm_version(gpu);
    if (math != MATH_FP64 && (!gpu->tensor_cores || version < since[math]))
        return MATH_FP32;
    return (math == MATH_FP8 && version < ADA) ||
                   (math == MATH_FP16_SUMS &&
                    (version < TURING || version == SASS_HOPPER || has_tcgen05(gpu)))
               ? MATH_FP16
               : math;
}

static Family family_for(Math math, const GpuConfig *gpu)
{
    uint32_t version = config_sm_version(gpu);
    if (math == MATH_FP64)
        return gpu->tensor_cores && gpu->tensor_fp64_fma_per_core && version >= AMPERE ? ON_WARPS : ON_CORES;
    if (math == MATH_FP32)
        return ON_CORES;
    if (has_tcgen05(gpu))
        return IN_TENSOR_MEMORY;
    return version == SASS_HOPPER && gpu->tensor_warpgroup_queue_entries && gpu->tma_queue_entries
               ? ON_WARPGROUPS
               : ON_WARPS;
}

static OpenKernel kernel_on_cores(const Tile *tile, uint32_t bytes)
{
    OpenKernel kernel = {.source = "gemm_cores.cu",
                         .threads = tile->m * tile->n / (tile->part_m * tile->part_n),
                         .a_step_bytes = tile->m * tile->depth * bytes,
                         .b_step_bytes = tile->n * tile->depth * bytes,
                         .d_bytes = tile->m * tile->n * bytes,
                         .step_instructions = tile->m * tile->n * tile->depth / WARP_LANES};
    snprintf(kernel.macros, MACRO_BYTES, "ELEMENT=%s,TILE_M=%u,TILE_N=%u,DEPTH=%u,EACH=%u,BLOCKS=%u",
             bytes == 8 ? "double" : "float", tile->m, tile->n, tile->depth, tile->part_m,
             tile->blocks * 4 / bytes);
    return kernel;
}

static OpenKernel kernel_on_tensor_cores(const Tile *tile, Math math, uint32_t result_bytes)
{
    enum { BARRIER_BYTES = 128, SUM_BYTES_OF_AN_MMA = 4096 };
    static const struct {
        const char *source;
        uint32_t more_warps; /* than those that hold or write the sums */
    } families[] = {[ON_WARPS] = {"gemm_warps.cu", 0},
                    [ON_WARPGROUPS] = {"gemm_warpgroups.cu", 1},
                    [IN_TENSOR_MEMORY] = {"gemm_tensor_memory.cu", 2}};
    bool has_tma = tile->family != ON_WARPS;
    uint32_t out_bytes = math == MATH_FP64 ? 8 : result_bytes > 2 ? 4 : 2;
    uint32_t stage_rows = tile->m + tile->n / (tile->family == IN_TENSOR_MEMORY ? tile->cluster : 1);
    OpenKernel kernel = {
        .source = families[tile->family].source,
        .threads = (tile->m * tile->n / (tile->part_m * tile->part_n) + families[tile->family].more_warps) *
                   WARP_LANES,
        .dynamic_shared_bytes = tile->stages * stage_rows * tile->depth + (has_tma ? BARRIER_BYTES : 0),
        .a_step_bytes = tile->m * tile->depth,
        .b_step_bytes = tile->n * tile->depth,
        .d_bytes = tile->m * tile->n * out_bytes,
        .box_row_bytes = has_tma ? tile->depth : 0,
        .step_instructions = has_tma ? 0 : tile->m * tile->n * tile->depth / SUM_BYTES_OF_AN_MMA};
    snprintf(kernel.macros, MACRO_BYTES,
             "%s,OUT=%s,TILE_M=%u,TILE_N=%u,WARP_M=%u,WARP_N=%u,ROW_BYTES=%u,STAGES=%u,CLUSTER=%u,BLOCKS=%u",
             maths[math].macro,
             out_bytes == 8   ? "double"
             : out_bytes == 4 ? "float"
                              : "Half",
             tile->m, tile->n, tile->part_m, tile->part_n, tile->depth, tile->stages, tile->cluster,
             tile->blocks);
    return kernel;
}

static Plan plan_with(const Problem *problem, const Tile *tile, uint32_t splits)
{
    uint32_t bytes = maths[problem->math].bytes;
    Plan plan = {
        .kernel = tile->family == ON_CORES
                      ? kernel_on_cores(tile, bytes)
                      : kernel_on_tensor_cores(tile, problem->math, splits > 1 ? 4 : problem->result_bytes),
        .tiles_m = whole_tiles(problem->m, (uint64_t)tile->m * tile->cluster) * tile->cluster,
        .tiles_n = whole_tiles(problem->n, tile->n),
        .batch = problem->batch * splits,
        .reads_d = problem->adds_to_result && splits == 1};
    plan.steps = whole_tiles(problem->k * bytes * tile->m, (uint64_t)plan.kernel.a_step_bytes * splits);
    plan.kernel.cluster_blocks = tile->cluster;
    /* An even number keeps short rows in whole cache lines. */
    plan.kernel.steps_to_settle = round_up(tile->stages, 2);
    plan.kernel.only_multiplies = true;
    return plan;
}

static Plan plan_vectors(uint64_t bytes, uint64_t inputs, uint32_t outputs)
{
    enum { BLOCK_BYTES = VECTOR_THREADS * VECTOR_PARTS * PART_BYTES };
    Plan plan = {{.source = "vectors.cu",
                  .threads = VECTOR_THREADS,
                  .cluster_blocks = 1,
                  .a_step_bytes = BLOCK_BYTES,
                  .d_bytes = outputs ? outputs * BLOCK_BYTES : sizeof(float),
                  .steps_to_settle = 2,
                  .step_instructions = VECTOR_THREADS},
                 1,
                 1,
                 whole_tiles(bytes, BLOCK_BYTES),
                 inputs,
                 false};
    snprintf(plan.kernel.macros, MACRO_BYTES, "THREADS=%d,EACH=%d,OUTPUTS=%u", VECTOR_THREADS, VECTOR_PARTS,
             outputs);
    return plan;
}

static Plan plan_random(const Problem *problem)
{
    enum { BLOCK_BYTES = VECTOR_THREADS * RANDOM_PARTS * PART_BYTES };
    Plan plan = {{.source = "random.cu",
                  .threads = VECTOR_THREADS,
                  .cluster_blocks = 1,
                  .d_bytes = BLOCK_BYTES,
                  .steps_to_settle = 1,
                  .step_instructions = BLOCK_BYTES / 4},
                 1,
                 1,
                 whole_tiles(problem->m, BLOCK_BYTES),
                 1,
                 false};
    snprintf(plan.kernel.macros, MACRO_BYTES, "THREADS=%d,EACH=%d,IS_NORMAL=%d", VECTOR_THREADS, RANDOM_PARTS,
             problem->kind == PROBLEM_NORMAL);
    return plan;
}

static Plan plan_gemv(const Problem *problem, const GpuConfig *gpu, uint32_t *splits)
{
    enum { ENOUGH_BLOCKS_PER_SM = 4, LEAST_STEPS = 8 * GEMV_STEPS_AT_ONCE };
    Plan plan = {{.source = "gemv.cu",
                  .threads = GEMV_ROWS * GEMV_ROW_BYTES / PART_BYTES,
                  .cluster_blocks = 1,
                  .a_step_bytes = GEMV_ROWS * GEMV_ROW_BYTES,
                  .b_step_bytes = GEMV_ROW_BYTES,
                  .d_bytes = GEMV_ROWS * sizeof(float),
                  .steps_to_settle = GEMV_STEPS_AT_ONCE,
                  .step_instructions = 2 * GEMV_ROWS},
                 whole_tiles(problem->m, GEMV_ROWS),
                 1,
                 problem->batch,
                 whole_tiles(problem->k * maths[problem->math].bytes, GEMV_ROW_BYTES),
                 problem->adds_to_result};
    snprintf(plan.kernel.macros, MACRO_BYTES, "TILE_M=%d", GEMV_ROWS);
    for (; *splits < MOST_SPLITS && plan.steps >= 2ULL * LEAST_STEPS &&
           plan_blocks(&plan) < (uint64_t)ENOUGH_BLOCKS_PER_SM * gpu->gpu_sms;
         *splits *= 2) {
        plan.batch *= 2;
        plan.steps = whole_tiles(plan.steps, 2);
    }
    return plan;
}

/* A guess in round numbers, as a library's heuristic is. It only chooses the kernel, and is no part of a
 * time.
 */
static double guess_cycles(const Plan *plan, const Tile *tile, Math math, uint32_t splits, uint32_t sms)
{
    enum { LATENCY = 600, BLOCK_START_AND_END = 2000, LAUNCH = 4000, BYTES_A_CYCLE = 64, SUBCORES = 4 };
    static const double product_bytes_a_cycle[] = {
        [ON_CORES] = 512, [ON_WARPS] = 2048, [ON_WARPGROUPS] = 8192, [IN_TENSOR_MEMORY] = 16384};
    const OpenKernel *kernel = &plan->kernel;
    double per_sm = (double)whole_tiles(plan_blocks(plan), sms), rounds = ceil(per_sm / tile->blocks);
    double rate = product_bytes_a_cycle[math == MATH_FP64 ? ON_CORES : tile->family] *
                  fmin(1, per_sm * kernel->threads / (SUBCORES * WARP_LANES));
    double step = (double)kernel->a_step_bytes * tile->n / rate +
                  (kernel->a_step_bytes + (double)kernel->b_step_bytes / tile->cluster) / BYTES_A_CYCLE;
    return (double)plan->steps * fmax(per_sm * step, rounds * LATENCY / (tile->stages - 1)) +
           rounds * BLOCK_START_AND_END + per_sm * kernel->d_bytes / BYTES_A_CYCLE +
           (splits > 1 ? LAUNCH + splits * LATENCY / 2.0 + per_sm * kernel->d_bytes / BYTES_A_CYCLE : 0);
}

static bool fits(const Tile *tile, const Plan *plan, Math math, const GpuConfig *gpu)
{
    /* Beside its sums, a thread has about as many registers again. */
    uint32_t sum_registers = tile->m * tile->n * (math == MATH_FP64 ? 2 : 1);
    uint32_t shared_bytes = tile->family == ON_CORES
                                ? tile->stages * (plan->kernel.a_step_bytes + plan->kernel.b_step_bytes)
                                : plan->kernel.dynamic_shared_bytes;
    return 2 * sum_registers <= gpu->sm_registers && tile->cluster <= max_u32(gpu->cluster_max_blocks, 1) &&
           shared_bytes + gpu->shared_reserved_bytes <= gpu->shared_size_kib * 1024 &&
           (math != MATH_FP64 || tile->family == ON_CORES || tile->part_m * tile->part_n <= 32 * 32);
}

/* Where none fits, the smallest is left to be refused. */
static Plan plan_gemm(Problem problem, const GpuConfig *gpu, uint32_t *splits)
{
    problem.math = math_on(problem.math, gpu);
    Family family = family_for(problem.math, gpu);
    Plan best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        Tile tile = tiles[i];
        if (tile.family == ON_WARPS && config_sm_version(gpu) < AMPERE) {
            tile.stages = 2;
            tile.depth = 64;
        }
        for (uint32_t parts = 1; tile.family == family && parts <= MOST_SPLITS; parts *= 2) {
            Plan plan = plan_with(&problem, &tile, parts);
            if (parts > 1 && (plan.steps < LEAST_SPLIT_STEPS || plan_blocks(&plan) / parts > gpu->gpu_sms))
                break;
            double cycles = fits(&tile, &plan, problem.math, gpu)
                                ? guess_cycles(&plan, &tile, problem.math, parts, gpu->gpu_sms)
                                : INFINITY;
            if (cycles < least || isinf(least)) {
                least = cycles;
                best = plan;
                *splits = parts;
            }
        }
    }
    return best;
}

/* With the longer side as m. A complex product is a real one with twice the depth and twice the results. */
static Problem as_real_product(Problem problem)
{
    uint64_t longer = max_u64(problem.m, problem.n);
    problem.n = min_u64(problem.m, problem.n);
    problem.m = longer;
    if (problem.math >= MATH_COMPLEX32) {
        problem.math = problem.math == MATH_COMPLEX32 ? MATH_FP32 : MATH_FP64;
        problem.m *= problem.n > 1 ? 2 : 1;
        problem.k *= 2;
    }
    return problem;
}

size_t plans_for(const Problem *problem, const GpuConfig *gpu, Plan plans[MOST_PLANS])
{
    if (problem->kind != PROBLEM_PRODUCT) {
        plans[0] = problem->kind == PROBLEM_VECTORS
                       ? plan_vectors(problem->m, problem->k, (uint32_t)problem->n)
                       : plan_random(problem);
        return 1;
    }
    Problem real = as_real_product(*problem);
    uint32_t splits = 1, bytes = maths[real.math].bytes;
    plans[0] = real.m == 1   ? plan_vectors(real.k * real.batch * bytes, 2, 0)
               : real.n == 1 ? plan_gemv(&real, gpu, &splits)
                             : plan_gemm(real, gpu, &splits);
    if (splits > 1)
        plans[1] =
            plan_vectors(real.m * real.n * real.batch * max_u32(bytes, 4), splits + real.adds_to_result, 1);
    return splits > 1 ? 2 : 1;
}

static double multiplies_a_cycle(Math math, const GpuConfig *gpu)
{
    if (family_for(math, gpu) == ON_CORES)
        return math == MATH_FP64 ? gpu->sm_fp64_lanes : gpu->sm_fp32_lanes;
    if (math == MATH_FP64)
        return gpu->tensor_cores * gpu->tensor_fp64_fma_per_core;
    return gpu->tensor_cores * gpu->tensor_fp16_fma_per_core * 2.0 / maths[math].bytes *
           (math == MATH_FP16_SUMS || math == MATH_INT8 ? 1 : gpu->tensor_fp32_accumulate_rate);
}

Cycle problem_least_cycles(const Problem *problem, const GpuConfig *gpu)
{
    Plan plans[MOST_PLANS];
    double bytes[3], arithmetic = 0;
    plans_for(problem, gpu, plans);
    plan_operand_bytes(plans, bytes);
    if (problem->kind == PROBLEM_PRODUCT) {
        Problem real = as_real_product(*problem);
        arithmetic = (double)real.m * (double)real.n * (double)real.k * (double)real.batch / gpu->gpu_sms /
                     multiplies_a_cycle(math_on(real.math, gpu), gpu);
    }
    double memory = (bytes[0] + bytes[1] + bytes[2]) / gpu->dram_bandwidth_gbs * gpu->gpu_clock_mhz / 1000;
    return config_launch_cycles(gpu) + (Cycle)fmax(arithmetic, memory);
}

void plan_operand_bytes(const Plan *plan, double bytes[3])
{
    double steps = (double)plan->batch * (double)plan->steps;
    bytes[0] = steps * (double)plan->tiles_m * plan->kernel.a_step_bytes;
    bytes[1] = steps * (double)plan->tiles_n * plan->kernel.b_step_bytes;
    bytes[2] = (double)plan_blocks(plan) * plan->kernel.d_bytes;
}
