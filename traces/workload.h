/* An input, opened: the copies, kernel launches and waits of a program, in order. */
#ifndef SMSIM_TRACES_WORKLOAD_H
#define SMSIM_TRACES_WORKLOAD_H

#include "base/findings.h"
#include "isa/cubin/cubin.h"
#include "traces/footprint.h"
#include "traces/observations.h"
#include "traces/selection.h"
#include "traces/transfer.h"

typedef enum {
    COMMAND_KERNEL,
    COMMAND_COPY_TO_DEVICE, /* of a trace that says no more of it; it fills L2, and takes no time */
    COMMAND_MARKER,         /* keeps its place in the order, and may take a graph's time */
    COMMAND_TRANSFER,
} CommandKind;

/* Which earlier commands must have finished, beside those of its list. */
typedef enum {
    ORDER_BLOCKING_STREAM, /* those of its stream and of stream 0; for stream 0, those of all blocking streams
                            */
    ORDER_OWN_STREAM,
    ORDER_ALL,
    ORDER_NONE, /* and no stream waits for it */
} Ordering;

/* How far the other command must have got. Only for a kernel are these three not one moment. */
typedef enum {
    DEPENDS_ON_FINISH,
    DEPENDS_ON_TRIGGER, /* every block has issued griddepcontrol.launch_dependents, or has ended */
    DEPENDS_ON_BLOCKS_STARTED,
    DEPENDENCY_KINDS
} DependencyKind;

typedef struct {
    size_t command; /* from 1 */
    DependencyKind kind;
} Dependency;

/* A benchmark loop asks for this much of a launch to be estimated, whatever the run's options are. */
typedef enum { ESTIMATION_BY_OPTIONS, ESTIMATION_AS_SAMPLE, ESTIMATION_AS_TIMING_ONLY } Estimation;

/* One of several inputs that share a GPU; see tenants.h. */
typedef struct {
    Workload *workload; /* its own */
    uint32_t first_sm;
    uint32_t sms;
    uint32_t number; /* the rest is set as it is added */
    size_t first_command;
    uint64_t address_base;
} Tenant;

typedef struct {
    const Tenant *tenant; /* NULL as a rule */
    CommandKind kind;
    Ordering ordering;
    uint64_t stream;
    const Dependency *dependencies;
    uint32_t dependency_count;
    int32_t priority;     /* lower is more urgent */
    bool is_programmatic; /* it waits only for the trigger of the command before it in its stream */
    bool in_graph;
    /* The kernel that launched it on the device, from 1, or 0. That one finishes only after it. */
    size_t parent;
    bool is_tail;         /* it waits for the parent's blocks, and for the children that are no tails */
    bool is_held;         /* until workload_release */
    bool host_waits;      /* every later command waits for it */
    bool untimed;         /* a kernel that the model takes as a marker */
    bool left_out;        /* and that is because --kernel or --launch did not choose it */
    bool starts_graph;    /* a marker that takes graph.launch_ns */
    bool tests_condition; /* one that takes graph.conditional_ns */
    Estimation estimation;
    Kernel kernel;
    Transfer transfer;
    uint64_t address;
    uint64_t bytes;
} Command;

/* Whether it is a kernel whose steps the model reads. */
static inline bool command_has_steps(const Command *command)
{
    return command->kind == COMMAND_KERNEL && !command->untimed && !command->kernel.stand_in;
}

/* A running program, which issues its commands as it goes. */
typedef struct Feed {
    /* Lets it run on. Returns false if it has ended, or on an error. This is called whenever the cycle is
     * due_cycle or later: straight after a finish, and otherwise once all that is ready has started. It is
     * also called for as long as the GPU is idle, with nothing running or ready. */
    bool (*extend)(struct Feed *feed, uint64_t cycle, bool is_idle);
    /* `command` counts from 0. A launch that is left out runs now. `footprint` may be NULL. */
    void (*finish)(struct Feed *feed, size_t command, uint64_t start_cycle, uint64_t cycle,
                   Footprint *footprint);
    /* Asked before warps that poll are called a deadlock. May be NULL. */
    bool (*may_add_work)(struct Feed *feed);
    const SmsimError *fault; /* its status is set once a kernel has faulted */
    uint64_t due_cycle;      /* extend and finish set it; UINT64_MAX for never */
} Feed;

/* Set together with the error, by whatever stops a run and leaves its result so far standing. */
typedef enum { STOP_NONE, STOP_CUT_SHORT, STOP_DEADLOCK, STOP_FAULT } Stop;

typedef struct Reruns Reruns;
typedef struct NativeFile NativeFile;
typedef struct {
    /* Gives the workload's sink the footprints that are stored with a command. */
    bool (*read_footprints)(Workload *workload, size_t command, SmsimError *error);
    void (*free)(NativeFile *file);
} NativeCalls;

struct Workload {
    Command **commands; /* each stays at its address */
    size_t count;
    size_t capacity;
    size_t *releases; /* held commands, from 0, in the order of their release */
    size_t release_count;
    size_t release_capacity;
    size_t kernel_count;                 /* to be timed */
    size_t name_bytes;                   /* of the kernels' names and paths */
    Feed *feed;                          /* NULL if all the commands are there */
    struct StandInTimer *stand_in_timer; /* may be NULL */
    bool records_waits;
    Stop stop;
    Observations observations;
    Footprint footprint;      /* of the launches that were left out since the last kernel or copy */
    size_t footprint_command; /* the latest of those */
    Warnings warnings;
    Findings findings;
    UnknownOpcodes unknown;
    /* Parsed steps beyond this many bytes wait in a temporary file. */
    size_t memory_budget_bytes;
    Selection selection;
    size_t chosen_end; /* no command from here on is a chosen kernel, so far */

    const Tenant *tenants;
    size_t tenant_count;

    SassListing listing;
    NativeFile *native;
    const NativeCalls *native_calls;
    Reruns *reruns; /* NULL unless some of its kernels are executed again */
    Cubin *cubins;  /* that add to an Accel-Sim trace */
    size_t cubin_count;
};

/* Free the workload whatever this returns. */
bool workload_init(Workload *workload, const SmsimOptions *options, SmsimError *error);
void workload_free(Workload *workload);

/* Copies the dependencies, and takes over the kernel's strings. A kernel that --kernel or
 * --launch leaves out becomes untimed, and so do its children. */
Command *workload_add(Workload *workload, Command command);
/* Lets a held command, counted from 1, start once these are met too. They may name later commands, if those
 * have been added. Does nothing to a command that is not held. */
void workload_release(Workload *workload, size_t command, const Dependency *dependencies, size_t count);

/* As kernel->open, but for the timing model alone: a trace's waits for mbarriers then take their time. */
KernelReader *workload_open_for_timing(Workload *workload, const Kernel *kernel, SmsimError *error);

/* Call this as each command's turn comes. Returns the footprint to add a running program's launch to if it is
 * left out and a chosen one may follow; that of a file is added here. Any other kernel or copy drains the
 * footprint. */
Footprint *workload_warm_for(Workload *workload, size_t command, SmsimError *error);

/* Whatever adds commands from a file calls this after each. */
bool workload_check_size(const Workload *workload, Place place, SmsimError *error);

/* Reads the whole input to find every unknown opcode, and sets `error` to the list. */
void workload_report_unknown_opcodes(Workload *workload, SmsimError *error);

#endif
