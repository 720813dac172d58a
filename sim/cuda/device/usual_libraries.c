#include "sim/cuda/device/usual_libraries.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/text.h"
#include "sim/cuda/loader/loader.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char
        *stand_in; /* its file, to which a release is added after a final dot; NULL for the toolkit's own */
} libraries[] = {
    {"cuda", DRIVER_FILE},
    {"cublas", "libcublas.so."},
    {"cublasLt", "libcublasLt.so."},
    {"curand", "libcurand.so.10"},
    {"nvToolsExt", NVTX_FILE},
    {"nvrtc", NULL},
    {"nvJitLink", NULL},
    {"cufft", NULL},
    {"cusparse", NULL},
    {"cusolver", NULL},
    {"cudnn", NULL},
    {"nccl", NULL},
};

/* Frees the path. */
static bool write_text(char *path, const char *text, SmsimError *error)
{
    bool written = file_write_whole(path, text, strlen(text), error);
    free(path);
    return written;
}

/* Offers the stand-in through a symbolic link in `folder`. nvcc passes paths to a shell, and the stand-ins'
 * own path may not be safe for that. */
static void offer_stand_in(const char *folder, const char *name, const char *runtime, const char *file,
                           uint32_t release)
{
    char *target = ends_with(file, ".") ? text_format("%s/%s%u", runtime, file, release)
                                        : text_format("%s/%s", runtime, file);
    char *link = text_format("%s/lib%s.so", folder, name);
    (void)!(path_exists(target) &&
            symlink(target, link) == 0); /* if this fails, the linker names the missing function */
    free(link);
    free(target);
}

/* Since CUDA 12.9, NVTX's headers are only in nvtx3/. */
static bool offer_old_headers(const char *folder, SmsimError *error)
{
    static const char *const headers[] = {"nvToolsExt.h", "nvToolsExtCuda.h", "nvToolsExtCudaRt.h"};
    bool written = true;
    for (size_t i = 0; written && i < COUNT_OF(headers); i++) {
        char *text = text_format("#include <nvtx3/%s>\n", headers[i]);
        written = write_text(text_format("%s/%s", folder, headers[i]), text, error);
        free(text);
    }
    return written;
}

/* The "library" is a linker script that links each usual library as needed. A library that the toolkit lacks
 * would be an error, so the last folder on the search path has an empty archive of each name. */
bool usual_libraries_offer(const char *folder, const char *runtime, uint32_t release, SmsimError *error)
{
    char *absent = text_format("%s/absent", folder);
    mkdir(absent, 0700);
    Text script = {0};
    text_append(&script, "SEARCH_DIR(\"%s\")\nINPUT(AS_NEEDED(", absent);
    bool written = offer_old_headers(folder, error);
    for (size_t i = 0; written && i < COUNT_OF(libraries); i++) {
        if (runtime && libraries[i].stand_in)
            offer_stand_in(folder, libraries[i].name, runtime, libraries[i].stand_in, release);
        text_append(&script, " -l%s", libraries[i].name);
        written = write_text(text_format("%s/lib%s.a", absent, libraries[i].name), "!<arch>\n", error);
    }
    text_append(&script, " ))\n");
    written = written && write_text(text_format("%s/lib" USUAL_LIBRARIES ".so", folder), script.data, error);
    free(script.data);
    free(absent);
    return written;
}
