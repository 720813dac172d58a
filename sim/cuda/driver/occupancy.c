/* The cuOccupancy calls. smsim says how many blocks of one launch fit, and the calls that search for a size
 * ask it repeatedly. */
#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/functions.h"
#include "sim/cuda/driver/module_state.h"

enum { LARGEST_CLUSTER = 16, WARP_THREADS = 32, LAST_OCCUPANCY_FLAG = 1 };

/* If `cluster_blocks` is 0, the cluster size in `how` applies. */
static CudaStatus ask_occupancy(Function *function, const LaunchConfiguration *how, uint32_t cluster_blocks,
                                RuntimeReply *reply)
{
    KernelWork work;
    CudaStatus status = how ? function_named(function, &function) : CUDA_INVALID_VALUE;
    status = status ? status : kernel_work_describe(&work, function, how);
    if (status)
        return status;
    RuntimeRequest request = {.kind = REQUEST_OCCUPANCY,
                              .id = function->number,
                              .value = how->grid.x || how->attribute_count || cluster_blocks,
                              .launch = kernel_work_shape(&work)};
    if (cluster_blocks)
        memcpy(request.launch.cluster, (uint32_t[]){cluster_blocks, 1, 1}, sizeof request.launch.cluster);
    return smsim_call(request, reply);
}

static CudaStatus count_clusters(Function *function, const LaunchConfiguration *how, uint32_t cluster_blocks,
                                 int *clusters)
{
    if (!how)
        return CUDA_INVALID_VALUE;
    RuntimeReply reply;
    LaunchConfiguration own = launch_configuration_of(how);
    CudaStatus status = ask_occupancy(function, &own, cluster_blocks, &reply);
    return status ? status : GIVE(clusters, (int)reply.bytes);
}

CudaStatus cuOccupancyMaxActiveClusters(int *clusters, Function *function, const LaunchConfiguration *how)
{
    return count_clusters(function, how, 0, clusters);
}

CudaStatus cuOccupancyMaxPotentialClusterSize(int *blocks, Function *function, const LaunchConfiguration *how)
{
    for (int size = LARGEST_CLUSTER, clusters = 0; size; size--) {
        CudaStatus status = count_clusters(function, how, (uint32_t)size, &clusters);
        if (status || clusters)
            return status ? status : GIVE(blocks, size);
    }
    return GIVE(blocks, 0);
}

/* The only flag concerns a caching mode of Maxwell that smsim does not model, so it is ignored. */
CudaStatus cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, Function *function, int threads,
                                                                size_t shared_bytes, unsigned flags)
{
    if (threads <= 0 || flags > LAST_OCCUPANCY_FLAG)
        return CUDA_INVALID_VALUE;
    RuntimeReply reply;
    LaunchConfiguration how = {.block = {(uint32_t)threads, 1, 1}, .shared_bytes = shared_bytes};
    CudaStatus status = ask_occupancy(function, &how, 0, &reply);
    return status ? status : GIVE(blocks, (int)reply.value);
}

CudaStatus cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Function *function, int threads,
                                                       size_t shared_bytes)
{
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

CudaStatus cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, Function *function, int blocks,
                                                   int threads)
{
    int fitting = 0;
    CudaStatus status = cuOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, function, threads, 0);
    if (status || blocks <= 0 || fitting < blocks)
        return status ? status : CUDA_INVALID_VALUE;
    size_t most = 0;
    for (size_t step = 1 << 26; step && !status; step /= 2) {
        status = cuOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, function, threads, most + step);
        most += fitting >= blocks ? step : 0;
    }
    return status ? status : GIVE(shared_bytes, most);
}

/* Picks the largest of the block sizes that keep the most threads on an SM. */
CudaStatus cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid_blocks, int *block_threads, Function *function,
                                                     size_t (*shared_for)(int threads), size_t shared_bytes,
                                                     int limit, unsigned flags)
{
    KernelInfo info;
    CudaStatus status = grid_blocks && block_threads && limit >= 0
                            ? smsim_function_attributes(function, &info)
                            : CUDA_INVALID_VALUE;
    if (status)
        return status;
    int best_blocks = 0, best_threads = 0;
    for (int threads = limit && limit < info.max_threads ? limit : info.max_threads; threads && !status;
         threads = (threads - 1) / WARP_THREADS * WARP_THREADS) {
        int blocks = 0;
        status = cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            &blocks, function, threads, shared_for ? shared_for(threads) : shared_bytes, flags);
        if (blocks * threads > best_blocks * best_threads) {
            best_blocks = blocks;
            best_threads = threads;
        }
    }
    *grid_blocks = best_blocks * smsim_device()->attributes[ATTRIBUTE_SMS];
    *block_threads = best_threads;
    return status;
}

CudaStatus cuOccupancyMaxPotentialBlockSize(int *grid_blocks, int *block_threads, Function *function,
                                            size_t (*shared_for)(int threads), size_t shared_bytes, int limit)
{
    return cuOccupancyMaxPotentialBlockSizeWithFlags(grid_blocks, block_threads, function, shared_for,
                                                     shared_bytes, limit, 0);
}
