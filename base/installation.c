#include "base/installation.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/files.h"
#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

/* The path of the binary that holds this code: libsmsim.so or the program. The dynamic loader has no name for
 * the program, so that comes from /proc. */
static char *own_binary(void)
{
    static const char anchor = 0;
    Dl_info info;
    struct link_map *binary = NULL;
    bool is_library = dladdr1(&anchor, &info, (void **)&binary, RTLD_DL_LINKMAP) && binary->l_name[0];
    return realpath(is_library ? binary->l_name : "/proc/self/exe", NULL);
}

uint64_t installation_build_stamp(void)
{
    char *binary = own_binary();
    struct stat file = {0};
    if (binary)
        stat(binary, &file);
    free(binary);
    return checksum_add((uint64_t)file.st_size, &file.st_mtim, sizeof file.st_mtim);
}

static char *find_beside(const char *folder, const char *name)
{
    char *binary = own_binary(), *relative = text_format("%s/%s", folder, name);
    char *beside = binary ? path_beside(binary, relative) : NULL;
    char *path = beside ? realpath(beside, NULL) : NULL;
    free(beside);
    free(relative);
    free(binary);
    return path;
}

char *installation_runtime(void)
{
    static const char *const from_program_library_and_build[] = {LIBRARIES_FROM_PROGRAM "/smsim", "smsim",
                                                                 "."};
    char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(from_program_library_and_build); i++)
        path = find_beside(from_program_library_and_build[i], "runtime");
    return path;
}

char *checkout_file(const char *name)
{
    char *landmark = find_beside("..", "sim/include/smsim.h");
    char *path = landmark ? find_beside("..", name) : NULL;
    free(landmark);
    return path;
}

/* A wheel puts the binaries in PREFIX/lib/pythonX.Y/site-packages/smsim/native/bin and lib. */
char *installation_python(void)
{
    char *landmark = find_beside("../..", "py.typed");
    char *prefix = landmark ? find_beside("../../../../..", "..") : NULL;
    free(landmark);
    return prefix;
}

char *installation_file(const char *name)
{
    char *path = checkout_file(name);
    return path ? path : find_beside(DATA_FROM_PROGRAM, name);
}
