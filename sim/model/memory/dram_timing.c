#include "sim/model/memory/dram_timing.h"

#include "sim/model/config/dram_values.h"
#include "sim/model/memory/request.h"

#include <math.h>

static Ticks ticks_of_ns(const GpuConfig *config, double ns)
{
    return ticks_of(config_cycles_of_ns(config, ns));
}

/* dram.latency_ns is for the smallest read, of a closed row. What the banks add to that read is taken off. */
static Ticks burst_to_l2(const GpuConfig *config, const DramTiming *timing)
{
    Ticks in_banks = ticks_of_ns(config, config->dram_standard_access_ns) +
                     (config->l2_fetch_bytes / SECTOR_BYTES - 1) * timing->burst_gap;
    Ticks fixed = max_u64(ticks_of_ns(config, config->dram_latency_ns), in_banks + timing->burst) - in_banks;
    return max_u64(ticks_of_ns(config, config->dram_read_to_data_ns) + fixed, TICKS_PER_CYCLE);
}

DramTiming dram_timing_of(const GpuConfig *config)
{
    Ticks burst = ticks_of_ns(config, config_dram_burst_ns(config));
    Ticks precharge = ticks_of_ns(config, config->dram_precharge_ns);
    Ticks write_end = ticks_of_ns(config, config->dram_write_to_data_ns) + burst;
    DramTiming timing = {
        .burst = burst,
        .burst_gap = config->dram_bank_groups > 1 ? 2 * burst : burst,
        .activate_to_burst = {ticks_of_ns(config, config->dram_activate_to_read_ns),
                              ticks_of_ns(config, config->dram_activate_to_write_ns)},
        .burst_to_activate = {ticks_of_ns(config, config->dram_read_to_precharge_ns) + precharge,
                              write_end + ticks_of_ns(config, config->dram_write_recovery_ns) + precharge},
        .burst_to_other_way = {burst + ticks_of_ns(config, config_dram_read_to_write_ns(config)),
                               write_end + ticks_of_ns(config, config->dram_write_to_read_ns)},
        .group_write_to_read = write_end + ticks_of_ns(config, config->dram_group_write_to_read_ns),
        .precharge = precharge,
        .row_cycle = ticks_of_ns(config, config->dram_row_cycle_ns),
        .activate_gap = ticks_of_ns(config, config->dram_activate_gap_ns),
        .group_activate_gap = ticks_of_ns(config, config->dram_group_activate_gap_ns),
        .four_activates = ticks_of_ns(config, config->dram_four_activates_ns),
        .refresh_interval = ticks_of_ns(config, config->dram_refresh_interval_ns),
        .refresh = ticks_of_ns(config, config_dram_refresh_ns(config)),
    };
    timing.burst_to_l2 = burst_to_l2(config, &timing);
    return timing;
}

static double cycles_per_byte(const GpuConfig *config, double ns_per_line)
{
    return config_cycles_of_ns(config, ns_per_line) / LINE_BYTES / config->dram_channels;
}

/* While one bank is refreshed, the others keep the bus busy. */
static double share_between_refreshes(const GpuConfig *config)
{
    if (config->dram_refresh != REFRESH_ALL_BANKS)
        return 1;
    double lost_ns = config->dram_precharge_ns + config->dram_refresh_ns + config->dram_activate_to_read_ns;
    return fmax(1 - lost_ns / config->dram_refresh_interval_ns, 0.1);
}

double dram_read_cycles_per_byte(const GpuConfig *config)
{
    return cycles_per_byte(config, config_dram_line_read_ns(config)) / share_between_refreshes(config);
}

double dram_write_cycles_per_byte(const GpuConfig *config)
{
    return cycles_per_byte(config, config_dram_line_write_ns(config)) / share_between_refreshes(config);
}

double dram_turnaround_cycles_per_byte(const GpuConfig *config)
{
    uint32_t lines = config_dram_high_watermark(config) - config_dram_low_watermark(config);
    return cycles_per_byte(config, config_dram_turnaround_ns(config) / lines);
}
