/* The forms in which a program holds device code, the images in a fat binary, and the driver's choice among
 * them. The driver's stand-in links this code too, so it uses only the C library. No Bytes here owns its
 * data. */
#ifndef SMSIM_CUBIN_IMAGE_H
#define SMSIM_CUBIN_IMAGE_H

#include "base/bytes.h"

#include <stdio.h>

/* No current compiler targets Fermi, so Fermi runs Kepler's code. That code is assembled from PTX for
 * Maxwell, the oldest that CUDA 12 writes. */
enum { KEPLER_TARGET = 35 };

typedef enum { FORMAT_TEXT, FORMAT_ELF, FORMAT_FATBIN } CodeFormat;

CodeFormat code_format(Bytes code);
/* CUDA's calls pass code as an address without a size, so this reads the size from the code itself. */
Bytes code_at(const void *start);

typedef struct {
    uint32_t sm_version; /* 0 for none */
    bool is_ptx;
    bool is_specific;   /* its target ends in "a" */
    bool is_for_family; /* or in "f" */
} Image;

static inline const char *image_suffix(Image image)
{
    return image.is_specific ? "a" : image.is_for_family ? "f" : "";
}

/* Which kinds the driver may take. CUDA_FORCE_PTX_JIT and CUDA_DISABLE_PTX_JIT each rule one out. */
typedef struct {
    uint32_t sm_version;
    bool takes_cubins;
    bool takes_ptx;
} ImageRules;

ImageRules image_rules(uint32_t sm_version);
/* Whether the GPU can run `image`, and the driver would take it before `other`. */
bool image_is_better(ImageRules rules, Image image, Image other);

typedef enum { PACKING_NONE, PACKING_LZ4, PACKING_ZSTD, PACKING_UNKNOWN } Packing;

typedef struct {
    Image image; /* its sm_version is 0 if the entry is neither PTX nor a cubin */
    Bytes whole;
    Bytes body;
    Bytes ptxas_options;
    Packing packing;
    uint64_t unpacked_bytes;
} FatbinEntry;

/* Returns the entries of the first fat binary in `fatbins`, and advances `fatbins` past it. */
Bytes fatbin_take(Bytes *fatbins);
/* False if none is left. It reads only the entry's header. */
bool fatbin_take_entry(Bytes *entries, FatbinEntry *entry);
/* The entry that the driver would pick. Its image.sm_version is 0 if the GPU can run none. */
FatbinEntry fatbin_choose(ImageRules rules, Bytes entries);
/* Writes a copy of the fat binary in which only the chosen entry keeps its body. The other entries keep their
 * headers, so fatbin_choose picks the same one. Returns whether an entry was chosen. */
bool fatbin_write_choice(ImageRules rules, Bytes fatbin, FILE *out);

#endif
