/* All the DRAM channels, and the mapping of addresses to their banks and rows. */
#ifndef SMSIM_MEMORY_DRAM_H
#define SMSIM_MEMORY_DRAM_H

#include "sim/model/memory/dram_channel.h"
#include "sim/model/memory/page_homes.h"

/* It must not move after dram_init. */
typedef struct {
    const GpuConfig *config;
    DramChannel **channels; /* each is made on first use */
    Cycle *next_cycles;     /* of each channel, side by side, so that idle ones cost one comparison */
    Divisor channel_count;
    Divisor bank_count;
    uint32_t stripe_shift; /* these two from lines */
    uint32_t row_shift;
    uint32_t paired_rows; /* 1 if consecutive lines alternate between two rows, otherwise 0 */
    uint64_t first_line;  /* gpu.seed moves memory by so many lines */
    /* The owner sets these two where there are several dies. A line then lies in the channels of its home's.
     */
    const PageHomes *homes;
    const L2Layout *layout;
    DramSink sink;
    DramTiming timing;
} Dram;

void dram_init(Dram *dram, const GpuConfig *config);
void dram_free(Dram *dram);
void dram_connect(Dram *dram, DramSink sink);

DramLocation dram_locate(const Dram *dram, uint64_t line);
DramChannel *dram_channel(Dram *dram, uint32_t number);

/* As the functions of one channel, for all of them. Channels advance one after the other, by number. */
void dram_accept(Dram *dram, const DramRequest *request, Cycle arrival);
void dram_advance(Dram *dram, Cycle end);
Cycle dram_next_cycle(const Dram *dram);

/* A read that is scheduled in some cycle is ready at least this much later, and never in the same cycle. */
static inline Cycle dram_lookahead(const Dram *dram)
{
    return dram->timing.burst_to_l2 / TICKS_PER_CYCLE;
}

#endif
