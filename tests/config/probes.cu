// What a listing cannot do: Hopper's asynchronous work, and asking about the device. The argument picks one.
#include <cstdint>
#include <cstdio>
#include <string>

constexpr int copies = 16, copy_bytes = 1024, rounds = 16;

__device__ unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

__device__ unsigned new_mbarrier()
{
    __shared__ uint64_t barrier;
    asm volatile(
        "mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(shared_address(&barrier))
        : "memory");
    return shared_address(&barrier);
}

__device__ void expect(unsigned barrier, unsigned bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ unsigned try_wait(unsigned barrier)
{
    unsigned ended;
    asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
                 : "=r"(ended)
                 : "r"(barrier)
                 : "memory");
    return ended;
}

__device__ void cluster_barrier()
{
    asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

__global__ void copy(const char *from, unsigned bytes, unsigned work_ns)
{
    __shared__ alignas(128) char staged[copies][copy_bytes];
    unsigned barrier = new_mbarrier();
    expect(barrier, copies * bytes);
    for (int i = 0; i < copies; i++)
        asm volatile(
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                shared_address(staged[i])),
            "l"(from + i * copy_bytes), "r"(bytes), "r"(barrier)
            : "memory");
    if (work_ns)
        __nanosleep(work_ns);
    while (!try_wait(barrier))
        continue;
}

__global__ void wait_in_vain(char *out)
{
    *out = try_wait(new_mbarrier());
}

__global__ void __cluster_dims__(2) multicast(const char *from)
{
    __shared__ alignas(128) char staged[copy_bytes];
    unsigned barrier = new_mbarrier();
    expect(barrier, copy_bytes);
    cluster_barrier();
    if (blockIdx.x == 0)
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                     "[%0], [%1], %2, [%3], %4;" ::"r"(shared_address(staged)),
                     "l"(from), "n"(copy_bytes), "r"(barrier), "h"((unsigned short)3)
                     : "memory");
    while (!try_wait(barrier))
        continue;
    cluster_barrier();
}

__global__ void __cluster_dims__(2) read_neighbour(char *out)
{
    __shared__ unsigned words[32];
    unsigned address;
    asm volatile("mapa.shared::cluster.u32 %0, %1, %2;"
                 : "=r"(address)
                 : "r"(shared_address(words + threadIdx.x)), "r"(1 - blockIdx.x));
    words[threadIdx.x] = 0;
    cluster_barrier();
    for (unsigned i = 0, word; i < rounds; i++, address += word)
        asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(word) : "r"(address));
    *out = address;
    cluster_barrier();
}

static void describe(char *memory)
{
    static char host[1000000];
    cudaDeviceProp device;
    cudaEvent_t start, end;
    float ms = 0;
    int least = 0, greatest = 0;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaGetDeviceProperties(&device, 0);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    cudaMemcpy(memory, host, sizeof host, cudaMemcpyHostToDevice);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&ms, start, end);
    printf("name %s, version %d.%d, integrated %d, %zu GiB, %d bits, clusters %d, priorities to %d, a "
           "megabyte in %.0f ms\n",
           device.name, device.major, device.minor, device.integrated, device.totalGlobalMem >> 30,
           device.memoryBusWidth, device.clusterLaunch, greatest, ms);
}

int main(int, char **argv)
{
    std::string probe = argv[1];
    char *memory;
    cudaMalloc(&memory, 1 << 20);
    if (probe == "copy" || probe == "copy_and_work")
        copy<<<1, 1>>>(memory, copy_bytes, probe == "copy" ? 0 : 2000);
    else if (probe == "copy_rows")
        copy<<<1, 1>>>(memory, 128, 0);
    else if (probe == "wait_in_vain")
        wait_in_vain<<<1, 1>>>(memory);
    else if (probe == "multicast")
        multicast<<<2, 1>>>(memory);
    else if (probe == "read_neighbour")
        read_neighbour<<<2, 32>>>(memory);
    else
        describe(memory);
    return cudaDeviceSynchronize();
}
