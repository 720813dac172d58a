/* NVIDIA's libraries, and what takes the place of each. */
#ifndef SMSIM_CUDA_LOADER_KNOWN_LIBRARIES_H
#define SMSIM_CUDA_LOADER_KNOWN_LIBRARIES_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    HAS_STAND_IN,
    HAS_STAND_IN_BY_RELEASE, /* one for CUDA 12 and one for 13 */
    IS_CLOSED,               /* a call stops the program, but for those of answers.h */
    IS_HIDDEN,               /* like IS_CLOSED, but dlopen fails, as programs treat the library as optional */
    NEEDS_NO_GPU,            /* the real one runs */
} Treatment;

typedef struct {
    const char *title;
    /* Its file names, each with a space on both sides. "cufft" stands for libcufft.so. */
    const char *stems;
    const char *prefix; /* of its functions; NULL if it is never looked for in a symbol table */
    Treatment treatment;
    const char *stand_in; /* its file; a release may follow */
} KnownLibrary;

enum { KNOWN_LIBRARIES = 24, LIBRARY_RUNTIME = 0, DEFAULT_RELEASE = 12 };
extern const KnownLibrary known_libraries[KNOWN_LIBRARIES];

/* By a file's name, which may have a checksum in it, as in Python's wheels. NULL for any other library. */
const KnownLibrary *known_library_of_file(const char *path);
/* The number after ".so."; 0 if there is none. */
unsigned file_release(const char *path);
/* The library that a function belongs to, by its prefix, or NULL. A name such as cudnn_handle, with an
 * underscore after the prefix, is the program's own. */
const KnownLibrary *known_library_of_function(const char *name);

static inline bool has_stand_ins(unsigned release)
{
    return release == 12 || release == 13;
}

/* Call this once, with the runtime folder. */
void stand_ins_locate(const char *folder);
bool is_stand_in_path(const char *path);
/* Returns NULL if there is none for that release. The caller frees the path. */
char *stand_in_path(const KnownLibrary *library, unsigned release);

#endif
