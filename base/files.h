#ifndef SMSIM_BASE_FILES_H
#define SMSIM_BASE_FILES_H

#include "base/bytes.h"
#include "base/error.h"

#include <stdio.h>

bool path_exists(const char *path);
bool path_is_folder(const char *path);
const char *path_base_name(const char *path);
/* `name` taken relative to the folder that holds `file`. The caller frees it. */
char *path_beside(const char *file, const char *name);

/* Finds, before a long run, what would stop file_write_whole or make it destroy `input`. */
bool file_check_writable(const char *path, const char *input, SmsimError *error);
/* Leaves either all the data or whatever was there before. */
bool file_write_whole(const char *path, const void *data, size_t size, SmsimError *error);
/* The caller frees content->data. */
bool file_read_whole(const char *path, Bytes *content, SmsimError *error);

/* A file that takes its name only when it is complete. */
typedef struct {
    FILE *stream;
    const char *path;
    char *target;
    char *temporary_name; /* NULL for a pipe or a device, which cannot be replaced */
    bool is_linked;
} DraftFile;

/* `path` must outlive the draft. Discard the draft whatever these return. */
bool draft_open(DraftFile *draft, const char *path, SmsimError *error);
bool draft_write(DraftFile *draft, const void *data, size_t size, SmsimError *error);
bool draft_commit(DraftFile *draft, SmsimError *error);
void draft_discard(DraftFile *draft);

/* A new folder in $TMPDIR, as an absolute path; NULL on failure. Removing it also frees the path. */
char *temporary_folder_make(SmsimError *error);
void temporary_folder_remove(char *folder);
/* For files in such a folder; their errors point to TMPDIR. */
bool temporary_file_write(const char *path, const Bytes *content, SmsimError *error);
/* Fails if the file could not have been any longer, which is all that shows that a tool ran out of room. */
bool temporary_file_check_room(const char *path, SmsimError *error);

/* A file in $TMPDIR that is made on the first write and has no name, so nothing is left behind. */
typedef struct {
    int descriptor;
    bool open;
} ScratchFile;

bool scratch_write(ScratchFile *file, uint64_t offset, const void *data, size_t size, SmsimError *error);
bool scratch_read(const ScratchFile *file, uint64_t offset, void *data, size_t size, SmsimError *error);
void scratch_close(ScratchFile *file);

#endif
