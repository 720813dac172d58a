/* DRAM channels. Each has a data bus that serves in order of arrival, so latency grows with load, and banks
 * that limit how often rows can be opened. */
#ifndef SMSIM_MEMORY_DRAM_H
#define SMSIM_MEMORY_DRAM_H

#include "sim/model/config/gpu_config.h"
#include "sim/model/memory/request.h"

typedef struct DramChannel DramChannel;

typedef struct {
    const GpuConfig *config;
    DramChannel *channels;
    Divisor channel_count;
    Divisor bank_count;
    uint32_t stripe_shift; /* these two from lines */
    uint32_t row_shift;
    Ticks sector_time;
    Ticks row_cycle_time;
    Ticks write_burst_time;
    Ticks turnaround_time;
    Cycle latency_cycles;

    Cycle write_queue_cycles;
} Dram;

void dram_init(Dram *dram, const GpuConfig *config);
void dram_free(Dram *dram);

/* Returns when the data is back at L2. */
Cycle dram_read(Dram *dram, uint64_t line, uint32_t sectors, Cycle arrival);
/* Returns when the channel has room for the data. */
Cycle dram_write(Dram *dram, uint64_t line, uint32_t sectors, Cycle arrival);

#endif
