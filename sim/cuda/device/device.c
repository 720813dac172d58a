/* The device as a program sees it. */
#include "sim/cuda/attributes.h"
#include "sim/cuda/device/session_state.h"

#include <math.h>
#include <stdio.h>

enum { PASCAL = 60 };
enum { NVIDIA_PCI_VENDOR = 0x10de };

static int32_t clamped(double value)
{
    return (int32_t)fmin(round(value), INT32_MAX);
}

/* From the table of compute capabilities in the CUDA programming guide. */
static void describe_images(int32_t *attributes, bool from_pascal_on)
{
    static const struct {
        int attribute;
        int32_t before_pascal, since;
    } limits[] = {
        {ATTRIBUTE_TEXTURE_1D, 1 << 16, 1 << 17},
        {ATTRIBUTE_TEXTURE_LINEAR, 1 << 27, 1 << 28},
        {ATTRIBUTE_TEXTURE_2D_X, 1 << 16, 1 << 17},
        {ATTRIBUTE_TEXTURE_2D_Y, 1 << 16, 1 << 16},
        {ATTRIBUTE_TEXTURE_3D_X, 1 << 12, 1 << 14},
        {ATTRIBUTE_TEXTURE_3D_Y, 1 << 12, 1 << 14},
        {ATTRIBUTE_TEXTURE_3D_Z, 1 << 12, 1 << 14},
        {ATTRIBUTE_LAYERED_1D_X, 1 << 14, 1 << 15},
        {ATTRIBUTE_LAYERED_1D_LAYERS, 2048, 2048},
        {ATTRIBUTE_LAYERED_2D_X, 1 << 14, 1 << 15},
        {ATTRIBUTE_LAYERED_2D_Y, 1 << 14, 1 << 15},
        {ATTRIBUTE_LAYERED_2D_LAYERS, 2048, 2048},
        {ATTRIBUTE_PITCHED_X, 65000, 1 << 17},
        {ATTRIBUTE_PITCHED_Y, 65000, 65000},
        {ATTRIBUTE_GATHER_X, 1 << 14, 1 << 15},
        {ATTRIBUTE_GATHER_Y, 1 << 14, 1 << 15},
        {ATTRIBUTE_CUBEMAP, 1 << 14, 1 << 15},
        {ATTRIBUTE_CUBEMAP_LAYERED, 1 << 14, 1 << 15},
        {ATTRIBUTE_CUBEMAP_LAYERS, 2046, 2046},
        {ATTRIBUTE_SURFACE_1D, 1 << 14, 1 << 15},
        {ATTRIBUTE_SURFACE_2D_X, 1 << 16, 1 << 17},
        {ATTRIBUTE_SURFACE_2D_Y, 1 << 16, 1 << 16},
        {ATTRIBUTE_SURFACE_3D_X, 1 << 12, 1 << 14},
        {ATTRIBUTE_SURFACE_3D_Y, 1 << 12, 1 << 14},
        {ATTRIBUTE_SURFACE_3D_Z, 1 << 12, 1 << 14},
        {ATTRIBUTE_SURFACE_LAYERED_1D_X, 1 << 14, 1 << 15},
        {ATTRIBUTE_SURFACE_LAYERED_1D_LAYERS, 2048, 2048},
        {ATTRIBUTE_SURFACE_LAYERED_2D_X, 1 << 14, 1 << 15},
        {ATTRIBUTE_SURFACE_LAYERED_2D_Y, 1 << 14, 1 << 15},
        {ATTRIBUTE_SURFACE_LAYERED_2D_LAYERS, 2048, 2048},
        {ATTRIBUTE_SURFACE_CUBEMAP, 1 << 14, 1 << 15},
        {ATTRIBUTE_SURFACE_CUBEMAP_LAYERED, 1 << 14, 1 << 15},
        {ATTRIBUTE_SURFACE_CUBEMAP_LAYERS, 2046, 2046},
        /* The guide has no rows for the rest, which are assumed. */
        {ATTRIBUTE_MIPMAPPED_1D, 1 << 14, 1 << 15},
        {ATTRIBUTE_MIPMAPPED_2D_X, 1 << 14, 1 << 15},
        {ATTRIBUTE_MIPMAPPED_2D_Y, 1 << 14, 1 << 15},
        {ATTRIBUTE_TEXTURE_3D_ALTERNATE_X, 1 << 11, 1 << 13},
        {ATTRIBUTE_TEXTURE_3D_ALTERNATE_Y, 1 << 11, 1 << 13},
        {ATTRIBUTE_TEXTURE_3D_ALTERNATE_Z, 1 << 14, 1 << 15},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        attributes[limits[i].attribute] = from_pascal_on ? limits[i].since : limits[i].before_pascal;
    /* An RTX A4500 reports the first figure; the second is assumed. */
    attributes[ATTRIBUTE_PITCHED_PITCH] = (from_pascal_on ? 1 << 21 : 1 << 20) - 32;
}

static uint64_t most_persisting_bytes(const GpuConfig *gpu)
{
    return (uint64_t)(gpu->l2_persisting_fraction * gpu->l2_size_kib * 1024);
}

/* What needs another GPU, a graphics API or a handle of the operating system reads as 0. */
static void describe_features(int32_t *attributes, const GpuConfig *gpu)
{
    static const int supported[] = {ATTRIBUTE_OVERLAP,
                                    ATTRIBUTE_MAPS_HOST_MEMORY,
                                    ATTRIBUTE_UNIFIED_ADDRESSING,
                                    ATTRIBUTE_CAN_GATHER,
                                    ATTRIBUTE_LOCAL_L1,
                                    ATTRIBUTE_MANAGED_MEMORY,
                                    ATTRIBUTE_HOST_REGISTER,
                                    ATTRIBUTE_READ_ONLY_HOST_REGISTER,
                                    ATTRIBUTE_VIRTUAL_MEMORY,
                                    ATTRIBUTE_MEMORY_POOLS,
                                    ATTRIBUTE_IPC_EVENTS,
                                    ATTRIBUTE_64_BIT_STREAM_OPERATIONS,
                                    ATTRIBUTE_STREAM_WAIT_NOR};
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        attributes[supported[i]] = 1;
    uint32_t version = config_sm_version(gpu);
    attributes[ATTRIBUTE_STREAM_PRIORITIES] = gpu->gpu_stream_priorities > 1;
    attributes[ATTRIBUTE_CONCURRENT_MANAGED_ACCESS] = gpu->managed_demand_paging && !gpu->host_integrated;
    attributes[ATTRIBUTE_COOPERATIVE_LAUNCH] = attributes[ATTRIBUTE_COMPUTE_PREEMPTION] = version >= PASCAL;
    attributes[ATTRIBUTE_GENERIC_COMPRESSION] = version == 80 || version >= 89;
    attributes[ATTRIBUTE_RDMA_WITH_VIRTUAL_MEMORY] = !gpu->host_integrated;
    attributes[ATTRIBUTE_PERSISTING_L2_BYTES] = clamped((double)most_persisting_bytes(gpu));
    attributes[ATTRIBUTE_ACCESS_WINDOW_BYTES] = (int32_t)(gpu->l2_max_window_mib << 20);
    attributes[ATTRIBUTE_CLUSTERS] = gpu->cluster_max_blocks != 0;
    attributes[ATTRIBUTE_TENSOR_MAPS] = gpu->tma_queue_entries != 0;
    attributes[ATTRIBUTE_SYNC_DOMAINS] = version >= SASS_HOPPER ? 4 : 1;
    attributes[ATTRIBUTE_NUMA_ID] = attributes[ATTRIBUTE_HOST_NUMA_ID] = -1;
    attributes[ATTRIBUTE_PCI_IDS] = attributes[ATTRIBUTE_PCI_SUBSYSTEM_IDS] = NVIDIA_PCI_VENDOR;
}

void device_describe(const Config *config, Greeting *greeting)
{
    const GpuConfig *gpu = &config->values;
    uint32_t version = config_sm_version(gpu);
    uint32_t block_shared =
        gpu->shared_size_kib * 1024 - min_u32(gpu->shared_size_kib * 1024, gpu->shared_reserved_bytes);
    *greeting = (Greeting){
        .protocol_version = PROTOCOL_VERSION,
        .memory_start = DEVICE_MEMORY_START,
        .total_bytes = (uint64_t)gpu->dram_size_gib << 30,
        .greatest_priority = 1 - (int32_t)gpu->gpu_stream_priorities,
        .attributes = {
            [ATTRIBUTE_BLOCK_THREADS] = 1024,
            [ATTRIBUTE_BLOCK_X] = 1024,
            [ATTRIBUTE_BLOCK_Y] = 1024,
            [ATTRIBUTE_BLOCK_Z] = 64,
            [ATTRIBUTE_GRID_X] = version < SASS_KEPLER ? UINT16_MAX : INT32_MAX,
            [ATTRIBUTE_GRID_Y] = UINT16_MAX,
            [ATTRIBUTE_GRID_Z] = UINT16_MAX,
            [ATTRIBUTE_BLOCK_SHARED] = clamped(min_u32(block_shared, DEFAULT_BLOCK_SHARED_BYTES)),
            [ATTRIBUTE_CONSTANT_BYTES] = 65536,
            [ATTRIBUTE_WARP_SIZE] = WARP_LANES,
            [ATTRIBUTE_MAX_PITCH] = INT32_MAX,
            [ATTRIBUTE_BLOCK_REGISTERS] = clamped(gpu->sm_registers),
            [ATTRIBUTE_CLOCK_KHZ] = clamped(gpu->gpu_clock_mhz * 1000),
            [ATTRIBUTE_TEXTURE_ALIGNMENT] = 512,
            [ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT] = 32,
            [ATTRIBUTE_SURFACE_ALIGNMENT] = 512,
            [ATTRIBUTE_SMS] = clamped(gpu->gpu_sms),
            [ATTRIBUTE_INTEGRATED] = gpu->host_integrated,
            [ATTRIBUTE_CONCURRENT_KERNELS] = gpu->gpu_max_concurrent_kernels > 1,
            /* Programs compute the peak bandwidth as twice this clock times the bus width. */
            [ATTRIBUTE_MEMORY_CLOCK_KHZ] =
                clamped(gpu->dram_bandwidth_gbs * 1e6 * 8 / 2 / gpu->dram_bus_bits),
            [ATTRIBUTE_BUS_BITS] = clamped(gpu->dram_bus_bits),
            [ATTRIBUTE_L2_BYTES] = clamped(gpu->l2_size_kib * 1024.0),
            [ATTRIBUTE_SM_THREADS] = clamped(gpu->sm_max_threads),
            [ATTRIBUTE_COPY_ENGINES] = clamped(gpu->copy_engines),
            [ATTRIBUTE_MAJOR] = (int32_t)(version / 10),
            [ATTRIBUTE_MINOR] = (int32_t)(version % 10),
            [ATTRIBUTE_GLOBAL_L1] = gpu->l1_caches_global,
            [ATTRIBUTE_SM_SHARED] = clamped(gpu->shared_size_kib * 1024.0),
            [ATTRIBUTE_SM_REGISTERS] = clamped(gpu->sm_registers),
            [ATTRIBUTE_FP32_TO_FP64_RATIO] = clamped((double)gpu->sm_fp32_lanes / gpu->sm_fp64_lanes),
            [ATTRIBUTE_BLOCK_SHARED_OPT_IN] = clamped(block_shared),
            [ATTRIBUTE_SM_BLOCKS] = clamped(gpu->sm_max_blocks),
            [ATTRIBUTE_RESERVED_SHARED] = clamped(gpu->shared_reserved_bytes),
        }};
    describe_features(greeting->attributes, gpu);
    describe_images(greeting->attributes, version >= PASCAL);
    snprintf(greeting->name, sizeof greeting->name, "%s (smsim)",
             gpu->gpu_description[0] ? gpu->gpu_description : config->name);
}

static void apply_limits(Session *session)
{
    session->device.stack_limit_bytes = session->transfers.limits[STACK_LIMIT];
    session->device.printf_limit_bytes = session->transfers.limits[PRINTF_LIMIT];
    session->device.heap_limit_bytes = session->transfers.limits[HEAP_LIMIT];
}

void transfers_reset(Session *session)
{
    const uint64_t defaults[LIMIT_KINDS] = {
        [STACK_LIMIT] = 1024,          [PRINTF_LIMIT] = 1 << 20,
        [HEAP_LIMIT] = 8 << 20,        [SYNC_DEPTH_LIMIT] = 2,
        [PENDING_LAUNCH_LIMIT] = 2048, [L2_FETCH_LIMIT] = session->gpu->l2_fetch_bytes};
    transfers_forget_memory(session);
    memcpy(session->transfers.limits, defaults, sizeof defaults);
    session->device.has_printed = session->device.has_used_heap = false;
    apply_limits(session);
}

static bool may_become(const Session *session, uint32_t limit, uint64_t value)
{
    switch (limit) {
    case STACK_LIMIT: return value <= 512 * 1024;
    case PRINTF_LIMIT: return !session->device.has_printed;
    case HEAP_LIMIT: return !session->device.has_used_heap;
    case L2_FETCH_LIMIT: return value <= 128;
    default: return true;
    }
}

CudaStatus serve_limit(Session *session)
{
    const RuntimeRequest *request = &session->request;
    if (request->id >= LIMIT_KINDS ||
        (request->id == SYNC_DEPTH_LIMIT && config_sm_version(session->gpu) >= SASS_HOPPER))
        return CUDA_UNSUPPORTED_LIMIT;
    bool depends_on_kernels = request->id == PRINTF_LIMIT || request->id == HEAP_LIMIT;
    if (request->value && depends_on_kernels && !session_wait_until_idle(session))
        return CUDA_SUCCESS;
    if (request->value && !may_become(session, request->id, request->value - 1))
        return CUDA_INVALID_VALUE;
    uint64_t *limit = &session->transfers.limits[request->id];
    if (request->value)
        *limit = request->value - 1;
    if (request->value && request->id == PERSISTING_L2_LIMIT) {
        /* The note holds the size that was asked for, not the clamped one, as a replay may be on a GPU that
         * allows more. */
        transfers_note(session, (Transfer){{.kind = TRANSFER_NOTE_SET_ASIDE,
                                            .width = min_u64(*limit, TRANSFER_MOST_BYTES)}});
        *limit = min_u64(*limit, most_persisting_bytes(session->gpu));
    }
    apply_limits(session);
    session->reply.value = *limit;
    return CUDA_SUCCESS;
}

CudaStatus serve_reset_persisting(Session *session)
{
    transfers_note(session, (Transfer){{.kind = TRANSFER_NOTE_RESET_PERSISTING}});
    return CUDA_SUCCESS;
}
