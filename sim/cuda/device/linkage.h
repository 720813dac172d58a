/* How a program is linked to CUDA. */
#ifndef SMSIM_CUDA_LINKAGE_H
#define SMSIM_CUDA_LINKAGE_H

#include "base/error.h"

typedef struct {
    uint32_t newest_sm_version; /* of its device code; 0 if unknown */
    bool links_cuda;            /* it has device code, or needs the runtime or the driver */
} Linkage;

/* Refuses, before it starts, a program that the stand-ins cannot serve. Its libraries, and the programs that
 * a script starts, are judged when they call CUDA. */
bool linkage_check(const char *path, Linkage *linkage, SmsimError *error);

#endif
