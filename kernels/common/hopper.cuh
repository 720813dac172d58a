// Tensor copies, mbarriers and wgmma, for programs built for sm_90a.
#pragma once

#include <cstdint>
#include <cuda.h>

#define SUMS_8(i)                                                                                            \
    "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]),               \
        "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])
#define SUMS_32(i) SUMS_8(i), SUMS_8(i + 8), SUMS_8(i + 16), SUMS_8(i + 24)
#define NAMES_8 "%0, %1, %2, %3, %4, %5, %6, %7"
#define TEN(tens)                                                                                            \
    ", %" #tens "0, %" #tens "1, %" #tens "2, %" #tens "3, %" #tens "4, %" #tens "5, %" #tens "6, %" #tens   \
    "7, %" #tens "8, %" #tens "9"
#define NAMES_30 NAMES_8 ", %8, %9" TEN(1) TEN(2)
#define WGMMA(n, names, a, b, b_is_by_rows)                                                                  \
    "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" names "}, " a ", " b                          \
    ", 1, 1, 1, 0, " b_is_by_rows ";"

// Starts adding a 64 x 16 by 16 x N product of FP16 matrices in shared memory, given by their descriptors.
template <int N, bool BIsByRows = false>
__device__ void start_product(float (&sums)[N / 2], uint64_t a, uint64_t b)
{
    if constexpr (N == 16)
        asm volatile(WGMMA(16, NAMES_8, "%8", "%9", "%10") : SUMS_8(0) : "l"(a), "l"(b), "n"(+BIsByRows));
    else if constexpr (N == 64)
        asm volatile(WGMMA(64, NAMES_30 ", %30, %31", "%32", "%33", "%34")
                     : SUMS_32(0)
                     : "l"(a), "l"(b), "n"(+BIsByRows));
    else
        asm volatile(WGMMA(128, NAMES_30 TEN(3) TEN(4) TEN(5) ", %60, %61, %62, %63", "%64", "%65", "%66")
                     : SUMS_32(0), SUMS_32(32)
                     : "l"(a), "l"(b), "n"(+BIsByRows));
}

__device__ inline unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

__device__ inline unsigned in_block(const void *pointer, unsigned rank)
{
    unsigned address;
    asm volatile("mapa.shared::cluster.u32 %0, %1, %2;"
                 : "=r"(address)
                 : "r"(shared_address(pointer)), "r"(rank));
    return address;
}

__device__ inline void cluster_barrier()
{
    asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

__device__ inline void arrive_and_expect(unsigned barrier, unsigned bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ inline void wait_for_phase(unsigned barrier, unsigned phase)
{
    for (unsigned ended = 0; !ended;)
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                     : "=r"(ended)
                     : "r"(barrier), "r"(phase % 2)
                     : "memory");
}

__device__ inline void copy_box(unsigned to, const CUtensorMap *map, int column, int row, unsigned barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
                 "{%2, %3}], [%4];" ::"r"(to),
                 "l"(map), "r"(column), "r"(row), "r"(barrier)
                 : "memory");
}

// To the same place, and the same mbarrier, in each of the cluster's blocks.
__device__ inline void copy_box_to_cluster(unsigned to, const CUtensorMap *map, int column, int row,
                                           unsigned barrier, int blocks)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
                 "cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
                 "l"(map), "r"(column), "r"(row), "r"(barrier), "h"((short)((1 << blocks) - 1))
                 : "memory");
}
