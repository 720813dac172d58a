// What the products share: which tile a block makes, and how a warp writes its part.
#pragma once

#include "arguments.h"

// The value of a 32-bit sum of the tensor cores.
__device__ inline float sum_of(int bits)
{
#if defined MATH_INT8
    return bits;
#else
    return __int_as_float(bits);
#endif
}

// In tiles. The matrices of a batch lie one below the other.
struct TilePlace {
    unsigned batch, row, column;
};

__device__ inline TilePlace tile_of_block(const KernelArguments &in)
{
    unsigned batch = blockIdx.x / (in.tiles_m * in.tiles_n), tile = blockIdx.x % (in.tiles_m * in.tiles_n);
    unsigned top = tile / (TILE_ROWS_IN_BAND * in.tiles_n) * TILE_ROWS_IN_BAND;
    unsigned rows = min(in.tiles_m - top, (unsigned)TILE_ROWS_IN_BAND), in_band = tile - top * in.tiles_n;
    return {batch, top + in_band % rows, in_band / rows};
}

template <class T, int Count> struct alignas(sizeof(T) * Count) Pack {
    T at[Count];
};

// FP16 without its header, which takes longer to compile than a kernel does.
struct Half {
    unsigned short bits;

    Half() = default;
    __device__ Half(float value)
    {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    }
    __device__ operator float() const
    {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
    }
};

// Tensor cores leave a row's sums spread over the lanes. A warp gathers 16 rows at a time in shared memory,
// so that each lane can write 16 bytes.
template <class Out, int Columns> struct Strip {
    static constexpr int rows = 16, per_lane = 16 / sizeof(Out), row_lanes = Columns / per_lane;
    static constexpr int turns = rows * row_lanes / 32;
    using Chunk = Pack<Out, per_lane>;

    alignas(16) Out at[rows][Columns + 8];

    template <class Sum> __device__ void put(int row, int column, Sum first, Sum second, float alpha)
    {
        *(Pack<Out, 2> *)&at[row][column] = {{Out(first * alpha), Out(second * alpha)}};
    }

    __device__ void write(Out *corner, size_t pitch, float beta)
    {
        unsigned row = threadIdx.x % 32 / row_lanes, column = threadIdx.x % row_lanes * per_lane;
        Chunk chunks[turns];
        corner += row * pitch + column;
        __syncwarp();
#pragma unroll
        for (int i = 0; i < turns; i++)
            chunks[i] = *(Chunk *)&at[row + i * (rows / turns)][column];
        __syncwarp();
        if (beta != 0) {
#pragma unroll
            for (int i = 0; i < turns; i++) {
                Chunk old = *(Chunk *)(corner + i * (rows / turns) * pitch);
#pragma unroll
                for (int j = 0; j < per_lane; j++)
                    chunks[i].at[j] = Out(chunks[i].at[j] + beta * old.at[j]);
            }
        }
#pragma unroll
        for (int i = 0; i < turns; i++)
            *(Chunk *)(corner + i * (rows / turns) * pitch) = chunks[i];
    }
};
