/* When an auditor is in use, glibc fixes the size of static thread-local storage before it has seen the
 * program's libraries. A library that needs much of it, such as ThreadSanitizer's or jemalloc, would then
 * fail to load. */
#ifndef SMSIM_CUDA_LOADER_THREAD_STORAGE_H
#define SMSIM_CUDA_LOADER_THREAD_STORAGE_H

#include "sim/cuda/loader/image.h"

/* Call this for each library that the program starts with. If there is no room for its storage, the program
 * starts again with more; none of its code has run yet. */
void thread_storage_reserve(const Image *library);

#endif
