/* Seeing whether a run has started threads. */
#ifndef SMSIM_TESTS_HOST_THREADS_H
#define SMSIM_TESTS_HOST_THREADS_H

#include "base/numeric.h"
#include "smsim.h"

#include <dirent.h>

static inline size_t count_threads(void)
{
    size_t count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* A progress callback. `most` points to a size_t. */
static inline bool note_threads(void *most, const SmsimProgress *progress)
{
    (void)progress;
    *(size_t *)most = max_u64(*(size_t *)most, count_threads());
    return true;
}

#endif
