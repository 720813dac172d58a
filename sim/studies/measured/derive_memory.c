#include "sim/model/config/dram_values.h"
#include "sim/model/gpu/occupancy.h"
#include "sim/studies/measured/derivation.h"

enum { PASS_BYTES = 128, CHASING_THREADS = 1024 };

static void derive_shared_and_l1(Derivation *d)
{
    const GpuConfig *gpu = &d->config->values;
    derive_key(d, "shared.size_kib", figure(d, "device.sm_shared") / 1024, "documented", "device.sm_shared");
    derive_directly(d, "shared.reserved_bytes", "device.reserved_shared");
    derive_key(d, "shared.latency_cycles", figure_at(d, "shared_memory.load_32_latency", 1), "measured",
               "shared_memory.load_32_latency");
    /* With a four-way conflict, nothing but the passes limits the rate. */
    derive_key(d, "shared.pass_cycles",
               PASS_BYTES / nearest_unit_count(4 * figure_at(d, "shared_memory.load_32_rate", 4)), "measured",
               "shared_memory.load_32_rate");
    derive_key(d, "l1.pass_cycles", PASS_BYTES / nearest_unit_count(figure(d, "memory_bandwidth.l1_read")),
               "measured", "memory_bandwidth.l1_read");
    derive_directly(d, "l1.latency_cycles", "memory_latency.l1");
    Kernel chaser = {.block = {CHASING_THREADS, 1, 1}};
    double carveout_kib = gpu->l1_unified ? occupancy_of(&chaser, gpu).carveout_bytes / 1024.0 : 0;
    derive_key(d, "l1.size_kib", 4 * round((figure(d, "memory_latency.l1_capacity") + carveout_kib) / 4),
               "measured", "memory_latency.l1_capacity, with the least carve-out");
}

/* The parts that no benchmark counts go with the width of the memory bus. */
static void scale_with_bus(Derivation *d)
{
    const GpuConfig *base = &d->base;
    double scale = figure(d, "device.memory_bus") / base->dram_bus_bits;
    derive_directly(d, "dram.bus_bits", "device.memory_bus");
    if (scale == 1 || !(scale > 0))
        return;
    derive_key(d, "dram.channels", ceil(base->dram_channels * scale), "assumed", "in proportion to the bus");
    derive_key(d, "l2.slices", ceil(base->l2_slices * scale / base->l2_partitions) * base->l2_partitions,
               "assumed", "in proportion to the bus");
}

/* The kit stores whole lines, whose headers take part of the port's time. */
static void derive_sm_port(Derivation *d)
{
    enum { STORE_BYTES = 128 };
    double store_cycles = STORE_BYTES / figure(d, "memory_bandwidth.sm_write");
    if (d->config->values.interconnect_sm_header_cycles > store_cycles / 2)
        derive_key(d, "interconnect.sm_header_cycles", store_cycles / 2, "assumed",
                   "half of a line's time in memory_bandwidth.sm_write");
    derive_key(d, "interconnect.sm_write_bytes_per_cycle",
               STORE_BYTES / (store_cycles - d->config->values.interconnect_sm_header_cycles), "measured",
               "memory_bandwidth.sm_write");
}

static void derive_l2(Derivation *d)
{
    const GpuConfig *gpu = &d->config->values;
    double bandwidth = figure(d, "memory_bandwidth.l2_read");
    /* The figures are in SM cycles, so they hold where L2 has that clock. */
    derive_key(d, "l2.max_clock_mhz",
               isnan(bandwidth) ? NAN : fmax(gpu->l2_max_clock_mhz, gpu->gpu_clock_mhz), "assumed",
               "the SM clock of the measurements");
    derive_key(d, "l2.size_kib", figure(d, "device.l2") / 1024, "documented", "device.l2");
    derive_directly(d, "l2.latency_cycles", "memory_latency.l2");
    derive_directly(d, "l2.bytes_per_cycle", "memory_bandwidth.l2_read");
    derive_directly(d, "interconnect.sm_read_bytes_per_cycle", "memory_bandwidth.sm_read");
    derive_sm_port(d);
    if (bandwidth > config_gpcs(gpu) * gpu->interconnect_gpc_bytes_per_cycle)
        derive_key(d, "interconnect.gpc_bytes_per_cycle", bandwidth / config_gpcs(gpu), "fitted",
                   "wide enough for memory_bandwidth.l2_read");
    /* No figure tells the link between dies from the rest of a far access, so its latency stays. */
    if (gpu->l2_partitions > 1)
        derive_key(d, "interconnect.partition_latency_cycles",
                   figure_at(d, "atomics.global_latency_percentile", 75) -
                       figure_at(d, "atomics.global_latency_percentile", 25) - config_die_cycles(gpu),
                   "measured", "the quartiles of atomics.global_latency_percentile");
}

static void derive_dram(Derivation *d)
{
    const GpuConfig *gpu = &d->config->values;
    double far_cycles = (gpu->interconnect_partition_latency_cycles + config_die_cycles(gpu)) *
                        (1 - 1.0 / gpu->l2_partitions);
    derive_key(d, "dram.latency_ns",
               (figure(d, "memory_latency.dram") - figure(d, "memory_latency.l2") - far_cycles) * 1000 /
                       gpu->gpu_clock_mhz -
                   config_dram_mean_refresh_wait_ns(gpu),
               "measured", "memory_latency.dram");
    derive_key(d, "dram.size_gib", ceil(figure(d, "device.memory") / 1024), "documented", "device.memory");
    double rated = 2 * figure(d, "device.memory_clock") * figure(d, "device.memory_bus") / 8 / 1e6;
    double reached = figure(d, "memory_bandwidth.dram_read") * gpu->gpu_clock_mhz / 1000 *
                     config_dram_stream_overhead(gpu);
    /* Jetson's driver does not report the memory's real clock. */
    if (reached > rated * 1.02 || reached < rated * 0.7 || isnan(rated)) {
        derive_key(d, "dram.bandwidth_gbs", reached / (1 - gpu->dram_overhead_fraction), "fitted",
                   "memory_bandwidth.dram_read");
        return;
    }
    derive_key(d, "dram.bandwidth_gbs", rated, "documented", "device.memory_clock and device.memory_bus");
    derive_key(d, "dram.overhead_fraction", reached > rated ? 0 : 1 - reached / rated, "fitted",
               "memory_bandwidth.dram_read");
}

void derive_memory(Derivation *d)
{
    derive_shared_and_l1(d);
    scale_with_bus(d);
    derive_l2(d);
    derive_dram(d);
}
