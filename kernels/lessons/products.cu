#include "../common/blackwell.cuh"
#include "lesson.cuh"

#include <cuda_fp16.h>

// One block of eight warps adds a 128 x 64 by 64 x 128 product to its sums, ROUNDS times.
constexpr int N = 128, DEPTH = 64, ROUNDS = 128, THREADS = 256;

// Eight elements of each row, then the next eight of each. All three instructions can read that.
struct alignas(128) Tile {
    half chunks[DEPTH / 8][N][8];
};

__device__ void fill(Tile &tile, const half *from)
{
#pragma unroll
    for (int i = 0; i < N * DEPTH / 8; i += THREADS)
        ((uint4 *)&tile)[i + threadIdx.x] = __ldg((const uint4 *)from + i + threadIdx.x);
}

__device__ void load_fragments(unsigned (&to)[4], const half *row)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row)));
}

// Where a warp has 16 rows of the sums in its registers.
__device__ void write_sums(float *c, const float (&sums)[N / 2])
{
    c += (threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * N + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < N / 2; i += 2)
        *(float2 *)&c[i % 4 * 4 * N + i / 4 * 8] = {sums[i], sums[i + 1]};
}

// Operands and sums are in registers. An instruction is a warp's, and makes 16 x 8 sums.
__global__ void with_mma(const half *a, const half *b, float *c)
{
    __shared__ Tile a_tile, b_tile;
    fill(a_tile, a), fill(b_tile, b);
    __syncthreads();
    int lane = threadIdx.x % 32, top = threadIdx.x / 32 * 16;
    float sums[N / 2] = {};
#pragma unroll 1
    for (int step = 0; step < ROUNDS * DEPTH / 16; step++) {
        unsigned a_part[4], b_part[4], chunk = step * 2 % (DEPTH / 8);
        load_fragments(a_part, a_tile.chunks[chunk + lane / 16][top + lane % 16]);
#pragma unroll
        for (int i = 0; i < N / 8; i++) {
            if (i % 2 == 0)
                load_fragments(b_part, b_tile.chunks[chunk + lane / 8 % 2][i * 8 + lane / 16 * 8 + lane % 8]);
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                         "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : "+f"(sums[4 * i]), "+f"(sums[4 * i + 1]), "+f"(sums[4 * i + 2]),
                           "+f"(sums[4 * i + 3])
                         : "r"(a_part[0]), "r"(a_part[1]), "r"(a_part[2]), "r"(a_part[3]),
                           "r"(b_part[i % 2 * 2]), "r"(b_part[i % 2 * 2 + 1]));
        }
    }
    write_sums(c, sums);
}

// Operands stay in shared memory, and the sums are in registers. An instruction is four warps', and makes
// 64 x 128 sums.
__global__ void with_wgmma(const half *a, const half *b, float *c)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ Tile a_tile, b_tile;
    fill(a_tile, a), fill(b_tile, b);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    int top = __shfl_sync(~0U, threadIdx.x / 128 * 64, 0);
    float sums[N / 2] = {};
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll 1
    for (int round = 0; round < ROUNDS; round++) {
#pragma unroll
        for (int chunk = 0; chunk < DEPTH / 8; chunk += 2)
            start_product<N>(sums, chunked_matrix(a_tile.chunks[chunk][top], N) ^ 1ULL << 46,
                             chunked_matrix(b_tile.chunks[chunk], N) ^ 1ULL << 46);
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    for (float &sum : sums)
        asm volatile("" : "+f"(sum)::"memory");
    write_sums(c, sums);
#endif
}

// Operands stay in shared memory, and the sums in tensor memory. An instruction is one thread's, and makes
// all 128 x 128 sums.
__global__ void with_tcgen05(const half *a, const half *b, float *c)
{
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
    __shared__ Tile a_tile, b_tile;
    fill(a_tile, a), fill(b_tile, b);
    unsigned done = prepare_commits(), sums = claim_columns(N);
    if (threadIdx.x < 32 && is_elected()) {
#pragma unroll 1
        for (int round = 0; round < ROUNDS; round++) {
#pragma unroll
            for (int chunk = 0; chunk < DEPTH / 8; chunk += 2)
                queue_product(sums, chunked_matrix(a_tile.chunks[chunk], N),
                              chunked_matrix(b_tile.chunks[chunk], N), product_shape(N, N) | float_sums,
                              round + chunk > 0);
        }
        commit(done);
    }
    __syncwarp();
    wait_for_phase(done, 0);
    asm volatile("tcgen05.fence::after_thread_sync;");
    for (int column = threadIdx.x / N * 8; column < N; column += 16) {
        uint4 cells[2];
        load_cells(own_lanes(sums + column), (unsigned *)cells);
        *(uint4 *)&c[threadIdx.x % N * N + column] = cells[0];
        *(uint4 *)&c[threadIdx.x % N * N + column + 4] = cells[1];
    }
    free_columns(sums, N);
#endif
}

int main()
{
    half *a = device_array<half>(N * DEPTH), *b = device_array<half>(N * DEPTH + 8) + 8;
    float *first = device_array(N * N), *second = device_array(N * N);
    int major = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    with_mma<<<1, THREADS>>>(a, b, first);
    (major == 9 ? with_wgmma : with_tcgen05)<<<1, THREADS>>>(a, b, second);
    return compare(first, second, N * N);
}
