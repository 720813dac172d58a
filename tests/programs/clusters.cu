// Clusters: their numbering, their barrier, each other's shared memory, and what goes through it with an
// mbarrier.
#include "check.cuh"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;
constexpr int threads = 64;

__global__ void number_blocks(uint4 *out)
{
    cg::cluster_group cluster = cg::this_cluster();
    dim3 within = cluster.block_index(), sizes = cluster.dim_blocks(),
         which = cg::this_grid().cluster_index();
    out[blockIdx.y * gridDim.x + blockIdx.x] = {
        cluster.block_rank(), within.x + 10 * within.y, which.x + 100 * which.y,
        sizes.x + 10 * sizes.y + 100 * cluster.num_blocks() + 10000 * cg::this_grid().dim_clusters().x};
}

template <class... Parameters, class... Arguments>
cudaError_t launch_in(dim3 cluster, dim3 grid, void (*kernel)(Parameters...), Arguments... arguments)
{
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
    cudaLaunchConfig_t launch = {grid, threads, 0, nullptr, &attribute, 1};
    cudaError_t status = cudaLaunchKernelEx(&launch, kernel, arguments...);
    cudaGetLastError();
    CUDA(cudaDeviceSynchronize());
    return status;
}

static void check_numbering()
{
    uint4 *out = managed<uint4>(48 * 4);
    CUDA(launch_in({3, 2}, {48, 4}, number_blocks, out));
    for (unsigned i = 0; i < 48 * 4; i++) {
        unsigned x = i % 48, y = i / 48;
        CHECK(out[i].x == x % 3 + y % 2 * 3 && out[i].y == x % 3 + y % 2 * 10 &&
                  out[i].z == x / 3 + y / 2 * 100 && out[i].w == 160623,
              "block %u", i);
    }
    CHECK(launch_in({5}, {48}, number_blocks, out) == cudaErrorInvalidClusterSize);
    CHECK(launch_in({16}, {48}, number_blocks, out) == cudaErrorInvalidClusterSize);
    CUDA(cudaFuncSetAttribute(number_blocks, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    CUDA(launch_in({16}, {48}, number_blocks, out));
    CHECK(out[47].x == 15);
}

// Values go round the ring of blocks, and every block adds to the first one's totals.
__global__ void __cluster_dims__(4, 1, 1) pass_round(int *out, float *totals)
{
    __shared__ int values[2][threads], count;
    __shared__ float total;
    cg::cluster_group cluster = cg::this_cluster();
    unsigned rank = cluster.block_rank();
    values[0][threadIdx.x] = blockIdx.x * 1000 + threadIdx.x;
    count = total = 0;
    cluster.sync();
    for (int round = 0; round < 3; round++) {
        // The last round's target differs from lane to lane.
        cluster.map_shared_rank(values[(round + 1) % 2],
                                (rank + 1 + (round == 2 ? threadIdx.x : 0)) % 4)[threadIdx.x] =
            cluster.map_shared_rank(values[round % 2], (rank + 2) % 4)[threadIdx.x] + 1;
        cluster.sync();
    }
    atomicAdd(cluster.map_shared_rank(&count, 0), 1 + __isShared(cluster.map_shared_rank(&count, 1)));
    atomicAdd(cluster.map_shared_rank(&total, 0), 0.5f);
    cluster.sync();
    out[blockIdx.x * threads + threadIdx.x] = values[1][threadIdx.x];
    if (rank == 0)
        totals[blockIdx.x / 4] = total + 1000 * count;
}

static void check_shared_memory()
{
    constexpr int blocks = 24;
    int *out = managed<int>(blocks * threads);
    float *totals = managed<float>(blocks / 4);
    pass_round<<<blocks, threads>>>(out, totals);
    finish_kernels();
    for (int i = 0; i < blocks * threads; i++) {
        int block = i / threads, thread = i % threads,
            origin = block / 4 * 4 + (block + 3 + 4 * threads - thread) % 4;
        CHECK(out[i] == origin * 1000 + thread + 3, "thread %d has %d", i, out[i]);
        CHECK(totals[block / 4] == 2 * threads + 5000 * threads);
    }
}

__device__ unsigned in_block(const void *pointer, unsigned rank)
{
    unsigned address;
    asm volatile("mapa.shared::cluster.u32 %0, %1, %2;"
                 : "=r"(address)
                 : "r"((unsigned)__cvta_generic_to_shared(pointer)), "r"(rank));
    return address;
}

// Each block gets a store, a reduction, a bulk copy, a reducing one and a multicast, all on one mbarrier.
__global__ void send_with_mbarrier(int *out, const int *common)
{
    __shared__ alignas(16) int own[threads], got[5][threads];
    __shared__ uint64_t barrier;
    unsigned rank = cg::this_cluster().block_rank(), other = rank ^ 1, thread = threadIdx.x;
    unsigned here = in_block(&barrier, rank), there = in_block(&barrier, other);
    own[thread] = blockIdx.x * 100 + thread;
    got[1][thread] = got[3][thread] = 7;
    if (thread == 0)
        asm volatile(
            "mbarrier.init.shared.b64 [%0], 2; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(here),
            "n"(sizeof got));
    asm volatile("fence.proxy.async;" ::: "memory");
    cg::this_cluster().sync();
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %2, [%3];"
        "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%1], %2, [%3];" ::
            "r"(in_block(&got[0][thread], other)),
        "r"(in_block(&got[1][thread], other)), "r"(own[thread]), "r"(there));
    if (thread == 0)
        asm volatile(
            "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%2], %4, [%3];"
            "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.max.s32 [%1], "
            "[%2], %4, [%3];"
            "mbarrier.arrive.shared::cluster.b64 _, [%3];" ::"r"(in_block(got[2], other)),
            "r"(in_block(got[3], other)), "r"(in_block(own, rank)), "r"(there), "n"(sizeof own));
    if (thread == 40 && rank == 1)
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                     "[%0], [%1], %2, [%3], 3;" ::"r"(in_block(got[4], rank)),
                     "l"(common), "n"(sizeof own), "r"(here));
    asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], 0, "
                 "10000000; @!p bra again;}" ::"r"(here)
                 : "memory");
    for (int i = 0; i < 5; i++)
        out[(blockIdx.x * threads + thread) * 5 + i] = got[i][thread];
    cg::this_cluster().sync();
}

static void check_mbarriers()
{
    int *out = managed<int>(6 * threads * 5), *common = managed<int>(threads);
    for (int i = 0; i < threads; i++)
        common[i] = -i;
    CUDA(launch_in({2}, {6}, send_with_mbarrier, out, common));
    for (int i = 0; i < 6 * threads; i++) {
        int sent = (i / threads ^ 1) * 100 + i % threads;
        const int expected[] = {sent, sent + 7, sent, sent > 7 ? sent : 7, -(i % threads)};
        CHECK(memcmp(out + 5 * i, expected, sizeof expected) == 0, "thread %d", i);
    }
}

// No barrier keeps a block until its neighbour has written to it. Its long epilogue does, as in many GEMMs.
__global__ void __cluster_dims__(2, 1, 1) outlast(unsigned *out, int rounds)
{
    __shared__ unsigned mailbox[threads];
    cg::cluster_group cluster = cg::this_cluster();
    cluster.sync();
    cluster.map_shared_rank(mailbox, cluster.block_rank() ^ 1)[threadIdx.x] = 1;
    unsigned value = 0;
    for (int i = 0; i < rounds; i++)
        value = value * value % 7 + 1;
    out[blockIdx.x * threads + threadIdx.x] = value;
}

static void check_late_writes()
{
    unsigned *out = managed<unsigned>(2 * threads);
    outlast<<<2, threads>>>(out, 100);
    CUDA(cudaDeviceSynchronize());
    CHECK(out[0] == 5 && out[2 * threads - 1] == 5); // 0, 1, 2, 5, 5, ...
}

int main()
{
    check_numbering();
    check_shared_memory();
    check_mbarriers();
    check_late_writes();
    return verdict();
}
