/* The text of a file in UTF-8, without its byte-order mark. The file may be compressed. */
#ifndef SMSIM_BASE_TEXT_SOURCE_H
#define SMSIM_BASE_TEXT_SOURCE_H

#include "base/error.h"

typedef struct TextSource TextSource;

/* `path` must outlive the source. */
TextSource *text_source_open(const char *path, SmsimError *error);
/* *count is 0 only at the end. */
bool text_source_read(TextSource *source, char *out, size_t capacity, size_t *count, SmsimError *error);
void text_source_close(TextSource *source);

#endif
