/* A JSON result that is read back. Its launches are put aside, in $TMPDIR if they are many, and fetched one
 * at a time. */
#ifndef SMSIM_STATS_RESULT_FILE_H
#define SMSIM_STATS_RESULT_FILE_H

#include "base/files.h"
#include "base/json_file.h"

typedef struct {
    uint64_t name_checksum;
    double cycles;
    uint64_t offset; /* of its packed text */
    uint32_t packed_bytes;
    uint32_t text_bytes;
} StoredLaunch;

typedef struct {
    json_t *run; /* all but "kernels" */
    StoredLaunch *launches;
    size_t count;
    size_t capacity;
    ScratchFile scratch;
    uint64_t scratch_bytes;
    Bytes latest; /* the launches after those in the scratch file */
} ResultFile;

/* Refuses a file that is not the result of a run. Close it whatever this returns. */
bool result_file_open(ResultFile *file, const char *path, SmsimError *error);
/* NULL on failure. The caller frees it. */
json_t *result_file_launch(const ResultFile *file, size_t index, SmsimError *error);
void result_file_close(ResultFile *file);

#endif
