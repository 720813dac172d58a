/* Reads the ELF file of a program or a library. */
#ifndef SMSIM_CUDA_LOADER_IMAGE_H
#define SMSIM_CUDA_LOADER_IMAGE_H

#include <gelf.h>
#include <link.h>
#include <stdbool.h>

typedef struct {
    int descriptor;
    Elf *elf;
} Image;

typedef struct {
    const Elf64_Sym *symbols;
    size_t count;
    const char *names;
    size_t name_bytes;
} SymbolTable;

/* As in e_machine. */
uint16_t own_machine(void);
/* False for anything but an ELF file of this machine. Close it only after a success. */
bool image_open(Image *image, const char *path);
/* Opens a loaded object's file. This also fails if the file has been replaced since it was loaded. */
bool image_open_loaded(Image *image, const struct link_map *object);
void image_close(Image *image);
const char *loaded_path(const struct link_map *object);

/* The first segment of that type, or one of zeros. */
GElf_Phdr image_segment(const Image *image, uint32_t type);
bool image_has_code_at(const Image *image, uint64_t address, uint64_t bytes);
bool image_has_section(const Image *image, const char *name);
/* NULL if the file has no soname. This and the other names are valid until the image is closed. */
const char *image_soname(const Image *image);
bool image_needs(const Image *image, const char *library);

/* SHT_SYMTAB or SHT_DYNSYM; empty if there is none. */
SymbolTable image_symbols(const Image *image, uint32_t type);
/* The name of a function that the file defines, or NULL if the symbol is anything else. */
const char *defined_function(const SymbolTable *table, size_t index);
/* The name of a symbol that the file imports, or NULL if the symbol is anything else. */
const char *imported_symbol(const SymbolTable *table, size_t index);
/* NULL if it defines none of that name. */
const Elf64_Sym *find_function(const SymbolTable *table, const char *name);

typedef struct {
    const char *name; /* NULL if the file asks for none */
    uint16_t number;
} NeededVersion;
NeededVersion image_version_needed(const Image *image, const char *library);
/* The number of a dynamic symbol's version; at most VER_NDX_GLOBAL if it has none. */
uint16_t image_symbol_version(const Image *image, size_t index);

#endif
