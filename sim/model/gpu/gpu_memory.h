/* Joins the memory system to the rest of the GPU: requests go in from the SMs, and replies come out into the
 * SMs' inboxes. A kernel cannot end while one of its stores is queued. */
#ifndef SMSIM_GPU_GPU_MEMORY_H
#define SMSIM_GPU_GPU_MEMORY_H

#include "sim/model/gpu/gpu.h"

/* These also cover the host's memory and the copy engines. */
void gpu_memory_init(Gpu *gpu);
void gpu_memory_free(Gpu *gpu);

/* As memory_accept. */
void gpu_memory_send(Gpu *gpu, uint32_t sm, const Request *request, L2Location location);

#endif
