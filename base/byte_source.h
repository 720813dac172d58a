/* The bytes of a plain, gzip or xz file. The content picks the decoder, whatever the name says. */
#ifndef SMSIM_BASE_BYTE_SOURCE_H
#define SMSIM_BASE_BYTE_SOURCE_H

#include "base/error.h"

typedef struct ByteSource ByteSource;

/* `path` must outlive the source. */
ByteSource *byte_source_open(const char *path, SmsimError *error);
/* Fills `out` unless the file ends first; *count is 0 at the end. */
bool byte_source_read(ByteSource *source, char *out, size_t capacity, size_t *count, SmsimError *error);
void byte_source_close(ByteSource *source);

#endif
