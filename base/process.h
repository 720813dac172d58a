/* Running other programs, never through a shell. */
#ifndef SMSIM_BASE_PROCESS_H
#define SMSIM_BASE_PROCESS_H

#include "base/bytes.h"

#include <signal.h>

/* Runs `words`, which ends with NULL, in `folder` or else here, and waits for it. Standard output is added to
 * `output` or else joins the messages. Returns whether it succeeded. The caller frees *messages. */
bool process_run(const char *const *words, const char *folder, Bytes *output, char **messages);

/* The same, but it asks `must_stop` several times a second, with the messages so far, and ends the program if
 * so. */
bool process_run_until(const char *const *words, bool (*must_stop)(void *context, const Bytes *messages),
                       void *context, char **messages);

/* A wait status as a shell reports it: 128 + N for signal N. */
int process_exit_code(int wait_status);

/* Returns NULL if there is none. The caller frees the path. */
char *process_find_in_path(const char *name, size_t skipped);

/* Whether an exit code is 128 + N for a signal N. exit(-1) gives 255, which is not. */
static inline bool exit_code_is_signal(int code)
{
    return code > 128 && code < 128 + NSIG;
}

#endif
