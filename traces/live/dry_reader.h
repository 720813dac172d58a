/* What sampling needs of a live launch, besides running its blocks untimed. Each is for KernelReader's field
 * of the same name. */
#ifndef SMSIM_LIVE_DRY_READER_H
#define SMSIM_LIVE_DRY_READER_H

#include "traces/stream.h"

KernelReader *live_open_dry(KernelReader *base);
void live_seek(KernelReader *base, uint64_t block);
uint64_t live_steps_key(const KernelReader *base);

#endif
