/* NVIDIA's own libraries reach into its driver through undocumented export tables. smsim implements none of
 * them. */
#include "sim/cuda/driver/connection.h"
#include "sim/cuda/driver/stop.h"
#include "sim/cuda/loader/loader.h"

#include <link.h>
#include <stdio.h>

typedef struct {
    uintptr_t address;
    const char *runtime; /* the file, if the caller is NVIDIA's runtime */
} Caller;

static int inspect_caller(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    Caller *caller = context;
    const Elf64_Phdr *end = object->dlpi_phdr + object->dlpi_phnum;
    bool is_caller = false;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < end; segment++)
        is_caller |= segment->p_type == PT_LOAD &&
                     caller->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; is_caller && !caller->runtime && segment < end;
         segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem(pointer_to(object->dlpi_addr + segment->p_vaddr), segment->p_filesz, REAL_RUNTIME_MARK,
                   strlen(REAL_RUNTIME_MARK)))
            caller->runtime = object->dlpi_name[0] ? object->dlpi_name : program_invocation_name;
    }
    return is_caller;
}

/* NVRTC and nvJitLink ask for a table, and carry on without it. NVIDIA's real runtime cannot: it would fail
 * every call, with an error that few programs check. It asks before serving its first call, so this is where
 * a runtime that was not redirected is caught. */
CudaStatus cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    Caller caller = {.address = (uintptr_t)__builtin_return_address(0)};
    dl_iterate_phdr(inspect_caller, &caller);
    if (caller.runtime) {
        char cause[1024];
        snprintf(cause, sizeof cause, "%.800s: " STRIPPED_RUNTIME, caller.runtime);
        smsim_refuse(cause, STRIPPED_REMEDY);
    }
    if (table)
        *table = NULL;
    return CUDA_NOT_SUPPORTED;
}
