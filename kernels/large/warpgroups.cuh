// What the warp-specialised kernels share: a ring of stages that TMA fills, and FP16 inputs that are quick to
// make.
#pragma once

#include "../common/array.cuh"
#include "../common/hopper.cuh"
#include "../common/tensor_maps.cuh"

#include <cuda_fp16.h>

// One warpgroup fetches, and the others multiply. A box has rows of 128 swizzled bytes.
constexpr int group_threads = 128, consumers = 2, block_threads = (consumers + 1) * group_threads;
constexpr int group_rows = 64, box_columns = 64, swizzle_period = 1024;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
template <int Stages> struct Ring {
    uint64_t full[Stages], empty[Stages];

    __device__ void init(int readers)
    {
        if (threadIdx.x < Stages)
            asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], %2; "
                         "fence.proxy.async.shared::cta;" ::"r"(shared_address(&full[threadIdx.x])),
                         "r"(shared_address(&empty[threadIdx.x])), "r"(readers)
                         : "memory");
    }

    // Waits until the step's stage is free. Returns the mbarrier for its copies.
    __device__ unsigned claim(int step, unsigned bytes)
    {
        wait_for_phase(shared_address(&empty[step % Stages]), step / Stages + 1);
        arrive_and_expect(shared_address(&full[step % Stages]), bytes);
        return shared_address(&full[step % Stages]);
    }

    __device__ void await(int step)
    {
        wait_for_phase(shared_address(&full[step % Stages]), step / Stages);
    }

    // To each of the cluster's blocks, as all of them fill the stage.
    __device__ void give_back(int step, int blocks)
    {
        if (threadIdx.x % group_threads < blocks)
            asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(
                             in_block(&empty[step % Stages], threadIdx.x % group_threads))
                         : "memory");
    }
};

template <class Layout> __device__ Layout &aligned_shared_memory()
{
    extern __shared__ char space[];
    return *(Layout *)(space + (0 - shared_address(space)) % swizzle_period);
}

// `box_bytes` lead to the next 64 columns, where a product reads across boxes.
__device__ inline uint64_t describe(const half *corner, uint64_t box_bytes = 16)
{
    return shared_address(corner) % (1 << 18) / 16 | box_bytes / 16 << 16 | (swizzle_period / 16ULL) << 32 |
           1ULL << 62;
}

__device__ inline void begin_products()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

template <int InFlight> __device__ void finish_products()
{
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" ::"n"(InFlight)
                 : "memory");
}

// Keeps the compiler from moving a use of the sums across the wait for them.
template <int N> __device__ void pin(float (&sums)[N])
{
#pragma unroll
    for (float &sum : sums)
        asm volatile("" : "+f"(sum)::"memory");
}

// A thread has two neighbours in every eight columns, of two rows that are eight apart.
__device__ inline void store_sums(half *corner, size_t columns, const float (&sums)[64], float upper_scale,
                                  float lower_scale)
{
    int thread = threadIdx.x % group_threads;
    corner += (thread / 32 * 16 + thread % 32 / 4) * columns + thread % 4 * 2;
#pragma unroll
    for (int i = 0; i < 64; i += 2) {
        float scale = i % 4 ? lower_scale : upper_scale;
        *(half2 *)(corner + i % 4 * 4 * columns + i / 4 * 8) =
            __floats2half2_rn(sums[i] * scale, sums[i + 1] * scale);
    }
}

// The shuffle shows the compiler that a warp's threads agree.
__device__ inline bool is_producer()
{
    return __shfl_sync(all_lanes, threadIdx.x / group_threads, 0) == 0;
}
#endif

// Its elements are -1, 0 and 1. Each row is a piece of one random strip, so even a large one is made at once.
class Operand
{
  public:
    Operand(size_t rows, size_t columns) : rows(rows), columns(columns), memory(rows * columns * sizeof(half))
    {
        for (size_t i = 0; i < columns + offsets; i++)
            strip.push_back((float)(random_word() % 3) - 1);
        std::vector<half> halves(strip.begin(), strip.end()), piece;
        for (size_t first = 0; first < rows; first += 128, piece.clear()) {
            for (size_t i = first; i < first + 128; i++)
                piece.insert(piece.end(), &halves[offset(i)], &halves[offset(i)] + columns);
            CUDA(cudaMemcpy((half *)memory.start + first * columns, piece.data(), piece.size() * sizeof(half),
                            cudaMemcpyHostToDevice));
        }
    }

    const float *row(size_t i) const
    {
        return &strip[offset(i)];
    }

    CUtensorMap boxes(int box_rows) const
    {
        return map_of_boxes((half *)memory.start, columns, rows, box_columns, box_rows,
                            CU_TENSOR_MAP_SWIZZLE_128B);
    }

  private:
    static constexpr size_t offsets = 65521;
    size_t rows, columns;
    Scratch memory;
    std::vector<float> strip;

    static size_t offset(size_t row)
    {
        return scrambled(row) % offsets;
    }
};

inline float dot(const float *a, const float *b, size_t count)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

inline std::vector<half> read_row(const Scratch &matrix, size_t row, size_t columns)
{
    std::vector<half> values(columns);
    CUDA(cudaMemcpy(values.data(), (half *)matrix.start + row * columns, columns * sizeof(half),
                    cudaMemcpyDeviceToHost));
    return values;
}

inline int report(size_t wrong)
{
    printf("%s\n", wrong ? "FAILED" : "passed");
    return wrong != 0;
}
