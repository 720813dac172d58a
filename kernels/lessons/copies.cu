#include "lesson.cuh"

#include <cuda_pipeline.h>

constexpr int THREADS = 128, TILES = 64, STEPS = 64;

// Each thread works on another's element, so the tile must be in shared memory.
__device__ __forceinline__ float work(const float *tile, float sum)
{
    float x = tile[THREADS - 1 - threadIdx.x];
#pragma unroll
    for (int i = 0; i < STEPS; i++)
        sum = sum * 0.5f + x;
    return sum;
}

__global__ void load_then_work(const float *in, float *out)
{
    __shared__ float tiles[2][THREADS];
    float sum = 0;
#pragma unroll 1
    for (int t = 0; t < TILES; t++) {
        tiles[t % 2][threadIdx.x] = in[t * THREADS + threadIdx.x];
        __syncthreads();
        sum = work(tiles[t % 2], sum);
    }
    out[threadIdx.x] = sum;
}

__global__ void copy_while_working(const float *in, float *out)
{
    __shared__ float tiles[2][THREADS];
    float sum = 0;
    __pipeline_memcpy_async(&tiles[0][threadIdx.x], &in[threadIdx.x], sizeof(float));
    __pipeline_commit();
#pragma unroll 1
    for (int t = 0; t < TILES; t++) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (t + 1 < TILES)
            __pipeline_memcpy_async(&tiles[(t + 1) % 2][threadIdx.x], &in[(t + 1) * THREADS + threadIdx.x],
                                    sizeof(float));
        __pipeline_commit();
        sum = work(tiles[t % 2], sum);
    }
    out[threadIdx.x] = sum;
}

int main()
{
    float *first = device_array(THREADS), *second = device_array(THREADS);
    load_then_work<<<1, THREADS>>>(device_array(TILES * THREADS), first);
    copy_while_working<<<1, THREADS>>>(device_array(TILES * THREADS), second);
    return compare(first, second, THREADS);
}
