/* A disk cache of the output of NVIDIA's tools, keyed by the content of their input. Entries may be deleted
 * at any time. */
#ifndef SMSIM_CUBIN_CACHE_H
#define SMSIM_CUBIN_CACHE_H

#include "base/bytes.h"

/* A hash of an input, as it appears in the names of its cache entries. */
typedef struct {
    char text[48];
} CacheKey;

CacheKey cache_key(const Bytes *input);
/* Where the entry is or would be; NULL if there is no usable cache folder. The caller frees it. */
char *cache_path(const Bytes *input, const char *kind);
/* Like cache_path, for output that depends on the tools' versions. `tools` comes from toolkit_fingerprint. If
 * it is 0, as the machine has no such tool, an entry from any version is accepted. */
char *cache_path_by_tools(const Bytes *input, const char *kind, uint32_t tools);
/* Like cache_path_by_tools, but takes the hash, so that a large input with many entries is hashed only
 * once. */
char *cache_path_by_key(const CacheKey *key, const char *kind, uint32_t tools);
/* False, with no content, if the entry is absent or damaged. The caller frees content->data. */
bool cache_load(const char *path, Bytes *content);
/* A failure to store is no error: the work is done again next time. */
void cache_store(const char *path, const Bytes *content);

#endif
