/* What a part of a copy or a fill asks of L2 and DRAM. Beside a kernel each line is a request that queues
 * with the kernel's. Otherwise there is nothing to queue with, and the bytes are only counted against the
 * bandwidth; then only the lines that will stay in L2 are looked up, so a gigabyte costs the host no more
 * than L2's size.
 */
#ifndef SMSIM_GPU_COPY_TRAFFIC_H
#define SMSIM_GPU_COPY_TRAFFIC_H

#include "sim/model/memory/memory.h"
#include "traces/transfer.h"

/* Beside a kernel a transfer moves in parts of about this many cycles, so that the kernel's requests get in
 * between. */
enum { PART_CYCLES_BESIDE_KERNELS = 128 };

typedef struct {
    const GpuConfig *config;
    Memory *memory;
    bool cold_cache;
    Port all_slices;
    Port all_channels;
    double l2_read_cycles; /* these five for each byte */
    double l2_write_cycles;
    double dram_read_cycles;
    double dram_write_cycles;
    double turnaround_cycles;
    Counters unbooked; /* traffic that has not been held against the bandwidth yet */
} CopyTraffic;

/* Bytes are counted row after row. */
typedef struct {
    Transfer transfer;
    bool reads_device;
    bool writes_device;
    uint64_t bytes;
    uint64_t moved;
    uint64_t left_in_l2; /* of a copy from the host: the bytes whose lines have been put there */
    uint16_t stream;     /* in the memory system */
    uint32_t part_lines; /* that the latest part sent there, on one side */
} CopyProgress;

CopyTraffic copy_traffic_of(const GpuConfig *config, Memory *memory, bool cold_cache);
/* Moves the next `bytes`, and returns when the next part may follow. */
Cycle copy_traffic_move(CopyTraffic *traffic, CopyProgress *copy, uint64_t bytes, bool kernels_run,
                        Cycle now);
/* Whether more than this many parts' lines are waiting in the memory system. With 0, whether any line is. */
bool copy_traffic_is_behind(const CopyTraffic *traffic, const CopyProgress *copy, uint64_t parts, Cycle now);

#endif
