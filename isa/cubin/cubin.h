/* A cubin: its metadata through libelf, and its code through nvdisasm. */
#ifndef SMSIM_CUBIN_CUBIN_H
#define SMSIM_CUBIN_CUBIN_H

#include "base/bytes.h"
#include "base/map.h"
#include "isa/sass/listing.h"

typedef enum { SECTION_OTHER, SECTION_CODE, SECTION_GLOBAL, SECTION_CONSTANT, SECTION_SHARED } SectionKind;

typedef struct {
    const char *name;
    SectionKind kind;
    const uint8_t *data; /* NULL if it starts as zeros */
    uint64_t size;
    uint32_t bank;   /* of a constant section */
    uint32_t owner;  /* the code section that alone uses it, or 0 */
    uint32_t symbol; /* of a code section: one of its functions */
    uint32_t kernel; /* the number of the kernel in it, plus one; 0 if none */
} CubinSection;

typedef struct {
    const char *name;
    uint32_t section; /* 0 if undefined */
    uint64_t offset;
    uint64_t size;
    bool is_object;
    bool is_managed;
    bool is_kernel;
} CubinSymbol;

/* Of data only; nvdisasm shows those of code by name. */
typedef struct {
    uint32_t section;
    uint64_t offset;
    uint32_t type;
    uint32_t symbol;
    uint64_t addend;
} CubinRelocation;

typedef struct {
    uint32_t offset; /* from the first */
    uint32_t bytes;
} CubinParameter;

typedef struct {
    const char *name;
    uint32_t symbol;
    uint32_t section;
    uint32_t registers;
    uint32_t frame_bytes;
    uint32_t stack_bytes;     /* without recursion */
    uint32_t shared_bytes;    /* from sm_90 on, with the driver's share that lies before it */
    uint32_t barriers;        /* one more than the highest named barrier that it uses */
    uint32_t max_threads;     /* 0 if it has no launch bounds */
    uint32_t parameter_start; /* in constant bank 0 */
    uint32_t parameter_bytes;
    CubinParameter *parameters;
    uint32_t parameter_count;
    uint32_t cluster[3]; /* zeros unless its code fixes them */
    bool needs_clusters;
} CubinKernel;

typedef struct {
    Bytes image;
    struct Elf *elf;
    uint32_t sm_version;
    uint32_t source_sm_version; /* of the PTX that it was made from */
    uint32_t release;           /* of the toolkit that made it, as far as its format tells */
    CubinSection *sections;
    size_t section_count;
    CubinSymbol *symbols;
    size_t symbol_count;
    Map symbols_by_name; /* a checksum's first symbol, plus one */
    CubinRelocation *relocations;
    size_t relocation_count;
    size_t relocation_capacity;
    CubinKernel *kernels;
    size_t kernel_count;
    SassListing listing; /* of all its code at once; empty where that is read a function at a time */
    struct Disassembly *disassembly;
    UnknownOpcodes unknown;
} Cubin;

typedef struct {
    uint32_t sm_version;
    uint32_t source_sm_version;
    uint32_t release;
    bool is_relocatable; /* it has yet to be linked */
} CubinHeader;

/* False if the image is no cubin. */
bool cubin_read_header(Bytes image, CubinHeader *header);

/* Takes over the image. `name` is for errors. Free the cubin whatever these return. */
bool cubin_open(Cubin *cubin, Bytes image, const char *name, SmsimError *error);
/* The function in a code section, which lasts as long as the cubin. It comes from the listing if that is
 * filled in, and is disassembled now if not. NULL, with no error, if the section has no instructions. */
const SassFunction *cubin_function(Cubin *cubin, uint32_t section, const char *name, SmsimError *error);
/* Adds nvdisasm's text of a function that cubin_function has disassembled. */
void cubin_add_function_text(const Cubin *cubin, uint32_t section, Bytes *text);
/* Fills in the listing from such texts, which needs no CUDA tool. */
bool cubin_read_listing(Cubin *cubin, const Bytes *text, SmsimError *error);
/* Opens a file and fills in the listing. */
bool cubin_read_file(Cubin *cubin, const char *path, SmsimError *error);
void cubin_free(Cubin *cubin);

/* NULL if absent. */
const CubinSymbol *cubin_find_symbol(const Cubin *cubin, const char *name);
const CubinKernel *cubin_find_kernel(const Cubin *cubin, const char *name);

/* These three are for cubin.c. The first reads an .nv.info section into `kernel` or, for the module's own
 * section, into those it names. */
bool cubin_read_attributes(Cubin *cubin, const CubinSection *section, CubinKernel *kernel);
/* A copy of the image in which no two symbols or code sections share a name; empty if none do. */
Bytes cubin_with_unique_names(const Cubin *cubin);
void cubin_free_disassembly(Cubin *cubin);

static inline CubinKernel *cubin_kernel_in(const Cubin *cubin, uint32_t section)
{
    return section < cubin->section_count && cubin->sections[section].kernel
               ? &cubin->kernels[cubin->sections[section].kernel - 1]
               : NULL;
}

#endif
