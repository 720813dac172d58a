// A ring of tiles in shared memory that TMA fills, with an mbarrier for "full" and one for "empty" each.
// Macros: TILE_M, STAGES, and STAGE_ROWS of A and B together.
#pragma once

constexpr int row_bytes = 128, slice_bytes = 32, swizzle_period = 8 * row_bytes, map_bytes = 128;
constexpr int stage_bytes = STAGE_ROWS * row_bytes;

__device__ inline void await(unsigned barrier, unsigned parity)
{
    asm volatile(
        "{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(
            barrier),
        "r"(parity)
        : "memory");
}

struct Stages {
    unsigned start;

    __device__ unsigned a(unsigned stage) const
    {
        return start + stage * stage_bytes;
    }
    __device__ unsigned b(unsigned stage) const
    {
        return a(stage) + TILE_M * row_bytes;
    }
    __device__ unsigned full(unsigned stage) const
    {
        return a(STAGES) + stage * 8;
    }
    __device__ unsigned empty(unsigned stage) const
    {
        return full(STAGES + stage);
    }
};

#define TENSOR_COPY "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
