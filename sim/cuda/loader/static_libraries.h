/* Redirects NVIDIA's libraries that are linked statically into a program or into another library. */
#ifndef SMSIM_CUDA_LOADER_STATIC_LIBRARIES_H
#define SMSIM_CUDA_LOADER_STATIC_LIBRARIES_H

#include "sim/cuda/loader/image.h"

/* Writes a jump over each of their entry points. Call it before any of the object's code has run. */
void static_libraries_redirect(const Image *image, const struct link_map *object);

#endif
