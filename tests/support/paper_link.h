/* A GPU with round numbers, for working out transfers on paper. A cycle is a nanosecond. In a cycle the host
 * link moves 16 bytes, the host copies 8, DRAM moves 512 and L2 moves 1,024. DRAM takes a quarter longer when
 * writes are mixed with reads: for every 32 lines, of 4 ns each, it loses 32 ns in turning the bus around. */
#ifndef SMSIM_TESTS_PAPER_LINK_H
#define SMSIM_TESTS_PAPER_LINK_H

#define PAPER_LINK_GPU "rtx3070"
#define PAPER_LINK                                                                                           \
    "gpu.clock_mhz=1000 host.link_gbs=16 host.link_latency_ns=800 host.pageable_gbs=8 copy.latency_ns=1000 " \
    "copy.engines=2 dram.bandwidth_gbs=512 dram.overhead_fraction=0 dram.read_to_data_ns=14 "                \
    "dram.bus_turn_ns=2 dram.write_to_read_ns=16 dram.write_queue_entries=64 dram.write_high_fraction=0.75 " \
    "dram.write_low_fraction=0.25 l2.size_kib=4096 l2.bytes_per_cycle=1024 l2.store_header_cycles=0 "        \
    "l2.max_clock_mhz=1000 managed.fault_ns=20000 managed.block_ns=10000"

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)

#endif
