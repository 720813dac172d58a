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
    const uint8_t *data; /* NULL for a zero-initialised section */
    uint64_t size;
    uint32_t bank;   /* of a constant section */
    uint32_t owner;  /* the code section that this one belongs to, or 0 */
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

/* A relocation in a data section. Those in code are not needed, as nvdisasm prints their symbols' names. */
typedef struct {
    uint32_t section;
    uint64_t offset;
    uint32_t type;
    uint32_t symbol;
    uint64_t addend;
} CubinRelocation;

typedef struct {
    uint32_t offset; /* from the first parameter */
    uint32_t bytes;
} CubinParameter;

typedef struct {
    const char *name;
    uint32_t symbol;
    uint32_t section;
    uint32_t registers;
    uint32_t frame_bytes;
    uint32_t stack_bytes;     /* without recursion */
    uint32_t shared_bytes;    /* from sm_90 on, includes the driver's reserved part at the start */
    uint32_t barriers;        /* one more than the highest named barrier that it uses */
    uint32_t max_threads;     /* 0 if it has no launch bounds */
    uint32_t parameter_start; /* in constant bank 0 */
    uint32_t parameter_bytes;
    CubinParameter *parameters;
    uint32_t parameter_count;
    uint32_t cluster[3]; /* all 0 unless the kernel was compiled with a cluster size */
    bool needs_clusters;
    bool uses_reserved_shared; /* as the code that allocates tensor memory does */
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
    Map symbols_by_name; /* by a name's checksum: the index of the first symbol of that name, plus one */
    CubinRelocation *relocations;
    size_t relocation_count;
    size_t relocation_capacity;
    CubinKernel *kernels;
    size_t kernel_count;
    /* All the code, if it was read at once. Empty if functions are disassembled on demand. */
    SassListing listing;
    struct Disassembly *disassembly;
    UnknownOpcodes unknown;
} Cubin;

typedef struct {
    uint32_t sm_version;
    uint32_t source_sm_version;
    uint32_t release;
    bool is_specific;    /* its target ends in "a"; read only from the newer format */
    bool is_relocatable; /* it has yet to be linked */
} CubinHeader;

/* False if the image is no cubin. */
bool cubin_read_header(Bytes image, CubinHeader *header);

/* Takes ownership of the image. `name` is for error messages. Free the cubin even if opening it fails. */
bool cubin_open(Cubin *cubin, Bytes image, const char *name, SmsimError *error);
/* The function in a code section, which lasts as long as the cubin. It comes from the listing if that is
 * filled in, and is disassembled now if not. NULL, with no error, if the section has no instructions. */
const SassFunction *cubin_function(Cubin *cubin, uint32_t section, const char *name, SmsimError *error);
/* Adds nvdisasm's text of a function that cubin_function has disassembled. */
void cubin_add_function_text(const Cubin *cubin, uint32_t section, Bytes *text);
/* Fills in the listing from text that cubin_add_function_text produced. This needs no CUDA tool. */
bool cubin_read_listing(Cubin *cubin, const Bytes *text, SmsimError *error);
/* Opens a file and fills in the listing. */
bool cubin_read_file(Cubin *cubin, const char *path, SmsimError *error);
void cubin_free(Cubin *cubin);

/* NULL if absent. */
const CubinSymbol *cubin_find_symbol(const Cubin *cubin, const char *name);
const CubinKernel *cubin_find_kernel(const Cubin *cubin, const char *name);

/* These three functions are for cubin.c. This one reads an .nv.info section into `kernel`. For the module's
 * own section `kernel` is NULL, and each record names its kernel. */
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
