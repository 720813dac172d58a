#include "sim/studies/detail/source_files.h"

#include "base/files.h"
#include "base/text.h"

#include <strings.h>
#include <sys/stat.h>

/* A trace can name any file, and a report may be shared. So only source files are read into it. */
static bool is_source_file(const char *path)
{
    static const char *const endings[] = {".cu", ".cuh", ".h",   ".hpp", ".hh",  ".inl",
                                          ".c",  ".cc",  ".cpp", ".cxx", ".ptx", ".py"};
    const char *ending = strrchr(path, '.');
    struct stat status;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0)
            return stat(path, &status) == 0 && S_ISREG(status.st_mode);
    }
    return false;
}

/* Takes over `candidate`. */
static void offer(char **found, char *candidate, const char *name)
{
    if (!*found && strcmp(path_base_name(candidate), name) == 0 && is_source_file(candidate))
        *found = candidate;
    else
        free(candidate);
}

char *source_file_find(const char *path, const SourcePlaces *places)
{
    const char *name = path_base_name(path);
    char *found = NULL;
    for (size_t i = 0; i < places->named_count; i++) {
        offer(&found, copy_string(places->named[i]), name);
        offer(&found, text_format("%s/%s", places->named[i], name), name);
    }
    if (name != path)
        offer(&found, copy_string(path), name);
    offer(&found, path_beside(places->input, name), name);
    offer(&found, copy_string(name), name);
    return found;
}
