/* An .smt file being read. */
#ifndef SMSIM_NATIVE_NATIVE_FILE_H
#define SMSIM_NATIVE_NATIVE_FILE_H

#include "traces/native/format.h"
#include "traces/workload.h"

/* A kernel's `source`. */
typedef struct {
    uint32_t command;
    uint32_t program;
    Extent contents;
    uint32_t capture; /* from 1; 0 if it cannot be executed again */
} NativeKernel;

/* Reads the index, and adds its commands. */
bool native_add_commands(Workload *workload, const char *path, SmsimError *error);
void native_file_free(NativeFile *file);

/* What kernels are executed again from. Captures count from 1. */
uint32_t native_capture_count(const NativeFile *file);
Extent native_capture(const NativeFile *file, uint32_t number);

/* Replaces what `content` holds. */
bool native_read_frame(NativeFile *file, Extent extent, Bytes *content, SmsimError *error);
/* The same for a frame of code, which may be larger. */
bool native_read_code(NativeFile *file, Extent extent, Bytes *content, SmsimError *error);
/* Returns NULL on failure. The file owns the program. */
const SassProgram *native_program(Workload *workload, uint32_t number, SmsimError *error);
bool native_damaged(const NativeFile *file, const char *part, SmsimError *error);

KernelReader *native_open_kernel(const Kernel *kernel, Workload *workload, SmsimError *error);

/* Whether any warp was recorded waiting for a flag or an mbarrier. */
bool native_kernel_has_waits(Workload *workload, const NativeKernel *kernel);

#endif
