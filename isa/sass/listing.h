/* SASS listings: the output of nvdisasm, cuobjdump -sass, cuda-gdb or Compiler Explorer, a file of
 * CuAssembler or maxas, or text typed by hand. */
#ifndef SMSIM_SASS_LISTING_H
#define SMSIM_SASS_LISTING_H

#include "base/text.h"
#include "isa/sass/function.h"
#include "isa/sass/statement.h"

typedef struct {
    SassFunction *functions;
    size_t count;
    size_t capacity;
    StringSet source_files;
} SassListing;

/* `default_sm_version` applies where the listing names no target. Free the listing whatever this returns. */
bool sass_listing_read(SassListing *listing, const char *path, uint32_t default_sm_version,
                       UnknownOpcodes *unknown, SmsimError *error);
/* For a file from the user, which may be a session of cuda-gdb and whose comments may earn a warning. If no
 * GPU is named, `default_sm_version` gives way to what the format tells. */
bool sass_listing_read_from_user(SassListing *listing, const char *path, uint32_t default_sm_version,
                                 bool names_gpu, UnknownOpcodes *unknown, Warnings *warnings,
                                 SmsimError *error);
void sass_listing_free(SassListing *listing);

/* NULL if absent. */
const SassFunction *sass_listing_find(const SassListing *listing, const char *name);

#endif
