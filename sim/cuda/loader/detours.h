/* A detour redirects one of NVIDIA's functions to its stand-in. The stand-ins are not loaded yet when the
 * jump is written, so each detour is bound lazily, like a PLT entry.
 *
 * The function's first bytes put the Detour's address in a scratch register, and jump through detour->target.
 * At first that target is code that looks up the stand-in's function, stores it in detour->target and calls
 * it. Later calls go straight there. */
#ifndef SMSIM_CUDA_LOADER_DETOURS_H
#define SMSIM_CUDA_LOADER_DETOURS_H

#include "sim/cuda/loader/known_libraries.h"

#include <link.h>
#include <stdint.h>

/* It must last as long as any code that jumps through it. */
typedef struct {
    _Atomic(void *) target;
    const char *name;
    const KnownLibrary *library;
    unsigned release;
    /* Set if only its prefix suggests that the function belongs to the library. If any object in the same
     * linker namespace as `fellow` defines the name, that definition gets the call. */
    const struct link_map *fellow;
} Detour;

#if defined(__x86_64__)
enum { JUMP_BYTES = 13, NEAR_JUMP_BYTES = 5 };
#elif defined(__aarch64__)
enum { JUMP_BYTES = 20, NEAR_JUMP_BYTES = 4 };
#else
#error "detours are written for x86-64 and aarch64"
#endif

/* Keeps a copy of the name. */
void detour_init(Detour *detour, const KnownLibrary *library, unsigned release, const char *name);
void jump_encode(uint8_t code[JUMP_BYTES], const Detour *detour);
/* False if `to` is out of a near jump's reach. */
bool near_jump_encode(uint8_t code[NEAR_JUMP_BYTES], uintptr_t from, uintptr_t to);
/* Only for code that no thread is running. */
bool code_write(uintptr_t address, const uint8_t *code, size_t bytes);

#endif
