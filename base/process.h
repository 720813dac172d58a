/* Running other programs, never through a shell. */
#ifndef SMSIM_BASE_PROCESS_H
#define SMSIM_BASE_PROCESS_H

#include "base/bytes.h"

#include <signal.h>

/* Runs the command `words`, which ends with NULL, and waits for it. It runs in `folder`, or in the current
 * folder if that is NULL. *messages gets its standard error, and its standard output too if `output` is NULL.
 * Returns whether it succeeded. The caller frees *messages. */
bool process_run(const char *const *words, const char *folder, Bytes *output, char **messages);

/* Like process_run, but calls `must_stop` several times a second with the messages so far, and kills the
 * program if that returns true. */
bool process_run_until(const char *const *words, bool (*must_stop)(void *context, const Bytes *messages),
                       void *context, char **messages);

/* A wait status as a shell reports it: 128 + N for signal N. */
int process_exit_code(int wait_status);

/* Finds a program in $PATH, passing over the first `skipped` matches. NULL if there is none. The caller frees
 * the path. */
char *process_find_in_path(const char *name, size_t skipped);

/* Whether an exit code is 128 + N for a signal N. exit(-1) gives 255, which is not. */
static inline bool exit_code_is_signal(int code)
{
    return code > 128 && code < 128 + NSIG;
}

#endif
