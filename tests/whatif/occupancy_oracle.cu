// The toolkit's own occupancy calculator; host code only. Each line of the file that the argument names is
// "SM_VERSION THREADS REGISTERS SHARED_BYTES CARVEOUT BARRIERS", and is answered with
// "BLOCKS LIMITING_FACTORS".
#include <cstdio>
#include <cuda_occupancy.h>

// From the table of compute capabilities in the CUDA programming guide.
static const struct {
    int version, threads, block_registers_k, shared_kib;
} devices[] = {{35, 2048, 64, 48},  {52, 2048, 64, 96},  {53, 2048, 32, 64},   {60, 2048, 64, 64},
               {61, 2048, 64, 96},  {62, 2048, 32, 64},  {70, 2048, 64, 96},   {72, 2048, 64, 96},
               {75, 1024, 64, 64},  {80, 2048, 64, 164}, {86, 1536, 64, 100},  {87, 1536, 64, 164},
               {89, 1536, 64, 100}, {90, 2048, 64, 228}, {100, 2048, 64, 228}, {120, 1536, 64, 100}};

static cudaOccDeviceProp properties_of(int version)
{
    cudaOccDeviceProp device;
    for (auto row : devices) {
        if (row.version != version)
            continue;
        device.computeMajor = version / 10;
        device.computeMinor = version % 10;
        device.maxThreadsPerBlock = 1024;
        device.maxThreadsPerMultiprocessor = row.threads;
        device.regsPerBlock = row.block_registers_k * 1024;
        device.regsPerMultiprocessor = 64 * 1024;
        device.warpSize = 32;
        device.numSms = 1;
        device.sharedMemPerBlock = 48 * 1024;
        device.sharedMemPerMultiprocessor = row.shared_kib * 1024;
        device.reservedSharedMemPerBlock = version >= 80 ? 1024 : 0;
        device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
    }
    return device;
}

int main(int, char **argv)
{
    FILE *launches = fopen(argv[1], "r");
    int version, threads, shared_bytes;
    cudaOccFuncAttributes kernel;
    cudaOccDeviceState state;
    while (fscanf(launches, "%d %d %d %d %d %d", &version, &threads, &kernel.numRegs, &shared_bytes,
                  &state.carveoutConfig, &kernel.numBlockBarriers) == 6) {
        cudaOccDeviceProp device = properties_of(version);
        kernel.maxThreadsPerBlock = 1024;
        kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
        kernel.maxDynamicSharedSizeBytes = shared_bytes;
        cudaOccResult result;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, shared_bytes))
            printf("-1 0\n");
        else
            printf("%d %u\n", result.activeBlocksPerMultiprocessor, result.limitingFactors);
    }
}
