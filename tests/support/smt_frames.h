/* Takes an .smt file apart, and seals it again once its frames have been changed, so that the changes get
 * past the checksums. */
#ifndef SMSIM_TESTS_SMT_FRAMES_H
#define SMSIM_TESTS_SMT_FRAMES_H

#include "traces/native/format.h"

enum { MAX_SMT_FRAMES = 64 };

typedef struct {
    Bytes contents[MAX_SMT_FRAMES]; /* in the file's order, so the index is the last */
    Extent extents[MAX_SMT_FRAMES]; /* in the original file */
    size_t count;
    uint32_t version;
} SmtFrames;

/* Stops at the first frame that it cannot unpack. */
SmtFrames smt_frames_split(const uint8_t *file, size_t size);
/* Frees the frames. The caller frees the file's data. */
Bytes smt_frames_seal(SmtFrames *frames);

#endif
