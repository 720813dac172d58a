#include "sim/cuda/device/kernel_limits.h"

#include "sim/cuda/attributes.h"
#include "sim/cuda/device/session_state.h"
#include "sim/model/gpu/occupancy.h"

enum { PORTABLE_CLUSTER_BLOCKS = 8 };

static uint32_t static_shared_bytes(const Function *function)
{
    return exec_static_shared_bytes(&function->module->cubin, function->kernel);
}

uint32_t function_shared_left(const Session *session, const Function *function, int attribute)
{
    uint32_t most = (uint32_t)session->child.greeting.attributes[attribute];
    return most - min_u32(most, static_shared_bytes(function));
}

Kernel function_kernel(const Function *function, const LaunchShape *shape)
{
    Kernel kernel = {.shared_bytes = static_shared_bytes(function) + (uint32_t)shape->shared_bytes,
                     .registers = function->kernel->registers,
                     .barriers = function->kernel->barriers,
                     .sm_version = function->module->cubin.sm_version,
                     .choices = {.carveout = shape->carveout, .wide_banks = shape->wide_banks}};
    const AccessWindow *window = &shape->window;
    if (window->bytes)
        kernel.choices.window =
            (L2Window){window->start, window->bytes, window->hit_ratio, (AccessProperty)window->hit_property,
                       (AccessProperty)window->miss_property};
    const uint32_t *cluster = function->kernel->cluster[0] ? function->kernel->cluster : shape->cluster;
    /* Before Hopper, a launch attribute that asks for clusters of one block means no clusters. */
    bool has_clusters = cluster[0] && cluster[1] && cluster[2] &&
                        (kernel.sm_version >= SASS_HOPPER || cluster[0] * cluster[1] * cluster[2] > 1);
    for (int axis = 0; axis < 3 && has_clusters; axis++)
        kernel.choices.cluster[axis] = min_u32(cluster[axis], MAX_CLUSTER_BLOCKS + 1);
    memcpy(kernel.grid, shape->grid, sizeof kernel.grid);
    memcpy(kernel.block, shape->block, sizeof kernel.block);
    return kernel;
}

uint32_t function_blocks_per_sm(const Session *session, const Function *function, const LaunchShape *shape)
{
    Kernel kernel = function_kernel(function, shape);
    uint32_t bound =
        function->kernel->max_threads ? function->kernel->max_threads : MAX_EXEC_WARPS * WARP_LANES;
    bool allowed = kernel_block_threads(&kernel) - 1 < bound &&
                   shape->shared_bytes <= function->max_dynamic_shared_bytes;
    return allowed ? occupancy_of(&kernel, session->gpu).blocks_per_sm : 0;
}

uint32_t function_clusters_at_once(const Session *session, const Function *function, const LaunchShape *shape)
{
    Kernel kernel = function_kernel(function, shape);
    if (!function_blocks_per_sm(session, function, shape) ||
        (kernel_cluster_blocks(&kernel) > PORTABLE_CLUSTER_BLOCKS && !shape->allows_large_clusters))
        return 0;
    Occupancy occupancy = occupancy_of(&kernel, session->gpu);
    return occupancy_clusters(&occupancy, session->gpu);
}

static uint32_t most_threads(const Session *session, const Function *function)
{
    uint32_t bound = function->kernel->max_threads;
    LaunchShape shape = {.block = {bound ? bound : MAX_EXEC_WARPS * WARP_LANES, 1, 1}};
    while (shape.block[0] && !function_blocks_per_sm(session, function, &shape))
        shape.block[0] = (shape.block[0] - 1) / WARP_LANES * WARP_LANES;
    return shape.block[0];
}

KernelInfo function_info(const Session *session, const Function *function)
{
    const Cubin *cubin = &function->module->cubin;
    KernelInfo info = {.shared_bytes = static_shared_bytes(function),
                       .local_bytes = function->kernel->frame_bytes,
                       .max_threads = (int32_t)most_threads(session, function),
                       .registers = (int32_t)function->kernel->registers,
                       .ptx_version = (int32_t)cubin->source_sm_version,
                       .binary_version = (int32_t)cubin->sm_version,
                       .max_dynamic_shared_bytes = (int32_t)function->max_dynamic_shared_bytes,
                       .needs_clusters = function->kernel->needs_clusters};
    memcpy(info.cluster, function->kernel->cluster, sizeof info.cluster);
    for (size_t i = 0; i < cubin->section_count; i++)
        info.constant_bytes += cubin->sections[i].bank == USER_BANK ? cubin->sections[i].size : 0;
    return info;
}

CudaStatus serve_kernel_info(Session *session)
{
    Function *function = code_requested_function(session);
    uint64_t new_limit = session->request.value;
    session_note_fact(session, FACT_LAUNCH_LIMITS);
    if (!function || new_limit > function_shared_left(session, function, ATTRIBUTE_BLOCK_SHARED_OPT_IN) + 1)
        return function ? CUDA_INVALID_VALUE : CUDA_INVALID_FUNCTION;
    if (new_limit)
        function->max_dynamic_shared_bytes = (uint32_t)new_limit - 1;
    KernelInfo info = function_info(session, function);
    bytes_add(&session->reply_payload, &info, sizeof info);
    return CUDA_SUCCESS;
}

CudaStatus serve_occupancy(Session *session)
{
    const Function *function = code_requested_function(session);
    session_note_fact(session, session->request.value ? FACT_CLUSTER_OCCUPANCY : FACT_OCCUPANCY);
    session->reply.value = function ? function_blocks_per_sm(session, function, &session->request.launch) : 0;
    session->reply.bytes =
        function ? function_clusters_at_once(session, function, &session->request.launch) : 0;
    return function ? CUDA_SUCCESS : CUDA_INVALID_FUNCTION;
}
