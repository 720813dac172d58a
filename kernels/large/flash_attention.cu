// Attention's forward pass in FP16 on Hopper, as FlashAttention does it: a block takes 128 queries of one
// head, and goes through the keys a tile at a time with a running softmax, so the scores never leave its
// registers.
//
//     flash_attention LENGTH HEADS [causal]
//
// LENGTH is a multiple of 128, and a head has 128 dimensions.
#include "warpgroups.cuh"

constexpr int tile = 128, dimensions = 128, boxes = dimensions / box_columns, stages = 2;
// 1 / sqrt(dimensions), for powers of two.
constexpr float score_scale = 0.08838835f * 1.44269504f;

typedef half Tile[boxes][tile][box_columns];

struct Tiles {
    Tile queries;
    struct {
        Tile keys, values;
    } stages[::stages];
};

struct Maps {
    CUtensorMap queries, keys, values;
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__device__ void fetch(Tile &to, const CUtensorMap *map, int row, unsigned full)
{
    for (int box = 0; box < boxes; box++)
        copy_box(shared_address(to[box]), map, box * box_columns, row, full);
}

// Adds 16 keys' values. The weights are in registers.
__device__ void start_weighing(float (&sums)[64], const unsigned *weights, uint64_t values)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" NAMES_30 TEN(3) TEN(4)
                     TEN(5) ", %60, %61, %62, %63}, {%64, %65, %66, %67}, %68, 1, 1, 1, 1;"
                 : SUMS_32(0), SUMS_32(32)
                 : "r"(weights[0]), "r"(weights[1]), "r"(weights[2]), "r"(weights[3]), "l"(values));
}

// Of a thread's two rows. Four neighbouring threads share a row, and each has a part of its total.
struct Softmax {
    float most[2] = {-INFINITY, -INFINITY}, total[2] = {};

    __device__ void add(const float (&scores)[64], unsigned (&weights)[32], float (&sums)[64])
    {
#pragma unroll
        for (int row = 0; row < 2; row++) {
            float high = most[row];
#pragma unroll
            for (int i = 2 * row; i < 64; i += 4)
                high = fmaxf(high, fmaxf(scores[i], scores[i + 1]));
            high = fmaxf(high, __shfl_xor_sync(all_lanes, high, 1));
            high = fmaxf(high, __shfl_xor_sync(all_lanes, high, 2));
            float shrink = power_of_two((most[row] - high) * score_scale), offset = high * score_scale;
            most[row] = high;
            total[row] *= shrink;
#pragma unroll
            for (int i = 2 * row; i < 64; i += 4) {
                float left = power_of_two(scores[i] * score_scale - offset);
                float right = power_of_two(scores[i + 1] * score_scale - offset);
                total[row] += left + right;
                half2 pair = __floats2half2_rn(left, right);
                weights[i / 2] = *(unsigned *)&pair;
                sums[i] *= shrink;
                sums[i + 1] *= shrink;
            }
        }
    }

    __device__ float reciprocal(int row) const
    {
        float sum = total[row] + __shfl_xor_sync(all_lanes, total[row], 1);
        return 1 / (sum + __shfl_xor_sync(all_lanes, sum, 2));
    }

    static __device__ float power_of_two(float exponent)
    {
        asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
        return exponent;
    }
};

// In the tile on the diagonal.
__device__ void hide_later_keys(float (&scores)[64], int first_row)
{
    int thread = threadIdx.x % group_threads, row = first_row + thread / 32 * 16 + thread % 32 / 4;
#pragma unroll
    for (int i = 0; i < 64; i++)
        scores[i] = i / 4 * 8 + thread % 4 * 2 + i % 2 > row + i % 4 / 2 * 8 ? -INFINITY : scores[i];
}

__device__ void attend(Tiles &tiles, Ring<stages> &ring, int steps, bool is_causal, half *out)
{
    int first_row = (threadIdx.x / group_threads - 1) * group_rows;
    float sums[64] = {};
    Softmax softmax;
    for (int step = 0; step < steps; step++) {
        auto &stage = tiles.stages[step % stages];
        float scores[64] = {};
        unsigned weights[32];
        ring.await(step);
        pin(scores);
        begin_products();
#pragma unroll
        for (int k = 0; k < dimensions; k += 16)
            start_product<tile>(scores, describe(&tiles.queries[k / box_columns][first_row][k % box_columns]),
                                describe(&stage.keys[k / box_columns][0][k % box_columns]));
        finish_products<0>();
        pin(scores);
        if (is_causal && step == steps - 1)
            hide_later_keys(scores, first_row);
        softmax.add(scores, weights, sums);
        pin(sums);
        begin_products();
#pragma unroll
        for (int key = 0; key < tile; key += 16)
            start_weighing(sums, &weights[key / 4], describe(stage.values[0][key], sizeof stage.values[0]));
        finish_products<0>();
        pin(sums);
        ring.give_back(step, 1);
    }
    store_sums(out + first_row * dimensions, dimensions, sums, softmax.reciprocal(0), softmax.reciprocal(1));
}
#endif

__global__ void __launch_bounds__(block_threads, 1)
    flash_attention(half *out, const __grid_constant__ Maps maps, bool is_causal)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ Ring<stages> ring;
    Tiles &tiles = aligned_shared_memory<Tiles>();
    ring.init(consumers);
    __syncthreads();
    // The longest blocks of a head come first.
    int own = gridDim.x - 1 - blockIdx.x, steps = is_causal ? own + 1 : gridDim.x;
    int head_row = blockIdx.y * gridDim.x * tile;
    if (!is_producer()) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        attend(tiles, ring, steps, is_causal, out + (size_t)(head_row + own * tile) * dimensions);
        return;
    }
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    for (int step = 0; step < steps && threadIdx.x == 0; step++) {
        unsigned full = ring.claim(step, (step ? 2 : 3) * sizeof(Tile));
        if (!step)
            fetch(tiles.queries, &maps.queries, head_row + own * tile, full);
        fetch(tiles.stages[step % stages].keys, &maps.keys, head_row + step * tile, full);
        fetch(tiles.stages[step % stages].values, &maps.values, head_row + step * tile, full);
    }
#endif
}

int main(int argc, char **argv)
{
    int length = argc > 2 ? atoi(argv[1]) : 0, heads = argc > 2 ? atoi(argv[2]) : 0;
    bool is_causal = argc > 3;
    if (length <= 0 || length % tile || heads <= 0 || (is_causal && strcmp(argv[3], "causal") != 0)) {
        fprintf(stderr, "Usage: flash_attention LENGTH HEADS [causal], where LENGTH is a multiple of %d\n",
                tile);
        return 2;
    }
    need_version(90);
    size_t rows = (size_t)length * heads;
    Operand queries(rows, dimensions), keys(rows, dimensions), values(rows, dimensions);
    Scratch out(rows * dimensions * sizeof(half));
    int shared_bytes = sizeof(Tiles) + swizzle_period;
    CUDA(cudaFuncSetAttribute(flash_attention, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    flash_attention<<<dim3(length / tile, heads), block_threads, shared_bytes>>>(
        (half *)out.start, {queries.boxes(tile), keys.boxes(tile), values.boxes(tile)}, is_causal);
    finish_kernels();
    size_t wrong = 0;
    for (size_t row = 0; row < rows; row += rows / 64 + 1) {
        size_t first = row / length * length, end = is_causal ? row + 1 : first + length;
        std::vector<double> sums(dimensions);
        double total = 0;
        for (size_t key = first; key < end; key++) {
            double weight = exp2(dot(queries.row(row), keys.row(key), dimensions) * score_scale);
            total += weight;
            for (int i = 0; i < dimensions; i++)
                sums[i] += weight * values.row(key)[i];
        }
        std::vector<half> actual = read_row(out, row, dimensions);
        for (int i = 0; i < dimensions; i++)
            wrong += !(fabs((float)actual[i] - sums[i] / total) <= 2e-3);
    }
    return report(wrong);
}
