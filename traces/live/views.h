/* What an SM sees of a timed launch. Each runs on a copy of the launch and of the device, with its own write
 * buffer, output and fault, so that SMs on different threads change nothing that they share. A commit brings
 * all that to the real device, in order of SM. */
#ifndef SMSIM_LIVE_VIEWS_H
#define SMSIM_LIVE_VIEWS_H

#include "isa/exec/state.h"

typedef struct Views Views;

/* Without `buffers_writes`, the views write to global memory directly. */
Views *views_new(ExecLaunch *launch, uint32_t count, bool buffers_writes);
void views_free(Views *views);

/* Made on first use. Threads may ask at once for different numbers. */
ExecLaunch *views_launch(Views *views, uint32_t number);

/* No warp may be running during these two. A refresh shows the views the device's allocations and its fault.
 */
void views_commit(Views *views);
void views_refresh(Views *views);

#endif
