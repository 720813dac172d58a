#include "sim/model/stats/energy.h"

#include <math.h>

enum { SECTOR_BYTES = 32, BYTE_BITS = 8 };
#define JOULES_PER_PJ 1e-12

const char *energy_part_name(EnergyPart part)
{
    static const char *const names[ENERGY_PARTS] = {
        [ENERGY_ISSUE] = "issue",   [ENERGY_REGISTERS] = "registers",
        [ENERGY_SHARED] = "shared", [ENERGY_L1] = "l1",
        [ENERGY_L2] = "l2",         [ENERGY_INTERCONNECT] = "interconnect",
        [ENERGY_CLOCK] = "clock",   [ENERGY_DRAM] = "dram",
        [ENERGY_STATIC] = "static", [ENERGY_CONSTANT] = "constant"};
    return names[part] ? names[part] : pipe_name((Pipe)(part - ENERGY_FIRST_PIPE));
}

double energy_volts(const GpuConfig *config)
{
    return config->power_least_volts +
           config->power_volts_per_ghz * fmax(config->gpu_clock_mhz - config->power_knee_mhz, 0) / 1000;
}

static double pipe_pj(const GpuConfig *config, const Counters *counters, Pipe pipe)
{
    double lanes = (double)counters->pipe_lanes[pipe];
    switch (pipe) {
    case PIPE_ALU: return lanes * config->energy_alu_pj;
    case PIPE_FMA: return lanes * config->energy_fma_pj;
    case PIPE_FP16: return lanes * config->energy_fp16_pj;
    case PIPE_FP64: return lanes * config->energy_fp64_pj;
    case PIPE_XU: return lanes * config->energy_xu_pj;
    case PIPE_LSU: return lanes * config->energy_lsu_pj;
    case PIPE_TEX: return lanes * config->energy_tex_pj;
    case PIPE_TENSOR: return (double)counters->tensor_work * config->energy_tensor_pj;
    default: return (double)counters->pipe_instructions[pipe] * config->energy_scalar_pj;
    }
}

static double of_all_kinds(const uint64_t counts[ACCESS_KINDS])
{
    double sum = 0;
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        sum += (double)counts[kind];
    return sum;
}

static double l1_sectors(const Counters *counters)
{
    double sum = (double)counters->texture.sectors;
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        sum += (double)(counters->global[kind].sectors + counters->local[kind].sectors);
    return sum;
}

Energy energy_of(const GpuConfig *config, const Counters *counters, PaidTime time)
{
    double dram_bytes = (double)(counters->dram_read_bytes + counters->dram_write_bytes);
    double l2_sectors = of_all_kinds(counters->l2_sectors) + of_all_kinds(counters->l2_far_sectors);
    double shared_passes =
        of_all_kinds(counters->shared_passes) + (double)(counters->async_passes + counters->warpgroup_passes);
    double pj[ENERGY_DRAM] = {
        [ENERGY_ISSUE] = (double)counters->warp_instructions * config->energy_issue_pj,
        [ENERGY_REGISTERS] = (double)(counters->register_accesses + counters->tensor_memory_accesses) *
                             config->energy_register_pj,
        [ENERGY_SHARED] = shared_passes * config->energy_shared_pass_pj,
        [ENERGY_L1] = l1_sectors(counters) * config->energy_l1_sector_pj,
        [ENERGY_INTERCONNECT] = l2_sectors * config->energy_interconnect_sector_pj +
                                (double)counters->die_sectors * config->energy_die_sector_pj,
        [ENERGY_L2] = (l2_sectors + dram_bytes / SECTOR_BYTES) * config->energy_l2_sector_pj,
        [ENERGY_CLOCK] = time.sm_cycles * config->energy_sm_cycle_pj};
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        pj[ENERGY_FIRST_PIPE + pipe] = pipe_pj(config, counters, (Pipe)pipe);

    Energy energy;
    double volts = energy_volts(config), seconds = time.cycles / config->gpu_clock_mhz / 1e6;
    for (int part = 0; part < ENERGY_DRAM; part++)
        energy.joules[part] = pj[part] * config->energy_process_factor * volts * volts * JOULES_PER_PJ;
    energy.joules[ENERGY_DRAM] = dram_bytes * BYTE_BITS * config->dram_pj_per_bit * JOULES_PER_PJ;
    energy.joules[ENERGY_STATIC] = (config->gpu_sms * config->power_sm_static_w +
                                    config->l2_size_kib / 1024.0 * config->power_l2_static_w_per_mib) *
                                   volts * seconds;
    energy.joules[ENERGY_CONSTANT] = config->power_constant_w * seconds;
    return energy;
}

double energy_sum(const Energy *energy)
{
    double sum = 0;
    for (int part = 0; part < ENERGY_PARTS; part++)
        sum += energy->joules[part];
    return sum;
}
