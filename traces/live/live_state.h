/* For the live source's own files. */
#ifndef SMSIM_LIVE_LIVE_STATE_H
#define SMSIM_LIVE_LIVE_STATE_H

#include "traces/live/live_kernel.h"
#include "traces/live/spin_watch.h"
#include "traces/live/views.h"
#include "traces/live/wait_finder.h"

/* What the timed blocks of a cluster share. */
typedef struct {
    ExecLaunch *launch; /* their view; NULL until one has started */
    uint32_t users;     /* its blocks, and the reader until the next cluster begins */
} LiveCluster;

typedef struct {
    KernelReader reader;
    const Kernel *kernel;
    const LiveLaunch *source;
    ExecDevice *device;
    ExecLaunch *launch;
    Views *views; /* NULL if the blocks use the launch and the device themselves */
    uint64_t next_block;
    LiveCluster *latest_cluster;
    KernelWriter *writer;
    KernelWaits waits;
    WatchedLaunch *watched;
} LiveReader;

typedef struct LiveBlock LiveBlock;

typedef struct {
    WarpStream stream;
    ExecWarp *exec; /* NULL while its block has none */
    LiveBlock *block;
    uint64_t *buffer; /* for the steps that it has executed ahead; NULL while `words` has held them all */
    const InstrPace *paces;
    uint8_t timed_kinds; /* of instruction; see pacing.h */
    const SmsimStatus *fault;
    WarpWriter *writer;
    WaitFinder *finder;
    LiveBlock *watched_block; /* its own, if anything else looks at its steps */
    uint32_t instruction_count;
    uint64_t words[STEP_MAX_WORDS];
} LiveWarp;

struct LiveBlock {
    TraceBlock block;
    LiveReader *reader;
    /* A timed block outside a cluster has this only from its first instruction to its last, so the thread of
     * its SM makes it, and uses the same memory again while that is in the cache. */
    ExecBlock *exec;
    LiveCluster *cluster;
    bool has_started;
    uint32_t streams_left;
    BlockWriter *writer;
    Map shared_signals;
    WatchedBlock watched;
    SpinWatch *spin;
    LiveWarp warps[];
};

/* Makes block->exec if there is none yet, and has its warps run on `launch`. */
void live_block_start(LiveBlock *block, ExecLaunch *launch);
/* For a timed block whose warps will execute no more: lands its copies, and frees what it can. */
void live_block_stop(LiveBlock *block);

#endif
