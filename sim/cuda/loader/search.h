/* Follows the dynamic loader's search for a library. A search for one of NVIDIA's is redirected to a stand-in
 * or a hollow library. The loader holds its lock throughout, so there is one search at a time. */
#ifndef SMSIM_CUDA_LOADER_SEARCH_H
#define SMSIM_CUDA_LOADER_SEARCH_H

#include <link.h>
#include <stdbool.h>

/* `toolkit_folders` is as in TOOLKIT_VARIABLE. */
void search_init(const char *toolkit_folders);
/* These two return the name that the loader should use, or NULL to make it skip this one. */
const char *search_begin(const char *name, const struct link_map *requester);
/* For each path that the loader is about to try. It tries the system's folders last. */
const char *search_try(const char *path, bool is_system_folder);
/* Call this once the object is mapped. Returns whether it is a replacement for the file that was searched
 * for. */
bool search_end(const struct link_map *object);

#endif
