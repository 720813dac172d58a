/* Starts a program with smsim's stand-ins in place of NVIDIA's libraries. */
#ifndef SMSIM_CUDA_PROGRAM_START_H
#define SMSIM_CUDA_PROGRAM_START_H

#include "base/error.h"

#include <dirent.h>
#include <sys/types.h>

typedef struct {
    bool is_repeat; /* these two are as in session.h's Repeat */
    int64_t input_offset;
    bool links_cuda; /* as in Linkage; program_start sets it */
    /* The stand-ins' folder. It is open only if the loader has to reach it through /proc. */
    DIR *runtime;
} ProgramStart;

/* Returns the process, or 0. Free `start` in either case, but not before the program has ended. */
pid_t program_start(ProgramStart *start, const char *path, const char *socket_name,
                    const SmsimOptions *options, SmsimError *error);
void program_start_free(ProgramStart *start);
/* Where the stand-ins are, or NULL. */
char *program_runtime_folder(const SmsimOptions *options);

#endif
