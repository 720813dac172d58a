/* The units that move data outside kernels: copies, fills and prefetches of managed memory. They run beside
 * the kernels, and share the link, L2 and DRAM with them. */
#ifndef SMSIM_GPU_COPY_ENGINES_H
#define SMSIM_GPU_COPY_ENGINES_H

#include "sim/model/memory/memory.h"
#include "traces/transfer.h"

#define NO_TRANSFER SIZE_MAX

typedef struct CopyEngines CopyEngines;

/* With `cold_cache` the kernels will find nothing of the copies in L2. */
CopyEngines *copy_engines_new(const GpuConfig *config, Memory *memory, HostMemory *host, bool cold_cache);
void copy_engines_free(CopyEngines *engines);

/* Takes a transfer that waits for no other command; those of one cycle must come oldest first. Returns false
 * if it has finished already, as a note has. */
bool copy_engines_start(CopyEngines *engines, const Transfer *transfer, size_t command, Cycle now);
/* NEVER while they are idle. After a start it may be `now`. */
Cycle copy_engines_next_cycle(const CopyEngines *engines);
/* Does what is due, and returns the command of a transfer that finishes at `now`. Call it until it returns
 * NO_TRANSFER. A call at any other cycle does nothing. The memory system must have advanced through `now`. */
size_t copy_engines_advance(CopyEngines *engines, Cycle now, bool kernels_run);

#endif
