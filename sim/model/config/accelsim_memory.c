/* The clocks and the caches. */
#include "base/alloc.h"
#include "sim/model/config/accelsim_keys.h"

#include <math.h>
#include <strings.h>

enum { KIB = 1024, SECTOR = 32, LINE = 128, MOST_WAYS = 64, MOST_PENDING_REQUESTS = 2048 };
enum { CORE_CLOCK, NETWORK_CLOCK, L2_CLOCK, DRAM_CLOCK, CLOCKS };

typedef struct {
    double kib;
    double ways;
    double fetch_bytes;
    double pending_requests;
} Cache;

/* "S:64:128:16,L:B:m:L:P,A:192:4,...": sectored or not, sets, line and ways; policies; MSHRs. Old files do
 * not have the first letter. */
static Cache read_cache(Import *import)
{
    enum { SETS, LINE_BYTES, WAYS, MSHRS, NUMBERS };
    const char *value = import->source->value;
    double numbers[NUMBERS] = {0};
    import_read(import, is_digit(value[0]) ? "N:N:N,*,*:N*" : "*:N:N:N,*,*:N*",
                "a cache such as S:64:128:16,L:B:m:L:P,A:192:4,32:0,32", numbers);
    return (Cache){numbers[SETS] * numbers[LINE_BYTES] * numbers[WAYS] / KIB, fmin(numbers[WAYS], MOST_WAYS),
                   starts_with_any_case(value, "S") ? SECTOR : fmin(numbers[LINE_BYTES], LINE),
                   fmin(numbers[MSHRS], MOST_PENDING_REQUESTS)};
}

static bool names_no_cache(const Import *import)
{
    return strcasecmp(import->source->value, "none") == 0;
}

static void import_shared(Import *import)
{
    if (import_takes(import, "-gpgpu_shmem_size"))
        import_set(import, "shared.size_kib", import_number(import) / KIB);
    if (import_takes(import, "-gpgpu_shmem_num_banks"))
        import_set(import, "shared.banks", import_number(import));
    if (import_takes(import, "-gpgpu_smem_latency"))
        import_set(import, "shared.latency_cycles",
                   import_cycles(import, import_number(import) + SHARED_STAGES));
}

static void import_l1(Import *import)
{
    const GpuConfig *values = &import->config->values;
    if (import_takes(import, "-gpgpu_gmem_skip_l1d"))
        import_set(import, "l1.caches_global", !import_flag(import));
    bool adapts = import_flag_or(import, "-gpgpu_adaptive_cache_config", false);
    bool has_cache = import_takes(import, "-gpgpu_cache:dl1");
    if (has_cache && names_no_cache(import)) {
        import_set(import, "l1.caches_global", false);
    } else if (has_cache) {
        Cache cache = read_cache(import);
        import_set(import, "l1.ways", cache.ways);
        import_set(import, "l1.fetch_bytes", cache.fetch_bytes);
        import_set(import, "l1.max_pending_requests", cache.pending_requests);
        if (!adapts) {
            import_set(import, "l1.size_kib", cache.kib + (values->l1_unified ? values->shared_size_kib : 0));
            import_set(import, "shared.adapts_carveout", false);
        }
    }
    if (adapts && import_takes(import, "-gpgpu_unified_l1d_size")) {
        import_set(import, "l1.size_kib", import_number(import));
        import_set(import, "l1.unified", true);
        import_set(import, "shared.adapts_carveout", true);
    }
    if (adapts && import_takes(import, "-gpgpu_shmem_option"))
        import_set_text(import, "shared.carveouts_kib", import->source->value);
}

static void import_code_caches(Import *import)
{
    if (import_takes(import, "-gpgpu_cache:il1"))
        import_set(import, "icache.l1_size_kib", fmax(1, read_cache(import).kib));
    if (import_takes(import, "-gpgpu_const_cache:l1"))
        import_set(import, "constant.size_kib", fmax(1, read_cache(import).kib));
}

/* L2's latency includes L1's, and beyond that counts L2's own cycles. */
static void import_cache_latencies(Import *import)
{
    const GpuConfig *values = &import->config->values;
    double trip_cycles = values->l2_latency_cycles - values->l1_latency_cycles;
    bool has_l1 = import_takes(import, "-gpgpu_l1_latency");
    if (has_l1)
        import_set(import, "l1.latency_cycles", import_cycles(import, import_number(import) + L1_STAGES));
    bool has_l2 = import_takes(import, "-gpgpu_l2_rop_latency");
    if (has_l2)
        trip_cycles = import_cycles(import, import_number(import) + L2_STAGES) / config_l2_cycle(values);
    if (has_l1 || has_l2)
        import_set(import, "l2.latency_cycles", values->l1_latency_cycles + trip_cycles);
}

static void import_l2(Import *import, const double clocks[CLOCKS])
{
    const GpuConfig *values = &import->config->values;
    if (import_takes(import, "-gpgpu_n_mem")) {
        double channels = import_number(import);
        double slices = channels * import_number_or(import, "-gpgpu_n_sub_partition_per_mchannel", 1);
        /* A slice moves a sector in each of its cycles. smsim's L2 is never clocked above the SMs. */
        double slice_bytes =
            SECTOR / import_cycles(import, 1) * (clocks ? fmax(1, clocks[L2_CLOCK] / clocks[CORE_CLOCK]) : 1);
        import_set(import, "dram.channels", channels);
        import_set(import, "l2.slices", slices);
        import_set(import, "l2.partitions", 1);
        import_set(import, "l2.slice_bytes_per_cycle", slice_bytes);
        import_set(import, "l2.bytes_per_cycle", slices * slice_bytes);
    }
    if (import_takes(import, "-gpgpu_cache:dl2")) {
        if (names_no_cache(import))
            import_refuse(import, "a cache, as smsim always has an L2");
        Cache cache = read_cache(import);
        import_set(import, "l2.size_kib", cache.kib * values->l2_slices);
        import_set(import, "l2.ways", cache.ways);
        import_set(import, "l2.fetch_bytes", cache.fetch_bytes);
        import_set(import, "l2.miss_entries", fmax(1, cache.pending_requests));
    }
    if (import_takes(import, "-gpgpu_perf_sim_memcpy"))
        import_set(import, "l2.filled_by_copies", import_flag(import));
}

void import_memory_keys(Import *import)
{
    double clocks[CLOCKS] = {1, 1, 1, 1};
    bool has_clocks = import_takes(import, "-gpgpu_clock_domains");
    if (has_clocks) {
        import_read(import, "N:N:N:N", "four clocks in MHz, as in 1132:1132:1132:850", clocks);
        if (clocks[DRAM_CLOCK] < 1)
            import_refuse(import, "clocks of at least 1 MHz");
        import_set(import, "gpu.clock_mhz", import_cycles(import, clocks[CORE_CLOCK]));
        import_set(import, "l2.max_clock_mhz", import_cycles(import, clocks[L2_CLOCK]));
    }
    import_shared(import);
    import_l1(import);
    import_code_caches(import);
    import_cache_latencies(import);
    import_l2(import, has_clocks ? clocks : NULL);
    import_dram_keys(import, has_clocks ? clocks[DRAM_CLOCK] : 0);
}
