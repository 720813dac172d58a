/* Names that smsim shares with the libraries that it loads into the program. */
#ifndef SMSIM_CUDA_LOADER_H
#define SMSIM_CUDA_LOADER_H

/* In the runtime folder. */
#define DRIVER_FILE "libcuda.so.1"
#define AUDITOR_FILE "libsmsim_auditor.so"
#define NVTX_FILE "libnvToolsExt.so.1"
#define PYTHON_FOLDER "python"

/* The toolkits' library folders, with colons between. */
#define TOOLKIT_VARIABLE "SMSIM_TOOLKIT_LIBRARIES"

/* Finding this text shows that a file contains NVIDIA's runtime, even if its symbols are stripped. */
#define REAL_RUNTIME_MARK "CUDA driver version is insufficient for CUDA runtime version"
#define STRIPPED_RUNTIME "CUDA's runtime is linked into it statically, and its symbols are stripped"
#define STRIPPED_REMEDY                                                                                      \
    "Use a copy that is not stripped, or link it again with `nvcc -cudart shared`; in CMake, set "           \
    "CMAKE_CUDA_RUNTIME_LIBRARY to Shared."
#define OTHER_RELEASE_REMEDY "Build it with CUDA 12 or 13."

#endif
