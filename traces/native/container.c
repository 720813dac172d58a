#include "traces/native/container.h"

#include "base/input_limits.h"
#include "traces/native/footprint_codec.h"
#include "traces/native/program_codec.h"

#include <lzma.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 5 };

static void append(TraceWriter *writer, const void *data, size_t size)
{
    writer->failed = writer->failed || !draft_write(&writer->file, data, size, writer->error);
    if (writer->failed)
        writer->error->status = SMSIM_FAILED;
    writer->offset += size;
}

TraceWriter *trace_writer_open(const char *path, SmsimError *error)
{
    TraceWriter *writer = alloc_zeroed(1, sizeof *writer);
    writer->error = error;
    writer->compressor = ZSTD_createCCtx();
    if (!draft_open(&writer->file, path, error)) {
        trace_writer_free(writer);
        return NULL;
    }
    NativeHeader header = {.version = NATIVE_VERSION};
    memcpy(header.magic, NATIVE_MAGIC, NATIVE_MAGIC_BYTES);
    append(writer, &header, sizeof header);
    return writer;
}

Extent container_add_frame(TraceWriter *writer, Bytes *content)
{
    size_t bound = ZSTD_compressBound(content->size);
    uint8_t *out = bytes_room(&writer->compressed, bound);
    size_t size =
        ZSTD_compressCCtx(writer->compressor, out, bound, content->data, content->size, COMPRESSION_LEVEL);
    if (ZSTD_isError(size) || content->size > MAX_FRAME_BYTES) {
        error_set(writer->error, SMSIM_FAILED, place_of(writer->file.path),
                  "Record fewer kernels, with --kernel.", "cannot store a part of %zu bytes", content->size);
        writer->failed = true;
        size = 0;
    }
    Extent extent = {writer->offset, (uint32_t)size, lzma_crc32(out, size, 0)};
    append(writer, out, size);
    content->size = 0;
    return extent;
}

Extent trace_writer_add_part(TraceWriter *writer, Bytes *content)
{
    uint32_t *place =
        map_slot(&writer->parts_by_checksum, lzma_crc64(content->data, content->size, content->size));
    if (!*place) {
        writer->parts =
            alloc_reserve(writer->parts, &writer->part_capacity, writer->part_count + 1, sizeof(Extent));
        writer->parts[writer->part_count++] = container_add_frame(writer, content);
        *place = (uint32_t)writer->part_count;
    }
    content->size = 0;
    return writer->parts[*place - 1];
}

void trace_writer_add_capture(TraceWriter *writer, Extent capture, const size_t *commands, size_t count)
{
    writer->capture_count++;
    writer->captured_launches += count;
    extent_write(&writer->captures, capture);
    bytes_add_number(&writer->captures, count);
    for (size_t i = 0; i < count; i++)
        bytes_add_number(&writer->captures, commands[i]);
}

size_t trace_writer_captured_launches(const TraceWriter *writer)
{
    return writer->captured_launches;
}

static void store_footprint(void *context, const TouchedLine *lines, size_t count)
{
    TraceWriter *writer = context;
    Bytes runs = {0};
    footprint_write(&runs, lines, count);
    writer->footprint_count++;
    bytes_add_number(&writer->footprints, writer->warmed->footprint_command);
    extent_write(&writer->footprints, trace_writer_add_part(writer, &runs));
    free(runs.data);
}

void trace_writer_take_footprints(TraceWriter *writer, Workload *workload)
{
    writer->warmed = workload;
    workload->footprint.sink = (FootprintSink){store_footprint, writer};
}

void container_add_kernel(TraceWriter *writer, size_t command, const SassProgram *program,
                          uint32_t sm_version, Bytes *contents)
{
    Place place = place_of(writer->file.path);
    writer->failed = writer->failed || !sass_program_check_size(program, place, writer->error) ||
                     !input_limit_check(MOST_LAUNCH_FRAME_BYTES, contents->size, place, writer->error);
    Bytes text = {0};
    program_write(&text, program, sm_version);
    uint32_t *number = map_slot(&writer->programs_by_checksum, lzma_crc64(text.data, text.size, text.size));
    if (!*number) {
        extent_write(&writer->program_extents, container_add_frame(writer, &text));
        *number = ++writer->program_count;
    }
    free(text.data);
    writer->kernels =
        alloc_reserve(writer->kernels, &writer->kernel_capacity, command + 1, sizeof(KernelEntry));
    while (writer->kernel_count <= command)
        writer->kernels[writer->kernel_count++] = (KernelEntry){0};
    writer->kernels[command] = (KernelEntry){true, *number - 1, container_add_frame(writer, contents)};
}

static void write_observations(Bytes *out, const Observations *observations)
{
    bytes_add_number(out, observations->depends_on_timing);
    bytes_add_number(out, observations->most_allocated_bytes);
    uint64_t count = 0;
    for (size_t fact = 0; fact < MAX_DEVICE_FACTS; fact++)
        count += observations->was_read[fact];
    bytes_add_number(out, count);
    for (size_t fact = 0; fact < MAX_DEVICE_FACTS; fact++) {
        if (observations->was_read[fact])
            bytes_add_numbers(out, (const uint64_t[]){fact, observations->values[fact]}, 2);
    }
}

bool trace_writer_commit(TraceWriter *writer, const Workload *workload, SmsimRecording *recording)
{
    uint64_t dependencies = 0;
    for (size_t i = 0; i < workload->count; i++)
        dependencies += workload->commands[i]->dependency_count;
    if (!input_limit_check(MOST_COMMANDS, workload->count, place_of(writer->file.path), writer->error) ||
        !input_limit_check(MOST_DEPENDENCIES, dependencies, place_of(writer->file.path), writer->error))
        return false;
    Bytes index = {0};
    bytes_add_number(&index, workload->records_waits);
    bytes_add_number(&index, workload->warnings.count);
    for (size_t i = 0; i < workload->warnings.count; i++)
        bytes_add_text(&index, workload->warnings.messages[i]);
    bytes_add_number(&index, writer->program_count);
    bytes_add(&index, writer->program_extents.data, writer->program_extents.size);
    bytes_add_number(&index, workload->count);
    recording->warp_instructions = writer->warp_instructions;
    for (size_t i = 0; i < workload->count; i++) {
        const Command *command = workload->commands[i];
        KernelEntry entry = i < writer->kernel_count ? writer->kernels[i] : (KernelEntry){0};
        command_write(&index, command, i + 1, entry);
        recording->kernels += entry.present || (command->kernel.stand_in && !command->left_out);
    }
    write_observations(&index, &workload->observations);
    bytes_add_number(&index, writer->footprint_count);
    bytes_add(&index, writer->footprints.data, writer->footprints.size);
    bytes_add_number(&index, writer->capture_count);
    bytes_add(&index, writer->captures.data, writer->captures.size);
    NativeTrailer trailer = {.index = container_add_frame(writer, &index), .version = NATIVE_VERSION};
    trailer.checksum = lzma_crc32((const uint8_t *)&trailer, offsetof(NativeTrailer, checksum), 0);
    append(writer, &trailer, sizeof trailer);
    free(index.data);
    recording->bytes = writer->offset;
    if (recording->kernels == 0 && !writer->failed)
        return bad_input(writer->error, place_of(writer->file.path),
                         "Check the program's arguments, and --kernel.", "there are no kernels to record");
    if (!writer->failed && draft_commit(&writer->file, writer->error))
        return true;
    writer->error->status = SMSIM_FAILED;
    return false;
}

void trace_writer_free(TraceWriter *writer)
{
    if (!writer)
        return;
    draft_discard(&writer->file);
    ZSTD_freeCCtx(writer->compressor);
    map_free(&writer->programs_by_checksum);
    free(writer->compressed.data);
    free(writer->program_extents.data);
    map_free(&writer->parts_by_checksum);
    free(writer->parts);
    free(writer->footprints.data);
    free(writer->captures.data);
    free(writer->kernels);
    free(writer);
}
