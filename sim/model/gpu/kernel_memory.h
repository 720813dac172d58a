/* What a kernel's start and end mean for memory, and the way of its requests where that is not plain: mapped
 * and managed memory, access policy windows, and pages that are placed at their first touch. */
#ifndef SMSIM_GPU_KERNEL_MEMORY_H
#define SMSIM_GPU_KERNEL_MEMORY_H

#include "sim/model/gpu/gpu.h"

/* Empties L2 for --cache cold. Returns when the kernel can start: later than `now` if managed memory must
 * move first. */
Cycle kernel_memory_begin(Gpu *gpu, KernelRun *run, Cycle now);
/* Call this once its estimate is known. */
void kernel_memory_end(Gpu *gpu, const KernelRun *run);

/* As memory_accept, once the GPU has special memory. */
Cycle kernel_memory_send(Gpu *gpu, uint32_t sm, const Request *request, L2Location location);
/* For first-touch placement. Returns the line's home partition. */
uint16_t kernel_memory_touch(Gpu *gpu, uint32_t sm, uint64_t line);
/* For a line of a launch that was left out. Returns whether it is in the device's memory afterwards. */
bool kernel_memory_warm(Gpu *gpu, uint64_t line, bool writes);

#endif
