#ifndef SMSIM_RUN_H
#define SMSIM_RUN_H

#include "sim/cuda/device/session.h"
#include "sim/engine/engine.h"
#include "traces/input/input_kind.h"

typedef struct {
    InputKind kind;
    uint32_t sm_version;       /* 0 for a program, which gets code for whichever GPU it runs on */
    Config config;             /* that a run would use */
    Observations observations; /* of a recording */
} InputFacts;

/* Checks the input and the options as a run does, and stops there. */
bool run_inspect(const char *input, const SmsimOptions *options, InputFacts *facts, SmsimError *error);

/* smsim_run, for callers that also want the event stream or another window length. */
SmsimResult *run_with_probe(const char *input, const SmsimOptions *options, Probe probe, SmsimError *error);
/* The same for a program that is run several times. */
SmsimResult *run_repeatedly(const char *input, const SmsimOptions *options, const Repeat *repeat, Probe probe,
                            SmsimError *error);
/* Where standard input stands now, for a Repeat. */
int64_t run_input_offset(void);
/* Sets the error for a program that cannot be given its input a second time, and returns false. */
bool run_refuse_spent_input(const char *input, const char *purpose, SmsimError *error);
/* Readies a trace whose kernels may have to be executed again on this GPU. Call reruns_free afterwards. */
void run_attach_reruns(Workload *workload, const Config *config);
/* Fails if a signal ended the program. */
bool run_check_program_ended(const SmsimResult *result, SmsimError *error);

typedef struct {
    bool has_read_input;
    bool was_stopped; /* by a deadlock or by --max-cycles */
    size_t captured_launches;
} RecordingEnd;

/* As smsim_trace. */
bool run_trace(const char *input, const SmsimOptions *options, const char *output, SmsimRecording *recording,
               SmsimError *error);
/* The same for a program that may be run several times. */
bool run_record(const char *input, const SmsimOptions *options, const Repeat *repeat, const char *output,
                SmsimRecording *recording, RecordingEnd *ending, SmsimError *error);

#endif
