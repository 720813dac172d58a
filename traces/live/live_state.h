/* For the live source's own files. */
#ifndef SMSIM_LIVE_LIVE_STATE_H
#define SMSIM_LIVE_LIVE_STATE_H

#include "traces/live/live_kernel.h"
#include "traces/live/spin_watch.h"
#include "traces/live/wait_finder.h"

typedef struct {
    KernelReader reader;
    const Kernel *kernel;
    const LiveLaunch *source;
    ExecDevice *device;
    ExecLaunch *launch;
    uint64_t next_block;
    KernelWriter *writer;
    KernelWaits waits;
    WatchedLaunch *watched;
    Footprint *footprint;
    uint64_t *global_sectors; /* if set, turns count them here */
} LiveReader;

typedef struct LiveBlock LiveBlock;

typedef struct {
    WarpStream stream;
    ExecWarp *exec;
    const SmsimStatus *fault;
    WarpWriter *writer;
    WaitFinder *finder;
    LiveBlock *watched_block; /* its own, if anything else looks at its steps */
    uint32_t instruction_count;
    uint64_t untimed_steps;
    uint64_t words[STEP_MAX_WORDS];
} LiveWarp;

struct LiveBlock {
    TraceBlock block;
    LiveReader *reader;
    ExecBlock *exec;
    BlockWriter *writer;
    Map shared_signals;
    WatchedBlock watched;
    SpinWatch *spin;
    LiveWarp warps[];
};

#endif
