#include "sim/cuda/loader/thread_storage.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TUNABLE "glibc.rtld.optional_static_tls="

/* The default of glibc.rtld.optional_static_tls, which is room for libraries that are opened later. */
enum { DEFAULT_SPARE_BYTES = 512, MARGIN_BYTES = 4096 };

static char **arguments;

__attribute__((constructor)) static void keep_arguments(int count, char **words)
{
    (void)count;
    arguments = words;
}

static uint64_t spare_bytes(const char *tunables)
{
    uint64_t bytes = DEFAULT_SPARE_BYTES;
    for (const char *at = tunables; (at = strstr(at, TUNABLE)); at++)
        bytes = strtoull(at + strlen(TUNABLE), NULL, 0);
    return bytes;
}

void thread_storage_reserve(const Image *library)
{
    static uint64_t needed;
    GElf_Phdr storage = image_segment(library, PT_TLS);
    needed += storage.p_memsz + storage.p_align;
    const char *tunables = getenv("GLIBC_TUNABLES");
    tunables = tunables ? tunables : "";
    if (needed <= spare_bytes(tunables) + DEFAULT_SPARE_BYTES)
        return;
    char program[PATH_MAX] = "", *more = NULL;
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
        asprintf(&more, "%s%s" TUNABLE "%lu", tunables, tunables[0] ? ":" : "", needed + MARGIN_BYTES) > 0 &&
        setenv("GLIBC_TUNABLES", more, true) == 0)
        execv(program, arguments);
    free(more);
}
