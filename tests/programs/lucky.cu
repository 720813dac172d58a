// Wrong kernels that may pass by luck, each beside its mended form. `lucky NAME` runs the wrong one, and
// `lucky` all the mended ones. A comment marks each line that --check must name.
#include <cstring>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

template <bool WRONG> __global__ void read_before_write(int *out)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = out[threadIdx.x]; // read_before_write
    if (!WRONG)
        __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x]; // read_before_write
}

template <bool WRONG> __global__ void second_barrier(int *out, int rounds)
{
    __shared__ int tile[64];
    int sum = 0;
    for (int round = 0; round < rounds; round++) {
        tile[threadIdx.x] = out[round]; // second_barrier
        __syncthreads();
        sum += tile[63 - threadIdx.x]; // second_barrier
        if (!WRONG)
            __syncthreads();
    }
    out[64 + threadIdx.x] = sum;
}

template <bool WRONG> __global__ void one_word(int *out)
{
    if (WRONG)
        *out += threadIdx.x; // one_word
    else
        atomicAdd(out, threadIdx.x);
}

template <bool WRONG> __global__ void last_block(int *out)
{
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        out[1 + blockIdx.x] = blockIdx.x; // last_block
        if (!WRONG)
            __threadfence();
        is_last = atomicAdd(out, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x >= 32)
        out[64 + threadIdx.x] = out[1 + threadIdx.x % gridDim.x]; // last_block
}

template <bool WRONG> __global__ void histogram(int *out)
{
    __shared__ int bins[16];
    if (!WRONG && threadIdx.x < 16)
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[(out[threadIdx.x] + threadIdx.x) % 16], 2); // histogram
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 16];
}

__global__ void fresh_memory(int *out, const int *fresh)
{
    out[threadIdx.x] = fresh[threadIdx.x]; // fresh_memory
}

template <bool WRONG> __global__ void early_use(int *out)
{
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &out[threadIdx.x], 4);
    __pipeline_commit();
    if (!WRONG)
        __pipeline_wait_prior(0);
    __syncthreads();
    __nanosleep(5000);
    out[64 + threadIdx.x] = ((volatile int *)tile)[63 - threadIdx.x]; // early_use
}

template <bool WRONG> __global__ void two_barriers(int *out)
{
    if (WRONG && threadIdx.x < 32) {
        out[threadIdx.x] = 1;
        __syncthreads(); // two_barriers
        atomicAdd(&out[100], 1);
    } else {
        atomicAdd(&out[101], 1);
        __syncthreads(); // two_barriers
        out[threadIdx.x] = 2;
    }
}

template <bool WRONG> __global__ void half_a_warp(int *out, int lanes)
{
    int value = out[threadIdx.x];
    if (!WRONG || threadIdx.x % 32 < lanes) {
        out[64 + threadIdx.x] = value;
        __syncthreads(); // half_a_warp
        value += out[64 + threadIdx.x];
    }
    out[128 + threadIdx.x] = value;
}

template <bool WRONG> __global__ void absent_lane(int *out, int lanes)
{
    unsigned mask = WRONG ? ~0u : __ballot_sync(~0u, threadIdx.x < lanes);
    if (threadIdx.x >= lanes)
        return;
    int next = __shfl_down_sync(mask, out[threadIdx.x], 1); // absent_lane
    out[64 + threadIdx.x] = WRONG || threadIdx.x + 1 < lanes ? next : 0;
}

template <bool WRONG> __global__ void own_lane(int *out, unsigned mask)
{
    if (threadIdx.x % 2 == out[0])
        __syncwarp(WRONG ? mask : 0x55555555); // own_lane
    out[64 + threadIdx.x] = 1;
}

// Idioms that look like races.
__global__ void harmless(int *out, float *sum)
{
    __shared__ float total;
    __shared__ char bytes[64];
    total = 0;
    out[0] = 1;
    bytes[threadIdx.x % 32 * 2 + threadIdx.x / 32] = threadIdx.x;
    __syncthreads();
    atomicAdd(&total, bytes[threadIdx.x]);
    for (int old = out[1], assumed = old + 1; old != assumed;) {
        assumed = old;
        old = atomicCAS(&out[1], assumed, assumed * 3 + 1);
    }
    if (threadIdx.x % 32 == 0) {
        while (atomicCAS(&out[2], 0, 1))
            continue;
        __threadfence();
        out[3]++;
        __threadfence();
        atomicExch(&out[2], 0);
    }
    __syncthreads();
    atomicAdd(sum, total);
}

template <bool WRONG> void run(const char *name, int *out)
{
    auto wants = [&](const char *kernel) {
        cudaMemset(out, 0, 1024);
        return !WRONG || strcmp(name, kernel) == 0;
    };
    int *fresh;
    cudaMalloc(&fresh, 512);
    cudaMemset(fresh, 0, WRONG ? 128 : 256);
    if (wants("read_before_write"))
        read_before_write<WRONG><<<1, 64>>>(out);
    if (wants("second_barrier"))
        second_barrier<WRONG><<<1, 64>>>(out, 3);
    if (wants("one_word"))
        one_word<WRONG><<<1, 32>>>(out);
    if (wants("last_block"))
        last_block<WRONG><<<4, 64>>>(out);
    if (wants("histogram"))
        histogram<WRONG><<<1, 64>>>(out);
    if (wants("fresh_memory"))
        fresh_memory<<<1, 64>>>(out, fresh);
    if (wants("early_use"))
        early_use<WRONG><<<1, 64>>>(out);
    if (wants("two_barriers"))
        two_barriers<WRONG><<<1, 64>>>(out);
    if (wants("half_a_warp"))
        half_a_warp<WRONG><<<1, 64>>>(out, 16);
    if (wants("absent_lane"))
        absent_lane<WRONG><<<1, 32>>>(out, 20);
    if (wants("own_lane"))
        own_lane<WRONG><<<1, 32>>>(out, 0x5555);
    if (wants("harmless"))
        harmless<<<3, 64>>>(out, (float *)out + 8);
}

int main(int count, char **words)
{
    int *out;
    cudaMalloc(&out, 1024);
    if (count > 1)
        run<true>(words[1], out);
    else
        run<false>("", out);
    return cudaDeviceSynchronize();
}
