/* Modules, as the rest of the driver and the runtime see them. */
#ifndef SMSIM_CUDA_DRIVER_MODULES_H
#define SMSIM_CUDA_DRIVER_MODULES_H

#include "sim/cuda/driver/contexts.h"
#include "sim/cuda/driver/kernel_work.h"

/* Both a CUmodule and a CUlibrary. */
typedef struct Module Module;

/* CUjit_option and its values, as the program lists them. */
typedef struct {
    unsigned count;
    const int *options;
    void **values;
} JitList;

/* Unloads the modules that were loaded into this context. */
void modules_end_context(const Context *context);
/* The last context has ended: what the program chose for its kernels is forgotten. */
void modules_reset(void);

/* These serve nvcc's start-up code. They make no call to smsim, as a module is loaded only on its first use.
 * The names must last until the module is unregistered. */
Module *smsim_register_module(const void *fatbin_wrapper);
void smsim_register_function(Module *module, const void *host_function, const char *name);
/* For a managed variable, `host_address` is that of the host's pointer to it. */
void smsim_register_variable(Module *module, const void *host_address, const char *name, bool is_managed);
/* Sets the host's pointer to each of the module's managed variables. */
CudaStatus smsim_place_managed_variables(Module *module);
/* Waits for the GPU if the module was loaded. */
void smsim_unregister_module(Module *module);
/* A registered variable. */
CudaStatus smsim_variable_find(const void *host_address, uint64_t *address, size_t *bytes);

CudaStatus cuLibraryLoadData(Module **library, const void *code, const int *jit_options, void **jit_values,
                             unsigned jit_count, const int *options, void **values, unsigned count);
CudaStatus cuLibraryLoadFromFile(Module **library, const char *path, const int *jit_options,
                                 void **jit_values, unsigned jit_count, const int *options, void **values,
                                 unsigned count);
CudaStatus cuLibraryUnload(Module *library);
CudaStatus cuLibraryGetKernel(Function **kernel, Module *library, const char *name);
CudaStatus cuLibraryGetKernelCount(unsigned *count, Module *library);
CudaStatus cuLibraryEnumerateKernels(Function **kernels, unsigned count, Module *library);
CudaStatus cuLibraryGetGlobal(uint64_t *address, size_t *bytes, Module *library, const char *name);
CudaStatus cuLibraryGetManaged(uint64_t *address, size_t *bytes, Module *library, const char *name);
CudaStatus cuLibraryGetUnifiedFunction(void **pointer, Module *library, const char *name);

#endif
