#include "sim/plugin_files.h"

#include "base/checksum.h"
#include "base/files.h"
#include "isa/cubin/cache.h"
#include "sim/model/config/config.h"
#include "sim/plugin_build.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/stat.h>

static char *kept_path(const char *folder, size_t number)
{
    return text_format("%s/plugin-%zu.so", folder, number + 1);
}

/* The dynamic loader would crash on a file that is cut short. */
static bool check_library(const Bytes *library, Place place, SmsimError *error)
{
    ElfW(Ehdr) header;
    if (library->size < sizeof header || memcmp(library->data, ELFMAG, SELFMAG) != 0)
        return bad_input(error, place,
                         "End a C file's name with .c. Build other languages with `-shared -fPIC`.",
                         "a plug-in is a .c file or a shared library, and this is neither");
    memcpy(&header, library->data, sizeof header);
    return (header.e_shoff <= library->size &&
            (size_t)header.e_shnum * header.e_shentsize <= library->size - header.e_shoff) ||
           bad_input(error, place, "Build it again.", "the library is cut short, or is for another machine");
}

static bool read_library(const char *path, Bytes *library, SmsimError *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return bad_input(error, place_of(path), "Check the plug-in's path.", "cannot read it: %s",
                         strerror(errno));
    if (!S_ISREG(status.st_mode))
        return bad_input(error, place_of(path), "Name a .c or a .so file.", "this is not a file");
    return ends_with(path, ".c")
               ? plugin_build(path, library, error)
               : file_read_whole(path, library, error) && check_library(library, place_of(path), error);
}

static void *open_file(const char *file, Place place, SmsimError *error)
{
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle)
        return handle;
    const char *why = dlerror();
    why += starts_with(why, file) && starts_with(why + strlen(file), ": ") ? strlen(file) + strlen(": ") : 0;
    error_set(error, SMSIM_BAD_INPUT, place,
              "Build it for this machine with `cc -shared -fPIC`, and link all that it calls.",
              "cannot load it: %s", why);
    return NULL;
}

/* The copy is named by its content, and stays in the cache so that a debugger finds its symbols. */
static void *open_copy(const Bytes *library, Place place, SmsimError *error)
{
    char *entry = cache_path(library, "so");
    Bytes stored;
    if (!cache_load(entry, &stored))
        cache_store(entry, library);
    free(stored.data);
    void *handle = entry && path_exists(entry) ? dlopen(entry, RTLD_NOW | RTLD_LOCAL) : NULL;
    free(entry);
    char *folder = handle ? NULL : temporary_folder_make(error);
    if (!folder)
        return handle;
    char *copy = text_format("%s/plugin.so", folder);
    handle = temporary_file_write(copy, library, error) ? open_file(copy, place, error) : NULL;
    free(copy);
    temporary_folder_remove(folder);
    return handle;
}

/* A library is opened where it is, so that it finds those beside it. But the dynamic loader answers a path
 * that it knows with the old code, even if the file has been built again. */
static void *open_library(const char *file, const Bytes *library, Place place, SmsimError *error)
{
    char *path = text_format("%s%s", file[0] == '/' ? "" : "./", file);
    bool needs_copy = ends_with(file, ".c") || dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    void *handle = needs_copy ? open_copy(library, place, error) : open_file(path, place, error);
    free(path);
    return handle;
}

/* `file` is `path`, or a kept copy of it. The caller frees library->data, whatever this returns. */
static bool load(Plugin *plugin, const char *path, const char *file, Bytes *library, SmsimError *error)
{
    Place place = place_of(path);
    void *handle = read_library(file, library, error) ? open_library(file, library, place, error) : NULL;
    if (!handle)
        return false;
    const SmsimPlugin *declared = dlsym(handle, "smsim_plugin");
    if (!declared)
        return bad_input(error, place,
                         "End the file with SMSIM_PLUGIN(.name = \"mine\", ...); as examples/ does.",
                         "it declares no plug-in: the symbol smsim_plugin is missing");
    if (!plugin_init(plugin, declared, place, error))
        return false;
    const uint64_t *of_source = dlsym(handle, SOURCE_CHECKSUM_SYMBOL);
    plugin->checksum = of_source ? *of_source : checksum_add(0, library->data, library->size);
    snprintf(plugin->file, sizeof plugin->file, "%s", path_base_name(path));
    text_make_printable(plugin->file);
    return true;
}

static bool add_file(PluginFiles *files, PluginSet *added, const char *path, SmsimError *error)
{
    char *copy = files->kept ? kept_path(files->kept, files->count) : NULL;
    files->libraries = alloc_resize(files->libraries, files->count + 1, sizeof(Bytes));
    Bytes *library = &files->libraries[files->count++];
    *library = (Bytes){0};
    Plugin plugin;
    bool loaded = load(&plugin, path, copy ? copy : path, library, error);
    free(copy);
    const Plugin *twin = loaded ? plugins_find(added, plugin.name, strlen(plugin.name)) : NULL;
    if (twin && twin->checksum != plugin.checksum)
        return bad_input(error, place_of(path), "Give each its own .name.", "%s is a plug-in named %s too",
                         twin->file, plugin.name);
    return loaded && plugins_put(added, &plugin, error);
}

bool plugin_files_add(PluginFiles *files, const char *const *paths, size_t count, SmsimError *error)
{
    PluginSet added = {0};
    for (size_t i = 0; i < count; i++) {
        if (!add_file(files, &added, paths[i], error))
            return false;
    }
    return plugins_merge(&files->set, &added, error);
}

bool plugin_files_keep(const PluginFiles *files, const char *folder, SmsimError *error)
{
    bool kept = true;
    for (size_t i = 0; kept && i < files->count; i++) {
        char *path = kept_path(folder, i);
        kept = file_write_whole(path, files->libraries[i].data, files->libraries[i].size, error);
        free(path);
    }
    return kept;
}

void plugin_files_free(PluginFiles *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->libraries[i].data);
    free(files->libraries);
}

SmsimPlugins *smsim_plugins_load(const char *const *paths, size_t count, SmsimError *error)
{
    PluginFiles *files = alloc_zeroed(1, sizeof *files);
    error->status = SMSIM_OK;
    if (plugin_files_add(files, paths, count, error))
        return &files->set;
    smsim_plugins_free(&files->set);
    return NULL;
}

void smsim_plugins_free(SmsimPlugins *plugins)
{
    if (plugins)
        plugin_files_free((PluginFiles *)plugins);
    free(plugins);
}

bool smsim_config_load_plugin(SmsimConfig *config, const char *path, SmsimError *error)
{
    Plugin plugin;
    Bytes library = {0};
    bool loaded = load(&plugin, path, path, &library, error);
    free(library.data);
    return loaded && plugins_put(&config->values.plugins, &plugin, error);
}
