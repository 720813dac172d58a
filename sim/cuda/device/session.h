/* A simulated program's run: it serves the program's requests, and feeds the model the commands that they
 * make. */
#ifndef SMSIM_CUDA_SESSION_H
#define SMSIM_CUDA_SESSION_H

#include "sim/model/config/config.h"
#include "traces/native/writer.h"

typedef struct Session Session;

/* For a program that is run several times. */
typedef struct {
    const char *built;    /* the program that a .cu file has been compiled to; may be NULL */
    bool is_again;        /* a later run: output is discarded, input starts at `input_offset` */
    int64_t input_offset; /* -1 if standard input is not a file */
    /* The recording is only replayed, so it need not store what executing a kernel again takes. */
    bool needs_only_steps;
} Repeat;

typedef struct {
    const char *input; /* a program or a .cu file */
    bool is_source;
    const Repeat *repeat; /* may be NULL */
    const SmsimOptions *options;
    const Config *config;
    Workload *workload;
    TraceWriter *writer; /* may be NULL. With one, only kernels whose path can depend on timing are timed */
    SmsimError *error;
} SessionSetup;

/* Compiles the input if need be, starts the program, and sets workload->feed. Returns NULL on failure. */
Session *session_start(SessionSetup setup);
/* Whether the program has read from its standard input. */
bool session_has_read_input(const Session *session);
/* Call this after the model has stopped. It ends the program, and returns its exit code. A fault, or a
 * program that never used CUDA, sets the error. */
int session_end(Session *session, bool *faulted);

#endif
