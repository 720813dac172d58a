/* The dynamic loader calls these as it finds and maps each object of a simulated program; see rtld-audit(7).
 * They put smsim's stand-ins in place of NVIDIA's libraries, however those are linked. */
#include "sim/cuda/loader/hollow_libraries.h"
#include "sim/cuda/loader/loader.h"
#include "sim/cuda/loader/search.h"
#include "sim/cuda/loader/static_libraries.h"
#include "sim/cuda/loader/thread_storage.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* True from when the program's own file has been mapped until the libraries that it starts with have been. */
static bool is_starting;

/* The loader initialises each cookie to the object's link_map, and the auditor does not change it. */
static const struct link_map *object_of(const uintptr_t *cookie)
{
    return (const struct link_map *)*cookie; /* NOLINT(performance-no-int-to-ptr) */
}

unsigned int la_version(unsigned int version)
{
    static char *folder, *toolkit_folders; /* copies, as a program may overwrite its environment */
    Dl_info own;
    if (!dladdr(&is_starting, &own))
        return 0;
    const char *toolkits = getenv(TOOLKIT_VARIABLE);
    folder = strndup(own.dli_fname, (size_t)(basename(own.dli_fname) - own.dli_fname - 1));
    toolkit_folders = strdup(toolkits ? toolkits : "");
    if (!folder || !toolkit_folders)
        return 0;
    stand_ins_locate(folder);
    search_init(toolkit_folders);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTBEGIN(readability-non-const-parameter,readability-inconsistent-declaration-parameter-name): link.h */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag)
{
    return (char *)(flag == LA_SER_ORIG ? search_begin(name, object_of(cookie))
                                        : search_try(name, flag == LA_SER_DEFAULT));
}

unsigned int la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    (void)cookie;
    Image image;
    bool is_stand_in = search_end(object) || is_stand_in_path(object->l_name);
    if (is_stand_in || !image_open_loaded(&image, object))
        return 0;
    if (is_starting)
        thread_storage_reserve(&image);
    is_starting |= space == LM_ID_BASE && !object->l_name[0];
    static_libraries_redirect(&image, object);
    hollows_serve(&image);
    image_close(&image);
    return 0;
}

void la_activity(uintptr_t *cookie, unsigned int flag)
{
    (void)cookie;
    is_starting &= flag != LA_ACT_CONSISTENT;
}

unsigned int la_objclose(uintptr_t *cookie)
{
    hollows_forget(object_of(cookie));
    return 0;
}
/* NOLINTEND(readability-non-const-parameter,readability-inconsistent-declaration-parameter-name) */
