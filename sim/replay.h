/* An input that is simulated many times, each time with the result that a run of its own would give.
 *
 * Programs and Accel-Sim's text are turned into a native trace first. A program is run again wherever that
 * recording does not hold: if it depends on timing, or has read something of the GPU that is now otherwise.
 */
#ifndef SMSIM_REPLAY_H
#define SMSIM_REPLAY_H

#include "sim/run.h"

typedef struct {
    char *path;
    Observations observations;
} Recording;

struct SmsimTrace {
    char *input;
    char *path;   /* what a replay reads; NULL for a program that is sampled, or could not be recorded */
    char *folder; /* to remove with it; may be NULL */
    SmsimOptions reading;
    Warnings warnings;    /* of the recording */
    SmsimOptions running; /* what it was recorded with, with texts of its own */

    /* The rest is for a program. */
    bool is_program;
    bool is_source;
    uint32_t sm_version;
    char *built;
    int64_t input_offset;
    bool has_spent_input; /* it has read from a pipe or a terminal */
    bool only_replays;
    bool needs_only_steps;
    Recording *recordings; /* the first is at `path` */
    size_t recording_count;
};

typedef struct {
    /* If set, recordings go there and stay, for machines that cannot run the program. Those that are there
     * are used. */
    const char *path;
    /* A deadlock or --max-cycles on this GPU does not fail it, as other GPUs may differ. */
    bool tolerates_stops;
    /* It is simulated only on GPUs of its own generation, where the program itself can run again. */
    bool keeps_generation;
} ReplaySetup;

SmsimTrace *replay_open(const char *input, const SmsimOptions *options, ReplaySetup setup, SmsimError *error);
/* With a path: records the program on options->config too, unless a recording holds there. */
bool replay_prepare(SmsimTrace *trace, const SmsimOptions *options, SmsimError *error);
/* Fails if the program cannot be given its input a second time. */
bool replay_check_repeatable(const SmsimTrace *trace, SmsimError *error);
/* Whether the program itself runs, rather than a recording. */
bool replay_runs_program(const SmsimTrace *trace, const Config *config);
SmsimResult *replay_with_probe(const SmsimTrace *trace, const SmsimOptions *options, Probe probe,
                               SmsimError *error);

#endif
