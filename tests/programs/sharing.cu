// Kernels that share memory in every way that threads of the host could disturb. The first argument chooses
// some, and the output goes to the file that the second names. It has a digest of all that races decide.
#include "check.cuh"

enum { BLOCKS = 96, THREADS = 128, COUNT = BLOCKS * THREADS, BINS = 7 };

__device__ int global_thread()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ unsigned shared_address(void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

__device__ void sync_cluster()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// A block sees its own writes at once, whatever their width and however it reads them. Pointers that the
// compiler cannot tell apart keep it from passing the values in registers.
extern "C" __global__ void own_writes(int4 *out, const int4 *same, int *wrong)
{
    __shared__ int tile[THREADS];
    int i = global_thread(), next = i ^ 33, bad = 0;
    int *words = (int *)(out + i);
    out[i] = make_int4(i, 2, 3, 4);
    __syncthreads();
    int4 seen = same[next];
    bad += seen.x != next || seen.w != 4;
    __syncthreads();
    ((short *)words)[2] = -5;
    ((signed char *)words)[11] = -6;
    atomicAdd(words + 3, 10);
    __syncthreads();
    bad += ((const short *)(same + next))[2] != -5 || ((const signed char *)(same + next))[11] != -6;
    const int *anywhere = i % 2 ? &same[next].w : tile + threadIdx.x;
    tile[threadIdx.x] = 14;
    bad += *anywhere != 14;
    __syncthreads();
    ((char *)words)[13] = 1;
    __syncthreads();
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;" ::"r"(
                     shared_address(tile + threadIdx.x)),
                 "l"(&same[next].w)
                 : "memory");
    bad += tile[threadIdx.x] != 256 + 14;
    if (bad)
        atomicAdd(wrong, 1);
}

// Sums that round by their order, stores that overwrite each other, and a path that follows them.
extern "C" __global__ void races(float *sums, int *marks, int *visits)
{
    int i = global_thread();
    for (int turn = 0, at = i; turn < 5; turn++) {
        at = (at * 37 + 11 * marks[at % 1024] + turn) % COUNT;
        if (at % 3 == 0)
            marks[at % 1024] = i;
        atomicAdd(sums + at % BINS, 1.0f / (1 + at % 97));
        visits[i] += at;
    }
    if (threadIdx.x == 0 && blockIdx.x % 8 == 0)
        printf("block %d has %d\n", blockIdx.x, visits[i]);
}

extern "C" __global__ void tickets(int *counter, int *order)
{
    unsigned mixed = global_thread();
    for (int turn = 0; turn < 4; turn++) {
        for (int i = 0; i < 8; i++)
            mixed = (mixed ^ mixed >> 7) * 69069;
        order[atomicAdd(counter + threadIdx.x, 1) * THREADS + threadIdx.x] = mixed;
    }
}

extern "C" __global__ void work_queue(int *counter, int *owners)
{
    for (int task; (task = atomicAdd(counter, 1)) < 2 * COUNT;)
        owners[task] = global_thread();
}

extern "C" __global__ void stopwatch(int *times)
{
    times[global_thread()] = clock();
}

// As cuda::barrier waits. The compiler cannot know that `mask` is 0, so the time seems to be stored.
extern "C" __global__ void backs_off(int *out, unsigned mask)
{
#if __CUDA_ARCH__ >= 700
    unsigned start, now;
    asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(start));
    __syncthreads();
    asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
    __nanosleep((now - start) / 4);
    out[threadIdx.x] = (int)(start & mask);
#endif
}

extern "C" __global__ void overrun(int *data)
{
    int sum = 0;
    for (int turn = 0; turn < 8; turn++)
        sum += data[(global_thread() + sum + 32 * turn) % COUNT];
    data[global_thread() + (blockIdx.x >= 70 ? (1 << 24) : 0)] = sum;
}

// Each round's bulk load reads what the last round's bulk store wrote.
extern "C" __global__ void bulk_rounds(int *data)
{
    __shared__ alignas(16) int tile[THREADS];
    __shared__ uint64_t arrived;
    int *own = data + blockIdx.x * THREADS;
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared_address(&arrived)) : "memory");
    __syncthreads();
#pragma unroll 1
    for (int round = 0; round < 4; round++) {
        if (threadIdx.x == 0)
            asm volatile(
                "mbarrier.arrive.expect_tx.shared.b64 _, [%2], %3;"
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %3, [%2];" ::
                    "r"(shared_address(tile)),
                "l"(own), "r"(shared_address(&arrived)), "n"(sizeof tile)
                : "memory");
        asm volatile("{.reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra L;}" ::"r"(
                         shared_address(&arrived)),
                     "r"(round % 2)
                     : "memory");
        tile[threadIdx.x] += threadIdx.x;
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads();
        if (threadIdx.x == 0)
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                         "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(own),
                         "r"(shared_address(tile)), "n"(sizeof tile)
                         : "memory");
        __syncthreads();
    }
}

// The blocks pass values through global memory, and race for a word of the first one's shared memory.
extern "C" __global__ void __cluster_dims__(4) neighbours(int *passed, int *winners, int *wrong)
{
    __shared__ int winner;
    int *first_winner = (int *)__cluster_map_shared_rank(&winner, 0);
    int i = global_thread(), next = i ^ THREADS;
    sync_cluster();
    for (int round = 1; round <= 3; round++) {
        passed[i] = i + round;
        *first_winner = i;
        sync_cluster();
        if (passed[next] != next + round)
            *wrong = 1;
        winners[i] += *first_winner;
        sync_cluster();
    }
}

static int *zeros(size_t count)
{
    int *array = nullptr;
    CUDA(cudaMalloc(&array, count * sizeof(int)));
    CUDA(cudaMemset(array, 0, count * sizeof(int)));
    return array;
}

static const int *fetch(const char *name, const int *array, size_t count)
{
    static int copy[4 * COUNT];
    CUDA(cudaMemcpy(copy, array, count * sizeof(int), cudaMemcpyDeviceToHost));
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++)
        digest = digest * 0x100000001b3 + (unsigned)copy[i];
    printf("%s %llx\n", name, (unsigned long long)digest);
    return copy;
}

static void run_plain()
{
    int *data = zeros(4 * COUNT), *wrong = zeros(1), *sums = zeros(BINS), *marks = zeros(1024),
        *visits = zeros(COUNT);
    own_writes<<<BLOCKS, THREADS>>>((int4 *)data, (int4 *)data, wrong);
    CHECK(*fetch("wrong", wrong, 1) == 0);
    CHECK(fetch("data", data, 4 * COUNT)[4 * COUNT - 1] == 256 + 14);
    races<<<BLOCKS, THREADS>>>((float *)sums, marks, visits);
    fetch("sums", sums, BINS);
    fetch("visits", visits, COUNT);
}

static void run_atomics()
{
    int *counters = zeros(256), *order = zeros(4 * COUNT);
    tickets<<<BLOCKS, THREADS>>>(counters, order);
    CHECK(*fetch("tickets", counters, 1) == 4 * BLOCKS);
    fetch("order", order, 4 * COUNT);
    work_queue<<<BLOCKS, THREADS>>>(counters + 128, order);
    fetch("owners", order, 2 * COUNT);
}

static void run_hopper()
{
    int *data = zeros(COUNT), *winners = zeros(COUNT), *wrong = zeros(1);
    bulk_rounds<<<BLOCKS, THREADS>>>(data);
    CHECK(fetch("bulk", data, COUNT)[COUNT - 1] == 4 * (THREADS - 1));
    neighbours<<<BLOCKS, THREADS>>>(data, winners, wrong);
    CHECK(*fetch("wrong", wrong, 1) == 0);
    fetch("winners", winners, COUNT);
}

// Kernels of all kinds overlap, and copies read and write their memory meanwhile.
static void run_streams()
{
    int *sums = zeros(BINS), *marks = zeros(1024), *visits = zeros(COUNT), *counters = zeros(THREADS + 1),
        *order = zeros(4 * COUNT), *snapshots = zeros(4 * 1024);
    cudaStream_t streams[3];
    for (cudaStream_t &stream : streams)
        CUDA(cudaStreamCreate(&stream));
    races<<<BLOCKS, THREADS, 0, streams[0]>>>((float *)sums, marks, visits);
    neighbours<<<8, THREADS, 0, streams[1]>>>(order, marks, counters + THREADS);
    tickets<<<8, THREADS, 0, streams[1]>>>(counters, order);
    for (int i = 0; i < 4; i++) {
        CUDA(cudaMemcpyAsync(snapshots + 1024 * i, marks, 4096, cudaMemcpyDeviceToDevice, streams[2]));
        CUDA(cudaMemsetAsync(marks + 100 * i, 0, 400, streams[2]));
    }
    finish_kernels();
    fetch("snapshots", snapshots, 4 * 1024);
    fetch("visits", visits, COUNT);
}

int main(int argc, char **argv)
{
    if (argc != 3 || !freopen(argv[2], "w", stdout))
        return 2;
    if (strstr(argv[1], "plain"))
        run_plain();
    if (strstr(argv[1], "atomics"))
        run_atomics();
    if (strstr(argv[1], "hopper"))
        run_hopper();
    if (strstr(argv[1], "streams"))
        run_streams();
    if (strstr(argv[1], "overrun"))
        overrun<<<BLOCKS, THREADS>>>(zeros(COUNT));
    finish_kernels();
    return verdict();
}
