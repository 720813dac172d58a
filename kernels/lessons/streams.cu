#include "lesson.cuh"

constexpr int PARTS = 4, COUNT = 32768, BLOCKS = 4, THREADS = 256;

__device__ __forceinline__ void scale(float *data)
{
#pragma unroll 1
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < COUNT; i += BLOCKS * THREADS)
        data[i] = 2 * data[i] + 1;
}

__global__ void one_stream(float *data)
{
    scale(data);
}

__global__ void four_streams(float *data)
{
    scale(data);
}

// Each part is copied in, scaled and copied out.
void process(void (*kernel)(float *), float *host, float *device, const cudaStream_t *streams,
             int stream_count)
{
    for (int part = 0; part < PARTS; part++) {
        cudaStream_t stream = streams[part % stream_count];
        int at = part * COUNT;
        cudaMemcpyAsync(device + at, host + at, COUNT * sizeof(float), cudaMemcpyHostToDevice, stream);
        kernel<<<BLOCKS, THREADS, 0, stream>>>(device + at);
        cudaMemcpyAsync(host + at, device + at, COUNT * sizeof(float), cudaMemcpyDeviceToHost, stream);
    }
    cudaDeviceSynchronize();
}

int main()
{
    cudaStream_t streams[PARTS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    float *first, *second, *host; // only pinned memory can be copied while the host goes on
    cudaMalloc(&first, PARTS * COUNT * sizeof(float));
    cudaMalloc(&second, PARTS * COUNT * sizeof(float));
    cudaMallocHost(&host, 2 * PARTS * COUNT * sizeof(float));
    for (int i = 0; i < 2 * PARTS * COUNT; i++)
        host[i] = float(i % 4);
    process(one_stream, host, first, streams, 1);
    process(four_streams, host + PARTS * COUNT, second, streams, PARTS);
    return compare(first, second, PARTS * COUNT);
}
