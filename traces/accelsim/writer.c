#include "traces/accelsim/writer.h"

#include "base/files.h"
#include "traces/accelsim/clusters.h"
#include "traces/accelsim/line_writer.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

typedef struct {
    Workload *workload;
    const SmsimOptions *options;
    SmsimError *error;
    SmsimProgress progress;
    uint64_t warp_instructions;
    Transfer *pinned; /* the notes of the ranges that are the host's */
    size_t pinned_count;
    size_t pinned_capacity;

    const Kernel *kernel;
    DraftFile file;
    LineWriter line_writer;
    Text text;
    Text lines; /* of one warp, whose count goes before them */
} Export;

bool accelsim_prepare_folder(const char *folder, SmsimError *error)
{
    DIR *entries = mkdir(folder, 0777) == 0 || errno == EEXIST ? opendir(folder) : NULL;
    if (!entries)
        return bad_input(error, place_of(folder), "Name a new folder, in one that exists and can be written.",
                         "cannot make the folder: %s", strerror(errno));
    const struct dirent *entry = NULL;
    while ((entry = readdir(entries)) && entry->d_name[0] == '.')
        continue;
    bool is_empty = !entry || bad_input(error, place_of(folder), "Name a new or an empty folder.",
                                        "the folder already holds %s", entry->d_name);
    closedir(entries);
    return is_empty;
}

static bool flush(Export *export, Text *text)
{
    size_t length = text->length;
    text->length = 0;
    return !length || draft_write(&export->file, text->data, length, export->error);
}

static bool write_header(Export *export, size_t number)
{
    const Kernel *kernel = export->kernel;
    text_append(
        &export->text,
        "-kernel name = %s\n-kernel id = %zu\n-grid dim = (%u,%u,%u)\n-block dim = (%u,%u,%u)\n-shmem = %u\n"
        "-nregs = %u\n-binary version = %u\n-cuda stream id = %" PRIu64 "\n-shmem base_addr = 0x%016llx\n"
        "-local mem base_addr = 0x%016llx\n-nvbit version = none; written by smsim " SMSIM_VERSION "\n"
        "-accelsim tracer version = 5\n-enable lineinfo = 0\n\n"
        "#traces format = PC mask destinations opcode sources width [mode addresses] immediate\n\n",
        kernel->name, number, kernel->grid[0], kernel->grid[1], kernel->grid[2], kernel->block[0],
        kernel->block[1], kernel->block[2], kernel->shared_bytes, kernel->registers, kernel->sm_version,
        kernel->stream, WRITTEN_SHARED_BASE, WRITTEN_LOCAL_BASE);
    return flush(export, &export->text);
}

/* It does not issue the steps, so a recorded wait comes out as one poll. */
static bool write_warp(Export *export, uint32_t warp, WarpStream *stream)
{
    uint64_t count = 0;
    for (uint32_t index = 0; warp_stream_peek(stream, &index);
         stream->cursor += step_words(*stream->cursor)) {
        line_writer_add(&export->line_writer, stream->cursor, &export->lines);
        count++;
    }
    export->warp_instructions += count;
    text_append(&export->text, "\nwarp = %u\ninsts = %" PRIu64 "\n", warp, count);
    return flush(export, &export->text) && flush(export, &export->lines);
}

static bool write_block(Export *export, TraceBlock *block)
{
    const uint32_t *id = block->id, *size = export->kernel->choices.cluster;
    text_append(&export->text, "#BEGIN_TB\n\nthread block = %u,%u,%u\n", id[0], id[1], id[2]);
    if (export->line_writer.has_clusters) {
        export->line_writer.rank = accelsim_block_rank(export->kernel, id);
        text_append(&export->text, "cluster id = %u,%u,%u\ncluster cta = %u,%u,%u\ncluster rank = %u\n",
                    id[0] / size[0], id[1] / size[1], id[2] / size[2], id[0] % size[0], id[1] % size[1],
                    id[2] % size[2], export->line_writer.rank);
    }
    bool ok = true;
    for (uint32_t warp = 0; ok && warp < kernel_block_warps(export->kernel); warp++)
        ok = write_warp(export, warp, block->warps[warp]);
    block->release(block);
    text_append(&export->text, "\n#END_TB\n\n");
    export->progress.blocks_done++;
    const SmsimOptions *options = export->options;
    return ok && export->error->status == SMSIM_OK && flush(export, &export->text) &&
           (!options->progress || options->progress(options->progress_context, &export->progress) ||
            run_failure(export->error, place_of(export->file.path), "Run it again to the end.", "cut short"));
}

static bool write_kernel(Export *export, const char *path, size_t number)
{
    const Kernel *kernel = export->kernel;
    KernelReader *reader = kernel->open(kernel, export->workload, export->error);
    if (!reader)
        return false;
    export->line_writer =
        (LineWriter){.program = reader->program, .has_clusters = kernel_cluster_blocks(kernel) != 0};
    bool ok = draft_open(&export->file, path, export->error) && write_header(export, number);
    for (TraceBlock *block = NULL; ok && (ok = reader->next_block(reader, &block)) && block;)
        ok = write_block(export, block);
    ok = ok && draft_commit(&export->file, export->error);
    draft_discard(&export->file);
    if (export->line_writer.wrote_mbarrier)
        warnings_add(
            &export->workload->warnings, place_of(NULL),
            "the export has no register values, which Accel-Sim needs to run the mbarriers of %.200s",
            kernel->name);
    line_writer_free(&export->line_writer);
    reader->close(reader);
    return ok;
}

static void write_copy(Text *list, uint64_t address, uint64_t bytes)
{
    text_append(list, "MemcpyHtoD,0x%016" PRIx64 ",%" PRIu64 "\n", address, bytes);
}

/* Accel-Sim's one kind of copy fills L2, so it stands for whatever writes the device's memory. */
static void write_transfer(Export *export, const Transfer *transfer, Text *list)
{
    bool writes_device = transfer->kind <= TRANSFER_FILL && !(transfer->detail & TRANSFER_TO_HOST);
    for (size_t i = export->pinned_count; i-- && (writes_device || transfer->kind == TRANSFER_NOTE_FREED);) {
        Transfer *range = &export->pinned[i];
        writes_device &= transfer->to - range->to >= range->width;
        if (transfer->kind == TRANSFER_NOTE_FREED && range->to - transfer->to < transfer->width)
            *range = export->pinned[--export->pinned_count];
    }
    if (writes_device)
        write_copy(list, transfer->to,
                   (max_u64(transfer->rows, 1) - 1) * transfer->to_pitch + transfer->width);
    if (transfer->kind != TRANSFER_NOTE_PINNED)
        return;
    export->pinned =
        alloc_reserve(export->pinned, &export->pinned_capacity, export->pinned_count + 1, sizeof(Transfer));
    export->pinned[export->pinned_count++] = *transfer;
}

static bool write_command(Export *export, const Command *command, const char *folder, Text *list)
{
    if (command->kind == COMMAND_COPY_TO_DEVICE)
        write_copy(list, command->address, command->bytes);
    if (command->kind == COMMAND_TRANSFER)
        write_transfer(export, &command->transfer, list);
    if (command->kernel.stand_in && !command->left_out)
        warnings_add(
            &export->workload->warnings, place_of(NULL),
            "%.200s stands in for a library's kernel and has no instructions, so the export lacks it",
            command->kernel.name);
    if (!command_has_steps(command))
        return true;
    size_t number = export->progress.kernels_done + 1;
    char *path = text_format("%s/kernel-%zu.traceg", folder, number);
    text_append(list, "%s\n", path_base_name(path));
    export->kernel = &command->kernel;
    bool written = write_kernel(export, path, number);
    export->progress.kernels_done++;
    free(path);
    return written;
}

bool accelsim_write(Workload *workload, const char *folder, const SmsimOptions *options,
                    uint64_t *warp_instructions, SmsimError *error)
{
    Export export = {
        .workload = workload, .options = options, .error = error, .progress.kernels = workload->kernel_count};
    for (size_t i = 0; i < workload->count; i++)
        export.progress.blocks +=
            workload->commands[i]->untimed ? 0 : kernel_grid_blocks(&workload->commands[i]->kernel);
    Text list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < workload->count; i++)
        ok = write_command(&export, workload->commands[i], folder, &list);
    if (ok && workload->unknown.count && !options->unknown_opcodes_as_alu) {
        workload_report_unknown_opcodes(workload, error);
        ok = false;
    }
    char *path = text_format("%s/kernelslist.g", folder);
    ok = ok && file_write_whole(path, list.data, list.length, error);
    *warp_instructions = export.warp_instructions;
    free(path);
    free(list.data);
    free(export.pinned);
    free(export.text.data);
    free(export.lines.data);
    return ok;
}
