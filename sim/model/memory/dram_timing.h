/* DRAM's timing rules, in ticks of the SM clock. A burst moves one 32-byte sector. */
#ifndef SMSIM_MEMORY_DRAM_TIMING_H
#define SMSIM_MEMORY_DRAM_TIMING_H

#include "sim/model/config/gpu_config.h"

typedef enum { DRAM_READ, DRAM_WRITE, DRAM_DIRECTIONS } DramDirection;

/* A gap "after a burst" counts from the column command that starts the burst. */
typedef struct {
    Ticks burst;                               /* tCCD_S */
    Ticks burst_gap;                           /* between the bursts of one request: tCCD_L */
    Ticks activate_to_burst[DRAM_DIRECTIONS];  /* tRCD */
    Ticks burst_to_activate[DRAM_DIRECTIONS];  /* in its bank: tRTP or the write recovery, and tRP */
    Ticks burst_to_other_way[DRAM_DIRECTIONS]; /* turning the bus round */
    Ticks group_write_to_read;                 /* the same within a bank group */
    Ticks precharge;                           /* tRP */
    Ticks row_cycle;                           /* tRC */
    Ticks activate_gap;                        /* tRRD_S */
    Ticks group_activate_gap;                  /* tRRD_L */
    Ticks four_activates;                      /* tFAW */
    Ticks refresh_interval;                    /* tREFI */
    Ticks refresh;                             /* tRFC, of one bank or of all */
    Ticks burst_to_l2;                         /* tCL, and the fixed part of dram.latency_ns */
} DramTiming;

DramTiming dram_timing_of(const GpuConfig *config);

/* What long streams cost on all channels together, for traffic that is counted and not queued. */
double dram_read_cycles_per_byte(const GpuConfig *config);
double dram_write_cycles_per_byte(const GpuConfig *config);
/* Added to each written byte when reads run beside the writes. */
double dram_turnaround_cycles_per_byte(const GpuConfig *config);

#endif
