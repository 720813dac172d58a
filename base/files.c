#include "base/files.h"

#include "base/alloc.h"
#include "base/input_limits.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_beside(const char *file, const char *name)
{
    int folder_length = name[0] == '/' ? 0 : (int)(path_base_name(file) - file);
    return text_format("%.*s%s", folder_length, file, name);
}

static bool cannot_write(const char *path, int reason, SmsimError *error)
{
    return bad_input(error, place_of(path), "Name a file in a folder that exists, is writable and has space.",
                     "cannot write: %s", strerror(reason));
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool file_check_writable(const char *path, const char *input, SmsimError *error)
{
    if (input && is_same_file(path, input))
        return bad_input(error, place_of(path), "Name another file for the result.", "this is the input");
    if (path_is_folder(path))
        return cannot_write(path, EISDIR, error);
    char *target = path_exists(path) ? copy_string(path) : path_beside(path, ".");
    int reason = access(target, W_OK) == 0 ? 0 : errno;
    free(target);
    return reason == 0 || cannot_write(path, reason, error);
}

static char *descriptor_path(int descriptor)
{
    return text_format("/proc/self/fd/%d", descriptor);
}

/* Opens a file with O_TMPFILE, which leaves nothing behind even if the process is killed. NULL if the file
 * system cannot do that. */
static FILE *open_unnamed(const char *target)
{
    char *folder = path_beside(target, ".");
    int descriptor = path_exists("/proc/self/fd") ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    free(folder);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

bool draft_open(DraftFile *draft, const char *path, SmsimError *error)
{
    *draft = (DraftFile){.path = path};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        draft->stream = fopen(path, "we");
        return draft->stream || cannot_write(path, errno, error);
    }
    char *resolved = realpath(path, NULL); /* replace a link's target, not the link */
    draft->target = resolved ? resolved : copy_string(path);
    draft->temporary_name = text_format("%s.%ld.part", draft->target, (long)getpid());
    draft->stream = open_unnamed(draft->target);
    draft->is_linked = !draft->stream;
    if (!draft->stream)
        draft->stream = fopen(draft->temporary_name, "we");
    return draft->stream || cannot_write(path, errno, error);
}

bool draft_write(DraftFile *draft, const void *data, size_t size, SmsimError *error)
{
    return size == 0 || fwrite(data, size, 1, draft->stream) == 1 || cannot_write(draft->path, errno, error);
}

bool draft_commit(DraftFile *draft, SmsimError *error)
{
    bool done = fflush(draft->stream) == 0;
    if (done && draft->temporary_name) {
        char *unnamed = descriptor_path(fileno(draft->stream));
        draft->is_linked = draft->is_linked ||
                           linkat(AT_FDCWD, unnamed, AT_FDCWD, draft->temporary_name, AT_SYMLINK_FOLLOW) == 0;
        done = draft->is_linked && fsync(fileno(draft->stream)) == 0 &&
               rename(draft->temporary_name, draft->target) == 0;
        free(unnamed);
    }
    return done || cannot_write(draft->path, errno, error);
}

void draft_discard(DraftFile *draft)
{
    if (draft->stream)
        fclose(draft->stream);
    if (draft->is_linked)
        unlink(draft->temporary_name);
    free(draft->temporary_name);
    free(draft->target);
    *draft = (DraftFile){0};
}

bool file_write_whole(const char *path, const void *data, size_t size, SmsimError *error)
{
    DraftFile draft;
    bool done = draft_open(&draft, path, error) && draft_write(&draft, data, size, error) &&
                draft_commit(&draft, error);
    draft_discard(&draft);
    return done;
}

bool file_read_whole(const char *path, Bytes *content, SmsimError *error)
{
    *content = (Bytes){0};
    FILE *file = fopen(path, "re");
    bool done = true;
    while (done && file && !feof(file) && !ferror(file)) {
        content->size += fread(bytes_room(content, BUFSIZ), 1, BUFSIZ, file);
        done = input_limit_check(MOST_WHOLE_FILE_BYTES, content->size, place_of(path), error);
    }
    if (!file || ferror(file))
        done = bad_input(error, place_of(path), "Check the path and its permissions.", "cannot read: %s",
                         strerror(errno));
    if (file)
        fclose(file);
    if (!done) {
        free(content->data);
        *content = (Bytes){0};
    }
    return done;
}

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] ? folder : "/tmp";
}

static bool scratch_failure(SmsimError *error)
{
    return run_failure(error, place_of(scratch_folder()), "Set TMPDIR to a writable folder with free space.",
                       "cannot use a temporary file: %s", strerror(errno));
}

char *temporary_folder_make(SmsimError *error)
{
    char *pattern = text_format("%s/smsim-XXXXXX", scratch_folder());
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!folder)
        scratch_failure(error);
    free(pattern);
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void temporary_folder_remove(char *folder)
{
    if (folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

/* Closes the file, which may be NULL. */
static bool write_and_close(FILE *file, const void *data, size_t size, SmsimError *error)
{
    bool written = file && (size == 0 || fwrite(data, size, 1, file) == 1);
    return (file && fclose(file) == 0 && written) || scratch_failure(error);
}

bool temporary_file_write(const char *path, const Bytes *content, SmsimError *error)
{
    return write_and_close(fopen(path, "we"), content->data, content->size, error);
}

bool temporary_file_check_room(const char *path, SmsimError *error)
{
    static const char block[BUFSIZ];
    struct stat status;
    return (stat(path, &status) == 0 && write_and_close(fopen(path, "ae"), block, sizeof block, error) &&
            truncate(path, status.st_size) == 0) ||
           scratch_failure(error);
}

bool scratch_write(ScratchFile *file, uint64_t offset, const void *data, size_t size, SmsimError *error)
{
    if (!file->open) {
        char *path = text_format("%s/smsim-XXXXXX", scratch_folder());
        file->descriptor = mkostemp(path, O_CLOEXEC);
        file->open = file->descriptor >= 0;
        if (file->open)
            unlink(path);
        free(path);
        if (!file->open)
            return scratch_failure(error);
    }
    errno = ENOSPC; /* a short write does not set errno */
    return pwrite(file->descriptor, data, size, (off_t)offset) == (ssize_t)size || scratch_failure(error);
}

bool scratch_read(const ScratchFile *file, uint64_t offset, void *data, size_t size, SmsimError *error)
{
    errno = EIO;
    return pread(file->descriptor, data, size, (off_t)offset) == (ssize_t)size || scratch_failure(error);
}

void scratch_close(ScratchFile *file)
{
    if (file->open)
        close(file->descriptor);
    file->open = false;
}
