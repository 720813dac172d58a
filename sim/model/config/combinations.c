#include "sim/model/config/combinations.h"

#include "sim/model/config/dram_values.h"

enum { WARP_THREADS = 32, CACHE_LINE_BYTES = 128 };

static bool check_dram(const GpuConfig *values, Place place, SmsimError *error)
{
    if (values->dram_write_low_fraction > values->dram_write_high_fraction)
        return bad_input(error, place, "Lower the first or raise the second.",
                         "dram.write_low_fraction (%g) is above dram.write_high_fraction (%g)",
                         values->dram_write_low_fraction, values->dram_write_high_fraction);
    if (config_dram_refresh_ns(values) >= values->dram_refresh_interval_ns)
        return bad_input(error, place, "Raise dram.refresh_interval_ns.",
                         "a refresh of %g ns fills all of dram.refresh_interval_ns (%g)",
                         config_dram_refresh_ns(values), values->dram_refresh_interval_ns);
    return true;
}

bool config_check_combinations(const GpuConfig *values, Place place, SmsimError *error)
{
    if (divide_up(config_max_warps(values), values->sm_schedulers) > MAX_SUBCORE_WARPS)
        return bad_input(error, place, "Lower sm.max_threads or raise sm.schedulers.",
                         "sm.max_threads (%u) gives each of sm.schedulers (%u) more than %d warps",
                         values->sm_max_threads, values->sm_schedulers, MAX_SUBCORE_WARPS);
    if (values->l2_latency_cycles <= values->l1_latency_cycles)
        return bad_input(error, place, "Raise l2.latency_cycles: it includes the time in L1.",
                         "l2.latency_cycles (%u) is not above l1.latency_cycles (%u)",
                         values->l2_latency_cycles, values->l1_latency_cycles);
    if (values->l2_slices % values->l2_partitions != 0)
        return bad_input(error, place, "Make l2.slices a multiple of l2.partitions.",
                         "l2.slices (%u) do not divide into l2.partitions (%u)", values->l2_slices,
                         values->l2_partitions);
    if (values->l2_partitions % values->gpu_dies != 0)
        return bad_input(error, place, "Make l2.partitions a multiple of gpu.dies.",
                         "l2.partitions (%u) do not divide into gpu.dies (%u)", values->l2_partitions,
                         values->gpu_dies);
    if (values->gpu_dies > min_u32(values->gpu_gpcs, values->dram_channels))
        return bad_input(error, place, "Lower gpu.dies, or raise gpu.gpcs and dram.channels.",
                         "each of gpu.dies (%u) needs a GPC and a channel, and there are %u and %u",
                         values->gpu_dies, values->gpu_gpcs, values->dram_channels);
    if (values->sm_max_threads % WARP_THREADS != 0)
        return bad_input(error, place, "Make it a multiple of 32.",
                         "sm.max_threads (%u) is not a whole number of warps", values->sm_max_threads);
    if (values->sm_registers / values->sm_schedulers < values->sm_register_granularity)
        return bad_input(
            error, place, "Raise sm.registers.",
            "sm.registers (%u) leaves each of sm.schedulers (%u) less than sm.register_granularity (%u)",
            values->sm_registers, values->sm_schedulers, values->sm_register_granularity);
    if (values->sm_register_bank_map == BANK_MAP_KEPLER && values->sm_register_banks < 4)
        return bad_input(error, place, "Raise sm.register_banks, or set sm.register_bank_map=modulo.",
                         "sm.register_bank_map=kepler needs 4 banks, but sm.register_banks is %u",
                         values->sm_register_banks);
    if (values->l2_size_kib * (1024 / CACHE_LINE_BYTES) < values->l2_slices)
        return bad_input(error, place, "Raise l2.size_kib or lower l2.slices.",
                         "l2.size_kib (%u) leaves each of l2.slices (%u) less than a line",
                         values->l2_size_kib, values->l2_slices);
    if (values->shared_reserved_bytes > values->shared_size_kib * 1024)
        return bad_input(
            error, place, "Raise shared.size_kib or lower shared.reserved_bytes.",
            "shared.reserved_bytes (%u) is more than shared.size_kib (%u) holds, so no block fits",
            values->shared_reserved_bytes, values->shared_size_kib);
    return check_dram(values, place, error);
}
