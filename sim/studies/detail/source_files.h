/* Finding the source files that a program or a trace names. */
#ifndef SMSIM_DETAIL_SOURCE_FILES_H
#define SMSIM_DETAIL_SOURCE_FILES_H

#include <stddef.h>

/* A trace keeps only a file's name, so the file is looked for in these places. */
typedef struct {
    const char *const *named; /* files or folders */
    size_t named_count;
    const char *input;
} SourcePlaces;

/* NULL if it is in none of them. The caller frees it. */
char *source_file_find(const char *path, const SourcePlaces *places);

#endif
