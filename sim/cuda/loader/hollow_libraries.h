/* A "hollow" library is generated and loaded in place of a closed one, such as cuDNN, which then need not be
 * installed. Each of its functions stops the program with an error that names the function. Its symbol table
 * starts empty. It gains the names that the installed library exports, if there is one, and the names that
 * each object imports from it, just before that object's symbols are bound. */
#ifndef SMSIM_CUDA_LOADER_HOLLOW_LIBRARIES_H
#define SMSIM_CUDA_LOADER_HOLLOW_LIBRARIES_H

#include "sim/cuda/loader/image.h"
#include "sim/cuda/loader/known_libraries.h"

typedef struct Hollow Hollow;

typedef struct {
    const KnownLibrary *library;
    const char *soname;
    const char *version;   /* of its symbols */
    const char *installed; /* the path of NVIDIA's library; may be NULL */
} HollowRequest;

/* Writes the library's ELF file to the descriptor. Returns NULL on failure. */
Hollow *hollow_make(HollowRequest request, int descriptor);
/* Call this when the loader has mapped that file. */
void hollow_fill(Hollow *hollow, const struct link_map *loaded);
/* Call the first for each object that is mapped later, to add its imports, and the second for each that is
 * unloaded. */
void hollows_serve(const Image *image);
void hollows_forget(const struct link_map *object);

#endif
