/* What nvcc's start-up code registers, and finding it again by the host's addresses. */
#include "sim/cuda/driver/module_state.h"
#include "sim/cuda/driver/pytorch.h"

/* nvcc's start-up code has no way to receive an error. */
static void *or_abort(void *made)
{
    if (!made)
        abort();
    return made;
}

Module *smsim_register_module(const void *fatbin_wrapper)
{
    Module *module = or_abort(module_new());
    module->wrapper = fatbin_wrapper;
    pytorch_attach(); /* PyTorch registers its kernels as it is loaded */
    return module;
}

void smsim_register_function(Module *module, const void *host_function, const char *name)
{
    Function *function = or_abort(calloc(1, sizeof *function));
    function->name = name;
    smsim_lock();
    module_add_function(module, function);
    handle_add(&function->by_host_address, host_function, HANDLE_FUNCTION, function);
    smsim_unlock();
}

void smsim_register_variable(Module *module, const void *host_address, const char *name, bool is_managed)
{
    Variable *variable = or_abort(malloc(sizeof *variable));
    smsim_lock();
    *variable =
        (Variable){.module = module, .name = name, .is_managed = is_managed, .next = module->variables};
    module->variables = variable;
    handle_add(&variable->by_host_address, host_address, HANDLE_VARIABLE, variable);
    smsim_unlock();
}

void smsim_unregister_module(Module *module)
{
    module_unload(module);
}

static CudaStatus variable_load(Variable *variable)
{
    if (variable->is_found)
        return CUDA_SUCCESS;
    VariableInfo info;
    CudaStatus status = module_variable(variable->module, variable->name, &info);
    smsim_lock();
    if (!status && !variable->is_found) {
        variable->info = info;
        variable->is_found = true;
    }
    smsim_unlock();
    return status == CUDA_NOT_FOUND ? CUDA_INVALID_SYMBOL : status;
}

CudaStatus smsim_place_managed_variables(Module *module)
{
    smsim_lock();
    Variable *variable = module->variables;
    smsim_unlock();
    for (; variable; variable = variable->next) {
        CudaStatus status = variable->is_managed ? variable_load(variable) : CUDA_SUCCESS;
        if (status)
            return status;
        if (variable->is_managed)
            *(void **)variable->by_host_address.address = pointer_to(variable->info.address);
    }
    return CUDA_SUCCESS;
}

/* A template's kernel or variable can be registered by several modules. This takes the newest registration
 * that loads. */
static CudaStatus find_loaded(const void *address, HandleKind kind, CudaStatus if_absent, void **object)
{
    CudaStatus status = if_absent;
    smsim_lock();
    for (const Handle *handle = handle_first(address, kind); handle; handle = handle_next(handle)) {
        *object = handle->object;
        smsim_unlock();
        CudaStatus own = kind == HANDLE_FUNCTION ? function_load(*object) : variable_load(*object);
        if (!own)
            return CUDA_SUCCESS;
        status = status == if_absent ? own : status;
        smsim_lock();
    }
    smsim_unlock();
    return status;
}

CudaStatus smsim_variable_find(const void *host_address, uint64_t *address, size_t *bytes)
{
    void *found = NULL;
    CudaStatus status = find_loaded(host_address, HANDLE_VARIABLE, CUDA_INVALID_SYMBOL, &found);
    if (status)
        return status;
    const Variable *variable = found;
    *address = variable->info.address;
    *bytes = variable->info.bytes;
    return CUDA_SUCCESS;
}

CudaStatus smsim_function_find(const void *handle, Function **function)
{
    void *found = NULL;
    CudaStatus status = find_loaded(handle, HANDLE_FUNCTION, CUDA_INVALID_FUNCTION, &found);
    if (!status)
        *function = found;
    return status;
}

CudaStatus function_named(const void *handle, Function **function)
{
    CudaStatus status = device_check(0);
    status = status ? status : smsim_function_find(handle, function);
    return status == CUDA_INVALID_FUNCTION ? CUDA_INVALID_HANDLE : status;
}

const void *smsim_function_host_address(const Function *function)
{
    return function->by_host_address.address ? function->by_host_address.address : function;
}

const char *smsim_function_name(const Function *function)
{
    return function->name;
}

Function *smsim_stand_in_function(size_t parameter_bytes)
{
    static KernelParameter parameter;
    static Function function = {.name = "smsim_stand_in", .parameters = &parameter, .parameter_count = 1};
    smsim_lock();
    if (!function.by_own_address.address) {
        function.parameter_bytes = parameter.bytes = (uint32_t)parameter_bytes;
        handle_add(&function.by_own_address, &function, HANDLE_FUNCTION, &function);
    }
    smsim_unlock();
    return &function;
}
