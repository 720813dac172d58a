#include "sim/model/memory/dram.h"

#include "base/alloc.h"

#include <math.h>

/* A real controller reorders its queue to serve a row's accesses together. Remembering the rows whose turn
 * has not yet passed gives the same effect without a queue. */
enum { QUEUED_ROWS = 4 };

typedef struct {
    Port activation;
    uint64_t rows[QUEUED_ROWS]; /* row + 1, the latest first */
    Cycle opened[QUEUED_ROWS];
} Bank;

struct BookedChannel {
    Port bus;
    Ticks gathered_writes;
    bool read_since_burst;
    Bank *banks;
};

void dram_booking_init(Dram *dram, const GpuConfig *config)
{
    double bytes_per_ns =
        config->dram_bandwidth_gbs / config->dram_channels * (1 - config->dram_overhead_fraction);
    *dram = (Dram){
        .config = config,
        .booked = alloc_zeroed(config->dram_channels, sizeof(BookedChannel)),
        .channel_count = divisor_of(config->dram_channels),
        .bank_count = divisor_of(config->dram_banks),
        .stripe_shift = lowest_bit(config->dram_interleave_bytes / LINE_BYTES),
        .row_shift = lowest_bit(config->dram_row_bytes / LINE_BYTES),
        .sector_time = ticks_of(config_cycles_of_ns(config, SECTOR_BYTES / bytes_per_ns)),
        .row_cycle_time = ticks_of(config_cycles_of_ns(config, config->dram_row_cycle_ns)),
        .write_burst_time = ticks_of(config_cycles_of_ns(config, config->dram_write_burst_ns)),
        .turnaround_time = ticks_of(config_cycles_of_ns(config, config->dram_turnaround_ns)),
        .latency_cycles = (Cycle)llround(config_cycles_of_ns(config, config->dram_latency_ns)),
        .write_queue_cycles = (Cycle)llround(config_cycles_of_ns(config, config->dram_write_queue_ns)),
    };
    for (uint32_t i = 0; i < config->dram_channels; i++)
        dram->booked[i].banks = alloc_zeroed(config->dram_banks, sizeof(Bank));
}

void dram_booking_free(Dram *dram)
{
    for (uint32_t i = 0; i < dram->config->dram_channels; i++)
        free(dram->booked[i].banks);
    free(dram->booked);
}

/* Returns when the row is open. A queued row stays open while the bus works through its backlog. */
static Cycle open_row(const Dram *dram, Bank *bank, uint64_t row, Cycle arrival, Cycle backlog)
{
    for (int i = 0; i < QUEUED_ROWS; i++) {
        if (bank->rows[i] == row + 1 && (i == 0 || bank->opened[i - 1] + backlog > arrival))
            return max_u64(arrival, bank->opened[i]);
    }
    for (int i = QUEUED_ROWS - 1; i > 0; i--) {
        bank->rows[i] = bank->rows[i - 1];
        bank->opened[i] = bank->opened[i - 1];
    }
    bank->rows[0] = row + 1;
    bank->opened[0] = port_reserve(&bank->activation, arrival, dram->row_cycle_time);
    return bank->opened[0];
}

/* Writes wait for each other and take the bus in one burst, which holds up the reads behind it. */
static Ticks bus_time(const Dram *dram, BookedChannel *channel, Ticks transfer, bool is_write)
{
    if (!is_write) {
        channel->read_since_burst = true;
        return transfer;
    }
    channel->gathered_writes += transfer;
    if (channel->gathered_writes < dram->write_burst_time)
        return 0;
    Ticks burst = channel->gathered_writes + (channel->read_since_burst ? dram->turnaround_time : 0);
    channel->gathered_writes = 0;
    channel->read_since_burst = false;
    return burst;
}

/* Returns when the transfer starts. */
static Cycle transfer(Dram *dram, uint64_t line, uint32_t sectors, Cycle arrival, bool is_write)
{
    Dealt place = interleave_stripes(line, dram->stripe_shift, dram->channel_count);
    BookedChannel *channel = &dram->booked[place.bucket];
    uint64_t row = place.round >> dram->row_shift;

    Ticks time = sector_count(sectors) * dram->sector_time;
    Cycle bus = port_reserve(&channel->bus, arrival, bus_time(dram, channel, time, is_write));
    Bank *bank = &channel->banks[interleave(row, dram->bank_count).bucket];
    return max_u64(bus, open_row(dram, bank, row, arrival, bus - arrival));
}

Cycle dram_read(Dram *dram, uint64_t line, uint32_t sectors, Cycle arrival)
{
    return transfer(dram, line, sectors, arrival, false) + dram->latency_cycles;
}

Cycle dram_write(Dram *dram, uint64_t line, uint32_t sectors, Cycle arrival)
{
    Cycle start = transfer(dram, line, sectors, arrival, true);
    return start > arrival + dram->write_queue_cycles ? start - dram->write_queue_cycles : arrival;
}
