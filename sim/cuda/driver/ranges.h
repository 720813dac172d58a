/* The ranges that are open: NVTX's, which libnvToolsExt's stand-in opens and closes, and a framework's
 * scopes. */
#ifndef SMSIM_CUDA_DRIVER_RANGES_H
#define SMSIM_CUDA_DRIVER_RANGES_H

#include "sim/cuda/requests/labels.h"

#include <stddef.h>
#include <stdint.h>

/* A longer name is cut. */
enum { MAX_RANGE_NAME_BYTES = MAX_RANGE_BYTES / 4, MAX_SCOPE_BYTES = 64 };

/* `domain` is NULL, or a name that stays valid and is identified by its address. Both return the range's
 * depth in this thread and domain, from 0, or -1 on failure. */
int smsim_range_push(const char *domain, const char *name);
int smsim_range_pop(const char *domain);
/* These ranges belong to the whole process. */
uint64_t smsim_range_start(const char *domain, const char *name);
void smsim_range_end(uint64_t id);

/* A scope belongs to its thread, and is known by `owner`. Leaving one that is not open does nothing. */
void ranges_enter_scope(const void *owner, const char *name);
void ranges_leave_scope(const void *owner);
/* "" unless the thread's innermost range is a scope. */
const char *ranges_innermost_scope(void);

/* Writes the ranges that are open for the calling thread in the form of Kernel.range, and returns the
 * length. */
size_t ranges_describe(char text[MAX_RANGE_BYTES]);

#endif
