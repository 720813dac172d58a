/* Gives a library's call the time of an open kernel. That kernel's blocks are all alike, and so are the steps
 * of its main loop. So a few trials of the whole GPU, with few waves and few steps, say what a further wave
 * and a further step cost. */
#ifndef SMSIM_CUDA_STAND_INS_TIMER_H
#define SMSIM_CUDA_STAND_INS_TIMER_H

#include "sim/model/gpu/stand_in_timer.h"

/* It does no work before its first use. The configuration must outlive it. */
StandInTimer *stand_in_timer_new(const Config *config, const SmsimOptions *options);
void stand_in_timer_free(StandInTimer *timer);

#endif
