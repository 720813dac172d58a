// Tensor memory and tcgen05, for programs built for sm_100a. `Sms` is 2 where a pair of blocks works as one.
#pragma once

#include "hopper.cuh"

// An address has the lane in its upper half and the column in its lower. A warp reaches 32 of the lanes.
__device__ inline unsigned own_lanes(unsigned address)
{
    return address + (threadIdx.x / 32 % 4 * 32 << 16);
}

__device__ inline bool is_elected()
{
    unsigned is_first;
    asm volatile("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p;}" : "=r"(is_first));
    return is_first;
}

template <int Sms> __device__ void tensor_barrier()
{
    asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory");
    Sms == 2 ? cluster_barrier() : __syncthreads();
    asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
}

// Every thread calls it, and gets the address. `columns` is a power of two from 32 to 512.
template <int Sms = 1> __device__ unsigned claim_columns(unsigned columns)
{
    __shared__ unsigned address;
    if (threadIdx.x < 32)
        asm volatile(
            "tcgen05.alloc.cta_group::%2.sync.aligned.shared::cta.b32 [%0], %1;"
            "tcgen05.relinquish_alloc_permit.cta_group::%2.sync.aligned;" ::"r"(shared_address(&address)),
            "r"(columns), "n"(Sms)
            : "memory");
    tensor_barrier<Sms>();
    return address;
}

template <int Sms = 1> __device__ void free_columns(unsigned address, unsigned columns)
{
    tensor_barrier<Sms>();
    if (threadIdx.x < 32)
        asm volatile("tcgen05.dealloc.cta_group::%2.sync.aligned.b32 %0, %1;" ::"r"(address), "r"(columns),
                     "n"(Sms));
}

// One cell of each of the warp's lanes.
__device__ inline unsigned load_cell(unsigned address)
{
    unsigned cell;
    asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1]; tcgen05.wait::ld.sync.aligned;"
                 : "=r"(cell)
                 : "r"(address)
                 : "memory");
    return cell;
}

__device__ inline void load_cells(unsigned address, unsigned *cells)
{
    asm volatile("tcgen05.ld.sync.aligned.32x32b.x8.b32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];"
                 "tcgen05.wait::ld.sync.aligned;"
                 : "=r"(cells[0]), "=r"(cells[1]), "=r"(cells[2]), "=r"(cells[3]), "=r"(cells[4]),
                   "=r"(cells[5]), "=r"(cells[6]), "=r"(cells[7])
                 : "r"(address)
                 : "memory");
}

__device__ inline void store_cell(unsigned address, unsigned cell)
{
    asm volatile(
        "tcgen05.st.sync.aligned.32x32b.x1.b32 [%0], {%1}; tcgen05.wait::st.sync.aligned;" ::"r"(address),
        "r"(cell)
        : "memory");
}

// Of a matrix in shared memory that has 16 bytes of each of its rows, then the next 16 of each, and so on.
// wgmma's descriptor is the same, without bit 46.
__device__ inline uint64_t chunked_matrix(const void *start, unsigned rows)
{
    return shared_address(start) % (1 << 18) / 16 | rows << 16 | 8ULL << 32 | 1ULL << 46;
}

// The instruction descriptor's shape. With `float_sums` it is that of a product of FP16 matrices.
__host__ __device__ constexpr unsigned product_shape(unsigned m, unsigned n)
{
    return n / 8 << 17 | m / 16 << 24;
}
constexpr unsigned float_sums = 1 << 4;

#define QUEUE_PRODUCT(kind, a_text, a_operand)                                                               \
    asm volatile("{.reg .pred adds; setp.ne.u32 adds, %4, 0;"                                                \
                 "tcgen05.mma.cta_group::%5.kind::" kind " [%0], " a_text ", %2, %3, adds;}" ::"r"(sums),    \
                 a_operand, "l"(b), "r"(descriptor), "r"((unsigned)adds), "n"(Sms)                           \
                 : "memory")

// One thread queues a product of depth 16. A is in shared memory here, and in tensor memory below.
template <int Sms = 1>
__device__ void queue_product(unsigned sums, uint64_t a, uint64_t b, unsigned descriptor, bool adds)
{
    QUEUE_PRODUCT("f16", "%1", "l"(a));
}

template <int Sms = 1>
__device__ void queue_product(unsigned sums, unsigned a, uint64_t b, unsigned descriptor, bool adds)
{
    QUEUE_PRODUCT("f16", "[%1]", "r"(a));
}

// Each block's mbarrier gets an arrival when all that the thread has queued is done.
template <int Sms = 1> __device__ void commit(unsigned barrier)
{
    asm volatile("tcgen05.commit.cta_group::%2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 "
                 "[%0], %1;" ::"r"(barrier),
                 "h"((short)((1 << Sms) - 1)), "n"(Sms)
                 : "memory");
}

// Returns an mbarrier for one arrival, and makes what was stored in shared memory visible to tcgen05. The
// block's next barrier completes both.
__device__ inline unsigned prepare_commits()
{
    __shared__ uint64_t barrier;
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared_address(&barrier)) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    return shared_address(&barrier);
}
