// Kernels whose results depend on the order of their blocks. Untimed, that order is the blocks' own, on any
// number of threads, so the host can work out every value. Each kernel is long enough for threads to be
// started.
#include "check.cuh"

#include <cuda_pipeline_primitives.h>
#include <vector>

constexpr int blocks = 600, threads = 64, count = blocks * threads;

__host__ __device__ unsigned mixed(unsigned value)
{
#pragma unroll 8
    for (int i = 0; i < 160; i++)
        value = value * 1664525 + (value >> 13) + i;
    return value;
}

__device__ unsigned own_number()
{
    return blockIdx.x * threads + threadIdx.x;
}

__host__ __device__ float term_of(unsigned number)
{
    return (float)(mixed(number) >> (number % 24));
}

__global__ void add_floats(float *sums, double *wide, unsigned *last)
{
    atomicAdd(&sums[own_number() % 5], term_of(own_number()));
    atomicAdd(wide, 1 / (1. + own_number()));
    last[mixed(own_number()) % 97] = own_number();
}

// The store and the reduction come before the ticket, so they are logged before the block must wait its turn.
__global__ void take_tickets(unsigned *next, unsigned *tickets, unsigned *early)
{
    early[own_number()] = mixed(own_number());
    atomicXor(&next[1], mixed(own_number() + 1));
    tickets[own_number()] = atomicAdd(next, 1 + own_number() % 3);
}

// Most blocks are independent. Now and then one reads what the block before it wrote, after a store of its
// own.
__global__ void chain(unsigned *values, unsigned *totals)
{
    atomicAdd(&totals[threadIdx.x % 7], values[own_number()]);
    values[own_number()] += mixed(own_number());
    if (blockIdx.x % 50 == 49)
        values[own_number()] ^= values[own_number() - threads - (threadIdx.x & 8)];
}

// Late in the launch, an allocation that blocks were only reading is written too.
__global__ void rewrite_table(uint4 *table, unsigned *seen, int by_copy)
{
    __shared__ uint4 staged[threads];
    if (by_copy) {
        __pipeline_memcpy_async(&staged[threadIdx.x], &table[threadIdx.x], sizeof(uint4));
        __pipeline_commit();
        __pipeline_wait_prior(0);
    }
    uint4 entry = by_copy ? staged[threadIdx.x] : table[threadIdx.x];
    seen[own_number()] = mixed(entry.x + entry.w);
    if (blockIdx.x >= 400 && blockIdx.x % 60 == 0)
        table[threadIdx.x] = {entry.x + blockIdx.x, 0, 0, entry.w + 1};
}

__global__ void rewrite_texture(cudaTextureObject_t texture, unsigned *texels, unsigned *seen)
{
    seen[own_number()] = mixed(tex1Dfetch<unsigned>(texture, threadIdx.x));
    if (blockIdx.x % 100 == 99)
        texels[threadIdx.x] = blockIdx.x;
}

__global__ void print_and_fail(unsigned *out, int first_bad)
{
    unsigned value = mixed(own_number());
    if (blockIdx.x % 100 == 7 && threadIdx.x == 0)
        printf("block %d\n", blockIdx.x);
    out[blockIdx.x < first_bad ? own_number() : count + own_number()] = value;
}

template <class T> struct OnDevice {
    T *device = nullptr;
    std::vector<T> expected;

    explicit OnDevice(size_t size) : expected(size)
    {
        CUDA(cudaMalloc(&device, size * sizeof(T)));
        CUDA(cudaMemset(device, 0, size * sizeof(T)));
    }
    bool is_right() const
    {
        std::vector<T> actual(expected.size());
        CUDA(cudaMemcpy(actual.data(), device, actual.size() * sizeof(T), cudaMemcpyDeviceToHost));
        return memcmp(actual.data(), expected.data(), actual.size() * sizeof(T)) == 0;
    }
};

static void check_atomics()
{
    OnDevice<float> sums(5);
    OnDevice<double> wide(1);
    OnDevice<unsigned> last(97), next(2), tickets(count), early(count);
    add_floats<<<blocks, threads>>>(sums.device, wide.device, last.device);
    take_tickets<<<blocks, threads>>>(next.device, tickets.device, early.device);
    for (unsigned i = 0; i < count; i++) {
        sums.expected[i % 5] += term_of(i);
        wide.expected[0] += 1 / (1. + i);
        last.expected[mixed(i) % 97] = i;
        early.expected[i] = mixed(i);
        next.expected[1] ^= mixed(i + 1);
        tickets.expected[i] = next.expected[0];
        next.expected[0] += 1 + i % 3;
    }
    CHECK(sums.is_right() && wide.is_right() && last.is_right());
    CHECK(next.is_right() && tickets.is_right() && early.is_right());
}

static void check_chain()
{
    OnDevice<unsigned> values(count), totals(7);
    for (int pass = 0; pass < 2; pass++) {
        chain<<<blocks, threads>>>(values.device, totals.device);
        for (unsigned i = 0; i < count; i++) {
            totals.expected[i % threads % 7] += values.expected[i];
            values.expected[i] += mixed(i);
            if (i / threads % 50 == 49)
                values.expected[i] ^= values.expected[i - threads - (i & 8)];
        }
    }
    CHECK(values.is_right() && totals.is_right());
}

static void check_table(int by_copy)
{
    OnDevice<uint4> table(threads);
    OnDevice<unsigned> seen(count);
    rewrite_table<<<blocks, threads>>>(table.device, seen.device, by_copy);
    for (unsigned i = 0; i < count; i++) {
        uint4 &entry = table.expected[i % threads];
        seen.expected[i] = mixed(entry.x + entry.w);
        if (i / threads >= 400 && i / threads % 60 == 0)
            entry = {entry.x + i / threads, 0, 0, entry.w + 1};
    }
    CHECK(table.is_right() && seen.is_right(), "by copy: %d", by_copy);
}

static void check_texture()
{
    OnDevice<unsigned> texels(threads), seen(count);
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {texels.device, cudaCreateChannelDesc<unsigned>(), threads * sizeof(unsigned)};
    cudaTextureDesc description = {};
    cudaTextureObject_t texture = 0;
    CUDA(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    rewrite_texture<<<blocks, threads>>>(texture, texels.device, seen.device);
    for (unsigned i = 0; i < count; i++)
        seen.expected[i] = mixed(i / threads < 100 ? 0 : i / threads / 100 * 100 - 1);
    CHECK(seen.is_right());
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        OnDevice<unsigned> out(count);
        print_and_fail<<<blocks, threads>>>(out.device, atoi(argv[1]));
        return cudaDeviceSynchronize();
    }
    check_atomics();
    check_chain();
    check_table(0);
    check_table(1);
    check_texture();
    return verdict();
}
