/* Random traffic on random channels. A checker that knows only the keys and the standards' rules goes through
 * every pair of commands, a burst at a time. */
#include "sim/model/config/dram_values.h"
#include "tests/support/dram_bench.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

enum { REQUESTS = 300, MOST_BURSTS = 6 };

/* In nanoseconds. */
typedef struct {
    double time;
    const BenchRequest *request;
    bool is_activate;
} Issued;

typedef struct {
    const GpuConfig *gpu;
    const char *settings;
    Issued commands[REQUESTS * (1 + MOST_BURSTS)]; /* in order of time */
    size_t count;
    double burst;
    double slack; /* for rounding to ticks */
} Checker;

static int by_time(const void *a, const void *b)
{
    const Issued *first = a, *second = b;
    return (first->time > second->time) - (first->time < second->time);
}

static void list_commands(Checker *checker, const BenchRequest *requests, const BenchLog *log)
{
    const GpuConfig *gpu = checker->gpu;
    double tick = 1000 / gpu->gpu_clock_mhz / TICKS_PER_CYCLE;
    checker->burst = 32 * gpu->dram_channels / gpu->dram_bandwidth_gbs;
    checker->slack = 16 * tick;
    for (const BenchService *one = log->served; one < log->served + log->served_count; one++) {
        const BenchRequest *request = &requests[one->request];
        if (one->plan.outcome != ROW_HIT)
            checker->commands[checker->count++] = (Issued){(double)one->plan.activate * tick, request, true};
        uint32_t bursts = bit_count(request->sectors) + (request->is_write ? gpu->dram_ecc_write_bursts : 0);
        double time = 0;
        for (uint32_t i = 0; i < bursts; i++) {
            time = (double)one->plan.first_burst * tick +
                   i * checker->burst * (gpu->dram_bank_groups > 1 ? 2 : 1);
            checker->commands[checker->count++] = (Issued){time, request, false};
        }
        double ready = (double)log->ready[one->request] * TICKS_PER_CYCLE * tick;
        cr_assert(request->is_write || ready >= time + gpu->dram_read_to_data_ns + checker->burst);
    }
    qsort(checker->commands, checker->count, sizeof(Issued), by_time);
}

/* Until its bank can be precharged. */
static double holds_row_for(const Checker *checker, const Issued *command)
{
    const GpuConfig *gpu = checker->gpu;
    if (command->is_activate)
        return gpu->dram_row_cycle_ns - gpu->dram_precharge_ns;
    return command->request->is_write
               ? gpu->dram_write_to_data_ns + checker->burst + gpu->dram_write_recovery_ns
               : gpu->dram_read_to_precharge_ns;
}

static double least_gap(const Checker *checker, const Issued *first, const Issued *second)
{
    const GpuConfig *gpu = checker->gpu;
    const BenchRequest *a = first->request, *b = second->request;
    bool same_bank = a->bank == b->bank;
    bool same_group = a->bank % gpu->dram_bank_groups == b->bank % gpu->dram_bank_groups;
    if (second->is_activate) {
        double gap = same_bank ? holds_row_for(checker, first) + gpu->dram_precharge_ns : 0;
        if (first->is_activate)
            gap =
                fmax(gap, fmax(gpu->dram_activate_gap_ns, same_group ? gpu->dram_group_activate_gap_ns : 0));
        return gap;
    }
    if (first->is_activate)
        return !same_bank ? 0 : b->is_write ? gpu->dram_activate_to_write_ns : gpu->dram_activate_to_read_ns;
    double gap = checker->burst * (same_group && gpu->dram_bank_groups > 1 ? 2 : 1);
    if (!a->is_write && b->is_write)
        return fmax(gap, gpu->dram_read_to_data_ns + checker->burst + gpu->dram_bus_turn_ns -
                             gpu->dram_write_to_data_ns);
    if (a->is_write && !b->is_write)
        return fmax(gap,
                    gpu->dram_write_to_data_ns + checker->burst +
                        fmax(gpu->dram_write_to_read_ns, same_group ? gpu->dram_group_write_to_read_ns : 0));
    return gap;
}

static void require(const Checker *checker, bool holds, const char *rule, const Issued *command)
{
    if (!holds)
        cr_assert_fail("%s is broken at %.3f ns with %s", rule, command->time, checker->settings);
}

static void check_gaps(const Checker *checker, const Issued *command)
{
    const double longest_rule_ns = 200;
    uint32_t activates = 0;
    for (const Issued *earlier = command; earlier-- > checker->commands;) {
        double gap = command->time - earlier->time + checker->slack;
        if (gap > longest_rule_ns)
            break;
        require(checker, gap >= least_gap(checker, earlier, command), "a gap between two commands", command);
        activates += earlier->is_activate && gap < checker->gpu->dram_four_activates_ns;
    }
    require(checker, !command->is_activate || activates < 4, "tFAW", command);
}

/* A row is opened after one refresh has ended, and closed before the next starts. */
static void check_refresh(const Checker *checker, const Issued *opening, const Issued *command)
{
    const GpuConfig *gpu = checker->gpu;
    bool per_bank = gpu->dram_refresh == REFRESH_PER_BANK;
    double interval = gpu->dram_refresh_interval_ns, slack = 64 * checker->slack;
    double early = per_bank ? interval * command->request->bank / gpu->dram_banks : 0;
    double refreshes = floor((opening->time + early) / interval), latest = refreshes * interval - early;
    require(checker,
            refreshes == 0 || opening->time + slack >=
                                  latest + (per_bank ? gpu->dram_bank_refresh_ns : gpu->dram_refresh_ns),
            "tRFC", command);
    require(checker,
            command->time + holds_row_for(checker, command) + gpu->dram_precharge_ns <=
                latest + interval + slack,
            "tREFI", command);
}

static void check_rules(Checker *checker, const BenchRequest *requests, const BenchLog *log)
{
    list_commands(checker, requests, log);
    const Issued *openings[256] = {0};
    for (const Issued *command = checker->commands; command < checker->commands + checker->count; command++) {
        const BenchRequest *request = command->request;
        const Issued **opening = &openings[request->bank];
        *opening = command->is_activate ? command : *opening;
        require(checker, *opening && (*opening)->request->row == request->row, "the open row", command);
        require(checker,
                command->time + checker->slack >=
                    (double)request->arrival * 1000 / checker->gpu->gpu_clock_mhz,
                "the order of cause and effect", command);
        check_gaps(checker, command);
        if (checker->gpu->dram_refresh != REFRESH_NONE)
            check_refresh(checker, *opening, command);
    }
}

static void check_all_are_served(const GpuConfig *gpu, const BenchRequest *requests, const BenchLog *log)
{
    for (uint32_t i = 0; i < REQUESTS; i++)
        cr_assert(requests[i].is_write || log->ready[i]);
    cr_assert_lt(REQUESTS - log->served_count,
                 gpu->dram_writes_when_idle ? 1 : config_dram_high_watermark(gpu));
    uint32_t next[2] = {0};
    for (uint32_t i = 0; gpu->dram_scheduler == DRAM_FCFS && i < log->served_count; i++) {
        uint32_t request = log->served[i].request;
        cr_assert_geq(request, next[requests[request].is_write]);
        next[requests[request].is_write] = request + 1;
    }
}

static char *random_settings(Random *random)
{
    static const char *const choices[][9] = {
        {"dram.standard=gddr5", "dram.standard=gddr5x", "dram.standard=gddr6", "dram.standard=gddr6x",
         "dram.standard=gddr7", "dram.standard=hbm2", "dram.standard=hbm3", "dram.standard=lpddr4",
         "dram.standard=lpddr5"},
        {"dram.bandwidth_gbs=7", "dram.bandwidth_gbs=16", "dram.bandwidth_gbs=41.3"},
        {"gpu.clock_mhz=306", "gpu.clock_mhz=1410", "gpu.clock_mhz=2520"},
        {"dram.scheduler=frfcfs", "dram.scheduler=frfcfs", "dram.scheduler=fcfs"},
        {"dram.refresh=per-bank", "dram.refresh=all-bank", "dram.refresh=none"},
        {"dram.read_queue_entries=1", "dram.read_queue_entries=7", "dram.read_queue_entries=64"},
        {"dram.write_queue_entries=1", "dram.write_queue_entries=9", "dram.write_queue_entries=64"},
        {"dram.write_high_fraction=1", "dram.write_high_fraction=0.5"},
        {"dram.write_low_fraction=0", "dram.write_low_fraction=0.5"},
        {"dram.writes_when_idle=true", "dram.writes_when_idle=false"},
        {"dram.ecc_write_bursts=0", "dram.ecc_write_bursts=2"},
        {"", "dram.banks=3", "dram.banks=256", "dram.four_activates_ns=60", "dram.group_activate_gap_ns=19"},
    };
    char *settings = "dram.channels=1 dram.overhead_fraction=0 dram.refresh_interval_ns=900";
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *choice = NULL;
        while (!choice)
            choice = random_item(random, choices[i]);
        settings = formatted("%s %s", settings, choice);
    }
    return settings;
}

/* From floods to lone requests, and from one row to no two alike. */
static void random_traffic(Random *random, const GpuConfig *gpu, BenchRequest *requests)
{
    uint32_t gap = 1U << random_below(random, 8), rows = 1U << random_below(random, 6);
    uint32_t write_percent = 30 * random_below(random, 4);
    Cycle cycle = 0;
    for (uint32_t i = 0; i < REQUESTS; i++) {
        cycle += random_below(random, random_below(random, 100) ? gap : 5000);
        requests[i] = (BenchRequest){
            cycle, (uint16_t)random_below(random, gpu->dram_banks), random_below(random, rows),
            (uint8_t)(1 + random_below(random, ALL_SECTORS)), random_below(random, 100) < write_percent};
    }
}

static bool served_alike(const BenchLog *a, const BenchLog *b)
{
    bool alike = a->served_count == b->served_count && memcmp(a->ready, b->ready, sizeof a->ready) == 0;
    for (uint32_t i = 0; alike && i < a->served_count; i++)
        alike = a->served[i].request == b->served[i].request &&
                a->served[i].plan.first_burst == b->served[i].plan.first_burst;
    return alike;
}

Test(dram_rules, hold_for_any_traffic_however_time_is_cut)
{
    Random random = {16};
    Checker *checker = keep(alloc_uninitialised(1, sizeof *checker));
    for (int round = 0; round < 300; round++) {
        const char *settings = random_settings(&random);
        const GpuConfig *gpu = &load_config("rtx3070", settings)->values;
        BenchRequest requests[REQUESTS];
        random_traffic(&random, gpu, requests);
        const BenchLog *log = run_dram_channel(gpu, requests, REQUESTS, 0);
        *checker = (Checker){.gpu = gpu, .settings = settings};
        check_rules(checker, requests, log);
        check_all_are_served(gpu, requests, log);
        for (Cycle window = 1; window < 200; window *= 13)
            cr_assert(served_alike(log, run_dram_channel(gpu, requests, REQUESTS, window)), "%s", settings);
    }
}
