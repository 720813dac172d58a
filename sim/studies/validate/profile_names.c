#include "sim/studies/validate/profile_names.h"

#include "base/alloc.h"
#include "base/text.h"
#include "sim/model/config/builtin.h"
#include "sim/model/config/config.h"

#include <ctype.h>
#include <strings.h>

#define DRAM_THROUGHPUT "dram__throughput.avg.pct_of_peak_sustained_elapsed"

/* Nsight Compute's label on its details page, and nvprof's name with the factor to the metric's unit. */
static const struct {
    const char *metric;
    const char *label;
    const char *in_nvprof;
    double factor;
} aliases[] = {
    {PROFILE_CYCLES, "Elapsed Cycles", "", 1},
    {PROFILE_DURATION, "Duration", "", 1},
    {"sm__cycles_active.avg", "SM Active Cycles", "", 1},
    {"smsp__inst_executed.sum", "Executed Instructions", "inst_executed", 1},
    {"sm__inst_executed.avg.per_cycle_active", "Executed Ipc Active", "ipc", 1},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", "Achieved Occupancy", "achieved_occupancy", 100},
    {"l1tex__t_sector_hit_rate.pct", "L1/TEX Hit Rate", "", 1},
    {"lts__t_sector_hit_rate.pct", "L2 Hit Rate", "", 1},
    {"lts__t_sectors_op_read.sum", "L2 Sectors Read", "l2_read_transactions", 1},
    {"lts__t_sectors_op_write.sum", "L2 Sectors Written", "l2_write_transactions", 1},
    {"dram__bytes_read.sum", "DRAM Bytes Read", "dram_read_bytes", 1},
    {"dram__bytes_write.sum", "DRAM Bytes Written", "dram_write_bytes", 1},
    {DRAM_THROUGHPUT, "DRAM Throughput", "", 1},
};

/* What has the same value as a metric: its name in Nsight Compute's sections, windows or older releases. */
static const char *const stand_ins[][2] = {
    {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", DRAM_THROUGHPUT},
    {"SOL DRAM", DRAM_THROUGHPUT},
    {"sm__inst_issued.avg.pct_of_peak_sustained_active", "sm__issue_active.avg.pct_of_peak_sustained_active"},
    {"sm__cycles_elapsed.max", PROFILE_CYCLES},
    {"sm__cycles_elapsed.avg", PROFILE_MEAN_CYCLES},
    {"Cycles", PROFILE_CYCLES},
    {"gpu__time_duration", PROFILE_DURATION},
    {"L1 Hit Rate", "l1tex__t_sector_hit_rate.pct"},
};

static const char *const fact_names[FACT_COUNT][3] = {
    [FACT_GRID_X] = {"launch__grid_dim_x", "Grid X"},
    [FACT_GRID_Y] = {"launch__grid_dim_y", "Grid Y"},
    [FACT_GRID_Z] = {"launch__grid_dim_z", "Grid Z"},
    [FACT_BLOCKS] = {"launch__grid_size", "Grid Size"},
    [FACT_BLOCK_X] = {"launch__block_dim_x", "Block X"},
    [FACT_BLOCK_Y] = {"launch__block_dim_y", "Block Y"},
    [FACT_BLOCK_Z] = {"launch__block_dim_z", "Block Z"},
    [FACT_THREADS] = {"launch__block_size", "Block Size"},
    [FACT_MAJOR] = {"device__attribute_compute_capability_major"},
    [FACT_MINOR] = {"device__attribute_compute_capability_minor"},
    [FACT_SMS] = {"device__attribute_multiprocessor_count", "launch__sm_count", "# SMs"},
    [FACT_SUMMED_SM_CYCLES] = {"elapsed_cycles_sm"},
};

const char *profile_label(size_t metric)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcmp(aliases[i].metric, metrics[metric].name) == 0)
            return aliases[i].label;
    }
    return NULL;
}

static FigureName metric_named(const char *metric, double factor, bool stands_in)
{
    size_t index = metric_index(metric);
    return (FigureName){index < metric_count ? NAMES_METRIC : NAMES_NOTHING, index, factor, stands_in};
}

static FigureName find_plain(const char *name)
{
    if (!name[0])
        return (FigureName){0};
    if (strcasecmp(name, "CC") == 0)
        return (FigureName){.kind = NAMES_CAPABILITY};
    if (strcasecmp(name, "Device") == 0 || strcasecmp(name, "Device Name") == 0)
        return (FigureName){.kind = NAMES_DEVICE};
    for (size_t fact = 0; fact < FACT_COUNT; fact++) {
        for (size_t i = 0; i < COUNT_OF(fact_names[fact]) && fact_names[fact][i]; i++) {
            if (strcasecmp(name, fact_names[fact][i]) == 0)
                return (FigureName){NAMES_FACT, fact, 1, false};
        }
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcasecmp(name, aliases[i].label) == 0)
            return metric_named(aliases[i].metric, 1, false);
        if (strcasecmp(name, aliases[i].in_nvprof) == 0)
            return metric_named(aliases[i].metric, aliases[i].factor, true);
    }
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        if (strcasecmp(name, stand_ins[i][0]) == 0)
            return metric_named(stand_ins[i][1], 1, true);
    }
    return metric_named(name, 1, false);
}

/* With --print-metric-name label-name, the name is in brackets after the label. */
FigureName profile_name_find(const char *name)
{
    const char *bracket = strrchr(name, '(');
    char *plain = bracket && strstr(bracket, "__") ? copy_span(bracket + 1, strcspn(bracket + 1, ")"))
                                                   : copy_string(name);
    text_to_lower(plain);
    FigureName found = find_plain(plain);
    free(plain);
    return found;
}

/* Whether the words hold the product's name, as "GeForce GTX 1080 Ti" holds gtx1080ti. "T400" does not hold
 * t4. */
static bool holds_product(const char *words, const char *product)
{
    for (const char *start = words; *start; start++) {
        const char *c = start, *wanted = product;
        if (start > words && isalnum((unsigned char)start[-1]))
            continue;
        for (; *c && *wanted && (tolower((unsigned char)*c) == *wanted || *c == ' '); c++)
            wanted += *c != ' ';
        if (!*wanted && !is_digit(*c))
            return true;
    }
    return false;
}

uint32_t profile_device_sm_version(const char *device)
{
    const char *longest = "";
    for (const BuiltinConfig *gpu = builtin_configs; gpu < builtin_configs + builtin_config_count; gpu++) {
        if (gpu->is_product && strlen(gpu->name) > strlen(longest) && holds_product(device, gpu->name))
            longest = gpu->name;
    }
    Config config;
    SmsimError ignored;
    return longest[0] && config_load(&config, longest, NULL, 0, &ignored) ? config_sm_version(&config.values)
                                                                          : 0;
}
