/* A GPU as numbers: all that the model sees of a configuration. Key "a.b" is field a_b. */
#ifndef SMSIM_CONFIG_GPU_CONFIG_H
#define SMSIM_CONFIG_GPU_CONFIG_H

#include "base/cycles.h"
#include "sim/model/config/plugin_set.h"

enum { MAX_LIST_ITEMS = 16, MAX_TEXT_BYTES = 128, MAX_SUBCORE_WARPS = 64 };

typedef struct {
    uint32_t items[MAX_LIST_ITEMS];
    uint32_t count;
} NumberList;

enum { MAX_GPCS = 256, RETIRED_KEY_COUNT = 3 };

/* Choices, in the order of keys.def. */
enum {
    POLICY_GREEDY_YOUNGEST,
    POLICY_GREEDY_OLDEST,
    POLICY_ROUND_ROBIN,
    POLICY_TWO_LEVEL,
    POLICY_GREEDY_LONGEST_AWAKE
};
enum { DEPENDENCES_AUTO, DEPENDENCES_CONTROL_BITS, DEPENDENCES_SCOREBOARD };
enum { BANK_MAP_MODULO, BANK_MAP_KEPLER };
enum { BANK_MODE_WIDE, BANK_MODE_4_BYTE };
enum { INT32_ON_ALU, INT32_ON_FMA };
enum { IMAD_ON_FMA, IMAD_ON_XU };
enum { FP16_ON_OWN_PIPE, FP16_ON_FMA, FP16_ON_BOTH_HALVES };
enum { PAGES_INTERLEAVED, PAGES_AT_FIRST_TOUCH };
enum { WRITE_BACK_ON_EVICTION, WRITE_BACK_WITH_NEIGHBOURS, WRITE_BACK_AT_ONCE };

typedef struct {
#define WHOLE(section, name, ...) uint32_t section##_##name;
#define REAL(section, name, ...) double section##_##name;
#define FLAG(section, name, ...) bool section##_##name;
#define CHOICE(section, name, ...) uint32_t section##_##name;
#define LIST(section, name, ...) NumberList section##_##name;
#define TEXT(section, name, ...) char section##_##name[MAX_TEXT_BYTES];
#include "sim/model/config/keys.def"
#undef WHOLE
#undef REAL
#undef FLAG
#undef CHOICE
#undef LIST
#undef TEXT
    double retired[RETIRED_KEY_COUNT]; /* for retired_keys.c alone */
    PluginSet plugins;
} GpuConfig;

static inline uint32_t config_sm_version(const GpuConfig *config)
{
    return (uint32_t)(config->gpu_compute_capability * 10 + 0.01);
}

/* Whether control bits would be used for code of this version that has them. A binary runs on any GPU of its
 * major version, so its stall counts hold there. */
static inline bool config_takes_control_bits(const GpuConfig *config, uint32_t sm_version)
{
    if (config->sm_dependences != DEPENDENCES_AUTO)
        return config->sm_dependences == DEPENDENCES_CONTROL_BITS;
    return sm_version / 10 == config_sm_version(config) / 10;
}

static inline uint32_t config_max_warps(const GpuConfig *config)
{
    return config->sm_max_threads / 32;
}

static inline uint32_t config_tpcs(const GpuConfig *config)
{
    return divide_up(config->gpu_sms, config->gpu_sms_per_tpc);
}

static inline uint32_t config_gpcs(const GpuConfig *config)
{
    return min_u32(config->gpu_gpcs, config_tpcs(config));
}

/* How many SM cycles one of L2 and the interconnect takes. */
static inline double config_l2_cycle(const GpuConfig *config)
{
    double sm = config->gpu_clock_mhz,
           least = config->l2_min_clock_mhz < 2 * sm ? config->l2_min_clock_mhz : 2 * sm;
    double own = sm > least ? sm : least;
    return sm / (own < config->l2_max_clock_mhz ? own : config->l2_max_clock_mhz);
}

static inline uint32_t config_of_l2_cycles(const GpuConfig *config, uint32_t cycles)
{
    double own = cycles * config_l2_cycle(config) + 0.5;
    return own < INT32_MAX ? (uint32_t)own : INT32_MAX;
}

static inline Ticks config_l2_ticks(const GpuConfig *config, double cycles)
{
    return ticks_of(cycles * config_l2_cycle(config));
}

/* What the link between dies adds to a far access. */
static inline uint32_t config_die_cycles(const GpuConfig *config)
{
    return config->gpu_dies > 1 ? config->interconnect_die_latency_cycles : 0;
}

/* From a request leaving L1 to its reply, when nothing is in the way. */
static inline uint32_t config_l2_trip_cycles(const GpuConfig *config)
{
    uint32_t trip = config->l2_latency_cycles - config->l1_latency_cycles;
    uint32_t in_sm_clock = trip < config->l2_sm_clock_cycles ? trip : config->l2_sm_clock_cycles;
    return in_sm_clock + config_of_l2_cycles(config, trip - in_sm_clock);
}

/* A load that hits L2, in SM cycles. */
static inline uint32_t config_l2_hit_cycles(const GpuConfig *config)
{
    return config->l1_latency_cycles + config_l2_trip_cycles(config);
}

static inline uint32_t config_cluster_hop_cycles(const GpuConfig *config)
{
    return config->cluster_latency_cycles / 2;
}

static inline uint32_t config_gpc_of_sm(const GpuConfig *config, uint32_t sm)
{
    return sm / config->gpu_sms_per_tpc % config_gpcs(config);
}

static inline uint32_t config_launch_cycles(const GpuConfig *config)
{
    return max_u32(config->gpu_launch_cycles, config->block_launch_cycles);
}

static inline double config_cycles_of_ns(const GpuConfig *config, double ns)
{
    return ns * config->gpu_clock_mhz / 1000;
}

static inline Cycle config_whole_cycles_of_ns(const GpuConfig *config, double ns)
{
    return (Cycle)(config_cycles_of_ns(config, ns) + 0.5);
}

/* As config_launch_cycles, for a kernel inside a graph. */
static inline uint32_t config_graph_kernel_cycles(const GpuConfig *config)
{
    Cycle cycles = config_whole_cycles_of_ns(config, config->graph_kernel_ns);
    return max_u32((uint32_t)min_u64(cycles, config->gpu_launch_cycles), config->block_launch_cycles);
}

/* A multiply-add is two operations. */
static inline double config_peak_tflops(const GpuConfig *config, double fma_per_sm_cycle)
{
    return 2 * fma_per_sm_cycle * config->gpu_sms * config->gpu_clock_mhz / 1e6;
}

#endif
