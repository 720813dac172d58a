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

/* Checks that file_write_whole could write `path`, and would not overwrite `input`. Call it before a long
 * run, so that the result is not lost at the end. */
bool file_check_writable(const char *path, const char *input, SmsimError *error);
/* Replaces the file atomically: afterwards it holds either all the data or what it held before. */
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
/* Writes a file in a temporary folder. An error's remedy mentions TMPDIR. */
bool temporary_file_write(const char *path, const Bytes *content, SmsimError *error);
/* Some tools do not report a full disk, and just leave a short file. This detects that by trying to append to
 * the tool's output, which it then restores. */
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
