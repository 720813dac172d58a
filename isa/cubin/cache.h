/* What NVIDIA's tools made of an input, kept by the input's content. Entries may be deleted at any time. */
#ifndef SMSIM_CUBIN_CACHE_H
#define SMSIM_CUBIN_CACHE_H

#include "base/bytes.h"

/* Stands for an input in the names of its entries. */
typedef struct {
    char text[48];
} CacheKey;

CacheKey cache_key(const Bytes *input);
/* Where the entry is or would be; NULL if there is no usable cache folder. The caller frees it. */
char *cache_path(const Bytes *input, const char *kind);
/* The same for what depends on the tools' releases, as toolkit_fingerprint gives them. Where the machine has
 * none of those tools, any release's entry serves. */
char *cache_path_by_tools(const Bytes *input, const char *kind, uint32_t tools);
/* The same for a large input with many entries, whose key is worked out once. */
char *cache_path_by_key(const CacheKey *key, const char *kind, uint32_t tools);
/* False, with no content, if the entry is absent or damaged. The caller frees content->data. */
bool cache_load(const char *path, Bytes *content);
/* A failure to store is no error: the work is done again next time. */
void cache_store(const char *path, const Bytes *content);

#endif
