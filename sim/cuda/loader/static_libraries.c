#include "sim/cuda/loader/static_libraries.h"

#include "sim/cuda/loader/detours.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Thresholds for deciding that a library is linked in, as a program may have a few functions of its own with
 * similar names. The runtime is always linked whole, and has over 300 functions. Other libraries are linked
 * only in part, but bring device code with them. */
enum { LEAST_RUNTIME_FUNCTIONS = 100, LEAST_LIBRARY_FUNCTIONS = 8, JUMP_ALIGNMENT = 4 };

typedef struct {
    const Elf64_Sym *symbol;
    const char *name;
    const KnownLibrary *library;
} Function;

typedef struct {
    const Image *image;
    const struct link_map *object;
    Function *functions;
    size_t count;
    size_t capacity;
    size_t counts[KNOWN_LIBRARIES];
    unsigned release;
    /* Index of the redirected function whose unused body is taking the jumps of short functions. */
    size_t lender;
    uint64_t lent_bytes;
} Redirection;

/* Ends the program on a failure, as NVIDIA's own code would run without the jumps. */
static void require(bool succeeded, const Redirection *redirection)
{
    if (succeeded)
        return;
    fprintf(stderr,
            "smsim: error: cannot redirect the CUDA calls of %s: %s. Link it with `nvcc -cudart shared`.\n",
            loaded_path(redirection->object), strerror(errno));
    _exit(1);
}

/* A name with a dot is a part of a function that the compiler has split off. */
static void collect(Redirection *redirection, const SymbolTable *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const char *name = defined_function(table, i);
        const KnownLibrary *library = name ? known_library_of_function(name) : NULL;
        const Elf64_Sym *symbol = &table->symbols[i];
        if (!library || strchr(name, '.') ||
            !image_has_code_at(redirection->image, symbol->st_value, symbol->st_size))
            continue;
        if (redirection->count == redirection->capacity) {
            redirection->capacity = 2 * redirection->capacity + 512;
            Function *more = reallocarray(redirection->functions, redirection->capacity, sizeof *more);
            require(more, redirection);
            redirection->functions = more;
        }
        redirection->functions[redirection->count++] = (Function){symbol, name, library};
        redirection->counts[library - known_libraries]++;
    }
}

static bool has_runtime(const Redirection *redirection)
{
    return redirection->counts[LIBRARY_RUNTIME] >= LEAST_RUNTIME_FUNCTIONS;
}

/* Tells a static runtime's release by its functions. CUDA 12 dropped texture references, and CUDA 13 dropped
 * suffixes such as _v2. */
static unsigned release_of(const Redirection *redirection, const SymbolTable *table)
{
    if (!has_runtime(redirection))
        return image_needs(redirection->image, "libcudart.so.13") ? 13 : DEFAULT_RELEASE;
    return find_function(table, "cudaBindTexture")              ? 11
           : find_function(table, "cudaGetDeviceProperties_v2") ? 12
                                                                : 13;
}

static bool is_linked_in(const Redirection *redirection, const KnownLibrary *library)
{
    return library == &known_libraries[LIBRARY_RUNTIME]
               ? has_runtime(redirection)
               : redirection->counts[library - known_libraries] >= LEAST_LIBRARY_FUNCTIONS &&
                     image_has_section(redirection->image, ".nv_fatbin");
}

/* Drops the functions that only look like the library's. If the library has a stand-in, a function must be
 * among the stand-in's exports. */
static void drop_others(Redirection *redirection, const KnownLibrary *library)
{
    bool is_linked = is_linked_in(redirection, library);
    char *path = is_linked ? stand_in_path(library, redirection->release) : NULL;
    Image stand_in;
    bool has_names = path && image_open(&stand_in, path);
    SymbolTable names = has_names ? image_symbols(&stand_in, SHT_DYNSYM) : (SymbolTable){0};
    size_t kept = 0;
    for (size_t i = 0; i < redirection->count; i++) {
        const Function *function = &redirection->functions[i];
        if (function->library != library ||
            (is_linked && (!has_names || find_function(&names, function->name))))
            redirection->functions[kept++] = *function;
    }
    redirection->count = kept;
    if (has_names)
        image_close(&stand_in);
    free(path);
}

static uintptr_t address_of(const Redirection *redirection, const Function *function)
{
    return redirection->object->l_addr + function->symbol->st_value;
}

/* Finds room for a full jump in the unused body of a long redirected function; 0 if there is none left.
 * Aliases share one body. So the functions are sorted by address, and only the last alias at an address lends
 * its room. */
static uintptr_t borrow_room(Redirection *redirection)
{
    const uint64_t slot = (JUMP_BYTES + JUMP_ALIGNMENT - 1) / JUMP_ALIGNMENT * JUMP_ALIGNMENT;
    for (; redirection->lender < redirection->count; redirection->lender++, redirection->lent_bytes = 0) {
        const Function *lender = &redirection->functions[redirection->lender];
        bool has_alias = redirection->lender + 1 < redirection->count &&
                         lender[1].symbol->st_value == lender->symbol->st_value;
        redirection->lent_bytes += slot;
        if (!has_alias && redirection->lent_bytes + slot <= lender->symbol->st_size)
            return address_of(redirection, lender) + redirection->lent_bytes;
    }
    return 0;
}

/* A function too short for a full jump gets a near jump to one in borrowed room. A function too short even
 * for that can only return a constant, and is left alone. */
static void redirect(Redirection *redirection, const Function *function)
{
    uint64_t bytes = function->symbol->st_size;
    if (bytes < NEAR_JUMP_BYTES)
        return;
    Detour *detour = malloc(sizeof *detour);
    require(detour, redirection);
    detour_init(detour, function->library, redirection->release, function->name);
    uintptr_t entry = address_of(redirection, function),
              room = bytes < JUMP_BYTES ? borrow_room(redirection) : entry;
    uint8_t code[JUMP_BYTES];
    jump_encode(code, detour);
    errno = ERANGE;
    require(room && code_write(room, code, JUMP_BYTES), redirection);
    if (room != entry)
        require(near_jump_encode(code, entry, room) && code_write(entry, code, NEAR_JUMP_BYTES), redirection);
}

static int by_address(const void *left, const void *right)
{
    uint64_t a = ((const Function *)left)->symbol->st_value, b = ((const Function *)right)->symbol->st_value;
    return (a > b) - (a < b);
}

/* Without a full symbol table, this uses the dynamic one, which catches a shared runtime that has been
 * renamed. */
void static_libraries_redirect(const Image *image, const struct link_map *object)
{
    Redirection redirection = {.image = image, .object = object};
    SymbolTable table = image_symbols(image, SHT_SYMTAB);
    table = table.count ? table : image_symbols(image, SHT_DYNSYM);
    collect(&redirection, &table);
    if (!redirection.functions)
        return;
    redirection.release = release_of(&redirection, &table);
    for (size_t i = 0; i < KNOWN_LIBRARIES; i++) {
        if (redirection.counts[i])
            drop_others(&redirection, &known_libraries[i]);
    }
    qsort(redirection.functions, redirection.count, sizeof(Function), by_address);
    for (size_t i = 0; i < redirection.count; i++)
        redirect(&redirection, &redirection.functions[i]);
    free(redirection.functions);
}
