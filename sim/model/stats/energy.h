/* Energy is counts times the energies of the configuration, plus what the board draws meanwhile. It is worked
 * out from a finished result, so it costs the simulation nothing. */
#ifndef SMSIM_STATS_ENERGY_H
#define SMSIM_STATS_ENERGY_H

#include "sim/model/config/gpu_config.h"
#include "sim/model/stats/counters.h"

typedef enum {
    ENERGY_ISSUE,
    ENERGY_REGISTERS,
    ENERGY_FIRST_PIPE,
    ENERGY_SHARED = ENERGY_FIRST_PIPE + PIPE_COUNT,
    ENERGY_L1,
    ENERGY_INTERCONNECT,
    ENERGY_L2,
    ENERGY_CLOCK,
    ENERGY_DRAM, /* the parts before this one grow with the square of the voltage */
    ENERGY_STATIC,
    ENERGY_CONSTANT,
    ENERGY_PARTS
} EnergyPart;

typedef struct {
    double joules[ENERGY_PARTS];
} Energy;

/* The time that a kernel pays for. Kernels that run at once split it, so that their energies add up. */
typedef struct {
    double cycles;
    double sm_cycles; /* in which an SM has a warp, summed over the SMs */
} PaidTime;

const char *energy_part_name(EnergyPart part);
double energy_volts(const GpuConfig *config);
Energy energy_of(const GpuConfig *config, const Counters *counters, PaidTime time);
double energy_sum(const Energy *energy);

static inline double energy_watts(const GpuConfig *config, double joules, Cycle cycles)
{
    return ratio(joules * config->gpu_clock_mhz * 1e6, (double)cycles);
}

#endif
