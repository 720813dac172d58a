/* Tells the user at its start that a launch must be simulated whole, and how long that will take. */
#ifndef SMSIM_SAMPLING_NOTICE_H
#define SMSIM_SAMPLING_NOTICE_H

#include "sim/engine/sampling/untimed.h"

/* `reason` follows "as". These say nothing of a launch that takes only a few seconds. */
void notice_whole(Site site, double effort, const char *reason);
/* For a launch that has no survey. Its length comes from running a part of it without timing or effects. */
void notice_whole_of_unknown_length(Site site, const char *reason);

#endif
