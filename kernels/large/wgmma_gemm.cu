// C = A * B^T in FP16 on Hopper, with TMA, wgmma and clusters of two blocks, which share their tiles of B.
//
//     wgmma_gemm N [persistent]
//
// N is a multiple of 256. A cluster computes one 256 x 256 tile or, in the persistent form, every so many.
#include "warpgroups.cuh"

constexpr int cluster_blocks = 2, tile = 256, half_tile = tile / 2, stages = 4;

struct Stage {
    half a[consumers][group_rows][box_columns];
    half b[cluster_blocks][half_tile][box_columns];
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// The block's first row and column. Tiles go down bands of rows, so that a wave shares much in L2.
__device__ int2 corner_of(int number, int side)
{
    constexpr int band_tiles = 8;
    int first_row = number / (band_tiles * side) * band_tiles, rows = min(band_tiles, side - first_row);
    number -= first_row * side;
    return {(first_row + number % rows) * tile + (int)blockIdx.x % cluster_blocks * half_tile,
            number / rows * tile};
}

__device__ void fetch(Stage &stage, unsigned full, const CUtensorMap *a, const CUtensorMap *b, int2 corner,
                      int k)
{
    int rank = blockIdx.x % cluster_blocks;
    copy_box(shared_address(stage.a), a, k, corner.x, full);
    copy_box_to_cluster(shared_address(stage.b[rank]), b, k, corner.y + rank * half_tile, full,
                        cluster_blocks);
}

__device__ void multiply_tile(Stage *all, Ring<stages> &ring, int first_step, half *c, int n)
{
    int group = threadIdx.x / group_threads - 1, end = first_step + n / box_columns;
    float sums[cluster_blocks][half_tile / 2] = {};
    pin(sums[0]);
    pin(sums[1]);
    for (int step = first_step; step < end; step++) {
        const Stage &stage = all[step % stages];
        ring.await(step);
        begin_products();
#pragma unroll
        for (int k = 0; k < box_columns; k += 16) {
            start_product<half_tile>(sums[0], describe(&stage.a[group][0][k]), describe(&stage.b[0][0][k]));
            start_product<half_tile>(sums[1], describe(&stage.a[group][0][k]), describe(&stage.b[1][0][k]));
        }
        finish_products<1>();
        if (step > first_step)
            ring.give_back(step - 1, cluster_blocks);
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    ring.give_back(end - 1, cluster_blocks);
#pragma unroll
    for (int part = 0; part < cluster_blocks; part++) {
        pin(sums[part]);
        store_sums(c + (size_t)group * group_rows * n + part * half_tile, n, sums[part], 1, 1);
    }
}
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__cluster_dims__(cluster_blocks)
#endif
    __global__ void __launch_bounds__(block_threads, 1)
        wgmma_gemm(half *c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                   int n)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ Ring<stages> ring;
    Stage *all = &aligned_shared_memory<Stage>();
    ring.init(consumers * cluster_blocks);
    cluster_barrier();
    int side = n / tile, first = blockIdx.x / cluster_blocks, clusters = gridDim.x / cluster_blocks, step = 0;
    if (is_producer()) {
        for (int number = first; number < side * side && threadIdx.x == 0; number += clusters) {
            int2 corner = corner_of(number, side);
            for (int k = 0; k < n; k += box_columns, step++)
                fetch(all[step % stages], ring.claim(step, sizeof(Stage)), &a, &b, corner, k);
        }
        __syncwarp();
    } else {
        for (int number = first; number < side * side; number += clusters, step += n / box_columns) {
            int2 corner = corner_of(number, side);
            multiply_tile(all, ring, step, c + (size_t)corner.x * n + corner.y, n);
        }
    }
    // The other block may still be arriving at this one's mbarriers.
    cluster_barrier();
#endif
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 0;
    if (n <= 0 || n % tile || (argc > 2 && strcmp(argv[2], "persistent") != 0)) {
        fprintf(stderr, "Usage: wgmma_gemm N [persistent], where N is a multiple of %d\n", tile);
        return 2;
    }
    need_version(90);
    Operand a(n, n), b(n, n);
    Scratch c((size_t)n * n * sizeof(half));
    int shared_bytes = stages * sizeof(Stage) + swizzle_period, clusters = n / tile * (n / tile);
    if (argc > 2)
        clusters = std::min(clusters, device().multiProcessorCount / cluster_blocks);
    CUDA(cudaFuncSetAttribute(wgmma_gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    wgmma_gemm<<<clusters * cluster_blocks, block_threads, shared_bytes>>>(
        (half *)c.start, a.boxes(half_tile), b.boxes(half_tile), n);
    finish_kernels();
    // Several elements of every block's tile. The sums are small integers, so FP16 holds them exactly.
    size_t wrong = 0;
    for (int row = 0; row < n; row += 61) {
        std::vector<half> values = read_row(c, row, n);
        for (int column = row % 67; column < n; column += 127)
            wrong += (float)values[column] != dot(a.row(row), b.row(column), n);
    }
    return report(wrong);
}
