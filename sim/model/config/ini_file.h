/* The entries of one INI file, from disk or from memory. */
#ifndef SMSIM_CONFIG_INI_FILE_H
#define SMSIM_CONFIG_INI_FILE_H

#include "base/error.h"

typedef struct {
    char *key; /* "section.name"; a name that has a dot already stands alone */
    char *section;
    char *value;
    char *comment;
    uint64_t line;
} IniEntry;

typedef struct {
    IniEntry *entries;
    size_t count;
    size_t capacity;
} IniFile;

/* Reads `text` or, if that is NULL, the file at `path`. Free the result whatever this returns. */
bool ini_file_read(IniFile *file, const char *path, const char *text, SmsimError *error);
void ini_file_free(IniFile *file);

#endif
