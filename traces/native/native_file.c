#include "traces/native/native_file.h"

#include "base/input_limits.h"
#include "traces/command_order.h"
#include "traces/native/command_codec.h"
#include "traces/native/footprint_codec.h"
#include "traces/native/program_codec.h"

#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

typedef struct {
    Extent extent;
    SassProgram program;  /* empty until first used */
    char *unknown_opcode; /* its first; a launch that was left out may have read it, and not told */
} StoredProgram;

typedef struct {
    Extent extent;
    uint32_t next; /* of the same command, from 1 */
} StoredFootprint;

struct NativeFile {
    uint32_t version;
    char *path;
    int descriptor;
    uint64_t size;
    ZSTD_DCtx *decompressor;
    Bytes compressed;
    StoredProgram *programs;
    uint32_t program_count;
    NativeKernel *kernels;
    StringSet source_files;
    StoredFootprint *footprints;
    Map first_footprints; /* by command, from 1 */
    Extent *captures;
    uint32_t capture_count;
};

bool native_damaged(const NativeFile *file, const char *part, SmsimError *error)
{
    return bad_input(error, place_of(file->path), "Copy or record it again.",
                     "the trace is cut short or damaged: %s", part);
}

static bool read_at(const NativeFile *file, uint64_t offset, void *data, size_t size)
{
    return pread(file->descriptor, data, size, (off_t)offset) == (ssize_t)size;
}

/* Unlike bytes_room, this leaves none to spare, which for the largest frames is too much. */
static uint8_t *exact_room(Bytes *bytes, size_t size)
{
    if (!bytes->data || size > bytes->capacity)
        bytes->data = alloc_resize(bytes->data, bytes->capacity = size, 1);
    return bytes->data;
}

static bool read_frame(NativeFile *file, Extent extent, InputLimit limit, Bytes *content, SmsimError *error)
{
    uint8_t *packed = extent.size <= min_u64(file->size, MAX_FRAME_BYTES)
                          ? exact_room(&file->compressed, extent.size)
                          : NULL;
    bool intact = packed && read_at(file, extent.offset, packed, extent.size) &&
                  lzma_crc32(packed, extent.size, 0) == extent.checksum;
    uint64_t size = intact ? ZSTD_getFrameContentSize(packed, extent.size) : UINT64_MAX;
    content->size = 0;
    if (size < ZSTD_CONTENTSIZE_ERROR && !input_limit_check(limit, size, place_of(file->path), error))
        return false;
    if (size > MAX_FRAME_BYTES || ZSTD_decompressDCtx(file->decompressor, exact_room(content, size), size,
                                                      packed, extent.size) != size) {
        char part[80];
        snprintf(part, sizeof part, "the part at byte %llu fails its checksum",
                 (unsigned long long)extent.offset);
        return native_damaged(file, part, error);
    }
    content->size = size;
    return true;
}

bool native_read_frame(NativeFile *file, Extent extent, Bytes *content, SmsimError *error)
{
    return read_frame(file, extent, MOST_LAUNCH_FRAME_BYTES, content, error);
}

bool native_read_code(NativeFile *file, Extent extent, Bytes *content, SmsimError *error)
{
    return read_frame(file, extent, MOST_WHOLE_FILE_BYTES, content, error);
}

uint32_t native_capture_count(const NativeFile *file)
{
    return file->capture_count;
}

Extent native_capture(const NativeFile *file, uint32_t number)
{
    return file->captures[number - 1];
}

static bool read_footprints(Workload *workload, size_t command, SmsimError *error)
{
    NativeFile *file = workload->native;
    Bytes runs = {0};
    bool ok = true;
    for (uint32_t number = map_get(&file->first_footprints, command); ok && number;
         number = file->footprints[number - 1].next) {
        footprint_drain(&workload->footprint);
        ok = native_read_frame(file, file->footprints[number - 1].extent, &runs, error);
        ByteCursor in = {runs.data, runs.data + runs.size, false};
        footprint_read(&in, workload->footprint.sink);
        ok = ok && (!in.failed || native_damaged(file, "a footprint cannot be read", error));
    }
    free(runs.data);
    return ok;
}

const SassProgram *native_program(Workload *workload, uint32_t number, SmsimError *error)
{
    NativeFile *file = workload->native;
    StoredProgram *stored = &file->programs[number];
    if (stored->unknown_opcode)
        sass_opcode_or_stand_in(stored->unknown_opcode, 0, place_of(file->path), &workload->unknown);
    if (stored->program.count)
        return &stored->program;
    sass_program_free(&stored->program);
    size_t unknown_before = workload->unknown.count;
    Bytes text = {0};
    bool ok = read_frame(file, stored->extent, MOST_WHOLE_FILE_BYTES, &text, error);
    ByteCursor in = {text.data, text.data + text.size, false};
    ok = ok &&
         program_read(&in, &stored->program, &file->source_files, &workload->unknown, place_of(file->path),
                      error) &&
         ((!in.failed && stored->program.count) || native_damaged(file, "a program cannot be read", error));
    if (!stored->unknown_opcode && workload->unknown.count > unknown_before)
        stored->unknown_opcode = copy_string(workload->unknown.names[unknown_before]);
    free(text.data);
    if (!ok)
        sass_program_free(&stored->program);
    return ok ? &stored->program : NULL;
}

static bool find_index(NativeFile *file, Extent *index, SmsimError *error)
{
    NativeHeader header;
    NativeTrailer trailer;
    if (!read_at(file, 0, &header, sizeof header) ||
        memcmp(header.magic, NATIVE_MAGIC, NATIVE_MAGIC_BYTES) != 0)
        return native_damaged(file, "it does not start as an .smt file does", error);
    uint64_t trailer_offset = file->size - sizeof trailer;
    bool complete =
        read_at(file, trailer_offset, &trailer, sizeof trailer) &&
        trailer.checksum == lzma_crc32((const uint8_t *)&trailer, offsetof(NativeTrailer, checksum), 0);
    if (header.version > NATIVE_VERSION && !(complete && trailer.version != header.version))
        return bad_input(error, place_of(file->path), "Use a newer smsim.",
                         "the trace has format version %u; this smsim reads up to %d", header.version,
                         NATIVE_VERSION);
    if (!complete || trailer.version != header.version ||
        trailer.index.offset + trailer.index.size != trailer_offset)
        return native_damaged(file, "its end does not match its start", error);
    *index = trailer.index;
    file->version = header.version;
    return true;
}

/* Returns whether it could be part of a circle of waits. */
static bool read_command(ByteCursor *in, CommandReader *reader, Workload *workload)
{
    NativeFile *file = workload->native;
    size_t index = workload->count;
    KernelEntry entry;
    Command command = command_read(in, reader, index + 1, &entry);
    if (command.kind == COMMAND_KERNEL) {
        file->kernels[index] =
            (NativeKernel){.program = entry.program, .contents = entry.contents, .command = (uint32_t)index};
        command.kernel.path = copy_string(file->path);
        command.kernel.open = native_open_kernel;
        command.kernel.source = &file->kernels[index];
        in->failed |= entry.present && entry.program >= file->program_count;
    }
    bool looks_ahead = command.parent;
    for (uint32_t i = 0; i < command.dependency_count; i++)
        looks_ahead |= command.dependencies[i].command > index;
    workload_add(workload, command);
    free((void *)command.dependencies);
    return looks_ahead;
}

static void read_observations(ByteCursor *in, Observations *observations)
{
    observations->depends_on_timing = take_at_most(in, 1);
    observations->most_allocated_bytes = take_number(in);
    for (uint32_t count = take_at_most(in, MAX_DEVICE_FACTS); count--;) {
        uint32_t fact = take_at_most(in, MAX_DEVICE_FACTS - 1);
        observations->was_read[fact] = true;
        observations->values[fact] = take_number(in);
    }
}

static void list_footprints(ByteCursor *in, NativeFile *file, size_t commands)
{
    uint32_t count = take_count(in);
    size_t capacity = 0;
    for (uint32_t i = 0, previous = 0; i < count && !in->failed; i++) {
        uint32_t command = take_at_most(in, commands);
        file->footprints = alloc_reserve(file->footprints, &capacity, i + 1, sizeof(StoredFootprint));
        file->footprints[i] = (StoredFootprint){.extent = extent_read(in)};
        *(i && command == previous ? &file->footprints[i - 1].next
                                   : map_slot(&file->first_footprints, command)) = i + 1;
        previous = command;
    }
}

static void list_captures(ByteCursor *in, NativeFile *file, size_t commands)
{
    file->capture_count = take_at_most(in, commands);
    file->captures = alloc_zeroed(file->capture_count, sizeof(Extent));
    for (uint32_t i = 0; i < file->capture_count && !in->failed; i++) {
        file->captures[i] = extent_read(in);
        for (uint32_t members = take_count(in); members--;)
            file->kernels[take_at_most(in, commands - 1)].capture = i + 1;
    }
}

static bool read_index(ByteCursor *in, Workload *workload, SmsimError *error)
{
    NativeFile *file = workload->native;
    workload->records_waits = take_at_most(in, 1);
    for (uint32_t count = take_at_most(in, MAX_WARNINGS + 1); count--;) {
        char *warning = take_text(in);
        warnings_add(&workload->warnings, place_of("when recorded"), "%s", warning);
        free(warning);
    }
    Place place = place_of(file->path);
    uint32_t count = take_count(in);
    if (!input_limit_check(MOST_COMMANDS, count, place, error))
        return false;
    file->program_count = count;
    file->programs = alloc_zeroed(file->program_count, sizeof(StoredProgram));
    for (uint32_t i = 0; i < file->program_count; i++)
        file->programs[i].extent = extent_read(in);
    count = take_count(in);
    if (!input_limit_check(MOST_COMMANDS, count, place, error))
        return false;
    file->kernels = alloc_zeroed(count, sizeof(NativeKernel));
    bool looks_ahead = false;
    CommandReader reader = {file->version, count, 0, place, error};
    while (workload->count < count && !in->failed)
        looks_ahead |= read_command(in, &reader, workload);
    if (!input_limit_check(MOST_DEPENDENCIES, reader.dependencies, place, error))
        return false;
    if (looks_ahead && !in->failed && command_order_find_cycle(workload))
        return native_damaged(file, "its commands wait for each other in a circle", error);
    if (file->version > 1 && !in->failed) {
        read_observations(in, &workload->observations);
        list_footprints(in, file, workload->count);
        list_captures(in, file, workload->count);
    }
    return !in->failed || native_damaged(file, "its index cannot be read", error);
}

bool native_add_commands(Workload *workload, const char *path, SmsimError *error)
{
    static const NativeCalls calls = {read_footprints, native_file_free};
    workload->native_calls = &calls;
    NativeFile *file = workload->native = alloc_zeroed(1, sizeof *file);
    file->path = copy_string(path);
    file->decompressor = ZSTD_createDCtx();
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0)
        return bad_input(error, place_of(path), "Check the path and its permissions.", "cannot read: %s",
                         strerror(errno));
    file->size = (uint64_t)lseek(file->descriptor, 0, SEEK_END);
    Extent extent = {0};
    Bytes index = {0};
    bool ok = find_index(file, &extent, error) &&
              read_frame(file, extent, MOST_WHOLE_FILE_BYTES, &index, error) &&
              read_index(&(ByteCursor){index.data, index.data + index.size, false}, workload, error);
    free(index.data);
    return ok;
}

void native_file_free(NativeFile *file)
{
    if (!file)
        return;
    for (uint32_t i = 0; i < file->program_count; i++) {
        sass_program_free(&file->programs[i].program);
        free(file->programs[i].unknown_opcode);
    }
    if (file->descriptor >= 0)
        close(file->descriptor);
    ZSTD_freeDCtx(file->decompressor);
    string_set_free(&file->source_files);
    free(file->compressed.data);
    free(file->programs);
    map_free(&file->first_footprints);
    free(file->footprints);
    free(file->captures);
    free(file->kernels);
    free(file->path);
    free(file);
}
