/* Which keys follow from which of Accel-Sim's options. Call the two in this order. */
#ifndef SMSIM_CONFIG_ACCELSIM_KEYS_H
#define SMSIM_CONFIG_ACCELSIM_KEYS_H

#include "sim/model/config/accelsim_values.h"

/* Accel-Sim's latencies leave out the stages that it simulates around them, but smsim's run from issue to
 * use. These are the cycles of those stages; docs/accel-sim.md says how they were found. */
enum { PIPE_STAGES = 5, SHARED_STAGES = 5, L1_STAGES = 4, L2_STAGES = 9, DRAM_STAGES = 7 };

/* Accel-Sim runs Fermi on its schedulers' clock, and smsim on the pipes', which is twice as fast. */
static inline double import_cycles(const Import *import, double cycles)
{
    return cycles * import->config->values.sm_issue_cycles;
}

void import_core_keys(Import *import);
void import_memory_keys(Import *import);
/* The last part of import_memory_keys. `clock_mhz` is DRAM's, or 0 if the options give none. */
void import_dram_keys(Import *import, double clock_mhz);

#endif
