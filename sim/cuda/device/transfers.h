/* Copies, fills and migrations, and the device's limits. */
#ifndef SMSIM_CUDA_DEVICE_TRANSFERS_H
#define SMSIM_CUDA_DEVICE_TRANSFERS_H

#include "isa/exec/device_memory.h"
#include "sim/cuda/device/session.h"
#include "traces/transfer.h"

/* cudaLimit */
enum {
    STACK_LIMIT,
    PRINTF_LIMIT,
    HEAP_LIMIT,
    SYNC_DEPTH_LIMIT,
    PENDING_LAUNCH_LIMIT,
    L2_FETCH_LIMIT,
    PERSISTING_L2_LIMIT,
    LIMIT_KINDS
};
enum { DEFAULT_BLOCK_SHARED_BYTES = 48 * 1024 };

typedef struct AdvisedMemory AdvisedMemory;

typedef struct {
    uint64_t limits[LIMIT_KINDS];
    Transfer *notes; /* not yet sent to the model */
    size_t note_count;
    size_t note_capacity;
    bool has_sent_notes;
    bool model_must_forget; /* the model must drop what earlier notes told it */
    AdvisedMemory *advised;
    size_t advised_count;
    size_t advised_capacity;
} TransferState;

/* At the start, for cudaDeviceReset, and when the program has gone. */
void transfers_reset(Session *session);
/* The part of transfers_reset that drops the notes and the advice. */
void transfers_forget_memory(Session *session);

/* Queues a note for the model. It is sent just before the next command, so a note alone does not make the GPU
 * busy. */
void transfers_note(Session *session, Transfer note);
/* Call these for each allocation that a kernel can reach, once it is made and before it is released. They
 * ignore all but pinned and managed memory. */
void transfers_note_allocation(Session *session, const Allocation *allocation);
void transfers_note_release(Session *session, const Allocation *allocation);
/* Turns the queued notes into commands. session_add calls this first, and this calls session_add in turn. */
void transfers_send_notes(Session *session);

/* Drops the advice of the managed allocations that start in this range. */
void advice_forget(Session *session, uint64_t start, uint64_t end);

#endif
