/* Each tool spells a kernel's name in its own way. These are the parts on which they agree. */
#ifndef SMSIM_VALIDATE_KERNEL_NAMES_H
#define SMSIM_VALIDATE_KERNEL_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* Checksums. */
typedef struct {
    uint64_t bare; /* without namespaces */
    bool has_arguments;
    uint64_t numbers; /* among its template's arguments */
    uint64_t types;   /* of those arguments, or else of its parameters; the tools often agree on these */
} KernelName;

KernelName kernel_name_of(const char *symbol);

/* A profile may have left the template's arguments out. */
static inline bool kernel_name_fits(KernelName profiled, KernelName own)
{
    return profiled.bare == own.bare && (!profiled.has_arguments || profiled.numbers == own.numbers);
}

#endif
