/* For the writer's own files: frames, and what the index says of each kernel. */
#ifndef SMSIM_NATIVE_CONTAINER_H
#define SMSIM_NATIVE_CONTAINER_H

#include "base/files.h"
#include "traces/native/command_codec.h"
#include "traces/native/writer.h"

struct TraceWriter {
    DraftFile file;
    SmsimError *error;
    bool failed;
    uint64_t offset;
    struct ZSTD_CCtx_s *compressor;
    Bytes compressed;

    Bytes program_extents;
    uint32_t program_count;
    Map programs_by_checksum;
    KernelEntry *kernels; /* by command */
    size_t kernel_count;
    size_t kernel_capacity;
    uint64_t warp_instructions;

    /* These two are as the index has them. */
    Bytes footprints;
    size_t footprint_count;
    Bytes captures;
    size_t capture_count;
    size_t captured_launches;
    Map parts_by_checksum; /* a place in `parts`, plus one */
    Extent *parts;
    size_t part_count;
    size_t part_capacity;
    const Workload *warmed; /* whose footprints it takes */
};

/* Empties `content`. */
Extent container_add_frame(TraceWriter *writer, Bytes *content);
void container_add_kernel(TraceWriter *writer, size_t command, const SassProgram *program,
                          uint32_t sm_version, Bytes *contents);

#endif
