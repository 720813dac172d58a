/* What the model links to, and Emscripten's libraries lack. */
#include "isa/cubin/cubin.h"

#include <stdlib.h>
#include <string.h>

void *reallocate_array(void *array, size_t count, size_t size) __asm__("reallocarray");
int demangle_in_pieces(const char *symbol, void (*take)(const char *, size_t, void *),
                       void *context) __asm__("__gcclibcxx_demangle_callback");
char *demangle_whole(const char *symbol, char *room, size_t *size, int *status) __asm__("__cxa_demangle");

void *reallocate_array(void *array, size_t count, size_t size)
{
    size_t bytes = 0;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(array, bytes);
}

int demangle_in_pieces(const char *symbol, void (*take)(const char *, size_t, void *), void *context)
{
    int status = 0;
    char *name = demangle_whole(symbol, NULL, NULL, &status);
    if (name)
        take(name, strlen(name), context);
    free(name);
    return status;
}

/* The playground opens no cubins, so it needs no libelf to close them. */
void cubin_free(Cubin *cubin)
{
    (void)cubin;
}
