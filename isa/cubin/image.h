/* The forms in which a program holds device code, the images in a fat binary, and the driver's choice among
 * them. The driver's stand-in uses this too, so it needs only the C library. No Bytes here owns its data. */
#ifndef SMSIM_CUBIN_IMAGE_H
#define SMSIM_CUBIN_IMAGE_H

#include "base/bytes.h"

#include <stdio.h>

/* No compiler targets Fermi any more, so it gets the code of Kepler, which is made from Maxwell's PTX. */
enum { KEPLER_TARGET = 35 };

typedef enum { FORMAT_TEXT, FORMAT_ELF, FORMAT_FATBIN } CodeFormat;

CodeFormat code_format(Bytes code);
/* CUDA's calls give code by its address alone, so this takes the size from the code itself. */
Bytes code_at(const void *start);

typedef struct {
    uint32_t sm_version; /* 0 for none */
    bool is_ptx;
    bool is_specific; /* its target ends in "a" */
} Image;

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
    Image image; /* of no version unless it is PTX or a cubin */
    Bytes whole;
    Bytes body;
    Bytes ptxas_options;
    Packing packing;
    uint64_t unpacked_bytes;
} FatbinEntry;

/* The entries of the first fat binary of several, which it moves past. */
Bytes fatbin_take(Bytes *fatbins);
/* False if none is left. It reads only the entry's header. */
bool fatbin_take_entry(Bytes *entries, FatbinEntry *entry);
/* The image has no version if the GPU can run none. */
FatbinEntry fatbin_choose(ImageRules rules, Bytes entries);
/* Writes a fat binary with the same choice, in which only the chosen entry has a body. Returns whether there
 * is one. */
bool fatbin_write_choice(ImageRules rules, Bytes fatbin, FILE *out);

#endif
