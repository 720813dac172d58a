/* What nvcc's start-up code calls, the program's variables, and libraries. */
#include "sim/cuda/driver/modules.h"
#include "sim/cuda/runtime/runtime.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are nvcc's */
Module *__cudaRegisterFatBinary(const void *wrapper)
{
    return smsim_register_module(wrapper);
}

void __cudaRegisterFatBinaryEnd(Module *module)
{
    (void)module;
}

/* Called when the program ends or closes a library. Kernels that are still pending run, and their output is
 * printed. */
void __cudaUnregisterFatBinary(Module *module)
{
    smsim_unregister_module(module);
}

/* nvcc passes further arguments to these three. They are ignored, as the cubin has the same information. */
void __cudaRegisterFunction(Module *module, const void *host_function, const char *name)
{
    smsim_register_function(module, host_function, name);
}

void __cudaRegisterVar(Module *module, const void *host_variable, const char *unused, const char *name)
{
    (void)unused;
    smsim_register_variable(module, host_variable, name, false);
}

void __cudaRegisterManagedVar(Module *module, void **host_pointer, const char *unused, const char *name)
{
    (void)unused;
    smsim_register_variable(module, host_pointer, name, true);
}

char __cudaInitModule(Module *module)
{
    CudaStatus status = smsim_enter_runtime();
    return (char)!noted(status ? status : smsim_place_managed_variables(module));
}

/* nvcc's launch stub caches this handle, and checks no error here. Using the host function as the handle
 * delays loading until the launch, so each launch reports its own failure. */
CudaStatus __cudaGetKernel(const void **kernel, const void *host_function)
{
    *kernel = host_function;
    return CUDA_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static CudaStatus find_variable(const void *host_address, uint64_t *address, size_t *bytes)
{
    CudaStatus status = smsim_enter_runtime();
    return status ? status : smsim_variable_find(host_address, address, bytes);
}

CudaStatus variable_address(const void *host_address, size_t offset, size_t bytes, void **address)
{
    uint64_t start = 0;
    size_t size = 0;
    CudaStatus status = find_variable(host_address, &start, &size);
    if (status || offset > size || bytes > size - offset)
        return noted(status ? status : CUDA_INVALID_VALUE);
    return noted(GIVE(address, pointer_to(start + offset)));
}

CudaStatus cudaGetSymbolAddress(void **address, const void *variable)
{
    return variable_address(variable, 0, 0, address);
}

CudaStatus cudaGetSymbolSize(size_t *bytes, const void *variable)
{
    size_t size = 0;
    CudaStatus status = find_variable(variable, &(uint64_t){0}, &size);
    return noted(status ? status : GIVE(bytes, size));
}

#define OPTION_PARAMETERS                                                                                    \
    const int *jit_options, void **jit_values, unsigned jit_count, const int *options, void **values,        \
        unsigned count
#define OPTION_ARGUMENTS jit_options, jit_values, jit_count, options, values, count

SAME_AS(cudaLibraryLoadData, cuLibraryLoadData, (Module * *library, const void *code, OPTION_PARAMETERS),
        library, code, OPTION_ARGUMENTS)
SAME_AS(cudaLibraryLoadFromFile, cuLibraryLoadFromFile,
        (Module * *library, const char *path, OPTION_PARAMETERS), library, path, OPTION_ARGUMENTS)
SAME_AS(cudaLibraryUnload, cuLibraryUnload, (Module * library), library)
SAME_AS(cudaLibraryGetKernel, cuLibraryGetKernel, (Function * *kernel, Module *library, const char *name),
        kernel, library, name)
SAME_AS(cudaLibraryGetKernelCount, cuLibraryGetKernelCount, (unsigned *count, Module *library), count,
        library)
SAME_AS(cudaLibraryEnumerateKernels, cuLibraryEnumerateKernels,
        (Function * *kernels, unsigned count, Module *library), kernels, count, library)
SAME_AS(cudaLibraryGetGlobal, cuLibraryGetGlobal,
        (uint64_t * address, size_t *bytes, Module *library, const char *name), address, bytes, library, name)
SAME_AS(cudaLibraryGetManaged, cuLibraryGetManaged,
        (uint64_t * address, size_t *bytes, Module *library, const char *name), address, bytes, library, name)
SAME_AS(cudaLibraryGetUnifiedFunction, cuLibraryGetUnifiedFunction,
        (void **pointer, Module *library, const char *name), pointer, library, name)
