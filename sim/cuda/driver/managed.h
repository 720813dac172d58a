/* Managed memory. The program's page tables show which pages the host has touched. */
#ifndef SMSIM_CUDA_DRIVER_MANAGED_H
#define SMSIM_CUDA_DRIVER_MANAGED_H

#include "sim/cuda/driver/connection.h"

/* Call this once new managed memory is accessible to the host. Freeing it needs no call. */
void managed_note_allocation(void);
/* Tells smsim what the host has touched since the last call. Call it once for each submission, before
 * the work is sent. */
void managed_report_touches(void);

#endif
