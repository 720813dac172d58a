/* From the code that a program holds to a cubin for the GPU. A fat binary holds a module's code for several
 * GPUs, as cubins and as PTX. The caller frees the Bytes that these fill in, whatever they return. */
#ifndef SMSIM_CUBIN_FATBIN_H
#define SMSIM_CUBIN_FATBIN_H

#include "isa/cubin/jit.h"

/* The entry's cubin or PTX, decompressed. */
bool fatbin_unpack(Jit *jit, const FatbinEntry *entry, Bytes *plain);

/* `code` is a fat binary, a cubin or PTX. From a fat binary this picks as the driver does: the best cubin
 * that the GPU runs, or else the best PTX that can be compiled for it. In a separately compiled program, the
 * fat binaries of the object files follow the program's own. They are linked if the program's own has no
 * usable image. */
bool code_to_cubin(Jit *jit, Bytes code, Bytes *cubin);
/* Like code_to_cubin, but gives a relocatable cubin for the linker. */
bool code_to_object(Jit *jit, Bytes code, Bytes *cubin);
/* code_to_cubin with no options. `name` is for errors. */
bool fatbin_cubin_for(const Bytes *fatbins, uint32_t sm_version, const char *name, Bytes *cubin,
                      SmsimError *error);

#endif
