#include "sim/cuda/device/kernel_limits.h"
#include "sim/cuda/device/session_state.h"

static Session *session_of(const DeviceServices *services)
{
    return ((const DeviceLaunches *)services)->session;
}

static LaunchShape shape_of(const ChildLaunch *child)
{
    LaunchShape shape = {.shared_bytes = child->shared_bytes};
    memcpy(shape.grid, child->grid, sizeof shape.grid);
    memcpy(shape.block, child->block, sizeof shape.block);
    return shape;
}

/* Returns its number, from 1. */
static size_t add_child(Session *session, Command command, const LiveLaunch *parent, const Frontier *after)
{
    const Command *of_parent = session->setup.workload->commands[parent->command];
    Dependency *dependencies = alloc_zeroed(after->count, sizeof *dependencies);
    for (size_t i = 0; i < after->count; i++)
        dependencies[i] = (Dependency){after->children[i], DEPENDS_ON_FINISH};
    command.dependencies = dependencies;
    command.dependency_count = (uint32_t)after->count;
    command.parent = parent->command + 1;
    command.priority = of_parent->priority;
    command.kernel.stream = of_parent->stream;
    command.kernel.range = of_parent->kernel.range ? copy_string(of_parent->kernel.range) : NULL;
    LiveLaunch *launch = (LiveLaunch *)command.kernel.source;
    launch->recorder = parent->recorder;
    launch->has_company = true; /* it runs beside its parent and its siblings */
    session_add_child(session, command, (Effect){.launch = launch, .finish = launch_finish});
    free(dependencies);
    return session->setup.workload->count;
}

static CallStatus launch_child(DeviceServices *services, const ExecLaunch *parent, const ChildLaunch *child,
                               uint64_t *number)
{
    Session *session = session_of(services);
    const Function *function = code_function_at(session, parent->program->module, child->function);
    if (!function || child->parameter_bytes < function->kernel->parameter_bytes)
        return CALL_INVALID_VALUE;
    LaunchShape shape = shape_of(child);
    CudaStatus status = launch_check(session, function, &shape);
    if (status)
        return status == CUDA_OUT_OF_RESOURCES ? CALL_OUT_OF_RESOURCES : CALL_INVALID_CONFIGURATION;
    Bytes parameters = {0};
    bytes_add(&parameters, child->parameters, function->kernel->parameter_bytes);
    Command command = {.kind = COMMAND_KERNEL, .ordering = ORDER_NONE, .is_tail = child->is_tail};
    if (!launch_new(session, function, &shape, parameters, &command.kernel))
        return CALL_INVALID_VALUE;
    if (parent->is_timed) {
        *number = add_child(session, command, parent->owner, child->after);
        return CALL_OK;
    }
    DeviceLaunches *launches = &session->device_launches;
    command.untimed = command.left_out = true;
    launches->untimed =
        alloc_reserve(launches->untimed, &launches->capacity, launches->count + 1, sizeof(UntimedChild));
    launches->untimed[launches->count++] = (UntimedChild){command, launches->taken.depth + 1};
    return CALL_OK;
}

static CallStatus device_attribute(DeviceServices *services, uint32_t attribute, uint32_t *value)
{
    Session *session = session_of(services);
    if (attribute - 1 >= ATTRIBUTE_COUNT - 1)
        return CALL_INVALID_VALUE;
    session_note_fact(session, attribute);
    *value = (uint32_t)session->child.greeting.attributes[attribute];
    return CALL_OK;
}

static CallStatus function_attribute(DeviceServices *services, const ExecLaunch *caller, uint64_t address,
                                     uint32_t attribute, uint32_t *value)
{
    Session *session = session_of(services);
    const Function *function = code_function_at(session, caller->program->module, address);
    if (!function)
        return CALL_INVALID_VALUE;
    session_note_fact(session, FACT_LAUNCH_LIMITS);
    KernelInfo info = function_info(session, function);
    const uint32_t values[] = {(uint32_t)info.max_threads,    (uint32_t)info.shared_bytes,
                               (uint32_t)info.constant_bytes, (uint32_t)info.local_bytes,
                               (uint32_t)info.registers,      (uint32_t)info.ptx_version,
                               (uint32_t)info.binary_version};
    *value = values[attribute % COUNT_OF(values)];
    return attribute < COUNT_OF(values) ? CALL_OK : CALL_INVALID_VALUE;
}

static CallStatus blocks_per_sm(DeviceServices *services, const ExecLaunch *caller, const ChildLaunch *child,
                                uint32_t *blocks)
{
    Session *session = session_of(services);
    const Function *function = code_function_at(session, caller->program->module, child->function);
    if (!function)
        return CALL_INVALID_VALUE;
    session_note_fact(session, FACT_OCCUPANCY);
    LaunchShape shape = shape_of(child);
    *blocks = function_blocks_per_sm(session, function, &shape);
    return CALL_OK;
}

void device_launches_init(Session *session)
{
    session->device_launches = (DeviceLaunches){
        .services = {launch_child, device_attribute, function_attribute, blocks_per_sm}, .session = session};
    session->device.services = &session->device_launches.services;
}

static void free_child(UntimedChild *child)
{
    launch_free((LiveLaunch *)child->command.kernel.source);
    free(child->command.kernel.name);
    free(child->command.kernel.path);
    *child = (UntimedChild){0};
}

void device_launches_free(Session *session)
{
    while (device_launches_next_untimed(session))
        continue;
    free(session->device_launches.untimed);
}

/* Sorts the stack so that children are popped in the order of their launches, and tail launches last. */
static int compare_depths(const void *first, const void *second)
{
    const Command *a = &((const UntimedChild *)first)->command, *b = &((const UntimedChild *)second)->command;
    uint32_t a_number = ((const LiveLaunch *)a->kernel.source)->request.number,
             b_number = ((const LiveLaunch *)b->kernel.source)->request.number;
    return a->is_tail != b->is_tail ? b->is_tail - a->is_tail : (a_number < b_number) - (a_number > b_number);
}

/* Runs depth first: each child with all its descendants, in the order of their launches. That order satisfies
 * every dependency that streams and events can express. */
const UntimedChild *device_launches_next_untimed(Session *session)
{
    DeviceLaunches *launches = &session->device_launches;
    free_child(&launches->taken);
    if (!launches->count)
        return NULL;
    qsort(launches->untimed + launches->sorted, launches->count - launches->sorted, sizeof(UntimedChild),
          compare_depths);
    launches->sorted = --launches->count;
    launches->taken = launches->untimed[launches->count];
    return &launches->taken;
}
