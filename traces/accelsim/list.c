/* Kernel lists, and finding the list or the traces in a folder. */
#include "base/alloc.h"
#include "base/files.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "traces/accelsim/accelsim.h"

#include <dirent.h>
#include <errno.h>

static const char *const compression_suffixes[] = {"", ".xz", ".gz"};

static size_t length_without_compression(const char *name)
{
    return strlen(name) - (ends_with(name, ".xz") || ends_with(name, ".gz") ? 3 : 0);
}

static bool has_extension(const char *name, const char *extension)
{
    size_t length = length_without_compression(name);
    return length >= strlen(extension) && starts_with(name + length - strlen(extension), extension);
}

static bool names_a_trace(const char *line)
{
    return strstr(line, ".trace") && !starts_with(line, "//");
}

bool accelsim_is_list_line(const char *line)
{
    return starts_with_any_case(line, "Memcpy") || names_a_trace(line);
}

static bool add_copy(Workload *workload, LineReader *lines, SmsimError *error)
{
    char *rest = lines->line;
    strsep(&rest, ",");
    char *address = strsep(&rest, ",");
    /* It waits for every earlier kernel, as cudaMemcpy does. */
    Command copy = {.kind = COMMAND_COPY_TO_DEVICE, .ordering = ORDER_ALL, .host_waits = true};
    if (!rest || !text_to_u64(text_trim(address), &copy.address) ||
        !text_to_u64(text_trim(rest), &copy.bytes))
        return bad_input(error, lines->place, "Write it as MemcpyHtoD,0x7f0000000000,4096.",
                         "the copy needs an address and a number of bytes");
    workload_add(workload, copy);
    return workload_check_size(workload, lines->place, error);
}

/* Traces get compressed or unpacked after their list is written, so any of the suffixes will do. */
static char *find_listed_file(const char *list_path, const char *name)
{
    char *path = path_beside(list_path, name);
    if (path_exists(path))
        return path;
    char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(compression_suffixes) && !found; i++) {
        found = text_format("%.*s%s", (int)length_without_compression(path), path, compression_suffixes[i]);
        if (!path_exists(found)) {
            free(found);
            found = NULL;
        }
    }
    free(path);
    return found;
}

static bool add_listed_trace(Workload *workload, LineReader *lines, SmsimError *error)
{
    char *name = text_unquote(lines->line);
    for (char *slash = strchr(name, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    char *path = find_listed_file(lines->place.name, name);
    if (!path)
        return bad_input(error, lines->place, "Put the trace beside the list, or correct its name there.",
                         "cannot find '%s', plain or compressed", name);
    bool added = accelsim_add_trace(workload, path, error);
    free(path);
    return added && workload_check_size(workload, lines->place, error);
}

bool accelsim_add_list(Workload *workload, const char *path, SmsimError *error)
{
    LineReader lines;
    bool ok = line_reader_open(&lines, path, error);
    while (ok && line_reader_next(&lines)) {
        line_reader_plain_punctuation(&lines);
        const char *line = lines.line;
        if (starts_with_any_case(line, "MemcpyHtoD"))
            ok = add_copy(workload, &lines, error);
        else if (line[0] == '#' || line[0] == '\0' || starts_with_any_case(line, "Memcpy"))
            continue;
        else if (starts_with_any_case(line, "kernel") || names_a_trace(line))
            ok = add_listed_trace(workload, &lines, error);
        else
            warnings_add(&workload->warnings, lines.place, "skipped '%.60s': neither a trace nor a copy",
                         line);
    }
    line_reader_close(&lines);
    return ok && !lines.failed;
}

static bool is_grouped_list(const char *name)
{
    return starts_with(name, "kernelslist") && ends_with(name, ".g");
}

static bool is_raw_list(const char *name)
{
    return starts_with(name, "kernelslist") && !strchr(name, '.');
}

static bool is_grouped_trace(const char *name)
{
    return name[0] != '.' && (has_extension(name, ".traceg") || has_extension(name, ".tracez"));
}

static bool is_raw_trace(const char *name)
{
    return name[0] != '.' && has_extension(name, ".trace");
}

typedef struct {
    const char *path;
    struct dirent **entries;
    size_t count;
} Folder;

typedef struct {
    bool (*matches)(const char *name);
    bool is_list;
} FileKind;

static bool add_files_of_kind(Workload *workload, const Folder *folder, FileKind kind, size_t *found,
                              SmsimError *error)
{
    const char *previous = NULL;
    for (size_t i = 0; i < folder->count; i++) {
        const char *name = folder->entries[i]->d_name;
        /* A trace that is there in several forms runs once. */
        if (!kind.matches(name) ||
            (previous && !kind.is_list && strncmp(name, previous, length_without_compression(name) - 1) == 0))
            continue;
        if (previous && kind.is_list)
            return bad_input(error, place_of(folder->path),
                             "Name the list that you want instead of the folder.",
                             "the folder has more than one kernel list: %s and %s", previous, name);
        previous = name;
        (*found)++;
        char *path = text_format("%s%s%s", folder->path, ends_with(folder->path, "/") ? "" : "/", name);
        bool added = kind.is_list ? accelsim_add_list(workload, path, error)
                                  : accelsim_add_trace(workload, path, error);
        free(path);
        if (!added)
            return false;
    }
    return true;
}

static bool add_folder_contents(Workload *workload, const char *path, size_t *found, SmsimError *error)
{
    static const FileKind preferred[] = {
        {is_grouped_list, true}, {is_raw_list, true}, {is_grouped_trace, false}, {is_raw_trace, false}};
    Folder folder = {.path = path};
    int count = scandir(path, &folder.entries, NULL, versionsort);
    if (count < 0)
        return bad_input(error, place_of(path), "Check the folder's permissions.", "cannot read: %s",
                         strerror(errno));
    folder.count = (size_t)count;
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(preferred) && ok && *found == 0; i++)
        ok = add_files_of_kind(workload, &folder, preferred[i], found, error);
    for (size_t i = 0; i < folder.count; i++)
        free(folder.entries[i]);
    free(folder.entries);
    return ok;
}

bool accelsim_add_folder(Workload *workload, const char *path, SmsimError *error)
{
    size_t found = 0;
    char *tracer_folder = text_format("%s/traces", path); /* where the tracer writes */
    bool ok = add_folder_contents(workload, path, &found, error) &&
              (found || !path_is_folder(tracer_folder) ||
               add_folder_contents(workload, tracer_folder, &found, error));
    free(tracer_folder);
    return ok && (found || bad_input(error, place_of(path),
                                     "Name the folder that holds kernelslist.g or the kernel-N.traceg files.",
                                     "the folder has no kernel list and no traces"));
}
