/* The inside of a PolicyUnit, for the files of this folder. */
#ifndef SMSIM_POLICIES_UNIT_H
#define SMSIM_POLICIES_UNIT_H

#include "sim/model/policies/hooks.h"

/* One plug-in in one unit. */
typedef struct {
    SmsimUnit unit; /* first, so that a hook's argument leads back here */
    const GpuConfig *config;
    const Plugin *plugin; /* NULL if it has no hook in this unit */
    uint64_t counts[SMSIM_MAX_COUNTERS];
} Instance;

struct PolicyUnit {
    const GpuConfig *config;
    SmsimCache cache;
    SmsimReplacement replacement;
    SmsimAccess access;    /* the one that is being looked up */
    uint32_t *idle_cycles; /* by sub-core: the scheduler's refusals in a row */
    Instance instances[MAX_PLUGINS];
};

void instance_init(Instance *instance, const GpuConfig *config, const Plugin *plugin, SmsimUnitKind kind,
                   uint32_t index);

static inline Instance *instance_for(PolicyUnit *unit, Hook hook)
{
    return &unit->instances[unit->config->plugins.owners[hook]];
}

#endif
