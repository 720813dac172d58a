#include "traces/native/command_codec.h"

#include "base/input_limits.h"

enum { MAX_KERNEL_SHARED_BYTES = 1 << 26, MAX_KERNEL_REGISTERS = 1024 };

enum { STORED_KERNEL, STORED_COPY_TO_DEVICE, STORED_MARKER, STORED_KERNEL_WITH_CHOICES, STORED_TRANSFER };
enum { HOST_WAITS = 1, IN_GRAPH = 2, IS_PROGRAMMATIC = 4, IS_CHILD = 8, IS_TAIL = 16 };
enum { STARTS_GRAPH = 32, TESTS_CONDITION = 64, COMMAND_FLAGS = 127 };
enum { HAS_CHOICES = 1, HAS_WINDOW = 2, HAS_RANGE = 4, IS_STAND_IN = 8, KERNEL_FLAGS = 15 };

static uint32_t kernel_flags(const Kernel *kernel)
{
    const LaunchChoices *choices = &kernel->choices;
    return (choices->cluster[0] || choices->carveout || choices->wide_banks ? HAS_CHOICES : 0) |
           (choices->window.bytes ? HAS_WINDOW : 0) | (kernel->range ? HAS_RANGE : 0) |
           (kernel->stand_in ? IS_STAND_IN : 0);
}

static void write_window(Bytes *out, const L2Window *window)
{
    uint32_t ratio_bits = 0;
    memcpy(&ratio_bits, &window->hit_ratio, sizeof ratio_bits);
    const uint64_t fields[] = {window->start, window->bytes, ratio_bits, window->hit, window->miss};
    bytes_add_numbers(out, fields, COUNT_OF(fields));
}

static void write_kernel(Bytes *out, const Kernel *kernel, KernelEntry entry)
{
    const LaunchChoices *choices = &kernel->choices;
    const uint64_t launch[] = {kernel->grid[0],    kernel->grid[1],  kernel->grid[2],      kernel->block[0],
                               kernel->block[1],   kernel->block[2], kernel->shared_bytes, kernel->registers,
                               kernel->sm_version, kernel->repeats,  entry.program},
                   chosen[] = {choices->cluster[0], choices->cluster[1], choices->cluster[2],
                               choices->carveout, choices->wide_banks};
    uint32_t flags = kernel_flags(kernel);
    bytes_add_text(out, kernel->name);
    bytes_add_numbers(out, launch, COUNT_OF(launch));
    extent_write(out, entry.contents);
    bytes_add_number(out, kernel->barriers);
    bytes_add_number(out, flags);
    if (flags & HAS_CHOICES)
        bytes_add_numbers(out, chosen, COUNT_OF(chosen));
    if (flags & HAS_WINDOW)
        write_window(out, &choices->window);
    if (kernel->range)
        bytes_add_text(out, kernel->range);
    if (kernel->stand_in)
        bytes_add_numbers(out, kernel->problem, STAND_IN_WORDS);
}

static void write_order(Bytes *out, const Command *command, size_t number)
{
    const uint64_t fields[] = {
        command->ordering,
        (command->host_waits ? HOST_WAITS : 0) | (command->in_graph ? IN_GRAPH : 0) |
            (command->is_programmatic ? IS_PROGRAMMATIC : 0) | (command->parent ? IS_CHILD : 0) |
            (command->is_tail ? IS_TAIL : 0) | (command->starts_graph ? STARTS_GRAPH : 0) |
            (command->tests_condition ? TESTS_CONDITION : 0),
        command->stream, fold_sign((uint64_t)(int64_t)command->priority), command->dependency_count};
    bytes_add_numbers(out, fields, COUNT_OF(fields));
    for (uint32_t i = 0; i < command->dependency_count; i++) {
        bytes_add_number(out, fold_sign(number - command->dependencies[i].command));
        bytes_add_number(out, command->dependencies[i].kind);
    }
    if (command->parent)
        bytes_add_number(out, number - 1 - command->parent);
}

void command_write(Bytes *out, const Command *command, size_t number, KernelEntry entry)
{
    bool is_kernel = entry.present || (command->kernel.stand_in && !command->left_out);
    static const uint8_t kinds[] = {[COMMAND_KERNEL] = STORED_MARKER,
                                    [COMMAND_COPY_TO_DEVICE] = STORED_COPY_TO_DEVICE,
                                    [COMMAND_MARKER] = STORED_MARKER,
                                    [COMMAND_TRANSFER] = STORED_TRANSFER};
    bytes_add_number(out, is_kernel ? STORED_KERNEL : kinds[command->kind]);
    write_order(out, command, number);
    if (is_kernel)
        write_kernel(out, &command->kernel, entry);
    if (command->kind == COMMAND_TRANSFER)
        bytes_add_numbers(out, command->transfer.numbers, TRANSFER_NUMBERS);
    if (command->kind == COMMAND_COPY_TO_DEVICE)
        bytes_add_numbers(out, (const uint64_t[]){command->address, command->bytes}, 2);
}

static void read_choices(ByteCursor *in, Kernel *kernel)
{
    for (int i = 0; i < 3; i++)
        kernel->choices.cluster[i] = take_at_most(in, MAX_CLUSTER_BLOCKS);
    kernel->choices.carveout = take_at_most(in, 101);
    kernel->choices.wide_banks = take_at_most(in, 1);
    in->failed |= kernel_cluster_blocks(kernel) > MAX_CLUSTER_BLOCKS;
}

static void read_window(ByteCursor *in, L2Window *window)
{
    window->start = take_number(in);
    window->bytes = take_number(in);
    uint32_t ratio_bits = take_at_most(in, UINT32_MAX);
    memcpy(&window->hit_ratio, &ratio_bits, sizeof ratio_bits);
    window->hit = (AccessProperty)take_at_most(in, PROPERTY_PERSISTING);
    window->miss = (AccessProperty)take_at_most(in, PROPERTY_PERSISTING);
    in->failed |= !(window->hit_ratio >= 0 && window->hit_ratio <= 1);
}

static void read_launch(ByteCursor *in, Kernel *kernel, KernelEntry *entry)
{
    kernel->name = take_text(in);
    for (int i = 0; i < 3; i++)
        kernel->grid[i] = take_at_most(in, UINT32_MAX);
    for (int i = 0; i < 3; i++)
        kernel->block[i] = take_at_most(in, MAX_BLOCK_WARPS * WARP_LANES);
    kernel->shared_bytes = take_at_most(in, MAX_KERNEL_SHARED_BYTES);
    kernel->registers = take_at_most(in, MAX_KERNEL_REGISTERS);
    kernel->sm_version = take_at_most(in, UINT16_MAX);
    kernel->repeats = take_at_most(in, UINT32_MAX);
    entry->program = take_at_most(in, UINT32_MAX);
    entry->contents = extent_read(in);
    uint64_t threads = (uint64_t)kernel->block[0] * kernel->block[1] * kernel->block[2];
    in->failed |= threads == 0 || threads > MAX_BLOCK_WARPS * WARP_LANES;
}

static void read_kernel(ByteCursor *in, uint32_t version, uint32_t stored, Kernel *kernel, KernelEntry *entry)
{
    read_launch(in, kernel, entry);
    kernel->barriers = version > 1 ? take_at_most(in, SASS_BARRIERS) : 0;
    uint32_t flags = version > 2 ? take_at_most(in, KERNEL_FLAGS) : 0;
    if (flags & HAS_CHOICES || stored == STORED_KERNEL_WITH_CHOICES)
        read_choices(in, kernel);
    if (flags & HAS_WINDOW)
        read_window(in, &kernel->choices.window);
    kernel->range = flags & HAS_RANGE ? take_text(in) : NULL;
    kernel->stand_in = flags & IS_STAND_IN;
    for (int i = 0; kernel->stand_in && i < STAND_IN_WORDS; i++)
        kernel->problem[i] = take_number(in);
    entry->present = !kernel->stand_in;
}

static void read_dependencies(ByteCursor *in, CommandReader *reader, Command *command, size_t number)
{
    uint32_t count = take_count(in);
    in->failed |=
        !input_limit_check(MOST_DEPENDENCIES, reader->dependencies += count, reader->place, reader->error);
    command->dependency_count = in->failed ? 0 : count;
    Dependency *list = alloc_zeroed(command->dependency_count, sizeof *list);
    for (uint32_t i = 0; i < command->dependency_count; i++) {
        list[i].command = number - take_signed(in);
        list[i].kind = (DependencyKind)take_at_most(in, DEPENDENCY_KINDS - 1);
        in->failed |= list[i].command - 1 >= reader->commands;
    }
    command->dependencies = list;
}

/* Up to version 2, a command has at most one, on an earlier command's finish. */
static void read_one_dependency(ByteCursor *in, Command *command, size_t number)
{
    uint32_t back = take_at_most(in, number - 1);
    Dependency *list = alloc_uninitialised(1, sizeof *list);
    *list = (Dependency){number - back, DEPENDS_ON_FINISH};
    command->dependencies = list;
    command->dependency_count = back != 0;
}

static void read_order(ByteCursor *in, CommandReader *reader, Command *command, size_t number)
{
    uint32_t version = reader->version;
    command->ordering = (Ordering)take_at_most(in, ORDER_NONE);
    uint32_t flags = take_at_most(in, version > 2 ? COMMAND_FLAGS : HOST_WAITS);
    command->host_waits = flags & HOST_WAITS;
    command->in_graph = flags & IN_GRAPH;
    command->starts_graph = flags & STARTS_GRAPH;
    command->tests_condition = flags & TESTS_CONDITION;
    command->is_programmatic = flags & IS_PROGRAMMATIC;
    command->stream = command->kernel.stream = take_number(in);
    if (version <= 2) {
        read_one_dependency(in, command, number);
        return;
    }
    command->priority = (int32_t)take_signed(in);
    read_dependencies(in, reader, command, number);
    if (!(flags & IS_CHILD))
        return;
    command->parent = number - 1 - take_at_most(in, number - 1);
    command->is_tail = flags & IS_TAIL;
    in->failed |= !command->parent;
}

Command command_read(ByteCursor *in, CommandReader *reader, size_t number, KernelEntry *entry)
{
    uint32_t version = reader->version;
    uint32_t stored = take_at_most(in, version > 2 ? STORED_TRANSFER : STORED_KERNEL_WITH_CHOICES);
    Command command = {.kind = COMMAND_MARKER};
    *entry = (KernelEntry){0};
    read_order(in, reader, &command, number);
    if (stored == STORED_COPY_TO_DEVICE) {
        command.kind = COMMAND_COPY_TO_DEVICE;
        command.address = take_number(in);
        command.bytes = take_number(in);
    } else if (stored == STORED_TRANSFER) {
        command.kind = COMMAND_TRANSFER;
        for (int i = 0; i < TRANSFER_NUMBERS; i++)
            command.transfer.numbers[i] = take_number(in);
        in->failed |= !transfer_is_valid(&command.transfer);
    } else if (stored != STORED_MARKER) {
        command.kind = COMMAND_KERNEL;
        read_kernel(in, version, stored, &command.kernel, entry);
    }
    return command;
}
