/* A module's life, and the kernels and variables that the program has asked for in it. */
#include "sim/cuda/driver/managed.h"
#include "sim/cuda/driver/module_state.h"

#include <dlfcn.h>

enum { WRAPPER_WITH_OBJECTS = 2 };

static Module *modules;
static uint32_t modules_sent;
/* By smsim's number, so that a name gives the same handle each time. */
static Function **loaded_functions;
static size_t loaded_capacity;

Module *module_new(void)
{
    Module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    smsim_lock();
    module->next = modules;
    module->link = &modules;
    if (modules)
        modules->link = &module->next;
    modules = module;
    handle_add(&module->handle, module, HANDLE_MODULE, module);
    smsim_unlock();
    return module;
}

static Bytes pack_registered(const FatbinWrapper *wrapper)
{
    Dl_info holder;
    bool is_in_library = dladdr(wrapper, &holder) && holder.dli_fname && strstr(holder.dli_fname, ".so");
    CodeHeader header = code_header_for((JitOptions){0}, is_in_library ? holder.dli_fname : NULL);
    header.is_registered = true;
    return code_pack(&header, code_at(wrapper->fatbin),
                     wrapper->version == WRAPPER_WITH_OBJECTS ? wrapper->objects : NULL);
}

static Bytes pack_now(const Module *module)
{
    if (module->wrapper)
        return pack_registered(module->wrapper);
    CodeHeader header = code_header_for((JitOptions){0}, NULL);
    return module->preserved.data ? code_pack(&header, module->preserved, NULL) : (Bytes){0};
}

/* Threads that load a module at once each send it, and smsim keeps the first. */
CudaStatus module_load(Module *module, JitSettings *settings)
{
    if (module->is_loaded)
        return CUDA_SUCCESS;
    smsim_lock();
    module->number = module->number ? module->number : ++modules_sent;
    CudaStatus status = module->failure;
    bool is_settled = status || module->is_loaded;
    module->senders += !is_settled;
    smsim_unlock();
    if (is_settled)
        return status;
    Bytes payload = module->request.data ? module->request : pack_now(module);
    status = code_send((RuntimeRequest){.kind = REQUEST_LOAD_MODULE, .id = module->number - 1}, payload,
                       settings, NULL);
    if (payload.data != module->request.data)
        free(payload.data);
    smsim_lock();
    module->is_loaded = module->is_loaded || !status;
    module->failure = status;
    if (--module->senders == 0) {
        free(module->request.data);
        module->request = (Bytes){0};
    }
    smsim_unlock();
    return status;
}

static void free_contents(Module *module)
{
    for (Function *function = module->functions, *next; function; function = next) {
        next = function->next;
        handle_remove(&function->by_own_address);
        handle_remove(&function->by_host_address);
        if (function->number)
            loaded_functions[function->number] = NULL;
        free(function->parameters);
        free(function);
    }
    for (Variable *variable = module->variables, *next; variable; variable = next) {
        next = variable->next;
        if (variable->by_own_address.address)
            smsim_expose_to_host(variable->info.address, variable->info.bytes, false);
        handle_remove(&variable->by_host_address);
        handle_remove(&variable->by_own_address);
        free(variable);
    }
    free(module->request.data);
}

CudaStatus module_unload(Module *module)
{
    CudaStatus status =
        module->is_loaded
            ? smsim_call((RuntimeRequest){.kind = REQUEST_UNLOAD_MODULE, .id = module->number - 1}, NULL)
            : CUDA_SUCCESS;
    smsim_lock();
    handle_remove(&module->handle);
    *module->link = module->next;
    if (module->next)
        module->next->link = module->link;
    free_contents(module);
    smsim_unlock();
    free(module);
    return status;
}

static Module *first_of(const Context *context)
{
    smsim_lock();
    Module *module = modules;
    while (module && module->context != context)
        module = module->next;
    smsim_unlock();
    return module;
}

void modules_end_context(const Context *context)
{
    for (Module *module; (module = first_of(context));)
        module_unload(module);
}

void modules_reset(void)
{
    smsim_lock();
    for (Module *module = modules; module; module = module->next) {
        for (Function *function = module->functions; function; function = function->next)
            function->choices = (FunctionChoices){0};
    }
    context_preferences_reset();
    smsim_unlock();
}

void module_add_function(Module *module, Function *function)
{
    function->module = module;
    function->next = module->functions;
    module->functions = function;
    handle_add(&function->by_own_address, function, HANDLE_FUNCTION, function);
}

static CudaStatus ask_for(Module *module, RequestKind kind, const char *name, RuntimeReply *reply,
                          void **answer)
{
    CudaStatus status = name ? module_load(module, NULL) : CUDA_INVALID_VALUE;
    return status
               ? status
               : smsim_call_with(
                     (RuntimeRequest){.kind = kind, .id = module->number - 1, .payload_bytes = strlen(name)},
                     name, reply, answer);
}

static bool make_room_for(size_t number)
{
    if (number < loaded_capacity)
        return true;
    Function **grown = reallocarray(loaded_functions, 2 * number, sizeof(Function *));
    if (!grown)
        return false;
    memset(grown + loaded_capacity, 0, (2 * number - loaded_capacity) * sizeof(Function *));
    loaded_functions = grown;
    loaded_capacity = 2 * number;
    return true;
}

/* Fills in a function from smsim's reply, and takes ownership of `parameters`. */
static void settle(Function *function, const RuntimeReply *reply, KernelParameter *parameters)
{
    function->parameters = parameters;
    function->parameter_count = reply->payload_bytes / sizeof *parameters;
    for (size_t i = 0; i < function->parameter_count; i++) {
        size_t end = (size_t)parameters[i].offset + parameters[i].bytes;
        function->parameter_bytes = end > function->parameter_bytes ? end : function->parameter_bytes;
    }
    function->number = (uint32_t)reply->value;
    loaded_functions[reply->value] =
        loaded_functions[reply->value] ? loaded_functions[reply->value] : function;
}

CudaStatus function_load(Function *function)
{
    if (function->number || !function->module)
        return CUDA_SUCCESS;
    RuntimeReply reply;
    void *parameters = NULL;
    CudaStatus status = ask_for(function->module, REQUEST_FIND_KERNEL, function->name, &reply, &parameters);
    smsim_lock();
    status = status || make_room_for(reply.value) ? status : CUDA_OUT_OF_MEMORY;
    if (!status && !function->number)
        settle(function, &reply, parameters);
    else
        free(parameters);
    smsim_unlock();
    return status == CUDA_NOT_FOUND ? CUDA_INVALID_FUNCTION : status;
}

/* The name is stored in the same allocation, after the struct. */
static Function *function_new(const char *name)
{
    size_t name_bytes = strlen(name) + 1;
    Function *function = calloc(1, sizeof *function + name_bytes);
    if (function)
        function->name = memcpy(function + 1, name, name_bytes);
    return function;
}

CudaStatus module_function(Module *module, const char *name, Function **function)
{
    RuntimeReply reply;
    void *parameters = NULL;
    CudaStatus status = ask_for(module, REQUEST_FIND_KERNEL, name, &reply, &parameters);
    if (status)
        return status;
    smsim_lock();
    bool has_room = make_room_for(reply.value);
    Function *made = has_room && !loaded_functions[reply.value] ? function_new(name) : NULL;
    if (made) {
        module_add_function(module, made);
        settle(made, &reply, parameters);
    } else {
        free(parameters);
    }
    *function = has_room ? loaded_functions[reply.value] : NULL;
    smsim_unlock();
    return *function ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY;
}

/* Makes a managed variable accessible to the host. The module records that, so that unloading can undo it. */
static CudaStatus open_to_host(Module *module, VariableInfo info)
{
    smsim_lock();
    bool is_open = handle_first(pointer_to(info.address), HANDLE_VARIABLE);
    Variable *opened = is_open ? NULL : calloc(1, sizeof *opened);
    if (opened) {
        *opened = (Variable){.module = module, .is_found = true, .info = info, .next = module->variables};
        module->variables = opened;
        handle_add(&opened->by_own_address, pointer_to(info.address), HANDLE_VARIABLE, opened);
        smsim_expose_to_host(info.address, info.bytes, true);
    }
    smsim_unlock();
    if (opened)
        managed_note_allocation();
    return is_open || opened ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY;
}

CudaStatus module_variable(Module *module, const char *name, VariableInfo *info)
{
    void *answer = NULL;
    CudaStatus status = ask_for(module, REQUEST_FIND_VARIABLE, name, NULL, &answer);
    if (!status)
        memcpy(info, answer, sizeof *info);
    free(answer);
    return status || !info->is_managed ? status : open_to_host(module, *info);
}
