/* Telling the user who waits for what, when a run can get no further. */
#ifndef SMSIM_GPU_DEADLOCK_H
#define SMSIM_GPU_DEADLOCK_H

#include "sim/model/gpu/gpu.h"
#include "traces/standstill.h"

/* For when nothing is left to happen, but warps are resident. Sets the error. */
void deadlock_report_waiting(const Gpu *gpu);
/* Between windows, from standstill->next_check on. Stops the run if its warps poll for what can no longer
 * happen. */
void deadlock_check_polling(Gpu *gpu, Standstill *standstill, Cycle now);
/* Stops the run, and frees `waits`. */
void deadlock_report_polling(const Gpu *gpu, char *waits);

#endif
