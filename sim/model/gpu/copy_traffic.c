#include "sim/model/gpu/copy_traffic.h"

typedef enum { COUNTED, LOOKED_UP, SENT } Detail;

/* One part of a copy on its way. */
typedef struct {
    Memory *memory;
    Detail detail;
    bool uses_l2;
    uint16_t stream;
    uint32_t sent_lines;
    Cycle now;
    Counters *counters;
} Part;

CopyTraffic copy_traffic_of(const GpuConfig *config, Memory *memory, bool cold_cache)
{
    double l2_cycles = config_l2_cycle(config) / config->l2_bytes_per_cycle;
    double header_cycles = config_l2_cycle(config) * config->l2_store_header_cycles / config->l2_slices;
    return (CopyTraffic){
        .config = config,
        .memory = memory,
        .cold_cache = cold_cache,
        .l2_read_cycles = l2_cycles,
        .l2_write_cycles = l2_cycles + header_cycles / LINE_BYTES,
        .dram_read_cycles = dram_read_cycles_per_byte(config),
        .dram_write_cycles = dram_write_cycles_per_byte(config),
        .turnaround_cycles = dram_turnaround_cycles_per_byte(config),
    };
}

static void count(Part *part, uint64_t sectors, bool writes)
{
    *(writes ? &part->counters->dram_write_bytes : &part->counters->dram_read_bytes) +=
        sectors * SECTOR_BYTES;
    part->counters->l2_sectors[writes ? ACCESS_STORE : ACCESS_LOAD] += part->uses_l2 ? sectors : 0;
}

static void send_line(Part *part, uint64_t line, uint32_t sectors, bool writes)
{
    if (!part->uses_l2)
        count(part, sector_count(sectors), writes);
    Request request = {.cycle = part->now,
                       .access = {.line = line, .sectors = (uint8_t)sectors},
                       .counters = part->counters,
                       .pc = SMSIM_NONE,
                       .warp = NOT_A_WARP,
                       .id = part->stream,
                       .kind = writes ? ACCESS_STORE : ACCESS_LOAD};
    for (uint32_t i = 0; i < LINE_SECTORS; i++)
        request.access.bytes[i] = sectors >> i & 1 ? WHOLE_SECTOR : 0;
    memory_copy_line(part->memory, &request, part->uses_l2);
    part->sent_lines++;
}

static void move_sectors(Part *part, uint64_t first, uint64_t end, bool writes)
{
    if (part->detail == COUNTED) {
        count(part, end - first, writes);
        return;
    }
    for (uint64_t line = first / LINE_SECTORS; line * LINE_SECTORS < end; line++) {
        uint64_t start = line * LINE_SECTORS;
        uint32_t sectors = (uint32_t)(low_bits((uint32_t)min_u64(end - start, LINE_SECTORS)) &
                                      ~low_bits((uint32_t)(max_u64(first, start) - start)));
        if (part->detail == LOOKED_UP)
            l2_count_access(memory_l2(part->memory), line, sectors, writes, part->counters);
        else
            send_line(part, line, sectors, writes);
    }
}

/* The piece of a row that starts at a byte of the copy, and ends no later than `end`. */
static uint64_t piece_bytes(const Transfer *transfer, uint64_t at, uint64_t end)
{
    return min_u64(transfer->width - at % transfer->width, end - at);
}

static uint64_t address_of(const Transfer *transfer, uint64_t at, bool writes)
{
    return (writes ? transfer->to : transfer->from) +
           at / transfer->width * (writes ? transfer->to_pitch : transfer->from_pitch) + at % transfer->width;
}

static uint64_t units_of_row(const Transfer *transfer, uint64_t unit_bytes)
{
    return (transfer->width + unit_bytes - 1) / unit_bytes;
}

static void move_side(Part *part, const Transfer *transfer, uint64_t at, uint64_t end, bool writes)
{
    if (part->detail == COUNTED && end - at > transfer->width) {
        double rows = (double)(end - at) / (double)transfer->width;
        count(part, (uint64_t)(rows * (double)units_of_row(transfer, SECTOR_BYTES)), writes);
        return;
    }
    for (uint64_t bytes = 0; at < end; at += bytes) {
        bytes = piece_bytes(transfer, at, end);
        uint64_t address = address_of(transfer, at, writes);
        move_sectors(part, address / SECTOR_BYTES, (address + bytes - 1) / SECTOR_BYTES + 1, writes);
    }
}

/* The byte from which on all that the copy touches fits L2. */
static uint64_t first_to_stay(const CopyTraffic *traffic, const CopyProgress *copy)
{
    uint64_t lines = (uint64_t)traffic->config->l2_size_kib * (1024 / LINE_BYTES) /
                     (copy->reads_device && copy->writes_device ? 2 : 1);
    double rows = (double)lines / (double)units_of_row(&copy->transfer, LINE_BYTES);
    return copy->bytes - min_u64(copy->bytes, (uint64_t)(rows * (double)copy->transfer.width + 0.5));
}

/* Data from the host is written through: it goes to DRAM, and stays in L2 as clean lines. */
static void leave_in_l2(const CopyTraffic *traffic, CopyProgress *copy, bool kernels_run)
{
    const Transfer *transfer = &copy->transfer;
    if (traffic->cold_cache || (!kernels_run && copy->moved < copy->bytes))
        return;
    uint64_t staying = copy->bytes - first_to_stay(traffic, copy);
    uint64_t at = max_u64(copy->left_in_l2, copy->moved - min_u64(copy->moved, staying));
    for (uint64_t bytes = 0; at < copy->moved; at += bytes) {
        bytes = piece_bytes(transfer, at, copy->moved);
        l2_copy_from_host(memory_l2(traffic->memory), address_of(transfer, at, true), bytes);
    }
    copy->left_in_l2 = copy->moved;
}

static Cycle book(Port *port, double cycles, Cycle now)
{
    port_reserve(port, now, ticks_of(cycles));
    return cycles > 0 ? port_free_cycle(port) : now;
}

static Cycle book_bandwidth(CopyTraffic *traffic, Cycle now)
{
    const Counters *counted = &traffic->unbooked;
    double read = (double)counted->dram_read_bytes, written = (double)counted->dram_write_bytes;
    double in_l2 = SECTOR_BYTES * ((double)counted->l2_sectors[ACCESS_LOAD] * traffic->l2_read_cycles +
                                   (double)counted->l2_sectors[ACCESS_STORE] * traffic->l2_write_cycles);
    double in_dram = read * traffic->dram_read_cycles +
                     written * (traffic->dram_write_cycles + (read > 0 ? traffic->turnaround_cycles : 0));
    traffic->unbooked = (Counters){0};
    return max_u64(book(&traffic->all_slices, in_l2, now), book(&traffic->all_channels, in_dram, now));
}

static void move_sides(Part *part, CopyProgress *copy, uint64_t end)
{
    if (copy->reads_device)
        move_side(part, &copy->transfer, copy->moved, end, false);
    if (copy->writes_device)
        move_side(part, &copy->transfer, copy->moved, end, true);
    copy->moved = end;
}

Cycle copy_traffic_move(CopyTraffic *traffic, CopyProgress *copy, uint64_t bytes, bool kernels_run, Cycle now)
{
    const GpuConfig *config = traffic->config;
    bool is_local = copy->writes_device && (copy->reads_device || copy->transfer.kind == TRANSFER_FILL);
    bool uses_l2 = is_local && config->l2_filled_by_copies && !config->host_integrated;
    Part part = {.memory = traffic->memory,
                 .uses_l2 = uses_l2,
                 .stream = copy->stream,
                 .now = now,
                 .counters = &traffic->unbooked};
    uint64_t end = copy->moved + bytes;
    if (kernels_run) {
        part.detail = SENT;
    } else if (uses_l2) {
        move_sides(&part, copy, min_u64(end, max_u64(copy->moved, first_to_stay(traffic, copy))));
        part.detail = LOOKED_UP;
    }
    move_sides(&part, copy, end);
    if (copy->writes_device && !uses_l2)
        leave_in_l2(traffic, copy, kernels_run);
    copy->part_lines = part.sent_lines / (copy->reads_device && copy->writes_device ? 2 : 1);
    return book_bandwidth(traffic, now);
}

bool copy_traffic_is_behind(const CopyTraffic *traffic, const CopyProgress *copy, uint64_t parts, Cycle now)
{
    const CopyStream *stream = &traffic->memory->copy_streams[copy->stream];
    return stream->queued > parts * copy->part_lines ||
           stream->served > now + parts * PART_CYCLES_BESIDE_KERNELS;
}
