#include "sim/cuda/driver/functions.h"

#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/module_state.h"

/* CUfunction_attribute */
enum {
    FUNCTION_MAX_THREADS,
    FUNCTION_SHARED_BYTES,
    FUNCTION_CONSTANT_BYTES,
    FUNCTION_LOCAL_BYTES,
    FUNCTION_REGISTERS,
    FUNCTION_PTX_VERSION,
    FUNCTION_BINARY_VERSION,
    FUNCTION_CACHES_GLOBALLY,
    FUNCTION_MAX_DYNAMIC_SHARED,
    FUNCTION_CARVEOUT,
    FUNCTION_NEEDS_CLUSTERS,
    FUNCTION_CLUSTER_X,
    FUNCTION_CLUSTER_Y,
    FUNCTION_CLUSTER_Z,
    FUNCTION_LARGE_CLUSTERS,
    FUNCTION_CLUSTER_POLICY,
    FUNCTION_ATTRIBUTES
};
enum { LAST_CACHE_PREFERENCE = 3, BANKS_OF_4_BYTES = 1, KEPLER_MAJOR = 3 };

static CachePreferences context_preferences;

void context_preferences_reset(void)
{
    context_preferences = (CachePreferences){0};
}

FunctionChoices function_choices(const Function *function)
{
    smsim_lock();
    FunctionChoices choices = function->choices;
    CachePreferences *own = &choices.preferences;
    own->cache = own->cache ? own->cache : context_preferences.cache;
    own->bank_size = own->bank_size ? own->bank_size : context_preferences.bank_size;
    smsim_unlock();
    return choices;
}

/* `new_shared_limit` is one more than the limit to set, or 0. */
static CudaStatus ask_smsim(const Function *function, uint64_t new_shared_limit, KernelInfo *info)
{
    void *answer = NULL;
    CudaStatus status = smsim_call_with(
        (RuntimeRequest){.kind = REQUEST_KERNEL_INFO, .id = function->number, .value = new_shared_limit},
        NULL, NULL, &answer);
    if (!status)
        memcpy(info, answer, sizeof *info);
    free(answer);
    return status;
}

CudaStatus smsim_function_attributes(Function *function, KernelInfo *info)
{
    CudaStatus status = function_named(function, &function);
    status = status ? status : ask_smsim(function, 0, info);
    if (status)
        return status;
    FunctionChoices choices = function_choices(function);
    info->carveout = (int32_t)choices.carveout - 1;
    info->cluster_policy = choices.cluster_policy;
    info->allows_large_clusters = choices.allows_large_clusters;
    if (!info->cluster[0])
        memcpy(info->cluster, choices.cluster, sizeof info->cluster);
    return CUDA_SUCCESS;
}

CudaStatus cuFuncGetAttribute(int *value, int attribute, Function *function)
{
    KernelInfo info;
    CudaStatus status = (unsigned)attribute < FUNCTION_ATTRIBUTES ? smsim_function_attributes(function, &info)
                                                                  : CUDA_INVALID_VALUE;
    if (status)
        return status;
    const int values[FUNCTION_ATTRIBUTES] = {
        [FUNCTION_MAX_THREADS] = info.max_threads,
        [FUNCTION_SHARED_BYTES] = (int)info.shared_bytes,
        [FUNCTION_CONSTANT_BYTES] = (int)info.constant_bytes,
        [FUNCTION_LOCAL_BYTES] = (int)info.local_bytes,
        [FUNCTION_REGISTERS] = info.registers,
        [FUNCTION_PTX_VERSION] = info.ptx_version,
        [FUNCTION_BINARY_VERSION] = info.binary_version,
        [FUNCTION_CACHES_GLOBALLY] = info.caches_globally,
        [FUNCTION_MAX_DYNAMIC_SHARED] = info.max_dynamic_shared_bytes,
        [FUNCTION_CARVEOUT] = info.carveout,
        [FUNCTION_NEEDS_CLUSTERS] = info.needs_clusters,
        [FUNCTION_CLUSTER_X] = (int)info.cluster[0],
        [FUNCTION_CLUSTER_Y] = (int)info.cluster[1],
        [FUNCTION_CLUSTER_Z] = (int)info.cluster[2],
        [FUNCTION_LARGE_CLUSTERS] = info.allows_large_clusters,
        [FUNCTION_CLUSTER_POLICY] = info.cluster_policy,
    };
    return GIVE(value, values[attribute]);
}

static CudaStatus choose(FunctionChoices *choices, int attribute, int value)
{
    if (attribute == FUNCTION_CARVEOUT && value <= 100)
        choices->carveout = (uint32_t)(value + 1);
    else if (attribute >= FUNCTION_CLUSTER_X && attribute <= FUNCTION_CLUSTER_Z)
        choices->cluster[attribute - FUNCTION_CLUSTER_X] = (uint32_t)value;
    else if (attribute == FUNCTION_LARGE_CLUSTERS)
        choices->allows_large_clusters = value;
    else if (attribute == FUNCTION_CLUSTER_POLICY && value <= LAST_CLUSTER_POLICY)
        choices->cluster_policy = value;
    else
        return CUDA_INVALID_VALUE;
    return CUDA_SUCCESS;
}

CudaStatus cuFuncSetAttribute(Function *function, int attribute, int value)
{
    CudaStatus status = function_named(function, &function);
    if (status || value < (attribute == FUNCTION_CARVEOUT ? -1 : 0))
        return status ? status : CUDA_INVALID_VALUE;
    KernelInfo compiled;
    if (attribute == FUNCTION_MAX_DYNAMIC_SHARED)
        return ask_smsim(function, (uint64_t)value + 1, &compiled);
    if (attribute >= FUNCTION_CLUSTER_X && attribute <= FUNCTION_CLUSTER_Z) {
        status = ask_smsim(function, 0, &compiled);
        if (status || compiled.cluster[0])
            return status ? status : CUDA_NOT_PERMITTED;
    }
    smsim_lock();
    status = choose(&function->choices, attribute, value);
    smsim_unlock();
    return status;
}

static CudaStatus prefer(int *preference, int value, int last)
{
    if (value < 0 || value > last)
        return CUDA_INVALID_VALUE;
    smsim_lock();
    *preference = value;
    smsim_unlock();
    return CUDA_SUCCESS;
}

CudaStatus cuFuncSetCacheConfig(Function *function, int cache)
{
    CudaStatus status = function_named(function, &function);
    return status ? status : prefer(&function->choices.preferences.cache, cache, LAST_CACHE_PREFERENCE);
}

CudaStatus cuFuncSetSharedMemConfig(Function *function, int bank_size)
{
    CudaStatus status = function_named(function, &function);
    return status ? status : prefer(&function->choices.preferences.bank_size, bank_size, WIDE_BANKS);
}

CudaStatus cuCtxSetCacheConfig(int cache)
{
    CudaStatus status = context_check();
    return status ? status : prefer(&context_preferences.cache, cache, LAST_CACHE_PREFERENCE);
}

CudaStatus cuCtxGetCacheConfig(int *cache)
{
    CudaStatus status = context_check();
    return status ? status : GIVE(cache, context_preferences.cache);
}

CudaStatus cuCtxSetSharedMemConfig(int bank_size)
{
    CudaStatus status = context_check();
    return status ? status : prefer(&context_preferences.bank_size, bank_size, WIDE_BANKS);
}

/* Only Kepler has a choice of bank size. */
CudaStatus cuCtxGetSharedMemConfig(int *bank_size)
{
    CudaStatus status = context_check();
    if (status)
        return status;
    bool is_wide = smsim_device()->attributes[ATTRIBUTE_MAJOR] == KEPLER_MAJOR &&
                   context_preferences.bank_size == WIDE_BANKS;
    return GIVE(bank_size, is_wide ? WIDE_BANKS : BANKS_OF_4_BYTES);
}

CudaStatus cuFuncGetName(const char **name, Function *function)
{
    CudaStatus status = function_named(function, &function);
    return status ? status : GIVE(name, function->name);
}

CudaStatus cuFuncGetParamInfo(Function *function, size_t index, size_t *offset, size_t *bytes)
{
    CudaStatus status = function_named(function, &function);
    if (status || index >= function->parameter_count)
        return status ? status : CUDA_INVALID_VALUE;
    if (bytes)
        *bytes = function->parameters[index].bytes;
    return GIVE(offset, function->parameters[index].offset);
}

CudaStatus cuFuncGetModule(Module **module, Function *function)
{
    CudaStatus status = function_named(function, &function);
    return status ? status : GIVE(module, function->module);
}

CudaStatus cuFuncLoad(Function *function)
{
    return function_named(function, &function);
}

/* A kernel is loaded by the time that the program has its handle. */
CudaStatus cuFuncIsLoaded(int *is_loaded, Function *function)
{
    CudaStatus status = cuFuncLoad(function);
    return status ? status : GIVE(is_loaded, 1);
}

CudaStatus cuKernelGetFunction(Function **function, Function *kernel)
{
    CudaStatus status = function_named(kernel, &kernel);
    return status ? status : GIVE(function, kernel);
}

CudaStatus cuKernelGetLibrary(Module **library, Function *kernel)
{
    return cuFuncGetModule(library, kernel);
}

CudaStatus cuKernelGetAttribute(int *value, int attribute, Function *kernel, int device)
{
    CudaStatus status = device_check(device);
    return status ? status : cuFuncGetAttribute(value, attribute, kernel);
}

CudaStatus cuKernelSetAttribute(int attribute, int value, Function *kernel, int device)
{
    CudaStatus status = device_check(device);
    return status ? status : cuFuncSetAttribute(kernel, attribute, value);
}

CudaStatus cuKernelSetCacheConfig(Function *kernel, int cache, int device)
{
    CudaStatus status = device_check(device);
    return status ? status : cuFuncSetCacheConfig(kernel, cache);
}

CudaStatus cuKernelGetName(const char **name, Function *kernel)
{
    return cuFuncGetName(name, kernel);
}

CudaStatus cuKernelGetParamInfo(Function *kernel, size_t index, size_t *offset, size_t *bytes)
{
    return cuFuncGetParamInfo(kernel, index, offset, bytes);
}
