// A warp-specialised FP16 product. One thread keeps several stages of tiles coming through TMA, while two
// warpgroups multiply those that have come. The two blocks of a cluster need the same tiles of B, so each
// fetches half of them for both.
#include "../common/hopper.cuh"
#include "../common/matrices.cuh"
#include "../common/tensor_maps.cuh"

#include <cuda_fp16.h>

#ifndef STAGES
#define STAGES 4
#endif

constexpr int tile = 128, depth = 64, group_threads = 128, groups = 2, cluster_blocks = 2;
constexpr int part = tile / 2, swizzle_period = 1024;

struct Stage {
    half a[groups][part][depth];
    half b[cluster_blocks][depth][part];
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
struct Pipeline {
    Stage *stages;
    uint64_t *full, *empty;
    int steps;
};

// With rows of 128 swizzled bytes, in units of 16: the start, the step to the next 128 bytes of a row, and
// that to the next eight rows.
__device__ uint64_t descriptor(const half *corner)
{
    return shared_address(corner) % (1 << 18) / 16 | depth * part * sizeof(half) / 16 << 16 |
           (uint64_t)(swizzle_period / 16) << 32 | 1ULL << 62;
}

__device__ void fetch_tiles(Pipeline pipeline, const CUtensorMap *a, const CUtensorMap *b)
{
    int rank = blockIdx.y % cluster_blocks;
    for (int step = 0; step < pipeline.steps; step++) {
        Stage &stage = pipeline.stages[step % STAGES];
        unsigned full = shared_address(&pipeline.full[step % STAGES]);
        wait_for_phase(shared_address(&pipeline.empty[step % STAGES]), step / STAGES + 1);
        arrive_and_expect(full, sizeof stage);
        copy_box(shared_address(stage.a), a, step * depth, blockIdx.y * tile, full);
        copy_box_to_cluster(shared_address(stage.b[rank]), b, blockIdx.x * tile + rank * part, step * depth,
                            full, cluster_blocks);
    }
}

__device__ void multiply_tiles(Pipeline pipeline, float *c, int n)
{
    // With one stage there is nothing to work on before that stage is given back.
    constexpr int in_flight = STAGES > 1;
    int group = threadIdx.x / group_threads - 1, thread = threadIdx.x % group_threads;
    float sums[tile / 2] = {};
    for (int step = 0; step < pipeline.steps; step++) {
        const Stage &stage = pipeline.stages[step % STAGES];
        wait_for_phase(shared_address(&pipeline.full[step % STAGES]), step / STAGES);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int k = 0; k < depth; k += 16)
            start_product<tile, true>(sums, descriptor(&stage.a[group][0][k]), descriptor(stage.b[0][k]));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" ::"n"(in_flight)
                     : "memory");
        if (step >= in_flight && thread < cluster_blocks)
            asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(
                             in_block(&pipeline.empty[(step - in_flight) % STAGES], thread))
                         : "memory");
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    c += (blockIdx.y * tile + group * part + thread / 32 * 16 + thread % 32 / 4) * n + blockIdx.x * tile +
         thread % 4 * 2;
#pragma unroll
    for (int i = 0; i < tile / 2; i += 2) {
        asm volatile("" : "+f"(sums[i]), "+f"(sums[i + 1])::"memory");
        *(float2 *)(c + i % 4 * 4 * n + i / 4 * 8) = {sums[i], sums[i + 1]};
    }
}
#endif

__global__ void __launch_bounds__((groups + 1) * group_threads, 1)
    hopper_gemm([[maybe_unused]] float *c, [[maybe_unused]] const CUtensorMap *maps, [[maybe_unused]] int n)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ char space[];
    __shared__ uint64_t full[STAGES], empty[STAGES];
    Pipeline pipeline = {(Stage *)(space + (0 - shared_address(space)) % swizzle_period), full, empty,
                         n / depth};
    if (threadIdx.x < STAGES)
        asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], %2; "
                     "fence.proxy.async.shared::cta;" ::"r"(shared_address(&full[threadIdx.x])),
                     "r"(shared_address(&empty[threadIdx.x])), "n"(groups * cluster_blocks)
                     : "memory");
    cluster_barrier();
    if (threadIdx.x < group_threads) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (threadIdx.x == 0)
            fetch_tiles(pipeline, &maps[0], &maps[1]);
        __syncwarp();
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        multiply_tiles(pipeline, c, n);
    }
    // The other block may still be arriving at this one's barriers.
    asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
#endif
}

static void body(Workload &work)
{
    need_version(90);
    cudaLaunchAttribute clusters = {};
    clusters.id = cudaLaunchAttributeClusterDimension;
    clusters.val.clusterDim = {1, cluster_blocks, 1};
    cudaLaunchConfig_t launch = {dim3(work.size / tile, work.size / tile),
                                 (groups + 1) * group_threads,
                                 STAGES * sizeof(Stage) + swizzle_period,
                                 nullptr,
                                 &clusters,
                                 1};
    CUDA(cudaFuncSetAttribute(hopper_gemm, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              (int)launch.dynamicSmemBytes));
    Scratch maps(2 * sizeof(CUtensorMap));
    bool has_maps = false;
    run_product<half>(work, [&](float *c, half *a, half *b, int n) {
        if (!has_maps) {
            const CUtensorMap both[] = {map_of_boxes(a, n, n, depth, tile, CU_TENSOR_MAP_SWIZZLE_128B),
                                        map_of_boxes(b, n, n, part, depth, CU_TENSOR_MAP_SWIZZLE_128B)};
            CUDA(cudaMemcpy(maps.start, both, sizeof both, cudaMemcpyHostToDevice));
        }
        has_maps = true;
        CUDA(cudaLaunchKernelEx(&launch, hopper_gemm, c, (const CUtensorMap *)maps.start, n));
    });
}

WORKLOAD(hopper_gemm, body, 768, 1280, 2048)
