/* Several inputs as one workload, in which they all start at once and none waits for another. Each has
 * addresses of its own. Their copies take no time, so that their kernels meet. */
#ifndef SMSIM_TRACES_TENANTS_H
#define SMSIM_TRACES_TENANTS_H

#include "traces/workload.h"

enum { MOST_TENANTS = 16 };

/* `shared` is empty and chooses every launch. The tenants and their workloads must outlive it. */
void tenants_join(Workload *shared, Tenant *tenants, size_t count);

#endif
