// Processes that use the GPU at the same time. The parent asks about the GPU before it forks, as launchers
// do.
#include "check.cuh"

#include <csignal>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

__device__ int own_count;

__global__ void add(int *values, int amount)
{
    values[threadIdx.x] += amount;
    atomicAdd(&own_count, 1);
}

struct Handles {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
};

static int own_count_now()
{
    int count = -1;
    CUDA(cudaMemcpyFromSymbol(&count, own_count, sizeof count));
    return count;
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

static void never_return(void *)
{
    raise(SIGKILL);
}

// It leaves memory allocated. The second one is killed in a host function, which holds its stream.
static int worker(int pipe_end, bool dies)
{
    Handles handles;
    CHECK(read(pipe_end, &handles, sizeof handles) == sizeof handles);
    int *values, *leaked, calls = 0;
    cudaEvent_t ready;
    CUDA(cudaIpcOpenMemHandle((void **)&values, handles.memory, cudaIpcMemLazyEnablePeerAccess));
    CUDA(cudaIpcOpenEventHandle(&ready, handles.event));
    CUDA(cudaMalloc(&leaked, 1 << 28));
    CUDA(cudaStreamWaitEvent(0, ready));
    add<<<1, 32>>>(values, 10);
    CUDA(cudaLaunchHostFunc(0, dies ? never_return : count_call, &calls));
    CHECK(own_count_now() == 32 && calls == 1);
    CUDA(cudaIpcCloseMemHandle(values));
    CUDA(cudaDeviceReset());
    return failures;
}

static unsigned long long used_bytes_by_nvml()
{
    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW), *device = nullptr;
    unsigned long long total_free_used[3] = {};
    CHECK(!((int (*)())dlsym(nvml, "nvmlInit_v2"))());
    CHECK(!((int (*)(unsigned, void **))dlsym(nvml, "nvmlDeviceGetHandleByIndex_v2"))(0, &device));
    CHECK(!((int (*)(void *, void *))dlsym(nvml, "nvmlDeviceGetMemoryInfo"))(device, total_free_used));
    const int not_supported = 3;
    CHECK(((int (*)(void *))dlsym(nvml, "nvmlDeviceResetGpuLockedClocks"))(device) == not_supported);
    return total_free_used[2];
}

int main()
{
    CHECK(device_version() > 0 && used_bytes_by_nvml() == 0);
    int ends[2][2], status = 0, calls = 0, *values, host[32];
    pid_t workers[2];
    for (int i = 0; i < 2; i++) {
        CHECK(pipe(ends[i]) == 0);
        if (!(workers[i] = fork()))
            return worker(ends[i][0], i == 1);
    }
    Handles handles;
    cudaEvent_t ready;
    cudaStream_t stream;
    CUDA(cudaMalloc(&values, sizeof host));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaEventCreateWithFlags(&ready, cudaEventInterprocess | cudaEventDisableTiming));
    CUDA(cudaIpcGetMemHandle(&handles.memory, values));
    CUDA(cudaIpcGetEventHandle(&handles.event, ready));
    CUDA(cudaMemsetAsync(values, 0, sizeof host, stream));
    add<<<1, 32, 0, stream>>>(values, 1);
    CUDA(cudaLaunchHostFunc(stream, count_call, &calls));
    CUDA(cudaEventRecord(ready, stream));
    for (int i = 0; i < 2; i++) {
        CHECK(write(ends[i][1], &handles, sizeof handles) == sizeof handles);
        CHECK(waitpid(workers[i], &status, 0) == workers[i] && status == (i ? SIGKILL : 0));
    }
    CUDA(cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost));
    CHECK(host[0] == 21 && host[31] == 21 && calls == 1 && own_count_now() == 32);
    CHECK(used_bytes_by_nvml() < 1 << 28);
    FAILS_WITH(cudaErrorDeviceUninitialized, cudaIpcOpenMemHandle((void **)&values, handles.memory, 1));
    return verdict();
}
