#include "sim/cli/options.h"

#include "base/alloc.h"
#include "base/range.h"
#include "base/text.h"
#include "sim/further_runs.h"
#include "sim/model/sm/slot.h"
#include "sim/report/occupancy_report.h"

#include <inttypes.h>
#include <strings.h>

/* Every reader has these parameters, and few need them all. */
#define READER(name)                                                                                         \
    static bool name(const Option *option __attribute__((unused)), const char *text __attribute__((unused)), \
                     void *field, SmsimError *error __attribute__((unused)))

void word_list_add(WordList *list, const char *word)
{
    list->items = alloc_resize(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = word;
}

READER(read_text)
{
    *(const char **)field = text;
    return true;
}

READER(read_flag)
{
    *(bool *)field = true;
    return true;
}

READER(read_numeric_flag)
{
    *(uint32_t *)field = 1;
    return true;
}

READER(read_another)
{
    word_list_add(field, text);
    return true;
}

READER(choose_stdout)
{
    *(const char **)field = "-";
    return true;
}

static bool read_between(const Option *option, const char *text, uint64_t least, uint64_t most,
                         uint64_t *value, SmsimError *error)
{
    return (text_to_u64(text, value) && *value >= least && *value <= most) ||
           bad_input(error, place_of(option->name), "Write it in plain digits.",
                     "'%.40s' is not a whole number from %" PRIu64 " to %" PRIu64, text, least, most);
}

static bool read_small(const Option *option, const char *text, uint32_t least, uint32_t most, uint32_t *field,
                       SmsimError *error)
{
    uint64_t value = 0;
    bool valid = read_between(option, text, least, most, &value, error);
    *field = (uint32_t)value;
    return valid;
}

READER(read_cycles)
{
    return read_between(option, text, 1, INT64_MAX, field, error);
}

READER(read_seeds)
{
    return read_between(option, text, 1, MOST_SEEDS, field, error);
}

READER(read_count)
{
    return read_small(option, text, 1, INT32_MAX, field, error);
}

READER(read_block)
{
    uint32_t *block = field;
    block[1] = block[2] = 1;
    return read_small(option, text, 1, MOST_ASKED_THREADS, block, error);
}

READER(read_registers)
{
    return read_small(option, text, 0, MOST_ASKED_REGISTERS, field, error);
}

READER(read_bytes)
{
    return read_small(option, text, 0, MOST_ASKED_SHARED_BYTES, field, error);
}

READER(read_carveout)
{
    bool valid = read_small(option, text, 0, 100, field, error);
    ++*(uint32_t *)field;
    return valid;
}

static bool read_either(const Option *option, const char *text, const char *when_true, const char *when_false,
                        bool *flag, SmsimError *error)
{
    *flag = strcasecmp(text, when_true) == 0;
    return *flag || strcasecmp(text, when_false) == 0 ||
           bad_input(error, place_of(option->name), "Choose one of the two.", "'%.40s' is neither %s nor %s",
                     text, when_true, when_false);
}

READER(read_cache)
{
    Arguments *arguments = field;
    arguments->names_cache = true;
    return read_either(option, text, "cold", "warm", &arguments->options.cold_cache, error);
}

READER(read_unknown_opcodes)
{
    return read_either(option, text, "alu", "error", field, error);
}

READER(read_shard)
{
    Arguments *arguments = field;
    char *first = copy_span(text, strcspn(text, "/"));
    uint64_t shard = 0, shards = 0;
    bool valid = strchr(text, '/') && text_to_u64(first, &shard) &&
                 text_to_u64(strchr(text, '/') + 1, &shards) && shard >= 1 && shard <= shards &&
                 shards <= INT32_MAX;
    free(first);
    arguments->shard = (uint32_t)shard - 1;
    arguments->shards = (uint32_t)shards;
    return valid || bad_input(error, place_of(option->name), "Write I/N with I from 1 to N, such as 1/4.",
                              "'%.40s' is no shard", text);
}

READER(read_window)
{
    WindowChoice *window = field;
    WholeRange range;
    bool valid = range_read_whole(text, 0, LAST_CYCLE - 1, &range) && !range.is_one_number;
    window->first_cycle = range.first;
    window->cycles = range.last == LAST_CYCLE - 1 ? 0 : range.last - range.first + 1;
    return valid || bad_input(error, place_of(option->name),
                              "Write the first and the last cycle, as in 2000..3000, or just 2000.. .",
                              "'%.40s' is no range of cycles", text);
}

READER(read_window_sm)
{
    WindowChoice *window = field;
    window->names_sm = true;
    return read_small(option, text, 0, INT32_MAX, &window->sm, error);
}

READER(read_window_launch)
{
    WindowChoice *window = field;
    if (window->launch_count == MAX_DETAILED_LAUNCHES)
        return bad_input(error, place_of(option->name), "Make a second report for the rest.",
                         "a report holds at most %d launches", MAX_DETAILED_LAUNCHES);
    uint32_t *launch = &window->launches[window->launch_count++];
    bool valid = read_small(option, text, 1, INT32_MAX, launch, error);
    --*launch;
    return valid;
}

#define AT(member) offsetof(Arguments, member)
#define WHOLE_ARGUMENTS 0
enum {
    CLI_REPLAYS = CLI_RUN | CLI_SWEEP | CLI_EXPLAIN,
    CLI_READS = CLI_REPLAYS | CLI_VALIDATE | CLI_TRACE,
    CLI_LISTINGS = CLI_REPLAYS | CLI_TRACE | CLI_SHARE,
    CLI_SELECTS = CLI_WITH_INPUT | CLI_SHARE
};

const Option cli_options[] = {
    {"-o", "FILE", CLI_TRACE, read_text, AT(output_path),
     "the .smt file to write; for several inputs, a folder"},
    {"-o", "FOLDER", CLI_EXPORT, read_text, AT(output_path), "a new or empty folder for the traces"},
    {"--profile", "FILE", CLI_VALIDATE, read_text, AT(profile_path),
     "a report of Nsight Compute, or a CSV export of it or of nvprof"},
    {"--suite", "FOLDER", CLI_VALIDATE, read_text, AT(suite_path),
     "tables of cases (default: validate/suite)"},
    {"--programs", "FOLDER", CLI_VALIDATE, read_text, AT(programs_path),
     "the binaries that the suite's cases run"},
    {"--only", "REGEX", CLI_VALIDATE, read_text, AT(only),
     "take only cases whose SETUP/PROGRAM/SET or GPU/FIGURE/micro matches"},
    {"--vary", "KEY=A,B,C", CLI_SWEEP, read_another, AT(axes),
     "a key, or gpu, and its values; ranges are 4..16:4 and 1..64:x2; may be repeated"},
    {"--file", "FILE", CLI_SWEEP, read_text, AT(sweep_path), "read the sweep from an INI file"},
    {"--csv", "FILE", CLI_SWEEP, read_text, AT(csv_path), "write a row for each point and kernel"},
    {"--baseline", "KEY=VALUE", CLI_SWEEP, read_text, AT(baseline),
     "the point that speed-ups and energies are relative to (default: the first)"},
    {"--normalised", "FILE", CLI_SWEEP, read_text, AT(normalised_path),
     "write those as CSV, with a suite's geometric means"},
    {"--sms", "FIRST..LAST", CLI_SHARE, read_another, AT(sms),
     "the SMs of the next input; once for each (default: all share every SM)"},
    {"--html", "FILE", CLI_VALIDATE | CLI_SWEEP, read_text, AT(html_path), "write a page with plots"},
    {"--results", "FOLDER", CLI_SWEEP, read_text, AT(results_path),
     "where finished points are kept (default: smsim-results, beside the output)"},
    {"--shard", "I/N", CLI_SWEEP, read_shard, WHOLE_ARGUMENTS, "run only every Nth point, from the Ith"},
    {"--merge", NULL, CLI_SWEEP, read_flag, AT(merges),
     "join the JSON files of shards, given in place of the input"},
    {"--slurm", NULL, CLI_SWEEP, read_flag, AT(slurm),
     "run the points as a Slurm job array, and wait for it"},
    {"--tasks", "N", CLI_SWEEP, read_count, AT(tasks), "the most tasks in that array (default: 64)"},
    {"--sbatch", "OPTION", CLI_SWEEP, read_another, AT(sbatch_options),
     "for sbatch, as in --sbatch=--time=30; may be repeated"},
    {"--task", "FOLDER", CLI_SWEEP, read_text, AT(task_folder), NULL},
    {"--threads", "N", CLI_OCCUPANCY, read_block, AT(launch.block), "threads in a block"},
    {"--registers", "N", CLI_OCCUPANCY, read_registers, AT(launch.registers),
     "registers of a thread (default: 0)"},
    {"--shared", "BYTES", CLI_OCCUPANCY, read_bytes, AT(launch.shared_bytes),
     "a block's static and dynamic shared memory (default: 0)"},
    {"--carveout", "PERCENT", CLI_OCCUPANCY, read_carveout, AT(launch.choices.carveout),
     "the preferred share of the most shared memory"},
    {"--gpu", "NAME|FILE", CLI_SELECTS | CLI_CONFIG, read_text, AT(options.gpu),
     "a GPU from `smsim gpus`, or an INI file"},
    {"--set", "KEY=VALUE", CLI_SELECTS | CLI_CONFIG, read_another, AT(settings),
     "change one configuration key; may be repeated"},
    {"--plugin", "FILE", CLI_REPLAYS | CLI_VALIDATE | CLI_SHARE, read_another, AT(plugins),
     "add the policies of a .c or .so file, whose parameters are keys; may be repeated"},
    {"--json", "FILE", CLI_REPLAYS | CLI_VALIDATE | CLI_DIFF | CLI_OCCUPANCY | CLI_SHARE, read_text,
     AT(json_path), "write the full result; - is standard output"},
    {"--json", NULL, CLI_GPUS | CLI_CONFIG, choose_stdout, AT(json_path), "print JSON"},
    {"--kernel", "REGEX", CLI_SELECTS, read_text, AT(options.kernel_regex),
     "take only kernels whose name or NVTX range matches"},
    {"--launch", "LIST", CLI_SELECTS, read_text, AT(options.launches),
     "of those, take only these launches, as in 1,5..8 or 100.."},
    {"--first", "N", CLI_SELECTS, read_count, AT(options.first),
     "of those, take only each kernel's first N launches"},
    {"--stop-after", "K", CLI_SELECTS, read_count, AT(options.stop_after),
     "end the program, with status ok, once K launches that were taken are done"},
    {"--sample", NULL, CLI_REPLAYS | CLI_VALIDATE, read_flag, AT(options.sample),
     "estimate large grids and repeated launches from a part of them"},
    {"--timing-only", NULL, CLI_READS, read_flag, AT(options.timing_only),
     "--sample, and do not execute the rest: quicker, but a program's results are wrong"},
    {"--cache", "cold|warm", CLI_REPLAYS | CLI_VALIDATE, read_cache, WHOLE_ARGUMENTS,
     "cold flushes before each kernel (default: warm, or as the profiler does)"},
    {"--seeds", "N", CLI_REPLAYS, read_seeds, AT(options.seeds),
     "run N more times with small disturbances, and give the spread (explain's default: 6)"},
    {"--serial", NULL, CLI_REPLAYS, read_flag, AT(options.serial), "one kernel at a time, as profilers do"},
    {"--per-instruction", NULL, CLI_RUN | CLI_SWEEP, read_flag, AT(options.per_instruction),
     "report the stalls of every instruction"},
    {"--max-cycles", "N", CLI_RUN | CLI_SWEEP | CLI_SHARE, read_cycles, AT(options.max_cycles),
     "cut the run short after N cycles"},
    {"--unknown-opcodes", "error|alu", CLI_SELECTS, read_unknown_opcodes, AT(options.unknown_opcodes_as_alu),
     "alu times them as integer instructions"},
    {"--threads", "N", CLI_READS | CLI_SHARE, read_count, AT(threads),
     "the most host threads to use (default: one a core; for a run, at most 4)"},
    {"--warps", "N", CLI_LISTINGS, read_count, AT(options.listing_warps),
     "listings: warps in a block (default: 1)"},
    {"--blocks", "N", CLI_LISTINGS, read_count, AT(options.listing_blocks),
     "listings: blocks in the grid (default: 1)"},
    {"--repeat", "N", CLI_LISTINGS, read_count, AT(options.listing_repeat),
     "listings: times that each warp runs it (default: 1)"},
    {"--cubin", "FILE", CLI_READS, read_another, AT(cubins),
     "Accel-Sim traces: add its control bits and source lines; may be repeated"},
    {"--check", NULL, CLI_RUN, read_numeric_flag, AT(options.check),
     "programs: find races, unwritten memory and wrong barriers, and exit with 1 if there are any"},
    {"--allow-out-of-bounds", NULL, CLI_SELECTS, read_flag, AT(options.allow_out_of_bounds),
     "programs: warn of such an access instead of stopping"},
    {"--html", "FILE", CLI_RUN, read_text, AT(html_path), "write an interactive report"},
    {"--beside", "REPORT", CLI_RUN, read_text, AT(beside_path),
     "put the run of an earlier report beside this one"},
    {"--source", "PATH", CLI_RUN, read_another, AT(sources),
     "a source file, or its folder, for the report; may be repeated"},
    {"--perfetto", "FILE", CLI_RUN, read_text, AT(perfetto_path), "write the window as a trace for Perfetto"},
    {"--timeline", NULL, CLI_RUN, read_flag, AT(timeline),
     "print the window's first instructions against cycles"},
    {"--window", "FIRST..LAST", CLI_RUN, read_window, AT(window),
     "the cycles to record in detail, from a launch's first block (default: 0..)"},
    {"--window-sm", "N", CLI_RUN, read_window_sm, AT(window),
     "the SM to record (default: the first to get a block)"},
    {"--window-launch", "N", CLI_RUN, read_window_launch, AT(window),
     "a launch to record, from 1; may be repeated (default: each kernel's first)"},
    {"--from", "MEASUREMENTS", CLI_CONFIG, read_text, AT(measurements),
     "describe the GPU that validate/measure measured"},
    {"--from-accelsim", "FILE", CLI_CONFIG, read_another, AT(accelsim_configs),
     "import Accel-Sim's gpgpusim.config or trace.config; may be repeated"},
    {"--generations", NULL, CLI_GPUS, read_flag, AT(generations), "compare one SM of each generation"},
    {"--keys", NULL, CLI_CONFIG, read_flag, AT(keys), "describe every key"},
    {"--plugin", "FILE", CLI_CONFIG, read_another, AT(plugins),
     "describe a plug-in's keys and counters, in place of a GPU; may be repeated"},
    {"--help", NULL, UINT32_MAX, read_flag, AT(help), "show this help"},
};
const size_t cli_option_count = COUNT_OF(cli_options);
