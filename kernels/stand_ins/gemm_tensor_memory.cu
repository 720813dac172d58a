// B200's product, of A and B that are both stored with k as the fast axis. One thread keeps STAGES pairs of
// tiles coming through TMA, and another queues their products, whose sums stay in tensor memory. A cluster is
// a pair of SMs that share each product, so each holds half of B's tile. An SM has two blocks, and one
// multiplies while the other writes. Macros: one of MATH_FP16, MATH_TF32, MATH_INT8 and MATH_FP8; OUT,
// TILE_M (128), TILE_N, STAGES, CLUSTER, BLOCKS.
#define STAGE_ROWS (TILE_M + TILE_N / CLUSTER)
#include "stages.cuh"
#include "tiles.cuh"

constexpr int writing_warps = 4, fetching_warp = 4, multiplying_warp = 5;

// The fields of the instruction descriptor for the sums, A and B.
#if defined MATH_INT8
#define KIND "i8"
constexpr unsigned types = 2 << 4 | 1 << 7 | 1 << 10;
#elif defined MATH_FP8
#define KIND "f8f6f4"
constexpr unsigned types = 1 << 4;
#elif defined MATH_TF32
#define KIND "tf32"
constexpr unsigned types = 1 << 4 | 2 << 7 | 2 << 10;
#else
#define KIND "f16"
constexpr unsigned types = 1 << 4;
#endif
constexpr unsigned product = types | TILE_N / 8 << 17 | TILE_M * CLUSTER / 16 << 24;

#if CLUSTER > 1
#define GROUP ".cta_group::2"
#else
#define GROUP ".cta_group::1"
#endif

// Of rows of 128 swizzled bytes.
__device__ inline uint64_t descriptor_of(unsigned address)
{
    return (address & 0x3ffff) >> 4 | (uint64_t)(swizzle_period >> 4) << 32 | 1ULL << 46 | 2ULL << 61;
}

__device__ inline void meet()
{
    if (CLUSTER > 1)
        asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
    else
        __syncthreads();
}

__device__ inline bool is_elected()
{
    unsigned is_first;
    asm volatile("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p;}" : "=r"(is_first));
    return is_first;
}

// Both blocks' copies tell the first block's mbarrier.
__device__ inline void fetch(const KernelArguments &in, Stages stages, unsigned a_top, unsigned b_top)
{
    constexpr unsigned rank_bit = 1 << 24;
    unsigned rank = blockIdx.x % CLUSTER;
    for (unsigned step = 0; step < in.steps; step++) {
        unsigned stage = step % STAGES, full = stages.full(stage) & ~rank_bit;
        await(stages.empty(stage), ~(step / STAGES) & 1);
        if (rank == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(full),
                         "n"(CLUSTER * stage_bytes));
        asm volatile(TENSOR_COPY GROUP " [%0], [%1, {%2, %3}], [%4];" ::"r"(stages.a(stage)), "l"(in.maps),
                     "r"(step * row_bytes), "r"(a_top), "r"(full));
        asm volatile(TENSOR_COPY GROUP " [%0], [%1, {%2, %3}], [%4];" ::"r"(stages.b(stage)),
                     "l"(in.maps + map_bytes), "r"(step * row_bytes), "r"(b_top + rank * (TILE_N / CLUSTER)),
                     "r"(full));
    }
}

__device__ inline void commit(unsigned barrier)
{
    asm volatile("tcgen05.commit" GROUP
                 ".mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [%0], %1;" ::"r"(barrier),
                 "h"((short)((1 << CLUSTER) - 1))
                 : "memory");
}

__device__ inline void multiply(const KernelArguments &in, Stages stages, unsigned sums, unsigned done)
{
#pragma unroll 1
    for (unsigned step = 0; step < in.steps; step++) {
        unsigned stage = step % STAGES;
        uint64_t a = descriptor_of(stages.a(stage)), b = descriptor_of(stages.b(stage));
        await(stages.full(stage), step / STAGES & 1);
        asm volatile("tcgen05.fence::after_thread_sync;");
#pragma unroll
        for (int k = 0; k < row_bytes; k += slice_bytes)
            asm volatile("{.reg .pred adds; setp.ne.u32 adds, %4, 0; tcgen05.mma" GROUP ".kind::" KIND
                         " [%0], %1, %2, %3, adds;}" ::"r"(sums),
                         "l"(a + k / 16), "l"(b + k / 16), "r"(product), "r"(step | k));
        commit(stages.empty(stage));
    }
    commit(done);
}

using WarpStrip = Strip<OUT, 64>;

// A load of this shape leaves 16 rows in the lanes as an mma does.
__device__ inline void write_strip(WarpStrip &strip, unsigned sums, OUT *corner, size_t pitch,
                                   const KernelArguments &in)
{
    unsigned lane = threadIdx.x % 32;
    int bits[8][4];
#pragma unroll
    for (int i = 0; i < 8; i++)
        asm volatile("tcgen05.ld.sync.aligned.16x256b.x1.b32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(bits[i][0]), "=r"(bits[i][1]), "=r"(bits[i][2]), "=r"(bits[i][3])
                     : "r"(sums + 8 * i));
    asm volatile("tcgen05.wait::ld.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < 16; i++)
        strip.put(i % 2 * 8 + lane / 4, i / 2 * 8 + lane % 4 * 2, sum_of(bits[i / 2][i % 2 * 2]),
                  sum_of(bits[i / 2][i % 2 * 2 + 1]), in.alpha);
    strip.write(corner, pitch, in.beta);
}

extern "C" __global__ void __launch_bounds__(32 * (writing_warps + 2), BLOCKS) open_kernel(KernelArguments in)
{
    extern __shared__ __align__(swizzle_period) char space[];
    Stages stages = {(unsigned)__cvta_generic_to_shared(space)};
    unsigned done = stages.full(2 * STAGES), slot = done + 8;
    unsigned warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
    if (threadIdx.x <= 2 * STAGES)
        asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(
            stages.full(threadIdx.x)));
    if (warp == multiplying_warp)
        asm volatile("tcgen05.alloc" GROUP ".sync.aligned.shared::cta.b32 [%0], %1;"
                     "tcgen05.relinquish_alloc_permit" GROUP ".sync.aligned;" ::"r"(slot),
                     "n"(TILE_N)
                     : "memory");
    __syncthreads();
    meet();

    TilePlace tile = tile_of_block(in);
    unsigned top = (tile.batch * in.tiles_m + tile.row) * TILE_M;
    unsigned sums = *(volatile unsigned *)(space + (slot - stages.start));
    if (warp == fetching_warp && is_elected()) {
        fetch(in, stages, top, (tile.batch * in.tiles_n + tile.column) * TILE_N);
    } else if (warp == multiplying_warp && blockIdx.x % CLUSTER == 0 && is_elected()) {
        multiply(in, stages, sums, done);
    } else if (warp < writing_warps) {
        size_t pitch = (size_t)in.tiles_n * TILE_N;
        OUT *corner = (OUT *)in.d + top * pitch + tile.column * TILE_N;
        __builtin_assume(__isGlobal(corner));
        await(done, 0);
        asm volatile("tcgen05.fence::after_thread_sync;");
#pragma unroll 2
        for (unsigned part = 0; part < 2 * TILE_N / 64; part++) {
            unsigned row = warp * 32 + part % 2 * WarpStrip::rows, column = part / 2 * 64;
            write_strip(((WarpStrip *)space)[warp], sums + (row << 16) + column,
                        corner + row * pitch + column, pitch, in);
        }
        asm volatile("tcgen05.fence::before_thread_sync;");
    }
    __syncwarp();
    meet();
    if (warp == multiplying_warp)
        asm volatile("tcgen05.dealloc" GROUP ".sync.aligned.b32 %0, %1;" ::"r"(sums), "n"(TILE_N));
}
