/* A launch, from when the program describes it until it is sent. */
#ifndef SMSIM_CUDA_DRIVER_KERNEL_WORK_H
#define SMSIM_CUDA_DRIVER_KERNEL_WORK_H

#include "sim/cuda/driver/connection.h"
#include "sim/cuda/driver/ranges.h"

/* Both a CUfunction and a CUkernel. */
typedef struct Function Function;

/* CUlaunchAttributeID */
enum {
    LAUNCH_IGNORE = 0,
    LAUNCH_ACCESS_WINDOW = 1,
    LAUNCH_COOPERATIVE = 2,
    LAUNCH_SYNCHRONIZATION_POLICY = 3,
    LAUNCH_CLUSTER = 4,
    LAUNCH_CLUSTER_POLICY = 5,
    LAUNCH_STARTS_EARLY = 6,
    LAUNCH_PROGRAMMATIC_EVENT = 7,
    LAUNCH_PRIORITY = 8,
    LAUNCH_SYNC_DOMAIN_MAP = 9,
    LAUNCH_SYNC_DOMAIN = 10,
    LAUNCH_PREFERRED_CLUSTER = 11,
    LAUNCH_COMPLETION_EVENT = 12,
    LAUNCH_DEVICE_UPDATABLE = 13,
    LAUNCH_CARVEOUT = 14,
    LAUNCH_NVLINK_SCHEDULING = 16,
};

typedef struct {
    struct Event *event; /* NULL for none */
    int flags;
    int triggers_at_block_start; /* of a programmatic event */
} LaunchEvent;

/* CUlaunchAttributeValue */
typedef union {
    char padding[64];
    AccessWindow window;
    int32_t number;
    uint32_t sizes[3];
    uint8_t domain_map[2];
    LaunchEvent event;
} LaunchValue;

/* CUlaunchAttribute */
typedef struct {
    uint32_t id;
    LaunchValue value;
} LaunchAttribute;

/* cudaLaunchConfig_t. In a CUlaunchConfig, the upper half of `shared_bytes` is padding. */
typedef struct {
    Dim3 grid;
    Dim3 block;
    size_t shared_bytes;
    Stream *stream;
    const LaunchAttribute *attributes;
    unsigned attribute_count;
} LaunchConfiguration;

/* cudaFuncCache and cudaSharedMemConfig. 0 means that the context's setting applies. */
typedef struct {
    int cache;
    int bank_size;
} CachePreferences;

/* What the program has set for a kernel. Zeros are the defaults. */
typedef struct {
    uint32_t carveout; /* in percent, plus one */
    CachePreferences preferences;
    uint32_t cluster[3];
    int32_t cluster_policy;
    bool allows_large_clusters;
} FunctionChoices;

typedef struct {
    Function *function;
    /* The kernel's settings when the work was made. Those in `shape` override them. */
    FunctionChoices choices;
    LaunchShape shape;
    const void *parameters; /* packed as the kernel takes them */
    size_t parameter_bytes;
    bool has_priority; /* of its own, which overrides its stream's */
    int32_t priority;
    /* smsim_stream_submit records these. */
    LaunchEvent programmatic_event;
    LaunchEvent completion_event;
    /* These change nothing on one GPU with one memory, and are kept to be read back. */
    int32_t cluster_policy;
    int32_t sync_domain;
    uint8_t sync_domain_map[2];
    uint32_t preferred_cluster[3];
    char scope[MAX_SCOPE_BYTES]; /* the framework's operator that made it, for when a graph launches it */
} KernelWork;

/* Loads the kernel and packs its arguments, given as in cuLaunchKernel. `how->stream` is not used. Free the
 * work if this succeeds. */
CudaStatus kernel_work_make(KernelWork *work, Function *function, const LaunchConfiguration *how,
                            void **arguments, void **extra);
/* A deep copy, with its own parameter buffer. False if memory has run out. */
bool kernel_work_copy(KernelWork *to, const KernelWork *from);
void kernel_work_free(KernelWork *work);
/* `kernelParams` for the work: pointers into its parameters, which last as long as it does. The caller frees
 * the list. */
void **kernel_work_arguments(const KernelWork *work);
CudaStatus kernel_work_set_attribute(KernelWork *work, uint32_t id, const LaunchValue *value);
CudaStatus kernel_work_get_attribute(const KernelWork *work, uint32_t id, LaunchValue *value);
/* Gives `to` the attributes of `from`, and leaves its kernel, sizes and parameters. */
void kernel_work_copy_attributes(KernelWork *to, const KernelWork *from);

/* These two serve a stream's attributes too. */
bool access_window_is_valid(const AccessWindow *window);
int32_t nearest_valid_priority(int32_t priority);

/* Checks the launch without sending it. */
CudaStatus kernel_check(const KernelWork *kernel);
/* With order.in_graph, the launch is accepted even if the kernel's limit on shared memory has been lowered
 * since kernel_check. */
CudaStatus kernel_send(const KernelWork *kernel, Order order, uint64_t *command);

/* The runtime takes a kernel's host function, a CUfunction or a CUkernel alike. */
CudaStatus smsim_function_find(const void *handle, Function **function);
/* The host function that the program registered for it, or else the function itself. */
const void *smsim_function_host_address(const Function *function);
/* The mangled name. */
const char *smsim_function_name(const Function *function);
/* The one function that every call of a library's stand-in launches. It has no code, and one parameter of
 * this size. */
Function *smsim_stand_in_function(size_t parameter_bytes);
/* cuLaunchKernelEx with the runtime's configuration and error codes. */
CudaStatus smsim_launch(Function *function, const LaunchConfiguration *how, void **arguments, void **extra);

#endif
