// Hopper's product, of A and B that are both stored with k as the fast axis. One thread keeps STAGES pairs of
// tiles coming through TMA, and each warpgroup multiplies 64 of their rows with wgmma. The blocks of a
// cluster lie one below the other, so each fetches a part of B's tile for all of them. Macros: one of
// MATH_FP16, MATH_TF32, MATH_INT8 and MATH_FP8; OUT, TILE_M, TILE_N, STAGES, CLUSTER, BLOCKS.
#define STAGE_ROWS (TILE_M + TILE_N)
#include "stages.cuh"
#include "tiles.cuh"

constexpr int group_rows = 64, groups = TILE_M / group_rows;

// The sums are PTX registers named s0 and up, as an asm statement cannot take a list of any length.
#define DECADE(t)                                                                                            \
    ", s" #t "0, s" #t "1, s" #t "2, s" #t "3, s" #t "4, s" #t "5, s" #t "6, s" #t "7, s" #t "8, s" #t "9"
#define SUMS_30 "s0, s1, s2, s3, s4, s5, s6, s7, s8, s9" DECADE(1) DECADE(2)
#define SUMS_60 SUMS_30 DECADE(3) DECADE(4) DECADE(5)
#if TILE_N == 64
#define SUMS SUMS_30 ", s30, s31"
#elif TILE_N == 128
#define SUMS SUMS_60 ", s60, s61, s62, s63"
#else
#define SUMS                                                                                                 \
    SUMS_60 DECADE(6) DECADE(7) DECADE(8) DECADE(9) DECADE(10)                                               \
        DECADE(11) ", s120, s121, s122, s123, s124, s125, s126, s127"
#endif

#if defined MATH_INT8
#define FORM "k32.s32.s8.s8"
#define SIGNS ""
#elif defined MATH_FP8
#define FORM "k32.f32.e4m3.e4m3"
#define SIGNS ", 1, 1"
#elif defined MATH_TF32
#define FORM "k8.f32.tf32.tf32"
#define SIGNS ", 1, 1"
#else
#define FORM "k16.f32.f16.f16"
#define SIGNS ", 1, 1, 0, 0"
#endif

// Of rows of 128 swizzled bytes.
__device__ inline uint64_t descriptor_of(unsigned address)
{
    return (address & 0x3ffff) >> 4 | 1 << 16 | (uint64_t)(swizzle_period >> 4) << 32 | 1ULL << 62;
}

__device__ inline void fetch(const KernelArguments &in, Stages stages, unsigned a_top, unsigned b_top)
{
    unsigned part = blockIdx.x % CLUSTER * (TILE_N / CLUSTER);
    for (unsigned step = 0; step < in.steps; step++) {
        unsigned stage = step % STAGES, full = stages.full(stage);
        await(stages.empty(stage), ~(step / STAGES) & 1);
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(full), "n"(stage_bytes));
        asm volatile(TENSOR_COPY " [%0], [%1, {%2, %3}], [%4];" ::"r"(stages.a(stage)), "l"(in.maps),
                     "r"(step * row_bytes), "r"(a_top), "r"(full));
        asm volatile(
#if CLUSTER > 1
            TENSOR_COPY ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
#else
            TENSOR_COPY " [%0], [%1, {%2, %3}], [%4];"
#endif
            ::"r"(stages.b(stage) + part * row_bytes),
            "l"(in.maps + map_bytes), "r"(step * row_bytes), "r"(b_top + part), "r"(full),
            "h"((short)((1 << CLUSTER) - 1)));
    }
}

__device__ inline void release(unsigned barrier, [[maybe_unused]] unsigned block)
{
#if CLUSTER > 1
    asm volatile("{.reg .u32 there; mapa.shared::cluster.u32 there, %0, %1;"
                 "mbarrier.arrive.shared::cluster.b64 _, [there];}" ::"r"(barrier),
                 "r"(block));
#else
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier));
#endif
}

template <int Index> __device__ inline float sum()
{
    int bits;
    asm volatile("mov.b32 %0, s%1;" : "=r"(bits) : "n"(Index));
    return sum_of(bits);
}

using WarpStrip = Strip<OUT, 64>;

template <int Index = 0>
__device__ inline void write_sums(WarpStrip &strip, OUT *corner, size_t pitch, const KernelArguments &in)
{
    unsigned lane = threadIdx.x % 32;
    strip.put((Index & 2) * 4 + lane / 4, Index % 32 / 4 * 8 + lane % 4 * 2, sum<Index>(), sum<Index + 1>(),
              in.alpha);
    if constexpr (Index % 32 == 30)
        strip.write(corner + Index / 32 * 64, pitch, in.beta);
    if constexpr (Index + 2 < TILE_N / 2)
        write_sums<Index + 2>(strip, corner, pitch, in);
}

__device__ inline void multiply(const KernelArguments &in, Stages stages, unsigned group)
{
#pragma unroll 1
    for (unsigned step = 0; step < in.steps; step++) {
        unsigned stage = step % STAGES;
        uint64_t a = descriptor_of(stages.a(stage) + group * group_rows * row_bytes);
        uint64_t b = descriptor_of(stages.b(stage));
        await(stages.full(stage), step / STAGES & 1);
        asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
        for (int k = 0; k < row_bytes; k += slice_bytes)
            asm volatile("{.reg .pred adds; setp.ne.u32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n%3" FORM
                         " {" SUMS "}, %0, %1, adds" SIGNS ";}" ::"l"(a + k / 16),
                         "l"(b + k / 16), "r"(step | k), "n"(TILE_N));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;");
        // The last stages are not filled again. So no block hears from another after it has ended.
        if (step && step - 1 + STAGES < in.steps && threadIdx.x % 128 < CLUSTER)
            release(stages.empty((step - 1) % STAGES), threadIdx.x % 128);
    }
    asm volatile("wgmma.wait_group.sync.aligned 0; bar.sync 1, %0;" ::"n"(groups * 128) : "memory");
}

extern "C" __global__ void __launch_bounds__(groups * 128 + 32, BLOCKS) open_kernel(KernelArguments in)
{
    asm volatile(".reg .b32 s<%0>;" ::"n"(TILE_N / 2));
    extern __shared__ __align__(swizzle_period) char space[];
    Stages stages = {(unsigned)__cvta_generic_to_shared(space)};
    if (threadIdx.x < STAGES)
        asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], %2;"
                     "fence.proxy.async.shared::cta;" ::"r"(stages.full(threadIdx.x)),
                     "r"(stages.empty(threadIdx.x)), "n"(groups * CLUSTER));
    TilePlace tile = tile_of_block(in);
    unsigned top = (tile.batch * in.tiles_m + tile.row) * TILE_M;
    if (CLUSTER > 1)
        asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
    else
        __syncthreads();

    unsigned warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
    if (warp == groups * 4) {
        if (threadIdx.x % 32 == 0)
            fetch(in, stages, top, (tile.batch * in.tiles_n + tile.column) * TILE_N);
        return;
    }
    multiply(in, stages, warp / 4);
    size_t pitch = (size_t)in.tiles_n * TILE_N;
    OUT *corner = (OUT *)in.d + (top + warp * WarpStrip::rows) * pitch + tile.column * TILE_N;
    __builtin_assume(__isGlobal(corner));
    write_sums(((WarpStrip *)space)[warp], corner, pitch, in);
}
