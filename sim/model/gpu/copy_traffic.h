/* What a part of a copy or a fill asks of L2 and DRAM. Beside a kernel each line is a request that queues
 * with the kernel's. Otherwise there is nothing to queue with, and the bytes are only counted against the
 * bandwidth; then only the lines that will stay in L2 are looked up, so a gigabyte costs the host no more
 * than L2's size.
 */
#ifndef SMSIM_GPU_COPY_TRAFFIC_H
#define SMSIM_GPU_COPY_TRAFFIC_H

#include "sim/model/memory/l2.h"
#include "traces/transfer.h"

typedef struct {
    const GpuConfig *config;
    L2 *l2;
    bool cold_cache;
    Port all_slices;
    Port all_channels;
    double l2_read_cycles; /* these four for each byte */
    double l2_write_cycles;
    double dram_cycles;
    double turnaround_cycles;
} CopyTraffic;

/* Bytes are counted row after row. */
typedef struct {
    Transfer transfer;
    bool reads_device;
    bool writes_device;
    uint64_t bytes;
    uint64_t moved;
    uint64_t left_in_l2; /* of a copy from the host: the bytes whose lines have been put there */
} CopyProgress;

CopyTraffic copy_traffic_of(const GpuConfig *config, L2 *l2, bool cold_cache);
/* Moves the next `bytes`, and returns when the next part may follow. Beside a kernel, parts may be this many
 * cycles ahead of their replies. */
Cycle copy_traffic_move(CopyTraffic *traffic, CopyProgress *copy, uint64_t bytes, bool kernels_run,
                        Cycle lead_cycles, Cycle now);

#endif
