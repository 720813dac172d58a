#include "sim/report/accelsim_statistics.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <math.h>

enum { SECTOR = 32 };

typedef struct {
    Counters counters;
    Cycle cycles;
    uint64_t blocks;
} Totals;

typedef struct {
    uint64_t accesses;
    uint64_t hits;
} Lookups;

static void add_count(FILE *out, const char *name, uint64_t count)
{
    fprintf(out, "%s = %" PRIu64 "\n", name, count);
}

static double occupancy_percent(const Counters *counters, const GpuConfig *config)
{
    return 100 * ratio((double)counters->warp_cycles, (double)counters->sm_active_cycles) /
           config_max_warps(config);
}

static uint64_t all_kinds(const uint64_t counts[ACCESS_KINDS])
{
    return counts[ACCESS_LOAD] + counts[ACCESS_STORE] + counts[ACCESS_ATOMIC] + counts[ACCESS_REDUCTION];
}

static double l2_gbs(const Counters *counters, Cycle cycles, const GpuConfig *config)
{
    return ratio((double)all_kinds(counters->l2_sectors) * SECTOR, (double)cycles) * config->gpu_clock_mhz /
           1000;
}

/* The patterns in Accel-Sim's scripts match only with the leading tab. */
static void add_breakdown(FILE *out, const char *cache, const char *type, Lookups lookups)
{
    const char *outcomes[] = {"HIT", "MISS", "TOTAL_ACCESS"};
    const uint64_t counts[] = {lookups.hits, lookups.accesses - lookups.hits, lookups.accesses};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        fprintf(out, "\t%s_cache_stats_breakdown[%s][%s] = %" PRIu64 "\n", cache, type, outcomes[i],
                counts[i]);
}

static void add_cache_totals(FILE *out, const char *cache, Lookups all)
{
    uint64_t misses = all.accesses - all.hits;
    fprintf(out, "%s_total_cache_accesses = %" PRIu64 "\n", cache, all.accesses);
    fprintf(out, "%s_total_cache_misses = %" PRIu64 "\n", cache, misses);
    if (all.accesses)
        fprintf(out, "%s_total_cache_miss_rate = %.4f\n", cache, (double)misses / (double)all.accesses);
}

static void add_l1(FILE *out, const Counters *counters)
{
    const L1Counters *spaces[] = {counters->global, counters->local};
    const char *types[] = {"GLOBAL_ACC_R", "GLOBAL_ACC_W", "LOCAL_ACC_R", "LOCAL_ACC_W"};
    Lookups all = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const L1Counters *counted = &spaces[i / 2][i % 2 ? ACCESS_STORE : ACCESS_LOAD];
        add_breakdown(out, "Total_core", types[i], (Lookups){counted->sectors, counted->hit_sectors});
        all = (Lookups){all.accesses + counted->sectors, all.hits + counted->hit_sectors};
    }
    add_cache_totals(out, "L1D", all);
}

/* Accel-Sim counts an atomic as a read. In smsim's L2 a store always hits. */
static void add_l2(FILE *out, const Counters *counters)
{
    uint64_t stores = counters->l2_sectors[ACCESS_STORE], all = all_kinds(counters->l2_sectors);
    uint64_t hits = min_u64(max_u64(counters->l2_hit_sectors, stores), all);
    add_breakdown(out, "L2", "GLOBAL_ACC_R", (Lookups){all - stores, hits - stores});
    add_breakdown(out, "L2", "GLOBAL_ACC_W", (Lookups){stores, stores});
    add_cache_totals(out, "L2", (Lookups){all, hits});
}

static void add_kernel(FILE *out, const KernelResult *kernel, size_t number, const Totals *totals,
                       const GpuConfig *config)
{
    const Counters *own = &kernel->counters, *sum = &totals->counters;
    fprintf(out, "\nkernel_name = %s\n", kernel->kernel.name);
    add_count(out, "kernel_launch_uid", number);
    add_count(out, "kernel_stream_id", kernel->kernel.stream);
    add_count(out, "gpu_sim_cycle", kernel_cycles(kernel));
    add_count(out, "gpu_sim_insn", own->thread_instructions);
    fprintf(out, "gpu_ipc = %.4f\n", ratio((double)own->thread_instructions, (double)kernel_cycles(kernel)));
    add_count(out, "gpu_tot_sim_cycle", totals->cycles);
    add_count(out, "gpu_tot_sim_insn", sum->thread_instructions);
    fprintf(out, "gpu_tot_ipc = %.4f\n", ratio((double)sum->thread_instructions, (double)totals->cycles));
    if (kernel->finished)
        add_count(out, "gpu_tot_issued_cta", totals->blocks);
    fprintf(out, "gpu_occupancy = %.4f%%\n", occupancy_percent(own, config));
    fprintf(out, "gpu_tot_occupancy = %.4f%%\n", occupancy_percent(sum, config));
    fprintf(out, "L2_BW = %.4f GB/Sec\n", l2_gbs(own, kernel_cycles(kernel), config));
    fprintf(out, "L2_BW_total = %.4f GB/Sec\n", l2_gbs(sum, totals->cycles, config));
    add_count(out, "gpgpu_n_tot_w_icount", sum->warp_instructions);
    add_count(out, "gpgpu_n_shmem_bkconflict", all_kinds(sum->shared_conflicts) + sum->async_conflicts);
    add_l1(out, sum);
    add_l2(out, sum);
    add_count(out, "total dram reads", sum->dram_read_bytes / SECTOR);
    add_count(out, "total dram writes", sum->dram_write_bytes / SECTOR);
}

/* Accel-Sim's scripts accept only whole seconds. */
static void add_speed(FILE *out, const SmsimResult *result, const Totals *totals)
{
    uint64_t seconds = (uint64_t)ceil(result->wall_seconds);
    double cycles_per_second = ratio((double)totals->cycles, result->wall_seconds);
    fprintf(out,
            "\ngpgpu_simulation_time = %" PRIu64 " days, %" PRIu64 " hrs, %" PRIu64 " min, %" PRIu64
            " sec (%" PRIu64 " sec)\n",
            seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, seconds);
    fprintf(out, "gpgpu_simulation_rate = %.0f (inst/sec)\n",
            ratio((double)totals->counters.thread_instructions, result->wall_seconds));
    fprintf(out, "gpgpu_simulation_rate = %.0f (cycle/sec)\n", cycles_per_second);
    fprintf(out, "gpgpu_silicon_slowdown = %.0fx\n",
            ratio(result->config.values.gpu_clock_mhz * 1e6, cycles_per_second));
}

void accelsim_statistics_print(const SmsimResult *result, FILE *out)
{
    Totals totals = {0};
    for (size_t i = 0; i < result->kernel_count; i++) {
        const KernelResult *kernel = &result->kernels[i];
        if (!kernel->started)
            continue;
        counters_add(&totals.counters, &kernel->counters);
        totals.cycles = max_u64(totals.cycles, kernel->end_cycle);
        totals.blocks += kernel_grid_blocks(&kernel->kernel);
        add_kernel(out, kernel, i + 1, &totals, &result->config.values);
    }
    add_speed(out, result, &totals);
}
