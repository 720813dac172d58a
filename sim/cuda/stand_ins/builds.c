#include "sim/cuda/stand_ins/builds.h"

#include "base/files.h"
#include "isa/cubin/cache.h"
#include "isa/cubin/fatbin.h"
#include "isa/cubin/nvcc.h"
#include "isa/cubin/nvrtc.h"
#include "isa/cubin/toolkit.h"
#include "sim/cuda/stand_ins/sources.h"

static bool write_sources(const char *folder, SmsimError *error)
{
    bool written = true;
    for (const KernelSource *source = kernel_sources; written && source->name; source++) {
        char *path = text_format("%s/%s", folder, source->name);
        written = file_write_whole(path, source->text, strlen((const char *)source->text), error);
        free(path);
    }
    return written;
}

static bool compile_with_nvcc(const OpenKernel *kernel, uint32_t sm_version, const char *caller,
                              Bytes *fatbin, SmsimError *error)
{
    char *folder = temporary_folder_make(error);
    if (!folder)
        return false;
    char *target = nvcc_target(sm_version), *output = text_format("%s/kernel.fatbin", folder);
    ToolJob job = {
        .tool = "nvcc",
        .arguments = (const char *const[]){target, "-fatbin", "-std=c++17", "-w", "-D", kernel->macros, "-o",
                                           path_base_name(output), kernel->source, NULL},
        .folder = folder,
        .sm_version = max_u32(sm_version, SASS_MAXWELL),
        .input = caller,
        .remedy = "nvcc compiles the open kernel that gives this call a time. Mend it, or leave the "
                  "call out with --kernel."};
    bool compiled = nvcc_check_folder(folder, error) && write_sources(folder, error) &&
                    toolkit_run(&job, error) && file_read_whole(output, fatbin, error);
    free(output);
    free(target);
    temporary_folder_remove(folder);
    return compiled;
}

static bool compile_with_nvrtc(const OpenKernel *kernel, uint32_t sm_version, Bytes *cubin)
{
    enum { MOST_FILES = 32 };
    /* NVRTC has none of the host's headers. */
    const char *names[MOST_FILES] = {"stdint.h"},
               *texts[MOST_FILES] = {"typedef unsigned char uint8_t; typedef unsigned short uint16_t;"
                                     "typedef unsigned uint32_t; typedef unsigned long uint64_t;"
                                     "typedef signed char int8_t; typedef int int32_t;"};
    NvrtcSource source = {
        .header_names = names, .header_texts = texts, .header_count = 1, .macros = kernel->macros};
    for (const KernelSource *file = kernel_sources; file->name && source.header_count < MOST_FILES; file++) {
        names[source.header_count] = file->name;
        texts[source.header_count++] = (const char *)file->text;
        source.text = strcmp(file->name, kernel->source) == 0 ? (const char *)file->text : source.text;
    }
    return nvrtc_compile(&source, sm_version, cubin);
}

/* Gives a fat binary or a cubin. If neither compiler can, the error is nvcc's. */
static bool compile(const OpenKernel *kernel, uint32_t sm_version, const char *caller, Bytes *code,
                    SmsimError *error)
{
    SmsimError failure = {0};
    if (compile_with_nvcc(kernel, sm_version, caller, code, &failure) ||
        compile_with_nvrtc(kernel, sm_version, code))
        return true;
    *error = failure;
    return false;
}

bool open_kernel_build(const OpenKernel *kernel, uint32_t sm_version, const char *caller, Bytes *cubin,
                       SmsimError *error)
{
    Bytes key = {0}, fatbin = {0};
    for (const KernelSource *source = kernel_sources; source->name; source++)
        bytes_add_text(&key, (const char *)source->text);
    bytes_add_text(&key, kernel->source);
    bytes_add_text(&key, kernel->macros);
    bytes_add_number(&key, sm_version);
    char *path = cache_path_by_tools(&key, "open-kernel", toolkit_fingerprint("nvcc", sm_version));
    bool is_built = cache_load(path, &fatbin);
    if (!is_built && (is_built = compile(kernel, sm_version, caller, &fatbin, error)))
        cache_store(path, &fatbin);
    is_built = is_built && fatbin_cubin_for(&fatbin, sm_version, caller, cubin, error);
    free(fatbin.data);
    free(path);
    free(key.data);
    return is_built;
}
