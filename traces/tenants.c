#include "traces/tenants.h"

#include "base/alloc.h"

/* More than any GPU's memory, and all tenants together stay below the marks of an address. */
enum { ADDRESS_SPACE_BITS = 41 };

static void move_kernel(Command *command, uint64_t base)
{
    Kernel *kernel = &command->kernel;
    kernel->name = copy_string(kernel->name);
    kernel->path = kernel->path ? copy_string(kernel->path) : NULL;
    kernel->range = kernel->range ? copy_string(kernel->range) : NULL;
    kernel->choices.window.start += base;
}

/* A copy from the host still leaves its data in L2. */
static void move_transfer(Command *command, uint64_t base)
{
    Transfer *transfer = &command->transfer;
    transfer->to += base;
    if (transfer->kind > TRANSFER_FILL)
        return;
    bool is_upload = transfer->kind == TRANSFER_COPY &&
                     (transfer->detail & (TRANSFER_FROM_HOST | TRANSFER_TO_HOST)) == TRANSFER_FROM_HOST;
    command->kind = is_upload ? COMMAND_COPY_TO_DEVICE : COMMAND_MARKER;
    command->address = transfer->to;
    command->bytes = (max_u64(transfer->rows, 1) - 1) * transfer->to_pitch + transfer->width;
}

/* `first_unawaited` is the tenant's latest command that waited for all before it. */
static void add_command(Workload *shared, const Tenant *tenant, size_t index, size_t first_unawaited)
{
    Command command = *tenant->workload->commands[index];
    size_t earlier = command.ordering == ORDER_ALL ? index - first_unawaited : 0,
           own = command.dependency_count;
    Dependency *dependencies = alloc_uninitialised(own + earlier + 1, sizeof *dependencies);
    for (size_t i = 0; i < own + earlier; i++) {
        dependencies[i] = i < own ? command.dependencies[i]
                                  : (Dependency){first_unawaited + i - own + 1, DEPENDS_ON_FINISH};
        dependencies[i].command += dependencies[i].command ? tenant->first_command : 0;
    }
    command.dependencies = dependencies;
    command.dependency_count = (uint32_t)(own + earlier);
    command.ordering = command.ordering == ORDER_ALL ? ORDER_NONE : command.ordering;
    command.parent += command.parent ? tenant->first_command : 0;
    command.tenant = tenant;
    command.address += tenant->address_base;
    if (command.kind == COMMAND_KERNEL && !command.untimed) {
        move_kernel(&command, tenant->address_base);
    } else {
        command.kind = command.kind == COMMAND_KERNEL ? COMMAND_MARKER : command.kind;
        command.kernel = (Kernel){0};
        command.untimed = command.left_out = false;
    }
    if (command.kind == COMMAND_TRANSFER)
        move_transfer(&command, tenant->address_base);
    workload_add(shared, command);
    free(dependencies);
}

void tenants_join(Workload *shared, Tenant *tenants, size_t count)
{
    shared->tenants = tenants;
    shared->tenant_count = count;
    shared->records_waits = true;
    for (Tenant *tenant = tenants; tenant < tenants + count; tenant++) {
        const Workload *own = tenant->workload;
        tenant->number = (uint32_t)(tenant - tenants);
        tenant->first_command = shared->count;
        tenant->address_base = (uint64_t)tenant->number << ADDRESS_SPACE_BITS;
        for (size_t i = 0, first_unawaited = 0; i < own->count; i++) {
            add_command(shared, tenant, i, first_unawaited);
            first_unawaited = own->commands[i]->ordering == ORDER_ALL ? i : first_unawaited;
        }
    }
}
