#include "sim/model/memory/dram.h"

#include "base/alloc.h"
#include "sim/model/policies/hooks.h"

enum { LARGE_PAGE_LINES = (2 << 20) / LINE_BYTES };

void dram_init(Dram *dram, const GpuConfig *config)
{
    *dram = (Dram){
        .config = config,
        .channels = alloc_zeroed(config->dram_channels, sizeof(DramChannel *)),
        .next_cycles = alloc_uninitialised(config->dram_channels, sizeof(Cycle)),
        .channel_count = divisor_of(config->dram_channels),
        .bank_count = divisor_of(config->dram_banks),
        .stripe_shift = lowest_bit(config->dram_interleave_bytes / LINE_BYTES),
        .row_shift = lowest_bit(config->dram_row_bytes / LINE_BYTES),
        .paired_rows = config->dram_bank_groups > 1,
        .first_line = config->gpu_seed ? (uint64_t)scramble(config->gpu_seed) * LARGE_PAGE_LINES : 0,
        .timing = dram_timing_of(config),
    };
    for (uint32_t i = 0; i < config->dram_channels; i++)
        dram->next_cycles[i] = NEVER;
}

void dram_free(Dram *dram)
{
    for (uint32_t i = 0; i < dram->channel_count.value; i++) {
        if (dram->channels[i])
            dram_channel_free(dram->channels[i]);
    }
    free(dram->channels);
    free(dram->next_cycles);
}

void dram_connect(Dram *dram, DramSink sink)
{
    dram->sink = sink;
}

/* Stripes are dealt to one die's channels alone. */
OUT_OF_LINE static Dealt deal_within_die(const Dram *dram, uint64_t line)
{
    uint32_t channels = dram->channel_count.value, dies = min_u32(dram->config->gpu_dies, channels);
    uint32_t die = page_homes_locate(dram->homes, dram->layout, line).home % dies;
    uint32_t first = die * channels / dies, end = (die + 1) * channels / dies;
    Dealt in_channel =
        interleave_stripes(line + dram->first_line, dram->stripe_shift, divisor_of(end - first));
    in_channel.bucket += first;
    return in_channel;
}

/* The built-in mapping, which a user's SmsimDramMapHook starts from. Stripes are dealt to the channels, and a
 * channel's rows to its banks, each round from a hashed start. One bank group can fill only half of the bus,
 * so consecutive lines alternate between two rows, whose banks are neighbours and so in different groups. */
static IN_LINE void map_usually(const Dram *dram, uint64_t line, SmsimDramPlace *place)
{
    Dealt in_channel = RARELY(dram->homes) ? deal_within_die(dram, line)
                                           : interleave_stripes(line + dram->first_line, dram->stripe_shift,
                                                                dram->channel_count);
    uint64_t row = (in_channel.round >> dram->row_shift & ~(uint64_t)dram->paired_rows) |
                   (in_channel.round & dram->paired_rows);
    Dealt in_bank = interleave(row, dram->bank_count);
    place->channel = in_channel.bucket;
    place->bank = in_bank.bucket;
    place->row = in_bank.round;
}

static DramLocation location_of(const SmsimDramPlace *place)
{
    return (DramLocation){(uint32_t)place->row, (uint16_t)place->bank, (uint16_t)place->channel};
}

OUT_OF_LINE static DramLocation locate_by_policy(const Dram *dram, uint64_t line)
{
    const GpuConfig *config = dram->config;
    SmsimDramPlace place = {
        .channels = config->dram_channels, .banks = config->dram_banks, .row_bytes = config->dram_row_bytes};
    map_usually(dram, line, &place);
    policy_map_dram(config, line * LINE_BYTES, &place);
    return location_of(&place);
}

DramLocation dram_locate(const Dram *dram, uint64_t line)
{
    if (policy_is_set(dram->config, HOOK_DRAM_MAPPING))
        return locate_by_policy(dram, line);
    SmsimDramPlace place;
    map_usually(dram, line, &place);
    return location_of(&place);
}

DramChannel *dram_channel(Dram *dram, uint32_t number)
{
    if (RARELY(!dram->channels[number]))
        dram->channels[number] =
            dram_channel_new(dram->config, &dram->timing, number, &dram->sink, &dram->next_cycles[number]);
    return dram->channels[number];
}

void dram_accept(Dram *dram, const DramRequest *request, Cycle arrival)
{
    DramLocation location = dram_locate(dram, request->line);
    dram_channel_accept(dram_channel(dram, location.channel), request, location, arrival);
}

void dram_advance(Dram *dram, Cycle end)
{
    const Cycle *next_cycles = dram->next_cycles;
    for (uint32_t i = 0, count = dram->channel_count.value; i < count; i++) {
        if (next_cycles[i] < end)
            dram_channel_advance(dram->channels[i], end);
    }
}

VECTORISED Cycle dram_next_cycle(const Dram *dram)
{
    Cycle next = NEVER;
    for (uint32_t i = 0; i < dram->channel_count.value; i++)
        next = min_u64(next, dram->next_cycles[i]);
    return next;
}
