/* Requests about modules and kernels. protocol.h explains the comment beside each. */
#ifndef SMSIM_CUDA_REQUESTS_CODE_H
#define SMSIM_CUDA_REQUESTS_CODE_H

#include "isa/cubin/image.h"
#include "isa/cubin/jit_options.h"
#include "sim/cuda/requests/transfers.h"

/* The driver numbers the modules, from 0, so a module that two threads load at the same time is loaded only
 * once. The payload of the first three requests starts with a CodeHeader. Their reply's payload is the tools'
 * messages, of length `bytes`, followed by the cubin if there is one. */
#define CODE_REQUESTS(X)                                                                                     \
    X(REQUEST_LOAD_MODULE, serve_load_module)     /* id: module; its code */                                 \
    X(REQUEST_COMPILE, serve_compile)             /* code -> a relocatable cubin */                          \
    X(REQUEST_LINK, serve_link)                   /* each input after a LinkHeader -> a cubin */             \
    X(REQUEST_UNLOAD_MODULE, serve_unload_module) /* id: module */                                           \
    X(REQUEST_LIST_KERNELS, serve_list_kernels)   /* id: module -> value: how many; their names */           \
    X(REQUEST_FIND_KERNEL, serve_find_kernel)     /* id: module; a name -> value: kernel; its parameters */  \
    X(REQUEST_FIND_VARIABLE, serve_find_variable) /* id: module; a name -> VariableInfo */                   \
    X(REQUEST_KERNEL_INFO, serve_kernel_info) /* id: kernel; value: a new shared limit + 1 -> KernelInfo */  \
    X(REQUEST_OCCUPANCY, serve_occupancy) /* id: kernel; launch -> value: blocks an SM; bytes: clusters */   \
    X(REQUEST_CHECK_LAUNCH, serve_check_launch) /* id: kernel; launch */                                     \
    X(REQUEST_LAUNCH, serve_launch)             /* id: kernel; launch; order; the parameters */

typedef struct {
    ImageRules rules;
    JitOptions options;
    /* Registered by the program's start-up code, which cannot report a failure to load it. */
    bool is_registered;
    char origin[256]; /* the library that holds the code; empty for the program itself */
} CodeHeader;

typedef struct {
    uint64_t kind; /* a LinkKind */
    uint64_t bytes;
} LinkHeader;

typedef struct {
    uint32_t offset;
    uint32_t bytes;
} KernelParameter;

typedef struct {
    uint64_t address;
    uint64_t bytes;
    uint64_t is_managed;
} VariableInfo;

typedef struct {
    uint32_t grid[3];
    uint32_t block[3];
    uint64_t shared_bytes;
    bool cooperative;
    bool allows_large_clusters;
    bool wide_banks;
    uint32_t cluster[3];
    uint32_t carveout;   /* in percent, plus one; 0 for no preference */
    AccessWindow window; /* 0 bytes if there is none */
    /* A programmatic dependent launch: it waits only for the trigger of the kernel before it in its
     * stream. */
    bool starts_early;
} LaunchShape;

/* The start of cudaFuncAttributes. */
typedef struct {
    uint64_t shared_bytes;
    uint64_t constant_bytes;
    uint64_t local_bytes;
    int32_t max_threads;
    int32_t registers;
    int32_t ptx_version;
    int32_t binary_version;
    int32_t caches_globally;
    int32_t max_dynamic_shared_bytes;
    int32_t carveout;
    int32_t needs_clusters;
    uint32_t cluster[3];
    int32_t cluster_policy;
    int32_t allows_large_clusters;
} KernelInfo;

#endif
