// A kernel for each flaw that explain names, and one with none. A comment marks the line that it must name.
constexpr int THREADS = 256, SMS = 4, BLOCKS = 6 * SMS;

__device__ __forceinline__ float &own(float *data)
{
    return data[blockIdx.x * blockDim.x + threadIdx.x];
}

__device__ __forceinline__ void iterate(float *data, int rounds)
{
    float x = own(data);
    for (int i = 0; i < rounds; i++)
        x = x * x + 0.25f;
    own(data) = x;
}

extern "C" __global__ void divergence(float *data)
{
    float x = own(data);
    for (int i = 0, rounds = threadIdx.x % 32 ? 4 : 400; i < rounds; i++)
        x = x * x + 0.25f; // divergence
    own(data) = x;
}

extern "C" __global__ void local_array(float *data, int step)
{
    float table[32], sum = 0;
    for (int i = 0; i < 32; i++)
        table[i] = own(data) + i;
    for (int i = 0; i < 48; i++)
        sum += table[i * step % 32]; // local_array
    own(data) = sum;
}

extern "C" __global__ void __launch_bounds__(THREADS, 6) spills(float *data, int rounds)
{
    float values[64], sum = 0;
#pragma unroll
    for (int i = 0; i < 64; i++)
        values[i] = own(data) + i;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 64; i++)
            sum = values[i] = values[i] * sum + 1; // spills
    }
    own(data) = sum;
}

extern "C" __global__ void accidental_fp64(float *data)
{
    float x = own(data);
    for (int i = 0; i < 10; i++)
        x = x * 0.999 + 0.1; // accidental_fp64
    own(data) = x;
}

extern "C" __global__ void bank_conflicts(float *data)
{
    __shared__ float tile[32 * 32];
    float sum = 0;
    tile[threadIdx.x] = own(data);
    __syncthreads();
    for (int i = 0; i < 8; i++)
        sum += ((volatile float *)tile)[threadIdx.x % 32 * 32 + i]; // bank_conflicts
    own(data) = sum;
}

extern "C" __global__ void uncoalesced(float *data)
{
    own(data) = data[BLOCKS * THREADS + (blockIdx.x * THREADS + threadIdx.x) * 32]; // uncoalesced
}

extern "C" __global__ void small_grid(float *data)
{
    iterate(data, 200);
}

extern "C" __global__ void partial_wave(float *data)
{
    iterate(data, 200);
}

extern "C" __global__ void none(float *data)
{
    iterate(data, 200);
}

int main()
{
    float *data;
    cudaMalloc(&data, 33 * BLOCKS * THREADS * sizeof(float));
    divergence<<<BLOCKS, THREADS>>>(data);
    local_array<<<BLOCKS, THREADS>>>(data, 7);
    spills<<<BLOCKS, THREADS>>>(data, 2);
    accidental_fp64<<<BLOCKS, THREADS>>>(data);
    bank_conflicts<<<BLOCKS, THREADS>>>(data);
    uncoalesced<<<BLOCKS, THREADS>>>(data);
    small_grid<<<1, THREADS>>>(data);
    partial_wave<<<SMS + 1, 1024>>>(data); // an SM holds one such block
    none<<<BLOCKS, THREADS>>>(data);
    return cudaDeviceSynchronize();
}
