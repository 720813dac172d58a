/* The modules and kernels that the program has loaded. */
#ifndef SMSIM_CUDA_DEVICE_CODE_H
#define SMSIM_CUDA_DEVICE_CODE_H

#include "sim/cuda/device/session.h"
#include "sim/cuda/protocol.h"
#include "traces/live/live_kernel.h"

typedef struct {
    ExecModule *module;
    const CubinKernel *kernel;
    uint32_t max_dynamic_shared_bytes;
    uint32_t number; /* the driver's number for it, from 1; 0 until it is looked up */
} Function;

typedef struct {
    ExecModule *exec;    /* NULL unless it is loaded */
    Function *functions; /* by kernel */
    uint32_t peer;
} LoadedModule;

typedef struct {
    LoadedModule *modules;
    Map module_places; /* by a process and its driver's number for a module: the index, plus 1 */
    size_t module_count;
    size_t module_capacity;
    Function **functions; /* by number, less one; NULL once unloaded */
    size_t function_count;
    size_t function_capacity;
    Map owned_addresses; /* nonzero for the allocations of modules */
    bool has_launched;
    SmsimError refusal; /* the first failure to load a module that the program registered at start-up */
} CodeState;

/* For cudaDeviceReset: the process's attributes and variables get their first values again. */
void code_reset(Session *session);
/* Unloads the modules of the processes that have gone. */
void code_drop_orphans(Session *session);
/* Call this when the program has gone; it restores the initial state. If the program launched nothing and one
 * of its modules could not be loaded, that failure becomes the session's error. */
void code_forget(Session *session);
/* Whether the allocation belongs to a module, and so outlives a reset. */
bool code_owns(const Session *session, const Allocation *allocation);
/* The kernel that the current request names, and the kernel that device code in `caller` refers to by an
 * address. Both give NULL if there is none. */
Function *code_requested_function(const Session *session);
const Function *code_function_at(const Session *session, const ExecModule *caller, uint64_t address);

/* Checks a launch against the device's limits. If it is refused, the result gets a warning with the
 * reason. */
CudaStatus launch_check(Session *session, const Function *function, const LaunchShape *shape);
/* Makes a launch that has passed launch_check; its command must be the next to be added. This takes ownership
 * of the parameters and fills in `kernel`. On a failure it sets the session's error and returns NULL. The
 * caller sets the launch's recorder. */
LiveLaunch *launch_new(Session *session, const Function *function, const LaunchShape *shape, Bytes parameters,
                       Kernel *kernel);
void launch_free(LiveLaunch *launch);

#endif
