/* Describing a launch: its sizes, its attributes and its arguments. */
#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/events.h"
#include "sim/cuda/driver/module_state.h"

/* The keys of cuLaunchKernel's `extra`. */
enum { EXTRA_END, EXTRA_BUFFER, EXTRA_BUFFER_SIZE };
enum { LAST_SYNC_DOMAIN = 1, PERSISTING_ACCESS = 2 };

/* A GPU without access policy windows accepts any size, and ignores the window. */
bool access_window_is_valid(const AccessWindow *window)
{
    uint64_t most_bytes = (uint64_t)smsim_device()->attributes[ATTRIBUTE_ACCESS_WINDOW_BYTES];
    return !window->bytes || ((!most_bytes || window->bytes <= most_bytes) && window->hit_ratio >= 0 &&
                              window->hit_ratio <= 1 && window->hit_property <= PERSISTING_ACCESS &&
                              window->miss_property < PERSISTING_ACCESS);
}

int32_t nearest_valid_priority(int32_t priority)
{
    int32_t greatest = smsim_device()->greatest_priority;
    return priority > 0 ? 0 : priority < greatest ? greatest : priority;
}

static CudaStatus set_event(LaunchEvent *kept, LaunchEvent event)
{
    CudaStatus status = event.flags   ? CUDA_INVALID_VALUE
                        : event.event ? event_check(event.event)
                                      : CUDA_SUCCESS;
    if (!status)
        *kept = event;
    return status;
}

static bool is_within(int32_t number, int32_t least, int32_t most)
{
    return number >= least && number <= most;
}

static bool is_valid(uint32_t id, const LaunchValue *value)
{
    switch (id) {
    case LAUNCH_ACCESS_WINDOW: return access_window_is_valid(&value->window);
    case LAUNCH_CLUSTER_POLICY: return is_within(value->number, 0, LAST_CLUSTER_POLICY);
    case LAUNCH_SYNC_DOMAIN: return is_within(value->number, 0, LAST_SYNC_DOMAIN);
    case LAUNCH_CARVEOUT: return is_within(value->number, -1, 100);
    default: return true;
    }
}

CudaStatus kernel_work_set_attribute(KernelWork *work, uint32_t id, const LaunchValue *value)
{
    if (!value || !is_valid(id, value))
        return CUDA_INVALID_VALUE;
    LaunchShape *shape = &work->shape;
    switch (id) {
    case LAUNCH_ACCESS_WINDOW: shape->window = value->window; break;
    case LAUNCH_COOPERATIVE: shape->cooperative = value->number; break;
    case LAUNCH_CLUSTER: memcpy(shape->cluster, value->sizes, sizeof shape->cluster); break;
    case LAUNCH_CLUSTER_POLICY: work->cluster_policy = value->number; break;
    case LAUNCH_STARTS_EARLY: shape->starts_early = value->number; break;
    case LAUNCH_PROGRAMMATIC_EVENT: return set_event(&work->programmatic_event, value->event);
    case LAUNCH_COMPLETION_EVENT:
        return set_event(&work->completion_event, (LaunchEvent){value->event.event, value->event.flags, 0});
    case LAUNCH_PRIORITY:
        work->has_priority = true;
        work->priority = nearest_valid_priority(value->number);
        break;
    case LAUNCH_SYNC_DOMAIN_MAP:
        memcpy(work->sync_domain_map, value->domain_map, sizeof value->domain_map);
        break;
    case LAUNCH_SYNC_DOMAIN: work->sync_domain = value->number; break;
    case LAUNCH_PREFERRED_CLUSTER: memcpy(work->preferred_cluster, value->sizes, sizeof value->sizes); break;
    case LAUNCH_CARVEOUT: shape->carveout = (uint32_t)(value->number + 1); break;
    case LAUNCH_DEVICE_UPDATABLE:
        return value->number ? smsim_unsupported("cudaLaunchAttributeDeviceUpdatableKernelNode")
                             : CUDA_SUCCESS;
    case LAUNCH_IGNORE:
    case LAUNCH_SYNCHRONIZATION_POLICY:
    case LAUNCH_NVLINK_SCHEDULING: break;
    default: return CUDA_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CudaStatus kernel_work_get_attribute(const KernelWork *work, uint32_t id, LaunchValue *value)
{
    if (!value)
        return CUDA_INVALID_VALUE;
    const LaunchShape *shape = &work->shape;
    *value = (LaunchValue){0};
    switch (id) {
    case LAUNCH_ACCESS_WINDOW: value->window = shape->window; break;
    case LAUNCH_COOPERATIVE: value->number = shape->cooperative; break;
    case LAUNCH_CLUSTER: memcpy(value->sizes, shape->cluster, sizeof value->sizes); break;
    case LAUNCH_CLUSTER_POLICY: value->number = work->cluster_policy; break;
    case LAUNCH_STARTS_EARLY: value->number = shape->starts_early; break;
    case LAUNCH_PROGRAMMATIC_EVENT: value->event = work->programmatic_event; break;
    case LAUNCH_COMPLETION_EVENT: value->event = work->completion_event; break;
    case LAUNCH_PRIORITY: value->number = work->priority; break;
    case LAUNCH_SYNC_DOMAIN_MAP:
        memcpy(value->domain_map, work->sync_domain_map, sizeof value->domain_map);
        break;
    case LAUNCH_SYNC_DOMAIN: value->number = work->sync_domain; break;
    case LAUNCH_PREFERRED_CLUSTER: memcpy(value->sizes, work->preferred_cluster, sizeof value->sizes); break;
    case LAUNCH_CARVEOUT: value->number = (int32_t)shape->carveout - 1; break;
    case LAUNCH_DEVICE_UPDATABLE:
    case LAUNCH_NVLINK_SCHEDULING: break;
    default: return CUDA_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

void kernel_work_copy_attributes(KernelWork *to, const KernelWork *from)
{
    KernelWork kept = *to;
    *to = *from;
    to->function = kept.function;
    to->choices = kept.choices;
    to->parameters = kept.parameters;
    to->parameter_bytes = kept.parameter_bytes;
    to->shape.shared_bytes = kept.shape.shared_bytes;
    memcpy(to->shape.grid, kept.shape.grid, sizeof kept.shape.grid);
    memcpy(to->shape.block, kept.shape.block, sizeof kept.shape.block);
}

CudaStatus kernel_work_describe(KernelWork *work, Function *function, const LaunchConfiguration *how)
{
    *work = (KernelWork){.function = function,
                         .choices = function_choices(function),
                         .shape = {.grid = {how->grid.x, how->grid.y, how->grid.z},
                                   .block = {how->block.x, how->block.y, how->block.z},
                                   .shared_bytes = how->shared_bytes}};
    memcpy(work->scope, ranges_innermost_scope(), strnlen(ranges_innermost_scope(), MAX_SCOPE_BYTES - 1));
    CudaStatus status = how->attribute_count && !how->attributes ? CUDA_INVALID_VALUE : CUDA_SUCCESS;
    for (unsigned i = 0; !status && i < how->attribute_count; i++)
        status = kernel_work_set_attribute(work, how->attributes[i].id, &how->attributes[i].value);
    return status;
}

LaunchShape kernel_work_shape(const KernelWork *work)
{
    /* By cudaFuncCache: no preference, shared memory, L1, equal parts. Each is a percentage plus one. */
    static const uint32_t carveouts[] = {0, 101, 1, 51};
    const FunctionChoices *choices = &work->choices;
    LaunchShape shape = work->shape;
    shape.allows_large_clusters = choices->allows_large_clusters;
    shape.wide_banks = choices->preferences.bank_size == WIDE_BANKS;
    if (!shape.carveout)
        shape.carveout = choices->carveout ? choices->carveout : carveouts[choices->preferences.cache];
    if (!shape.cluster[0])
        memcpy(shape.cluster, choices->cluster, sizeof shape.cluster);
    return shape;
}

static bool pack_arguments(const Function *function, void **arguments, uint8_t *packed)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        if (!arguments || !arguments[i])
            return false;
        memcpy(packed + function->parameters[i].offset, arguments[i], function->parameters[i].bytes);
    }
    return true;
}

/* The program's buffer may end in padding. */
static bool take_buffer(const Function *function, void **extra, uint8_t *packed)
{
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; (uintptr_t)extra[0] != EXTRA_END; extra += 2) {
        if ((uintptr_t)extra[0] == EXTRA_BUFFER)
            buffer = extra[1];
        else if ((uintptr_t)extra[0] == EXTRA_BUFFER_SIZE)
            size = extra[1];
        else
            return false;
    }
    if (!buffer || !size || *size < function->parameter_bytes)
        return !function->parameter_bytes;
    memcpy(packed, buffer, function->parameter_bytes);
    return true;
}

CudaStatus kernel_work_make(KernelWork *work, Function *function, const LaunchConfiguration *how,
                            void **arguments, void **extra)
{
    CudaStatus status = smsim_function_find(function, &function);
    status = status ? status : kernel_work_describe(work, function, how);
    uint8_t *packed = status ? NULL : calloc(1, function->parameter_bytes + 1);
    if (!packed)
        return status ? status : CUDA_OUT_OF_MEMORY;
    bool has_buffer = extra && (uintptr_t)extra[0] != EXTRA_END;
    if (has_buffer ? arguments || !take_buffer(function, extra, packed)
                   : !pack_arguments(function, arguments, packed)) {
        free(packed);
        return CUDA_INVALID_VALUE;
    }
    work->parameters = packed;
    work->parameter_bytes = function->parameter_bytes;
    return CUDA_SUCCESS;
}

bool kernel_work_copy(KernelWork *to, const KernelWork *from)
{
    void *parameters = malloc(from->parameter_bytes + 1);
    if (!parameters)
        return false;
    memcpy(parameters, from->parameters, from->parameter_bytes);
    *to = *from;
    to->parameters = parameters;
    return true;
}

void kernel_work_free(KernelWork *work)
{
    free((void *)work->parameters);
    work->parameters = NULL;
}

void **kernel_work_arguments(const KernelWork *work)
{
    const Function *function = handle_object(work->function, HANDLE_FUNCTION);
    size_t count = function ? function->parameter_count : 0;
    void **arguments = calloc(count + 1, sizeof(void *));
    for (size_t i = 0; arguments && i < count; i++)
        arguments[i] = (uint8_t *)work->parameters + function->parameters[i].offset;
    return arguments;
}
