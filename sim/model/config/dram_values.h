/* Values that follow from the dram keys. */
#ifndef SMSIM_CONFIG_DRAM_VALUES_H
#define SMSIM_CONFIG_DRAM_VALUES_H

#include "sim/model/config/gpu_config.h"

#include <math.h>

/* Choices, in the order of keys.def. */
enum { DRAM_FRFCFS, DRAM_FCFS };
enum { REFRESH_PER_BANK, REFRESH_ALL_BANKS, REFRESH_NONE };

enum { DRAM_BURST_BYTES = 32, DRAM_LINE_BURSTS = 4 };

static inline double config_dram_burst_ns(const GpuConfig *config)
{
    return DRAM_BURST_BYTES * config->dram_channels /
           (config->dram_bandwidth_gbs * (1 - config->dram_overhead_fraction));
}

/* The bytes that DRAM moves for each byte of a stream. A block of check bits covers at least a line. */
static inline double config_dram_stream_overhead(const GpuConfig *config)
{
    double block = fmax(config->dram_ecc_block_bytes, DRAM_LINE_BURSTS * DRAM_BURST_BYTES);
    return config->dram_ecc_block_bytes ? 1 + DRAM_BURST_BYTES / block : 1;
}

static inline double config_dram_line_read_ns(const GpuConfig *config)
{
    return DRAM_LINE_BURSTS * config_dram_stream_overhead(config) * config_dram_burst_ns(config);
}

static inline double config_dram_line_write_ns(const GpuConfig *config)
{
    return config_dram_line_read_ns(config) + config->dram_ecc_write_bursts * config_dram_burst_ns(config);
}

/* For how long one refresh keeps a bank from use. */
static inline double config_dram_refresh_ns(const GpuConfig *config)
{
    if (config->dram_refresh == REFRESH_NONE)
        return 0;
    return config->dram_refresh == REFRESH_PER_BANK ? config->dram_bank_refresh_ns : config->dram_refresh_ns;
}

/* What refresh adds to a lone read on average. A bank takes none from a row cycle before its refresh. */
static inline double config_dram_mean_refresh_wait_ns(const GpuConfig *config)
{
    if (config->dram_refresh == REFRESH_NONE)
        return 0;
    double closed_ns = config->dram_row_cycle_ns + config_dram_refresh_ns(config);
    return closed_ns / config->dram_refresh_interval_ns * closed_ns / 2;
}

/* What a write command waits after a read's burst, so that their data do not meet on the bus. */
static inline double config_dram_read_to_write_ns(const GpuConfig *config)
{
    return fmax(0, config->dram_read_to_data_ns + config->dram_bus_turn_ns - config->dram_write_to_data_ns);
}

/* The time that the bus loses in turning from reads to writes and back. */
static inline double config_dram_turnaround_ns(const GpuConfig *config)
{
    return config_dram_read_to_write_ns(config) + config->dram_write_to_data_ns +
           config->dram_write_to_read_ns;
}

/* The watermarks in requests. The high one is at least 1, and the low one is below it. */
static inline uint32_t config_dram_high_watermark(const GpuConfig *config)
{
    return max_u32(1, (uint32_t)lround(config->dram_write_high_fraction * config->dram_write_queue_entries));
}

static inline uint32_t config_dram_low_watermark(const GpuConfig *config)
{
    return min_u32(config_dram_high_watermark(config) - 1,
                   (uint32_t)lround(config->dram_write_low_fraction * config->dram_write_queue_entries));
}

#endif
