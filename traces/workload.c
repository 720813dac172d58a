#include "traces/workload.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/input_limits.h"
#include "base/text.h"
#include "traces/mbarrier_replay.h"

enum { DEFAULT_MEMORY_BUDGET_BYTES = 16 << 20 };

static void add_dependencies(Command *command, const Dependency *more, size_t count)
{
    if (!count)
        return;
    Dependency *list =
        alloc_resize((void *)command->dependencies, command->dependency_count + count, sizeof *list);
    memcpy(list + command->dependency_count, more, count * sizeof *list);
    command->dependencies = list;
    command->dependency_count += (uint32_t)count;
}

Command *workload_add(Workload *workload, Command command)
{
    if (command.kind == COMMAND_KERNEL) {
        command.stream = command.kernel.stream;
        command.untimed = command.left_out = command.parent
                                                 ? workload->commands[command.parent - 1]->left_out
                                                 : !selection_choose(&workload->selection, &command.kernel);
        workload->chosen_end = command.left_out ? workload->chosen_end : workload->count + 1;
        workload->kernel_count += !command.untimed;
        workload->name_bytes +=
            strlen(command.kernel.name) + (command.kernel.path ? strlen(command.kernel.path) : 0);
    }
    workload->commands =
        alloc_reserve(workload->commands, &workload->capacity, workload->count + 1, sizeof(Command *));
    Command *added = workload->commands[workload->count++] = alloc_uninitialised(1, sizeof command);
    *added = command;
    added->dependencies = NULL;
    added->dependency_count = 0;
    add_dependencies(added, command.dependencies, command.dependency_count);
    return added;
}

void workload_release(Workload *workload, size_t command, const Dependency *dependencies, size_t count)
{
    Command *held = workload->commands[command - 1];
    if (!held->is_held)
        return;
    held->is_held = false;
    add_dependencies(held, dependencies, count);
    workload->releases = alloc_reserve(workload->releases, &workload->release_capacity,
                                       workload->release_count + 1, sizeof(size_t));
    workload->releases[workload->release_count++] = command - 1;
}

bool workload_check_size(const Workload *workload, Place place, SmsimError *error)
{
    return input_limit_check(MOST_COMMANDS, workload->count, place, error) &&
           input_limit_check(MOST_KEPT_TEXT_BYTES, workload->name_bytes, place, error);
}

bool workload_init(Workload *workload, const SmsimOptions *options, SmsimError *error)
{
    *workload = (Workload){.memory_budget_bytes = DEFAULT_MEMORY_BUDGET_BYTES};
    return selection_init(&workload->selection, options, error);
}

static void read_through(const Kernel *kernel, Workload *workload)
{
    SmsimError later_error = {0}; /* the unknown opcodes came first */
    KernelReader *reader = kernel->open(kernel, workload, &later_error);
    if (!reader)
        return;
    TraceBlock *block = NULL;
    while (reader->next_block(reader, &block) && block)
        block->release(block);
    reader->close(reader);
}

static void add_block(Footprint *footprint, const SassProgram *program, TraceBlock *block, uint32_t warps,
                      uint64_t number)
{
    /* Nothing issues, so no warp waits for another. */
    for (uint32_t warp = 0, index = 0; warp < warps; warp++) {
        for (WarpStream *stream = block->warps[warp]; warp_stream_peek(stream, &index);
             stream->cursor += step_words(*stream->cursor))
            footprint_add_step(footprint, program, stream->cursor, number);
    }
}

/* It is not timed, so its opcodes may be unknown. */
static void add_stored_launch(Workload *workload, const Kernel *kernel, SmsimError *error)
{
    UnknownOpcodes unknown = workload->unknown;
    workload->unknown = (UnknownOpcodes){0};
    KernelReader *reader = kernel->open(kernel, workload, error);
    TraceBlock *block = NULL;
    for (uint64_t number = 0;
         reader && error->status == SMSIM_OK && reader->next_block(reader, &block) && block; number++) {
        add_block(&workload->footprint, reader->program, block, kernel_block_warps(kernel), number);
        block->release(block);
    }
    if (reader)
        reader->close(reader);
    unknown_opcodes_free(&workload->unknown);
    workload->unknown = unknown;
}

static bool awaits_chosen_launch(const Workload *workload, size_t command)
{
    return command < workload->chosen_end ||
           (workload->feed && selection_may_choose_more(&workload->selection));
}

Footprint *workload_warm_for(Workload *workload, size_t command, SmsimError *error)
{
    const Command *next = workload->commands[command];
    if (!awaits_chosen_launch(workload, command))
        return NULL;
    if (next->kind != COMMAND_MARKER && !next->left_out)
        footprint_drain(&workload->footprint);
    if (next->kind == COMMAND_MARKER && workload->native)
        workload->native_calls->read_footprints(workload, command, error);
    if (!next->left_out)
        return NULL;
    workload->footprint_command = command;
    if (!workload->feed && !next->kernel.stand_in)
        add_stored_launch(workload, &next->kernel, error);
    return &workload->footprint;
}

void workload_report_unknown_opcodes(Workload *workload, SmsimError *error)
{
    for (size_t i = 0; i < workload->count && workload->listing.count == 0; i++) {
        if (command_has_steps(workload->commands[i]))
            read_through(&workload->commands[i]->kernel, workload);
    }
    const UnknownOpcodes *unknown = &workload->unknown;
    Text list = {0};
    for (size_t i = 0; i < unknown->count; i++)
        text_append(&list, "\n  %s, first at %s", unknown->names[i], path_base_name(unknown->places[i]));
    error_set(error, SMSIM_BAD_INPUT, place_of(unknown->places[0]),
              "Check the spelling, or pass --unknown-opcodes=alu to time them as integer instructions.",
              "unknown opcode%s:%s", unknown->count > 1 ? "s" : "", list.data);
    free(list.data);
}

void workload_free(Workload *workload)
{
    for (size_t i = 0; i < workload->count; i++) {
        free(workload->commands[i]->kernel.name);
        free(workload->commands[i]->kernel.path);
        free(workload->commands[i]->kernel.range);
        free((void *)workload->commands[i]->dependencies);
        free(workload->commands[i]);
    }
    for (size_t i = 0; i < workload->cubin_count; i++)
        cubin_free(&workload->cubins[i]);
    selection_free(&workload->selection);
    free(workload->cubins);
    if (workload->native)
        workload->native_calls->free(workload->native);
    free(workload->commands);
    free(workload->releases);
    footprint_free(&workload->footprint);
    warnings_free(&workload->warnings);
    unknown_opcodes_free(&workload->unknown);
    sass_listing_free(&workload->listing);
    *workload = (Workload){0};
}

KernelReader *workload_open_for_timing(Workload *workload, const Kernel *kernel, SmsimError *error)
{
    KernelReader *reader = kernel->open(kernel, workload, error);
    bool is_traced = !workload->records_waits && !kernel->repeats;
    if (reader && is_traced && kernel->sm_version >= SASS_HOPPER)
        return mbarrier_replay_open(reader, kernel, &workload->warnings);
    if (reader)
        reader->allows_bases = reader->is_for_model = true;
    return reader;
}
