/* Compiling device code with NVRTC, for a machine that lacks nvcc, as one with PyTorch's wheels does. */
#ifndef SMSIM_CUBIN_NVRTC_H
#define SMSIM_CUBIN_NVRTC_H

#include "base/bytes.h"

typedef struct {
    const char *text;
    const char *const *header_names;
    const char *const *header_texts;
    size_t header_count;
    const char *macros; /* NAME=VALUE, with commas between */
} NvrtcSource;

/* Tries each copy of NVRTC until one succeeds. The caller frees cubin->data. */
bool nvrtc_compile(const NvrtcSource *source, uint32_t sm_version, Bytes *cubin);

#endif
