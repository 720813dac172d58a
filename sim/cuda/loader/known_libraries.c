#include "sim/cuda/loader/known_libraries.h"

#include "sim/cuda/loader/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first matching prefix wins, so "cublasLt" must come before "cublas". */
const KnownLibrary known_libraries[KNOWN_LIBRARIES] = {
    [LIBRARY_RUNTIME] = {"CUDA's runtime", " cudart ", "cuda", HAS_STAND_IN_BY_RELEASE, "libcudart.so"},
    {"CUDA's driver", " cuda ", NULL, HAS_STAND_IN, DRIVER_FILE},
    {"NVTX", " nvToolsExt ", NULL, HAS_STAND_IN, NVTX_FILE},
    {"cuBLASLt", " cublasLt ", "cublasLt", HAS_STAND_IN_BY_RELEASE, "libcublasLt.so"},
    {"cuBLAS", " cublas ", "cublas", HAS_STAND_IN_BY_RELEASE, "libcublas.so"},
    {"cuRAND", " curand ", "curand", HAS_STAND_IN, "libcurand.so.10"},
    {"NVRTC", " nvrtc nvJitLink nvfatbin nvvm ", NULL, NEEDS_NO_GPU, NULL},
    {"cuDNN",
     " cudnn cudnn_graph cudnn_ops cudnn_cnn cudnn_adv cudnn_heuristic cudnn_engines_precompiled"
     " cudnn_engines_runtime_compiled cudnn_ops_infer cudnn_ops_train cudnn_cnn_infer cudnn_cnn_train"
     " cudnn_adv_infer cudnn_adv_train ",
     "cudnn", IS_CLOSED, NULL},
    {"cuFFT", " cufft cufftw cufftMp ", "cufft", IS_CLOSED, NULL},
    {"cuSPARSE", " cusparse cusparseLt ", "cusparse", IS_CLOSED, NULL},
    {"cuSOLVER", " cusolver cusolverMg cusolverMp ", "cusolver", IS_CLOSED, NULL},
    {"cuDSS", " cudss ", "cudss", IS_CLOSED, NULL},
    {"NPP", " nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps ", "npp", IS_CLOSED,
     NULL},
    {"NCCL", " nccl ", "nccl", IS_CLOSED, NULL},
    {"NVSHMEM", " nvshmem_host ", "nvshmem_", IS_CLOSED, NULL},
    {"nvJPEG", " nvjpeg nvjpeg2k ", "nvjpeg", IS_CLOSED, NULL},
    {"nvCOMP", " nvcomp ", "nvcomp", IS_CLOSED, NULL},
    {"cuTENSOR", " cutensor cutensorMg cutensornet ", "cutensor", IS_CLOSED, NULL},
    {"cuStateVec", " custatevec ", "custatevec", IS_CLOSED, NULL},
    {"cuDLA", " cudla ", "cudla", IS_CLOSED, NULL},
    {"cuFile", " cufile cufile_rdma ", "cuFile", IS_CLOSED, NULL},
    {"NVDEC", " nvcuvid ", "cuvid", IS_HIDDEN, NULL},
    {"CUPTI", " cupti ", "cupti", IS_CLOSED, NULL},
    {"NVML", " nvidia-ml ", NULL, HAS_STAND_IN, "libnvidia-ml.so.1"},
};

static const char *runtime_folder = "";

static bool has_stem(const KnownLibrary *library, const char *stem, size_t length)
{
    char spaced[48];
    return length + 3 <= sizeof spaced && snprintf(spaced, sizeof spaced, " %.*s ", (int)length, stem) > 0 &&
           strstr(library->stems, spaced);
}

/* Whether `rest`, which follows a stem in a file name, still names that library. Only a checksum and ".so"
 * may follow, except for NVRTC, which has files such as libnvrtc-builtins.so. */
static bool ends_stem(const KnownLibrary *library, const char *rest)
{
    enum { CHECKSUM_DIGITS = 8 };
    if (rest[0] == '-' && strspn(rest + 1, "0123456789abcdef") == CHECKSUM_DIGITS)
        rest += 1 + CHECKSUM_DIGITS;
    return library->treatment == NEEDS_NO_GPU ||
           (strncmp(rest, ".so", 3) == 0 && (!rest[3] || rest[3] == '.'));
}

const KnownLibrary *known_library_of_file(const char *path)
{
    const char *name = basename(path);
    if (strncmp(name, "lib", 3) != 0)
        return NULL;
    const char *stem = name + 3;
    for (const char *end = stem; (end = strpbrk(end, "-.")); end++) {
        for (const KnownLibrary *library = known_libraries; library < known_libraries + KNOWN_LIBRARIES;
             library++) {
            if (ends_stem(library, end) && has_stem(library, stem, (size_t)(end - stem)))
                return library;
        }
    }
    return NULL;
}

unsigned file_release(const char *path)
{
    const char *suffix = strstr(basename(path), ".so.");
    return suffix ? (unsigned)strtoul(suffix + strlen(".so."), NULL, 10) : 0;
}

const KnownLibrary *known_library_of_function(const char *name)
{
    name += strncmp(name, "__cuda", strlen("__cuda")) == 0 ? 2 : 0;
    if (name[0] != 'c' && name[0] != 'n') /* a quick test, as a large library has a million symbols */
        return NULL;
    for (const KnownLibrary *library = known_libraries; library < known_libraries + KNOWN_LIBRARIES;
         library++) {
        size_t length = library->prefix ? strlen(library->prefix) : 0;
        if (length && strncmp(name, library->prefix, length) == 0 && name[length] != '_')
            return library;
    }
    return NULL;
}

void stand_ins_locate(const char *folder)
{
    runtime_folder = folder;
}

bool is_stand_in_path(const char *path)
{
    size_t length = strlen(runtime_folder);
    return strncmp(path, runtime_folder, length) == 0 && path[length] == '/';
}

char *stand_in_path(const KnownLibrary *library, unsigned release)
{
    char *path = NULL;
    int length = -1;
    if (library->treatment == HAS_STAND_IN)
        length = asprintf(&path, "%s/%s", runtime_folder, library->stand_in);
    else if (library->treatment == HAS_STAND_IN_BY_RELEASE && has_stand_ins(release))
        length = asprintf(&path, "%s/%s.%u", runtime_folder, library->stand_in, release);
    return length < 0 ? NULL : path;
}
