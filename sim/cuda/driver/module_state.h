/* For the files about modules, kernels and linking. */
#ifndef SMSIM_CUDA_DRIVER_MODULE_STATE_H
#define SMSIM_CUDA_DRIVER_MODULE_STATE_H

#include "sim/cuda/driver/handles.h"
#include "sim/cuda/driver/modules.h"

#include <stdatomic.h>

/* The last values of CUsharedconfig and CUclusterSchedulingPolicy. */
enum { WIDE_BANKS = 2, LAST_CLUSTER_POLICY = 2 };

/* The wrapper that nvcc puts around a fat binary. */
typedef struct {
    uint32_t magic;
    uint32_t version;
    const void *fatbin;
    const void *const *objects; /* of a separately compiled program; ends with NULL */
} FatbinWrapper;

typedef struct Variable {
    Handle by_host_address;
    Handle by_own_address; /* only in the records that open_to_host makes */
    Module *module;
    const char *name; /* NULL unless it was registered */
    bool is_managed;
    atomic_bool is_found;
    VariableInfo info;
    struct Variable *next;
} Variable;

struct Function {
    Handle by_own_address;
    Handle by_host_address;
    Module *module; /* NULL for smsim_stand_in_function */
    const char *name;
    atomic_uint number; /* smsim's; 0 until it is loaded */
    KernelParameter *parameters;
    size_t parameter_count;
    size_t parameter_bytes;
    FunctionChoices choices;
    Function *next;
};

struct Module {
    /* Of a registered module. It must be first, as nvcc's code takes the module's handle to point here. */
    const FatbinWrapper *wrapper;
    Handle handle;
    const Context *context; /* the context that it is unloaded with, or NULL */
    Bytes request;          /* the payload that loads it, until that has been sent */
    Bytes preserved;        /* instead of `request`: a fat binary that the program keeps */
    uint32_t number;        /* from 1; 0 until it is first sent */
    unsigned senders;       /* how many threads are sending it */
    atomic_bool is_loaded;
    CudaStatus failure;
    Function *functions;
    Variable *variables;
    Module *next;
    Module **link; /* the list's pointer to this module */
};

/* CUjit_option's values for one module or link. */
typedef struct {
    char *text;
    size_t room;
    size_t used;
    void **size_value; /* gets `used` */
} JitLog;

typedef struct {
    JitOptions options;
    uint32_t target; /* 0 for the device's */
    JitLog information;
    JitLog errors;
} JitSettings;

/* Adds to the settings. */
CudaStatus jit_settings_read(JitSettings *settings, JitList list);
/* `origin` may be NULL. */
CodeHeader code_header_for(JitOptions options, const char *origin);
/* The code at an address that a program has given, which may be that of the code or of a FatbinWrapper. */
Bytes code_in_memory(const void *start);
/* Maps a file. Give it back with code_file_close. */
CudaStatus code_file_open(const char *path, Bytes *code);
void code_file_close(Bytes code);
/* A request's payload: the header and the code, less the images that smsim would not choose. `objects` may be
 * NULL. The caller frees it; its data is NULL if memory has run out. */
Bytes code_pack(const CodeHeader *header, Bytes code, const void *const *objects);
/* Sends the payload, and fills in the logs of `settings`. `settings` and `cubin` may be NULL; the caller
 * frees cubin->data. */
CudaStatus code_send(RuntimeRequest request, Bytes payload, JitSettings *settings, Bytes *cubin);

/* NULL if memory has run out. */
Module *module_new(void);
/* Loads the module on the first call. Later calls return the first call's status. `settings` may be NULL. */
CudaStatus module_load(Module *module, JitSettings *settings);
CudaStatus module_unload(Module *module);
/* Gives the module a kernel that is not yet loaded. Hold the lock. */
void module_add_function(Module *module, Function *function);
/* These two give CUDA_NOT_FOUND if the module has none of the name. */
CudaStatus module_function(Module *module, const char *name, Function **function);
CudaStatus module_variable(Module *module, const char *name, VariableInfo *info);
CudaStatus function_load(Function *function);
/* Finds and loads the kernel for any kind of handle; CUDA_INVALID_HANDLE if there is none. */
CudaStatus function_named(const void *handle, Function **function);

/* The kernel's settings, with the context's cache preferences where the kernel has none. */
FunctionChoices function_choices(const Function *function);
void context_preferences_reset(void);
/* The work's shape, with the kernel's settings wherever the launch gives none. */
LaunchShape kernel_work_shape(const KernelWork *work);
/* kernel_work_make without the parameters, so it needs no freeing. */
CudaStatus kernel_work_describe(KernelWork *work, Function *function, const LaunchConfiguration *how);

/* Converts a CUlaunchConfig, whose padding would otherwise be read as part of `shared_bytes`. */
static inline LaunchConfiguration launch_configuration_of(const LaunchConfiguration *drivers)
{
    LaunchConfiguration how = *drivers;
    how.shared_bytes = (uint32_t)how.shared_bytes;
    return how;
}

#endif
