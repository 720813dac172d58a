/* Compiles a plug-in's source with the system's C compiler. */
#ifndef SMSIM_PLUGIN_BUILD_H
#define SMSIM_PLUGIN_BUILD_H

#include "base/bytes.h"
#include "base/error.h"

/* The library gets this uint64_t: a checksum of the source with its headers, but without its comments. */
#define SOURCE_CHECKSUM_SYMBOL "smsim_source_checksum"

/* Gives a shared library, from the cache if the source and all that it includes are unchanged. The caller
 * frees library->data. */
bool plugin_build(const char *path, Bytes *library, SmsimError *error);

typedef struct {
    const char *name; /* NULL after the last */
    const unsigned char *text;
} PublicHeader;

extern const PublicHeader public_headers[];

#endif
