#include "traces/accelsim/reader.h"

#include "base/alloc.h"
#include "base/text.h"
#include "traces/accelsim/accelsim.h"
#include "traces/accelsim/clusters.h"

#include <inttypes.h>

enum { ASSUMED_SM_VERSION = 70 };
#define LAUNCH_REMEDY "Check the header's grid and block sizes, or record the trace again."

uint64_t accelsim_block_number(const Kernel *kernel, const uint32_t id[3])
{
    return id[0] + (uint64_t)kernel->grid[0] * (id[1] + (uint64_t)kernel->grid[1] * id[2]);
}

void accelsim_block_id(const Kernel *kernel, uint64_t number, uint32_t id[3])
{
    for (int i = 0; i < 3; i++) {
        id[i] = (uint32_t)(number % kernel->grid[i]);
        number /= kernel->grid[i];
    }
}

bool accelsim_check_block(const TraceReader *reader, const uint32_t id[3])
{
    const uint32_t *grid = reader->kernel->grid;
    return (id[0] < grid[0] && id[1] < grid[1] && id[2] < grid[2]) ||
           bad_input(reader->error, reader->lines.place, LAUNCH_REMEDY,
                     "block (%u,%u,%u) is outside the grid (%u,%u,%u)", id[0], id[1], id[2], grid[0], grid[1],
                     grid[2]);
}

bool accelsim_check_warp(const TraceReader *reader, uint64_t warp)
{
    return warp < reader->store.block_warps ||
           bad_input(reader->error, reader->lines.place, LAUNCH_REMEDY,
                     "there is no warp %" PRIu64 " in a block of %u threads", warp,
                     kernel_block_threads(reader->kernel));
}

static void warn_of_missing_blocks(TraceReader *reader)
{
    uint64_t blocks = kernel_grid_blocks(reader->kernel);
    if (reader->blocks_read >= blocks)
        return;
    uint32_t id[3];
    accelsim_block_id(reader->kernel,
                      reader->found_missing_block ? reader->first_missing_block : reader->blocks_read, id);
    warnings_add(&reader->workload->warnings, place_of(reader->kernel->path),
                 "block (%u,%u,%u) is left out of the trace; %" PRIu64 " of %" PRIu64 " blocks are simulated",
                 id[0], id[1], id[2], reader->blocks_read, blocks);
}

static bool note_block(TraceReader *reader, const TraceBlock *block, uint64_t filled_warps)
{
    if (!reader->found_missing_block &&
        accelsim_block_number(reader->kernel, block->id) != reader->blocks_read) {
        reader->found_missing_block = true;
        reader->first_missing_block = reader->blocks_read;
    }
    for (uint64_t empty = low_bits(reader->store.block_warps) & ~filled_warps; empty;)
        warnings_add(&reader->workload->warnings, place_of(reader->kernel->path),
                     "block (%u,%u,%u) warp %u has no instructions", block->id[0], block->id[1], block->id[2],
                     take_lowest_bit(&empty));
    return ++reader->blocks_read <= kernel_grid_blocks(reader->kernel) ||
           bad_input(reader->error, reader->lines.place, LAUNCH_REMEDY,
                     "the trace has more blocks than its grid of %" PRIu64,
                     kernel_grid_blocks(reader->kernel));
}

static bool next_block(KernelReader *base, TraceBlock **block)
{
    TraceReader *reader = (TraceReader *)base;
    uint64_t filled_warps = 0;
    *block = NULL;
    bool ok = reader->sorter      ? accelsim_read_raw_block(reader, block, &filled_warps)
              : reader->container ? accelsim_read_tracez_block(reader, block, &filled_warps)
                                  : accelsim_read_grouped_block(reader, block, &filled_warps);
    if (ok && *block && note_block(reader, *block, filled_warps))
        return true;
    line_reader_close(&reader->lines);
    if (*block) {
        (*block)->release(*block);
        *block = NULL;
        return false;
    }
    if (ok && reader->parser.program.count == 0)
        return bad_input(reader->error, reader->lines.place,
                         "Record the trace again, or take it off the kernel list.",
                         "the trace has a header but no instructions");
    if (ok)
        warn_of_missing_blocks(reader);
    return ok;
}

/* Sets *is_last instead at the end of the file. */
static bool hold_next_block(TraceReader *reader, bool *is_last)
{
    TraceBlock *block = NULL;
    if (!next_block(&reader->reader, &block))
        return false;
    *is_last = !block;
    if (!block)
        return true;
    reader->held =
        alloc_reserve(reader->held, &reader->held_capacity, reader->held_count + 1, sizeof(TraceBlock *));
    reader->held[reader->held_count++] = block;
    uint64_t order = accelsim_launch_order(reader->kernel, block->id);
    uint32_t *number = map_slot(&reader->held_numbers, order);
    if (*number || order < reader->blocks_launched)
        return bad_input(reader->error, reader->lines.place, LAUNCH_REMEDY, "block (%u,%u,%u) comes twice",
                         block->id[0], block->id[1], block->id[2]);
    *number = (uint32_t)reader->held_count;
    return true;
}

static bool next_block_of_cluster(KernelReader *base, TraceBlock **block)
{
    TraceReader *reader = (TraceReader *)base;
    uint32_t number = 0;
    bool is_last = false;
    *block = NULL;
    while (!is_last && !(number = map_get(&reader->held_numbers, reader->blocks_launched))) {
        if (!hold_next_block(reader, &is_last))
            return false;
    }
    if (is_last)
        return (reader->blocks_launched == reader->blocks_read &&
                reader->blocks_read % kernel_cluster_blocks(reader->kernel) == 0) ||
               bad_input(reader->error, place_of(reader->kernel->path), CUT_REMEDY,
                         "a block is left out of cluster %" PRIu64 ", which cannot run without it",
                         reader->blocks_launched / kernel_cluster_blocks(reader->kernel));
    *block = reader->held[number - 1];
    reader->held[number - 1] = NULL;
    if (++reader->blocks_launched == reader->blocks_read) {
        reader->held_count = 0;
        map_free(&reader->held_numbers);
    }
    return true;
}

static void close_reader(KernelReader *base)
{
    TraceReader *reader = (TraceReader *)base;
    for (size_t i = 0; i < reader->held_count; i++) {
        if (reader->held[i])
            reader->held[i]->release(reader->held[i]);
    }
    free(reader->held);
    map_free(&reader->held_numbers);
    tracez_close(reader->container);
    free(reader->warp_name);
    line_reader_close(&reader->lines);
    line_parser_free(&reader->parser);
    block_store_free(&reader->store);
    warp_sorter_free(reader->sorter);
    free(reader);
}

/* Close both whatever this returns. */
static bool open_file(const char *path, LineReader *lines, TracezFile **container, SmsimError *error)
{
    if (!ends_with(path, ".tracez"))
        return line_reader_open(lines, path, error);
    *container = tracez_open(path, lines, error);
    return *container != NULL;
}

static bool start_body(TraceReader *reader)
{
    if (reader->container)
        return !line_reader_next(&reader->lines) ||
               bad_input(reader->error, reader->lines.place, CUT_REMEDY,
                         "expected '-key = value', found '%.60s'", reader->lines.line);
    if (!line_reader_next(&reader->lines))
        return !reader->lines.failed;
    line_reader_repeat(&reader->lines);
    return !is_digit(reader->lines.line[0]) || accelsim_sort_raw_body(reader);
}

static KernelReader *open_reader(const Kernel *kernel, Workload *workload, SmsimError *error)
{
    TraceReader *reader = alloc_zeroed(1, sizeof *reader);
    reader->reader =
        (KernelReader){.program = &reader->parser.program,
                       .next_block = kernel_cluster_blocks(kernel) ? next_block_of_cluster : next_block,
                       .close = close_reader};
    reader->kernel = kernel;
    reader->workload = workload;
    reader->error = error;
    reader->parser = (LineParser){.lines = &reader->lines,
                                  .kernel = kernel,
                                  .warnings = &workload->warnings,
                                  .unknown = &workload->unknown};
    reader->parser.compiled = accelsim_program_from_cubins(workload, kernel);
    if (reader->parser.compiled)
        reader->reader.program = reader->parser.compiled;
    block_store_init(&reader->store, kernel_block_warps(kernel), workload->memory_budget_bytes, error);
    Kernel header = {0};
    bool ok = open_file(kernel->path, &reader->lines, &reader->container, error) &&
              accelsim_read_header(&reader->lines, &header, &reader->parser.format) && start_body(reader);
    free(header.name);
    if (ok)
        return &reader->reader;
    close_reader(&reader->reader);
    return NULL;
}

bool accelsim_add_trace(Workload *workload, const char *path, SmsimError *error)
{
    Kernel kernel = {.open = open_reader};
    TraceFormat format;
    LineReader lines;
    TracezFile *container = NULL;
    bool ok = open_file(path, &lines, &container, error) && accelsim_read_header(&lines, &kernel, &format) &&
              accelsim_find_cluster_size(&kernel, &lines, container);
    tracez_close(container);
    line_reader_close(&lines);
    if (!ok) {
        free(kernel.name);
        return false;
    }
    if (kernel.sm_version == 0) {
        kernel.sm_version = ASSUMED_SM_VERSION;
        warnings_add(&workload->warnings, place_of(path), "the header has no binary version; assuming sm_%d",
                     ASSUMED_SM_VERSION);
    }
    kernel.path = copy_string(path);
    workload_add(workload, (Command){.kind = COMMAND_KERNEL, .kernel = kernel});
    return true;
}
