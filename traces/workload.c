#include "traces/workload.h"

#include "sim/base/alloc.h"
#include "sim/base/files.h"
#include "sim/base/input_limits.h"
#include "sim/base/range.h"
#include "sim/base/text.h"
#include "traces/mbarrier_replay.h"

enum { DEFAULT_MEMORY_BUDGET_BYTES = 16 << 20 };

static bool name_matches(const regex_t *regex, const char *name)
{
    char *readable = demangle(name);
    bool matches = regexec(regex, name, 0, NULL, 0) == 0 || regexec(regex, readable, 0, NULL, 0) == 0;
    free(readable);
    return matches;
}

/* Returns whether the list is well formed, and adds to *has whether it holds the number. */
static bool search_launches(const char *list, uint64_t number, bool *has)
{
    char *copy = copy_string(list);
    bool valid = true;
    for (char *rest = copy, *item; valid && (item = strsep(&rest, ","));) {
        WholeRange range;
        valid = range_read_whole(item, 1, UINT64_MAX, &range);
        *has |= number >= range.first && number <= range.last;
    }
    free(copy);
    return valid;
}

static bool is_chosen(Workload *workload, const Kernel *kernel)
{
    if (workload->kernel_filter && !name_matches(workload->kernel_filter, kernel->name))
        return false;
    workload->matching_kernels++;
    bool chosen = !workload->launches;
    return chosen || (search_launches(workload->launches, workload->matching_kernels, &chosen) && chosen);
}

Command *workload_add(Workload *workload, Command command)
{
    if (command.kind == COMMAND_KERNEL) {
        command.stream = command.kernel.stream;
        command.untimed = !is_chosen(workload, &command.kernel);
        workload->kernel_count += !command.untimed;
        workload->name_bytes +=
            strlen(command.kernel.name) + (command.kernel.path ? strlen(command.kernel.path) : 0);
    }
    workload->commands =
        alloc_reserve(workload->commands, &workload->capacity, workload->count + 1, sizeof(Command *));
    Command *added = workload->commands[workload->count++] = alloc_uninitialised(1, sizeof command);
    *added = command;
    return added;
}

bool workload_check_size(const Workload *workload, Place place, SmsimError *error)
{
    return input_limit_check(MOST_COMMANDS, workload->count, place, error) &&
           input_limit_check(MOST_KEPT_TEXT_BYTES, workload->name_bytes, place, error);
}

bool workload_init(Workload *workload, const SmsimOptions *options, SmsimError *error)
{
    *workload = (Workload){.memory_budget_bytes = DEFAULT_MEMORY_BUDGET_BYTES, .launches = options->launches};
    if (options->launches && !search_launches(options->launches, 0, &(bool){false}))
        return bad_input(error, place_of("--launch"),
                         "Write numbers from 1 and ranges, as in 1,5..8 or 100.. .",
                         "'%.40s' is no list of launches", options->launches);
    if (!options->kernel_regex)
        return true;
    regex_t *regex = alloc_zeroed(1, sizeof *regex);
    int status = regcomp(regex, options->kernel_regex, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        workload->kernel_filter = regex;
        return true;
    }
    char reason[128];
    regerror(status, regex, reason, sizeof reason);
    free(regex);
    return bad_input(error, place_of("--kernel"), "Write a POSIX extended regular expression.",
                     "'%s' is not valid: %s", options->kernel_regex, reason);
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

void workload_report_unknown_opcodes(Workload *workload, SmsimError *error)
{
    for (size_t i = 0; i < workload->count && workload->listing.count == 0; i++) {
        if (workload->commands[i]->kind == COMMAND_KERNEL && !workload->commands[i]->untimed)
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
        free(workload->commands[i]);
    }
    for (size_t i = 0; i < workload->cubin_count; i++)
        cubin_free(&workload->cubins[i]);
    if (workload->kernel_filter)
        regfree(workload->kernel_filter);
    free(workload->kernel_filter);
    free(workload->cubins);
    if (workload->native)
        workload->native_calls->free(workload->native);
    free(workload->commands);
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
        reader->allows_bases = true;
    return reader;
}

bool workload_has_waits(Workload *workload)
{
    return workload->native && workload->native_calls->has_waits(workload);
}
