/* Checking a launch, and making its command. */
#include "sim/cuda/attributes.h"
#include "sim/cuda/device/kernel_limits.h"
#include "sim/cuda/device/session_state.h"

_Static_assert(NEEDS_ONLY_ESTIMATE == (int)ESTIMATION_AS_TIMING_ONLY, "the protocol's numbers");

/* The program may ignore the error code, so the result also gets a warning with the reason. */
static CudaStatus refuse(const Session *session, const Function *function, const LaunchShape *shape,
                         CudaStatus status, const char *reason)
{
    char *name = demangle(function->kernel->name);
    warnings_add(&session->setup.workload->warnings, place_of(session->setup.input),
                 "a launch of %.200s, of (%u,%u,%u) blocks of (%u,%u,%u) threads, was refused: %s", name,
                 shape->grid[0], shape->grid[1], shape->grid[2], shape->block[0], shape->block[1],
                 shape->block[2], reason);
    free(name);
    return status;
}

static const char *cluster_problem(const Session *session, const Function *function, const LaunchShape *shape,
                                   const Kernel *kernel)
{
    if (!kernel_cluster_blocks(kernel))
        return function->kernel->needs_clusters ? "the kernel needs a cluster size" : NULL;
    for (int axis = 0; axis < 3; axis++) {
        if (shape->cluster[axis] && shape->cluster[axis] != kernel->choices.cluster[axis])
            return "its cluster size is over 16, or not the one that the kernel was compiled with";
        if (shape->grid[axis] % kernel->choices.cluster[axis])
            return "the grid is not a multiple of the cluster size";
    }
    if (kernel->sm_version < SASS_HOPPER || !session->gpu->cluster_max_blocks)
        return "this GPU has no clusters";
    return function_clusters_at_once(session, function, shape)
               ? NULL
               : "a cluster must fit in a GPC, and one of over 8 blocks needs "
                 "cudaFuncAttributeNonPortableClusterSizeAllowed";
}

static CudaStatus check_limits(const Session *session, const Function *function, const LaunchShape *shape)
{
    const int32_t *limits = session->child.greeting.attributes;
    for (int axis = 0; axis < 3; axis++) {
        if (shape->block[axis] - 1 >= (uint32_t)limits[ATTRIBUTE_BLOCK_X + axis] ||
            shape->grid[axis] - 1 >= (uint32_t)limits[ATTRIBUTE_GRID_X + axis])
            return refuse(session, function, shape, CUDA_INVALID_CONFIGURATION,
                          "a size is 0 or over the device's limit");
    }
    Kernel kernel = function_kernel(function, shape);
    uint32_t blocks = function_blocks_per_sm(session, function, shape);
    if (kernel_block_threads(&kernel) > (uint32_t)limits[ATTRIBUTE_BLOCK_THREADS])
        return refuse(session, function, shape, CUDA_INVALID_CONFIGURATION,
                      "a block has at most 1024 threads");
    if (shape->shared_bytes > function->max_dynamic_shared_bytes)
        return refuse(session, function, shape, CUDA_INVALID_VALUE,
                      "its dynamic shared memory is over cudaFuncAttributeMaxDynamicSharedMemorySize");

    if (!blocks)
        return refuse(session, function, shape, CUDA_OUT_OF_RESOURCES,
                      "a block is over its launch bounds, or does not fit on an SM");
    if (shape->cooperative && kernel_grid_blocks(&kernel) > (uint64_t)blocks * session->gpu->gpu_sms)
        return refuse(session, function, shape, CUDA_COOPERATIVE_TOO_LARGE,
                      "a cooperative grid must fit on the GPU all at once");
    const char *problem = cluster_problem(session, function, shape, &kernel);
    return problem ? refuse(session, function, shape, CUDA_INVALID_CLUSTER_SIZE, problem) : CUDA_SUCCESS;
}

CudaStatus launch_check(Session *session, const Function *function, const LaunchShape *shape)
{
    CudaStatus status = check_limits(session, function, shape);
    if (status || shape->cooperative)
        session_note_fact(session, FACT_LAUNCH_LIMITS);
    if (shape->cooperative || status == CUDA_INVALID_CLUSTER_SIZE)
        session_note_fact(session, FACT_GPU_LIMITS);
    return status;
}

CudaStatus serve_check_launch(Session *session)
{
    const Function *function = code_requested_function(session);
    return function ? launch_check(session, function, &session->request.launch) : CUDA_INVALID_FUNCTION;
}

LiveLaunch *launch_new(Session *session, const Function *function, const LaunchShape *shape, Bytes parameters,
                       Kernel *kernel)
{
    const ExecProgram *program =
        exec_module_program(function->module, function->kernel, session->setup.error);
    if (!program) {
        free(parameters.data);
        return NULL;
    }
    if (session->device.checker)
        check_add_hooks((ExecProgram *)program);
    session->code.has_launched = true;
    session->device.may_skip_products = session->setup.options->timing_only;
    LiveLaunch *launch = alloc_uninitialised(1, sizeof *launch);
    *launch = (LiveLaunch){
        .device = &session->device,
        .request = {.program = program,
                    .dynamic_shared_bytes = (uint32_t)shape->shared_bytes,
                    .number = ++session->launches,
                    .cooperative = shape->cooperative,
                    .parameters = parameters.data},
        .command = session->setup.workload->count,
        .resident_blocks = (uint64_t)function_blocks_per_sm(session, function, shape) * session->gpu->gpu_sms,
    };
    *kernel = function_kernel(function, shape);
    memcpy(launch->request.grid, shape->grid, sizeof shape->grid);
    memcpy(launch->request.block, shape->block, sizeof shape->block);
    memcpy(launch->request.cluster, kernel->choices.cluster, sizeof kernel->choices.cluster);
    kernel->variant = function->number;
    kernel->name = copy_string(function->kernel->name);
    kernel->path = copy_string(session->setup.input);
    kernel->open = live_open_kernel;
    kernel->source = launch;
    return launch;
}

CudaStatus serve_launch(Session *session)
{
    const Function *requested = code_requested_function(session);
    if (!requested || session->payload.size != requested->kernel->parameter_bytes)
        return CUDA_INVALID_FUNCTION;
    const LaunchShape *shape = &session->request.launch;
    Order order = session->request.order;
    Function function = *requested;
    /* A graph's kernel was checked against the function's limit on dynamic shared memory when its node was
     * added. Now only the device's limit applies. */
    if (order.in_graph)
        function.max_dynamic_shared_bytes =
            function_shared_left(session, &function, ATTRIBUTE_BLOCK_SHARED_OPT_IN);
    CudaStatus status = launch_check(session, &function, shape);
    if (status)
        return status;
    /* Sending the notes adds commands, so do it before launch_new works out this launch's command number. */
    transfers_send_notes(session);
    Command command = {.kind = COMMAND_KERNEL, .is_programmatic = shape->starts_early && !order.in_graph};
    if (!session->recorder)
        command.estimation = (Estimation)min_u32(session->request.needs, ESTIMATION_AS_TIMING_ONLY);
    LiveLaunch *launch = launch_new(session, &function, shape, session->payload, &command.kernel);
    session->payload = (Bytes){0};
    if (!launch)
        return CUDA_INVALID_FUNCTION;
    bool is_left_out =
        session_add(session, command, order, (Effect){.launch = launch, .finish = launch_finish})->left_out;
    launch->recorder = is_left_out ? NULL : session->recorder;
    return CUDA_SUCCESS;
}

void launch_free(LiveLaunch *launch)
{
    if (launch)
        free(launch->request.parameters);
    free(launch);
}
