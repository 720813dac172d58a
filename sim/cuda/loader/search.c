#include "sim/cuda/loader/search.h"

#include "sim/cuda/loader/answers.h"
#include "sim/cuda/loader/hollow_libraries.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

typedef struct {
    const KnownLibrary *library; /* NULL unless the search is for one of NVIDIA's libraries */
    char name[NAME_MAX + 1];
    char version[NAME_MAX + 1]; /* the symbol version that the requester needs */
    bool is_linked;             /* as opposed to being given to dlopen */
    bool is_replaced;
    char replacement[PATH_MAX];
    Hollow *hollow;
} Search;

static Search search;
static const char *toolkits = "";
static unsigned runtime_release = DEFAULT_RELEASE; /* of the latest runtime that was asked for by number */

void search_init(const char *toolkit_folders)
{
    toolkits = toolkit_folders;
}

/* The descriptor stays open. If its number were reused, the loader would take another file for this one. */
static const char *replace_with_descriptor(int descriptor, bool is_written)
{
    if (!is_written) {
        close(descriptor);
        return NULL;
    }
    snprintf(search.replacement, sizeof search.replacement, "/proc/self/fd/%d", descriptor);
    search.is_replaced = true;
    return search.replacement;
}

/* Loads a copy, for a stand-in that is asked for under another name. The loader might reuse a loaded
 * file without noting the new name, and then fail to check symbol versions against that name. */
static const char *replace_with_copy(const char *path)
{
    int original = open(path, O_RDONLY | O_CLOEXEC), copy = memfd_create(search.name, MFD_CLOEXEC);
    ssize_t count;
    while ((count = sendfile(copy, original, NULL, INT_MAX)) > 0)
        continue;
    close(original);
    return replace_with_descriptor(copy, count == 0);
}

static const char *replace_with_hollow(const char *soname, const char *installed)
{
    int descriptor = memfd_create(soname, MFD_CLOEXEC);
    answers_note_library(soname, installed);
    search.hollow = hollow_make(
        (HollowRequest){search.library, soname, search.version[0] ? search.version : soname, installed},
        descriptor);
    return replace_with_descriptor(descriptor, search.hollow);
}

static const char *replace(const char *soname, const char *installed)
{
    unsigned release = file_release(soname) ? file_release(soname) : runtime_release;
    char *path = stand_in_path(search.library, release);
    if (!path)
        return replace_with_hollow(search.is_linked ? search.name : soname, installed);
    if (search.library == &known_libraries[LIBRARY_RUNTIME])
        runtime_release = release;
    snprintf(search.replacement, sizeof search.replacement, "%s", path);
    free(path);
    search.is_replaced = true;
    return search.version[0] && strcmp(basename(search.replacement), search.name) != 0
               ? replace_with_copy(search.replacement)
               : search.replacement;
}

static const char *find_in_toolkits(const char *otherwise)
{
    for (const char *folder = toolkits; *folder; folder += *folder == ':') {
        size_t length = strcspn(folder, ":");
        snprintf(search.replacement, sizeof search.replacement, "%.*s/%s", (int)length, folder, search.name);
        if ((search.is_replaced = access(search.replacement, R_OK) == 0))
            return search.replacement;
        folder += length;
    }
    return otherwise;
}

/* The loader's own search goes on, in case the real library is installed. Only that file can tell which
 * release an unversioned name means, and which names dlsym may ask for. */
const char *search_try(const char *path, bool is_system_folder)
{
    if (!search.library || search.is_replaced)
        return path;
    if (search.library->treatment == NEEDS_NO_GPU)
        return is_system_folder && access(path, R_OK) != 0 ? find_in_toolkits(path) : path;
    Image image;
    if (!image_open(&image, path))
        return is_system_folder &&
                       (search.is_linked || (search.library->stand_in && !file_release(search.name)))
                   ? replace(search.name, NULL)
                   : path;
    const char *soname = image_soname(&image), *found = replace(soname ? soname : search.name, path);
    image_close(&image);
    return found;
}

static void read_request(const char *name, const struct link_map *requester)
{
    Image image;
    snprintf(search.name, sizeof search.name, "%s", basename(name));
    if (!image_open_loaded(&image, requester))
        return;
    search.is_linked = image_needs(&image, name);
    const char *version = image_version_needed(&image, name).name;
    snprintf(search.version, sizeof search.version, "%s", version ? version : "");
    image_close(&image);
}

const char *search_begin(const char *name, const struct link_map *requester)
{
    search = (Search){.library = known_library_of_file(name)};
    if (!search.library)
        return name;
    read_request(name, requester);
    Treatment treatment = search.library->treatment;
    unsigned release = file_release(name);
    if (treatment == HAS_STAND_IN || (treatment == HAS_STAND_IN_BY_RELEASE && has_stand_ins(release)))
        return replace(search.name, NULL);
    if (treatment == IS_HIDDEN && !search.is_linked)
        return NULL;
    return strchr(name, '/') ? search_try(name, false) : name;
}

bool search_end(const struct link_map *object)
{
    bool was_replaced = search.is_replaced;
    if (search.hollow)
        hollow_fill(search.hollow, object);
    search = (Search){0};
    return was_replaced;
}
