/* One launch from start to end: its source, its blocks in turn, and its result. */
#ifndef SMSIM_GPU_KERNEL_RUN_H
#define SMSIM_GPU_KERNEL_RUN_H

#include "base/heap.h"
#include "sim/model/sm/block.h"
#include "sim/model/stats/result.h"
#include "traces/workload.h"

/* See placeholders.h. */
typedef struct {
    uint64_t blocks; /* 0 if the launch's own are simulated */
    Cycle cycles;
    bool waits_for_room;
    Heap held; /* their SMs, by their ends */
} Placeholders;

typedef struct KernelRun {
    Launch launch;
    const Kernel *kernel;
    const Tenant *tenant; /* NULL unless the GPU is shared */
    Workload *source;     /* that its steps are read from */
    const GpuConfig *compiled_for;
    size_t command;
    uint32_t threads;
    KernelResult result;
    KernelReader *reader;
    Block *next_block; /* read, but not yet placed */
    Cluster *latest_cluster;
    bool *has_used_sm; /* while its source is open */
    uint64_t blocks_read;
    uint64_t blocks_in_flight;
    uint64_t blocks_to_trigger; /* of those in flight */
    bool gives_no_more;         /* set by a sampler: the launch ends with the blocks that have been read */
    bool all_blocks_read;
    bool is_early; /* a kernel that it depends on is still running */
    bool has_children;
    Cycle first_dispatch;
    Cycle last_store_done;
    uint64_t stores_queued;      /* in the memory system, and not yet answered */
    struct LaunchSample *sample; /* the sampler's own */
    /* What the blocks that were passed over would have taken. The launch spends that time after its last
     * block is sent: each block keeps its room so much longer, and no later launch is served before
     * `dispatch_end`. */
    Cycle skipped_cycles;
    Cycle dispatch_end;
    Placeholders placeholders;
    Cycle end; /* NEVER until its last block is done */
    struct KernelRun *next;
} KernelRun;

/* Looks ahead for an instruction that needs a unit which the GPU lacks. Reading a block checks that too. */
bool kernel_run_check_units(const KernelRun *run, const GpuConfig *config, SmsimError *error);

bool kernel_run_open(KernelRun *run, const GpuConfig *config, SmsimError *error);
/* Reads next_block. */
bool kernel_run_read_block(KernelRun *run, const GpuConfig *config, SmsimError *error);

/* Issued so far. No SM may be running. */
uint64_t kernel_run_instructions(const KernelRun *run);

/* Fills in the result and closes the source. No SM may still hold one of its blocks. */
void kernel_run_close(KernelRun *run, Cycle end, bool per_instruction, Warnings *warnings);

#endif
