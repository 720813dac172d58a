/* NVIDIA's tools. A machine may have several toolkits, some of them incomplete, and no one of them handles
 * every generation, so each job goes to the first tool that can do it. */
#ifndef SMSIM_CUBIN_TOOLKIT_H
#define SMSIM_CUBIN_TOOLKIT_H

#include "base/bytes.h"
#include "base/error.h"

#define TOOL_TOO_OLD_FOR_PTX "Unsupported .version"

typedef struct {
    const char *tool;
    const char *const *arguments; /* ends with NULL */
    const char *folder;           /* to run in; may be NULL */
    Bytes *output;                /* for standard output; may be NULL */
    uint32_t sm_version;          /* the target that the tool must support; 0 for any */
    uint32_t preferred_release;   /* 12 or 13; 0 if either */
    bool only_first;              /* do not try another toolkit if the first one fails */
    const char *input;            /* the file that an error names */
    const char *remedy;
    /* May be NULL. Gets the messages of the tool that succeeded, or else of the first that failed; the caller
     * frees them. It stays NULL if no tool ran. */
    char **messages;
} ToolJob;

bool toolkit_run(const ToolJob *job, SmsimError *error);
/* A checksum of the versions of all installed copies of the tool that support this target, for use in cache
 * keys. 0 if there is no such copy. */
uint32_t toolkit_fingerprint(const char *tool, uint32_t sm_version);
/* A library of some toolkit, by a pattern for its file's name, passing over the first `skipped` matches. NULL
 * if there is none. The caller frees the path. */
char *toolkit_find_library(const char *name, size_t skipped);
/* A program of any release, from PATH or else from a toolkit. NULL if there is none. The caller frees the
 * path. */
char *toolkit_find_program(const char *name);
/* Has the Python environment that holds this program searched too. It sets a variable of the process's
 * environment, so it is for a main function. */
void toolkit_look_beside(const char *program);
/* The library folders of every toolkit, with colons between. The caller frees them. */
char *toolkit_library_path(void);

#endif
