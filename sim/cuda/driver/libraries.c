/* cuModule and cuLibrary. With one device they differ little: a module ends with its context, and a library's
 * fat binary goes to smsim only on its first use. */
#include "sim/cuda/driver/module_state.h"

enum { EAGER_LOADING = 1, LAZY_LOADING = 2 };
/* CUlibraryOption */
enum { LIBRARY_FUNCTION_TABLE, LIBRARY_IS_PRESERVED };

typedef struct {
    JitList jit;
    const Context *context; /* NULL for a library */
    bool is_preserved;      /* the program keeps the code where it is */
} Loading;

static int loading_mode(void)
{
    const char *chosen = getenv("CUDA_MODULE_LOADING");
    return chosen && strcmp(chosen, "EAGER") == 0 ? EAGER_LOADING : LAZY_LOADING;
}

CudaStatus cuModuleGetLoadingMode(int *mode)
{
    return GIVE(mode, loading_mode());
}

static CudaStatus load_code(Module **result, Bytes code, const char *origin, Loading how)
{
    JitSettings settings = {0};
    CudaStatus status = result ? jit_settings_read(&settings, how.jit) : CUDA_INVALID_VALUE;
    Module *module = status ? NULL : module_new();
    if (!module)
        return status ? status : CUDA_OUT_OF_MEMORY;
    module->context = how.context;
    bool can_wait = !how.context && !how.jit.count && code_format(code) == FORMAT_FATBIN &&
                    loading_mode() == LAZY_LOADING;
    CodeHeader header = code_header_for(settings.options, origin);
    if (can_wait && how.is_preserved)
        module->preserved = code;
    else
        module->request = code_pack(&header, code, NULL);
    status = can_wait ? CUDA_SUCCESS : module_load(module, &settings);
    if (status)
        module_unload(module);
    else
        *result = module;
    return status;
}

static CudaStatus load_data(Module **module, const void *start, Loading how)
{
    return start ? load_code(module, code_in_memory(start), NULL, how) : CUDA_INVALID_VALUE;
}

static CudaStatus load_file(Module **module, const char *path, Loading how)
{
    Bytes code;
    CudaStatus status = code_file_open(path, &code);
    if (status)
        return status;
    status = load_code(module, code, path, how);
    code_file_close(code);
    return status;
}

CudaStatus cuModuleLoadDataEx(Module **module, const void *code, unsigned count, const int *options,
                              void **values)
{
    CudaStatus status = context_check();
    return status ? status
                  : load_data(module, code,
                              (Loading){.jit = {count, options, values}, .context = context_current()});
}

CudaStatus cuModuleLoadData(Module **module, const void *code)
{
    return cuModuleLoadDataEx(module, code, 0, NULL, NULL);
}

CudaStatus cuModuleLoadFatBinary(Module **module, const void *fatbin)
{
    return cuModuleLoadData(module, fatbin);
}

CudaStatus cuModuleLoad(Module **module, const char *path)
{
    CudaStatus status = context_check();
    return status ? status : load_file(module, path, (Loading){.context = context_current()});
}

/* The option for a table of unified functions is ignored, as the device has no unified function pointers. */
static CudaStatus read_library_options(const int *options, void **values, unsigned count, bool *is_preserved)
{
    for (unsigned i = 0; i < count; i++) {
        if (!options || (unsigned)options[i] > LIBRARY_IS_PRESERVED)
            return CUDA_INVALID_VALUE;
        *is_preserved |= options[i] == LIBRARY_IS_PRESERVED && values && values[i];
    }
    return device_check(0);
}

CudaStatus cuLibraryLoadData(Module **library, const void *code, const int *jit_options, void **jit_values,
                             unsigned jit_count, const int *options, void **values, unsigned count)
{
    Loading how = {.jit = {jit_count, jit_options, jit_values}};
    CudaStatus status = read_library_options(options, values, count, &how.is_preserved);
    return status ? status : load_data(library, code, how);
}

CudaStatus cuLibraryLoadFromFile(Module **library, const char *path, const int *jit_options,
                                 void **jit_values, unsigned jit_count, const int *options, void **values,
                                 unsigned count)
{
    CudaStatus status = read_library_options(options, values, count, &(bool){false});
    return status ? status : load_file(library, path, (Loading){.jit = {jit_count, jit_options, jit_values}});
}

static CudaStatus check_module(const Module *module)
{
    CudaStatus status = device_check(0);
    return status || handle_object(module, HANDLE_MODULE) ? status : CUDA_INVALID_HANDLE;
}

CudaStatus cuModuleUnload(Module *module)
{
    CudaStatus status = check_module(module);
    return status ? status : module->context ? module_unload(module) : CUDA_NOT_PERMITTED;
}

CudaStatus cuLibraryUnload(Module *library)
{
    CudaStatus status = check_module(library);
    return status                                 ? status
           : library->context || library->wrapper ? CUDA_INVALID_HANDLE
                                                  : module_unload(library);
}

CudaStatus cuLibraryGetModule(Module **module, Module *library)
{
    CudaStatus status = check_module(library);
    status = status ? status : module_load(library, NULL);
    return status ? status : GIVE(module, library);
}

CudaStatus cuModuleGetFunction(Function **function, Module *module, const char *name)
{
    CudaStatus status = function ? check_module(module) : CUDA_INVALID_VALUE;
    return status ? status : module_function(module, name, function);
}

CudaStatus cuLibraryGetKernel(Function **kernel, Module *library, const char *name)
{
    return cuModuleGetFunction(kernel, library, name);
}

/* Gives up to `room` of the module's kernels, and their total in `count`. */
static CudaStatus list_functions(Module *module, Function **functions, unsigned room, unsigned *count)
{
    RuntimeReply reply = {0};
    void *names = NULL;
    CudaStatus status = check_module(module);
    status = status ? status : module_load(module, NULL);
    if (!status)
        status = smsim_call_with((RuntimeRequest){.kind = REQUEST_LIST_KERNELS, .id = module->number - 1},
                                 NULL, &reply, &names);
    const char *name = names;
    for (unsigned i = 0; !status && i < room && i < reply.value; i++, name += strlen(name) + 1)
        status = module_function(module, name, &functions[i]);
    free(names);
    return status ? status : GIVE(count, (unsigned)reply.value);
}

CudaStatus cuModuleGetFunctionCount(unsigned *count, Module *module)
{
    return list_functions(module, NULL, 0, count);
}

CudaStatus cuLibraryGetKernelCount(unsigned *count, Module *library)
{
    return list_functions(library, NULL, 0, count);
}

CudaStatus cuModuleEnumerateFunctions(Function **functions, unsigned count, Module *module)
{
    return functions ? list_functions(module, functions, count, &(unsigned){0}) : CUDA_INVALID_VALUE;
}

CudaStatus cuLibraryEnumerateKernels(Function **kernels, unsigned count, Module *library)
{
    return cuModuleEnumerateFunctions(kernels, count, library);
}

static CudaStatus find_variable(Module *module, const char *name, bool must_be_managed, uint64_t *address,
                                size_t *bytes)
{
    VariableInfo info;
    CudaStatus status = address || bytes ? check_module(module) : CUDA_INVALID_VALUE;
    status = status ? status : module_variable(module, name, &info);
    if (status || (must_be_managed && !info.is_managed))
        return status ? status : CUDA_NOT_FOUND;
    if (address)
        *address = info.address;
    if (bytes)
        *bytes = info.bytes;
    return CUDA_SUCCESS;
}

CudaStatus cuModuleGetGlobal_v2(uint64_t *address, size_t *bytes, Module *module, const char *name)
{
    return find_variable(module, name, false, address, bytes);
}

CudaStatus cuLibraryGetGlobal(uint64_t *address, size_t *bytes, Module *library, const char *name)
{
    return find_variable(library, name, false, address, bytes);
}

CudaStatus cuLibraryGetManaged(uint64_t *address, size_t *bytes, Module *library, const char *name)
{
    return find_variable(library, name, true, address, bytes);
}

/* The device does not offer unified function pointers, so no library has any. */
CudaStatus cuLibraryGetUnifiedFunction(void **pointer, Module *library, const char *name)
{
    CudaStatus status = pointer && name ? check_module(library) : CUDA_INVALID_VALUE;
    return status ? status : CUDA_NOT_FOUND;
}
