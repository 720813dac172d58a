#include "tests/support/dram_bench.h"

#include "tests/support/files.h"

static void read_done(void *context, uint32_t id, Cycle ready)
{
    BenchLog *log = context;
    cr_assert_eq(log->ready[id], 0, "read %u is done twice", id);
    log->ready[id] = ready;
}

static void write_room(void *context, uint32_t channel, Cycle cycle)
{
    (void)channel;
    BenchLog *log = context;
    log->first_write_room = log->first_write_room ? log->first_write_room : cycle;
}

static void served(void *context, const SmsimDramRequest *request, const DramPlan *plan)
{
    BenchLog *log = context;
    log->served[log->served_count++] = (BenchService){(uint32_t)(request->address / LINE_BYTES), *plan};
}

BenchLog *run_dram_channel(const GpuConfig *config, const BenchRequest *requests, uint32_t count,
                           Cycle window)
{
    BenchLog *log = keep(alloc_zeroed(1, sizeof *log));
    DramTiming timing = dram_timing_of(config);
    DramSink sink = {read_done, write_room, log, served};
    Cycle next_cycle = 0;
    DramChannel *channel = dram_channel_new(config, &timing, 0, &sink, &next_cycle);
    for (uint32_t i = 0; i < count; i++) {
        const BenchRequest *one = &requests[i];
        while (window && dram_channel_next_cycle(channel) < one->arrival / window * window)
            dram_channel_advance(channel, (dram_channel_next_cycle(channel) / window + 1) * window);
        DramRequest request = {.line = i,
                               .counters = &log->counters,
                               .id = i,
                               .sm = (uint16_t)i,
                               .sectors = one->sectors ? one->sectors : 1,
                               .is_write = one->is_write};
        dram_channel_accept(channel, &request, (DramLocation){one->row, one->bank, 0}, one->arrival);
    }
    dram_channel_advance(channel, NEVER);
    dram_channel_free(channel);
    return log;
}
