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
    uint32_t sm_version;          /* that the tool must know; 0 if any will do */
    uint32_t preferred_release;   /* 12 or 13; 0 if either */
    bool only_first;              /* a failure is the input's fault, so no other toolkit need try */
    const char *input;            /* for the error */
    const char *remedy;
    /* May be NULL. Gets what the tool said that did the job, or else the first that failed; the caller frees
     * it. It stays NULL if no tool ran. */
    char **messages;
} ToolJob;

bool toolkit_run(const ToolJob *job, SmsimError *error);
/* A checksum of the releases of every copy of the tool that a job could go to, for the keys of a cache. 0 if
 * there is none. */
uint32_t toolkit_fingerprint(const char *tool, uint32_t sm_version);
/* The library folders of every toolkit, with colons between. The caller frees them. */
char *toolkit_library_path(void);

#endif
