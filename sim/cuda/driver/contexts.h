/* Contexts. All share the one device; each owns what was made while it was current. */
#ifndef SMSIM_CUDA_DRIVER_CONTEXTS_H
#define SMSIM_CUDA_DRIVER_CONTEXTS_H

#include "sim/cuda/driver/connection.h"

/* A CUcontext. The pointer stays safe to use after the context has been destroyed. */
typedef struct Context Context;

enum { CONTEXT_MAPS_HOST_MEMORY = 8, CONTEXT_SYNCS_MEMORY_OPERATIONS = 0x80 };

/* An earlier name of a function whose arguments have not changed. */
#define ALSO_NAMED(name, function) extern __typeof__(function) name __attribute__((alias(#function)))

/* Fails before cuInit, and for any device but 0. */
CudaStatus device_check(int device);
/* The first check of any call that needs a context. It fails before cuInit, if the current context is missing
 * or destroyed, and after an error that has made the device unusable. */
CudaStatus context_check(void);
/* The same for a context that the program names. NULL is the current one. */
CudaStatus context_check_named(const Context *context);
/* This thread's, or NULL. */
Context *context_current(void);
/* Of the current context, or 0. */
unsigned context_flags(void);

/* The runtime and the libraries call this before they call the driver. It does cuInit, and makes the primary
 * context current if the thread has no context. It is cheap. */
CudaStatus smsim_enter_runtime(void);

CudaStatus cuInit(unsigned flags);
CudaStatus cuCtxGetCurrent(Context **context);
CudaStatus cuCtxSetCurrent(Context *context);
CudaStatus cuCtxGetFlags(unsigned *flags);
CudaStatus cuCtxSetLimit(unsigned limit, size_t value);
CudaStatus cuCtxGetLimit(size_t *value, unsigned limit);
CudaStatus cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags);
CudaStatus cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active);
CudaStatus cuDevicePrimaryCtxReset_v2(int device);
/* Makes the primary context current, even if the thread has another. */
CudaStatus smsim_choose_primary_context(void);

#endif
