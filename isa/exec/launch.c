#include "isa/exec/device_runtime.h"
#include "isa/exec/driver_constants.h"
#include "isa/exec/executor.h"
#include "isa/exec/narrow_float.h"

enum {
    WORKSPACE_BYTES = 256,
    SHARED_ALIGNMENT = 16,
    RESERVED_ALIGNMENT = 128,
    RESERVED_SCRATCH_OFFSET = 288,
    LINE_ALIGNMENT = 64
};

static bool reserved_comes_first(const Cubin *cubin)
{
    return cubin->sm_version >= 90;
}

/* Code for sm_90 has the size of the driver's share built in, whatever the configuration says. */
static uint32_t shared_origin(const Cubin *cubin)
{
    return reserved_comes_first(cubin) ? 1024 : 0;
}

uint32_t exec_static_shared_bytes(const Cubin *cubin, const CubinKernel *kernel)
{
    return kernel->shared_bytes - min_u32(kernel->shared_bytes, shared_origin(cubin));
}

/* Returns where the driver's share starts. */
static uint32_t lay_out_shared(ExecLaunch *launch, uint32_t dynamic_bytes)
{
    const ExecProgram *program = launch->program;
    const Cubin *cubin = &program->module->cubin;
    /* The compiler may widen a load up to the end of its 16 bytes. */
    uint32_t end =
        round_up(shared_origin(cubin) + exec_static_shared_bytes(cubin, program->kernel) + dynamic_bytes,
                 SHARED_ALIGNMENT);
    uint32_t reserved_start = reserved_comes_first(cubin) ? 0 : round_up(end, RESERVED_ALIGNMENT);
    launch->shared_total = max_u32(end, reserved_start + launch->device->reserved_shared_bytes);
    launch->shared_start = program->uses_reserved_shared ? 0 : shared_origin(cubin);
    launch->shared_end = program->uses_reserved_shared ? launch->shared_total : end;
    return reserved_start;
}

static void set_address(uint32_t *values, DriverValue low, uint64_t address)
{
    values[low] = (uint32_t)address;
    values[low + 1] = (uint32_t)(address >> 32);
}

/* Code finds a block's cluster by multiplying and rounding down, so each inverse errs upwards. */
static void describe_clusters(const ExecLaunch *launch, uint32_t *values)
{
    values[DRIVER_HAS_CLUSTERS] = launch->cluster_blocks != 0;
    values[DRIVER_CLUSTER_BLOCKS] = max_u32(launch->cluster_blocks, 1);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = launch->cluster[axis];
        float inverse = 1 / (float)size;
        values[DRIVER_CLUSTER_X + axis] = size;
        values[DRIVER_CLUSTER_INVERSE_X + axis] = bits_of_float(inverse) + ((double)inverse * size < 1);
        values[DRIVER_CLUSTERS_X + axis] = launch->grid[axis] / size;
    }
}

static void fill_bank_0(ExecLaunch *launch, const LaunchRequest *request, uint32_t reserved_start)
{
    const ExecDevice *device = launch->device;
    const CubinKernel *kernel = launch->program->kernel;
    uint32_t sm_version = launch->program->module->cubin.sm_version;
    uint64_t bank = launch->banks[0].address;
    uint32_t values[DRIVER_VALUE_COUNT] = {
        [DRIVER_STACK_TOP] = STACK_TOP,
        [DRIVER_DYNAMIC_SHARED_BYTES] = request->dynamic_shared_bytes,
        [DRIVER_GRID_NUMBER] = request->number,
        [DRIVER_SMS] = device->sms,
        [DRIVER_SHARED_BYTES] = launch->shared_total,
        [DRIVER_RESERVED_BYTES] = device->reserved_shared_bytes,
        [DRIVER_RESERVED_END] = reserved_start + device->reserved_shared_bytes,
        [DRIVER_RESERVED_SCRATCH] = reserved_start + RESERVED_SCRATCH_OFFSET,
    };
    describe_clusters(launch, values);
    memcpy(values + DRIVER_BLOCK_X, request->block, sizeof request->block);
    memcpy(values + DRIVER_GRID_X, request->grid, sizeof request->grid);
    set_address(values, DRIVER_SHARED_WINDOW, sm_version < SASS_VOLTA ? LOW_SHARED_WINDOW : SHARED_WINDOW);
    set_address(values, DRIVER_LOCAL_WINDOW, sm_version < SASS_VOLTA ? LOW_LOCAL_WINDOW : LOCAL_WINDOW);
    set_address(values, DRIVER_BANK_0, bank);
    set_address(values, DRIVER_PARAMETERS, bank + kernel->parameter_start);
    values[DRIVER_LAST_PARAMETER_OFFSET] = kernel->parameter_start + kernel->parameter_bytes - 1;
    set_address(values, DRIVER_LAST_PARAMETER, bank + values[DRIVER_LAST_PARAMETER_OFFSET]);
    set_address(values, DRIVER_USER_BANK, launch->banks[USER_BANK].address);
    set_address(values, DRIVER_WORKSPACE, request->cooperative ? launch->own_memory : 0);
    for (uint32_t offset = 0; offset < driver_constant_bytes(sm_version); offset += 4)
        memcpy(device_memory_at(&device->memory, bank + offset), &values[driver_value_at(sm_version, offset)],
               4);
    if (kernel->parameter_bytes)
        memcpy(device_memory_at(&device->memory, bank + kernel->parameter_start), request->parameters,
               kernel->parameter_bytes);
}

static uint32_t pool_value(const ExecLaunch *launch, PoolEntry entry)
{
    if (!entry.is_constant)
        return entry.value;
    ConstantBank bank = launch->banks[min_u32(entry.value >> 16, CONSTANT_BANKS - 1)];
    uint32_t offset = entry.value & 0xffff;
    uint32_t value = 0;
    if (offset < bank.bytes)
        memcpy(&value, device_memory_at(&launch->device->memory, bank.address + offset),
               min_u32(4, bank.bytes - offset));
    return value;
}

static void *aligned_part(void *storage)
{
    return (char *)storage + (0 - (uintptr_t)storage) % LINE_ALIGNMENT;
}

static void number_threads(Lanes *ids, size_t warps, const uint32_t sizes[3])
{
    uint32_t id[3] = {0};
    for (size_t thread = 0; thread < warps * WARP_LANES; thread++) {
        for (size_t axis = 0; axis < 3; axis++)
            ids[thread / WARP_LANES * 3 + axis].u[thread % WARP_LANES] = id[axis];
        for (size_t axis = 0; axis < 3 && ++id[axis] == sizes[axis]; axis++)
            id[axis] = 0;
    }
}

ExecLaunch *exec_launch_new(ExecDevice *device, const LaunchRequest *request)
{
    const ExecProgram *program = request->program;
    const CubinKernel *kernel = program->kernel;
    uint32_t bank_bytes =
        round_up(max_u32(driver_constant_bytes(program->module->cubin.sm_version), kernel->parameter_start) +
                     kernel->parameter_bytes,
                 16);
    uint64_t own_memory =
        device_memory_allocate(&device->memory, WORKSPACE_BYTES + bank_bytes, MEMORY_INTERNAL);
    if (!own_memory) {
        error_set(&device->fault, SMSIM_FAILED, place_of(kernel->name), "Allocate less.",
                  "device memory has run out");
        return NULL;
    }
    size_t warps = divide_up(request->block[0] * request->block[1] * request->block[2], WARP_LANES);
    ExecLaunch *launch =
        alloc_zeroed(1, sizeof *launch + LINE_ALIGNMENT + (program->pool_count + 3 * warps) * sizeof(Lanes));
    *launch = (ExecLaunch){
        .device = device, .program = program, .own_memory = own_memory, .pool = aligned_part(launch + 1)};
    launch->thread_ids = launch->pool + program->pool_count;
    number_threads(launch->thread_ids, warps, request->block);
    /* The limit is for calls whose depth the compiler cannot know. */
    launch->stack_bytes = round_up(
        (uint32_t)min_u64(max_u32(kernel->stack_bytes, kernel->frame_bytes) + device->stack_limit_bytes,
                          STACK_TOP),
        16);
    memcpy(launch->grid, request->grid, sizeof launch->grid);
    memcpy(launch->block, request->block, sizeof launch->block);
    launch->cluster_blocks = request->cluster[0] * request->cluster[1] * request->cluster[2];
    for (int axis = 0; axis < 3; axis++)
        launch->cluster[axis] = max_u32(request->cluster[axis], 1);
    memcpy(launch->banks, program->banks, sizeof launch->banks);
    launch->banks[0] = (ConstantBank){own_memory + WORKSPACE_BYTES, bank_bytes};
    fill_bank_0(launch, request, lay_out_shared(launch, request->dynamic_shared_bytes));
    for (size_t i = 0; i < program->pool_count; i++) {
        uint32_t value = pool_value(launch, program->pool[i]);
        for (int lane = 0; lane < WARP_LANES; lane++)
            launch->pool[i].u[lane] = value;
    }
    return launch;
}

void exec_launch_free(ExecLaunch *launch)
{
    DeviceMemory *memory = &launch->device->memory;
    device_runtime_free(launch);
    device_memory_release(memory, device_memory_below(memory, launch->own_memory));
    free(launch);
}
