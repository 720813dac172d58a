/* For the reader's own files: one kernel of an .smt file being replayed. */
#ifndef SMSIM_NATIVE_KERNEL_READER_H
#define SMSIM_NATIVE_KERNEL_READER_H

#include "traces/block_store.h"
#include "traces/native/common_steps.h"
#include "traces/native/native_file.h"
#include "traces/native/step_codec.h"
#include "traces/native/waits.h"

#include <stdatomic.h>

enum { DECODED_WORDS = 32 + STEP_MAX_WORDS };

typedef struct {
    KernelReader reader;
    const Kernel *kernel;
    Workload *workload;
    SmsimError *error;
    BlockStore store;
    ShapeTable shapes;
    CommonSteps common;

    Bytes contents;
    ByteCursor frame_extents;
    Bytes frame;
    ByteCursor in;
    Bytes first_chunks; /* of the block that is being read */
    uint64_t blocks_left;
    uint32_t id[3];
    uint64_t anchor;

    WaitSites sites;
    Map global_signals;
    Map global_writers;
    _Atomic uint64_t progress_cycle; /* until when some warp is known to do more than wait */
    uint64_t committed_progress; /* the same at the last commit, where it does not depend on the threads */
    atomic_bool gave_up;
} NativeReader;

typedef struct NativeBlock NativeBlock;

typedef struct {
    WarpStream stream;
    NativeReader *reader;
    NativeBlock *block;
    WarpStream *later_chunks; /* NULL if it has one chunk or none */
    ByteCursor chunk;
    bool is_poll;
    StepCoder coder; /* from its predictions on, a warp is written before it is read */
    uint64_t words[DECODED_WORDS];

    /* The rest is for kernels with waits. */
    Signals signals;
    const WaitSite *site; /* of the poll in `words` */
    const Turn *turn;     /* that comes before that poll is made again; NULL once its wait is over */
    uint32_t turn_position;
    uint32_t failed_polls;
    uint64_t wait_start; /* the cycle of the first of those */
    bool skips_search;   /* it has found what it looks for, earlier than when it was recorded */
    bool extends_search;
    PollMark mark;
} NativeWarp;

/* Decodes one step. Returns false at the warp's end. */
bool native_decode_step(NativeWarp *warp, uint64_t *step);
/* Makes the warp's stream go round its waiting loops for as long as it must. */
void native_replay_waits(NativeWarp *warp, Map *shared_signals);
/* For KernelReader.commit. */
void native_commit_progress(KernelReader *base);

#endif
