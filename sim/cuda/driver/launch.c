/* Sending a launch, and the driver's ways of asking for one. */
#include "sim/cuda/driver/module_state.h"
#include "sim/cuda/driver/pytorch.h"
#include "sim/cuda/driver/streams.h"

/* Checks the kernel's handle again, as a graph can outlive the kernel's module. */
static CudaStatus request_for(const KernelWork *kernel, RequestKind kind, RuntimeRequest *request)
{
    const Function *function = handle_object(kernel->function, HANDLE_FUNCTION);
    if (!function)
        return CUDA_INVALID_FUNCTION;
    *request =
        function->module
            ? (RuntimeRequest){.kind = kind, .id = function->number, .launch = kernel_work_shape(kernel)}
            : (RuntimeRequest){.kind = REQUEST_STAND_IN};
    return CUDA_SUCCESS;
}

CudaStatus kernel_check(const KernelWork *kernel)
{
    RuntimeRequest request;
    CudaStatus status = request_for(kernel, REQUEST_CHECK_LAUNCH, &request);
    return status || request.kind == REQUEST_STAND_IN ? status : smsim_call(request, NULL);
}

CudaStatus kernel_send(const KernelWork *kernel, Order order, uint64_t *command)
{
    RuntimeRequest request;
    CudaStatus status = request_for(kernel, REQUEST_LAUNCH, &request);
    if (status)
        return status;
    pytorch_note_launch();
    request.order = order;
    request.order.priority = kernel->has_priority ? kernel->priority : order.priority;
    request.payload_bytes = kernel->parameter_bytes;
    if (order.in_graph && kernel->scope[0])
        ranges_enter_scope(kernel, kernel->scope);
    status = smsim_send_command(request, kernel->parameters, command);
    ranges_leave_scope(kernel);
    return status;
}

CudaStatus smsim_launch(Function *function, const LaunchConfiguration *how, void **arguments, void **extra)
{
    Work work = {.kind = WORK_KERNEL};
    CudaStatus status = kernel_work_make(&work.kernel, function, how, arguments, extra);
    if (status)
        return status;
    status = smsim_stream_submit(how->stream, &work, false);
    kernel_work_free(&work.kernel);
    return status;
}

WITH_PER_THREAD_VARIANT(cuLaunchKernelEx, _ptsz,
                        (const LaunchConfiguration *how, Function *function, void **arguments, void **extra),
                        how, function, arguments, extra)
{
    CudaStatus status = how ? context_check() : CUDA_INVALID_VALUE;
    if (status)
        return status;
    LaunchConfiguration own = launch_configuration_of(how);
    status = smsim_launch(function, &own, arguments, extra);
    return status == CUDA_INVALID_CONFIGURATION ? CUDA_INVALID_VALUE
           : status == CUDA_INVALID_FUNCTION    ? CUDA_INVALID_HANDLE
                                                : status;
}

#define SIZE_PARAMETERS                                                                                      \
    Function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,                 \
        unsigned block_y, unsigned block_z, unsigned shared_bytes, Stream *stream
#define SIZE_ARGUMENTS function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream

WITH_PER_THREAD_VARIANT(cuLaunchKernel, _ptsz, (SIZE_PARAMETERS, void **arguments, void **extra),
                        SIZE_ARGUMENTS, arguments, extra)
{
    LaunchConfiguration how = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, NULL, 0};
    return cuLaunchKernelEx(&how, function, arguments, extra);
}

WITH_PER_THREAD_VARIANT(cuLaunchCooperativeKernel, _ptsz, (SIZE_PARAMETERS, void **arguments), SIZE_ARGUMENTS,
                        arguments)
{
    LaunchAttribute together = {LAUNCH_COOPERATIVE, {.number = 1}};
    LaunchConfiguration how = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, &together, 1};
    return cuLaunchKernelEx(&how, function, arguments, NULL);
}
