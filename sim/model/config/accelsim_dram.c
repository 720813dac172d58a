/* DRAM's bus, timing and scheduler. */
#include "base/alloc.h"
#include "sim/model/config/accelsim_keys.h"

#include <math.h>

enum { LINE = 128, MOST_QUEUE_ENTRIES = 64, DEFAULT_DATA_RATE = 2, BUS_TURN_CLOCKS = 2 };

/* In the order in which old files give them without names. */
enum { NBK, CCD, RRD, RCD, RAS, RP, RC, CL, WL, CDLR, WR, NBKGRP, CCDL, RTPL, TIMINGS };
static const char *const timing_names[TIMINGS] = {"nbk", "CCD", "RRD",  "RCD", "RAS",    "RP",   "RC",
                                                  "CL",  "WL",  "CDLR", "WR",  "nbkgrp", "CCDL", "RTPL"};

/* From "nbk=16:CCD=1:...". NAN if it is not there. */
static double find_timing(const char *field, size_t position)
{
    const char *name = timing_names[position];
    bool is_named = strchr(field, '=') != NULL;
    for (size_t i = 0; field; i++, field = strchr(field, ':')) {
        field += strspn(field, ": \t");
        bool has_name = starts_with_any_case(field, name) && field[strlen(name)] == '=';
        const char *digits = has_name ? field + strlen(name) + 1 : field;
        if ((is_named ? has_name : i == position) && is_digit(*digits))
            return strtod(digits, NULL);
    }
    return NAN;
}

/* Returns tCL. A timing that the option leaves out keeps the built-in GPU's value. */
static double import_timing(Import *import, double clock_ns)
{
    double given[TIMINGS];
    for (size_t i = 0; i < TIMINGS; i++)
        given[i] = find_timing(import->source->value, i);
    if (isnan(given[NBK] + given[RC] + given[CL]))
        import_refuse(import,
                      "timings such as nbk=16:CCD=1:RRD=3:RCD=12:RAS=28:RP=12:RC=40:CL=12:WL=2:CDLR=3:WR=10");
    import_set(import, "dram.banks", given[NBK]);
    import_set(import, "dram.bank_groups", given[CCDL] > given[CCD] && given[NBKGRP] > 1 ? given[NBKGRP] : 1);
    /* Accel-Sim derives tRCDWR and the bus's turn in this way, and has no tFAW. */
    const struct {
        const char *key;
        double clocks;
    } timings[] = {
        {"dram.row_cycle_ns", fmax(given[RC], given[RAS] + given[RP])},
        {"dram.precharge_ns", given[RP]},
        {"dram.activate_to_read_ns", given[RCD]},
        {"dram.activate_to_write_ns", fdim(given[RCD], given[WL] + 1)},
        {"dram.activate_gap_ns", given[RRD]},
        {"dram.group_activate_gap_ns", given[RRD]},
        {"dram.four_activates_ns", 0},
        {"dram.read_to_data_ns", given[CL]},
        {"dram.write_to_data_ns", given[WL]},
        {"dram.read_to_precharge_ns", fmax(given[RTPL], given[CCD])},
        {"dram.write_recovery_ns", given[WR]},
        {"dram.bus_turn_ns", BUS_TURN_CLOCKS},
        {"dram.write_to_read_ns", given[CDLR]},
        {"dram.group_write_to_read_ns", given[CDLR]},
    };
    for (size_t i = 0; i < COUNT_OF(timings); i++) {
        if (!isnan(timings[i].clocks))
            import_set(import, timings[i].key, timings[i].clocks * clock_ns);
    }
    const GpuConfig *values = &import->config->values;
    import_set(import, "dram.standard_access_ns",
               values->dram_activate_to_read_ns + values->dram_read_to_data_ns);
    return values->dram_read_to_data_ns;
}

/* To Accel-Sim, a size of 0 means no limit. */
static double queue_entries(double size)
{
    return size == 0 ? MOST_QUEUE_ENTRIES : fmin(size, MOST_QUEUE_ENTRIES);
}

static void import_controller(Import *import)
{
    if (import_takes(import, "-gpgpu_dram_scheduler"))
        import_set_text(import, "dram.scheduler", import_flag(import) ? "frfcfs" : "fcfs");
    if (import_takes(import, "-gpgpu_frfcfs_dram_sched_queue_size"))
        import_set(import, "dram.read_queue_entries", queue_entries(import_number(import)));
    if (!import_takes(import, "-dram_seperate_write_queue_enable"))
        return;
    /* Where writes share the reads' queue, they do not wait for a watermark. */
    bool has_own_queue = import_flag(import);
    import_set(import, "dram.writes_when_idle", !has_own_queue);
    if (has_own_queue && import_takes(import, "-dram_write_queue_size")) {
        enum { SIZE, HIGH, LOW, NUMBERS };
        double numbers[NUMBERS] = {0};
        import_read(import, "N:N:N", "a size and two watermarks, as in 32:28:16", numbers);
        double size = numbers[SIZE] == 0 ? fmax(numbers[HIGH], MOST_QUEUE_ENTRIES) : numbers[SIZE];
        import_set(import, "dram.write_queue_entries", queue_entries(size));
        import_set(import, "dram.write_high_fraction", numbers[HIGH] / size);
        import_set(import, "dram.write_low_fraction", numbers[LOW] / size);
    }
}

static void import_mapping(Import *import)
{
    if (!import_takes(import, "-gpgpu_mem_addr_mapping"))
        return;
    double lowest_bit = 0;
    if (strchr(import->source->value, '@')) {
        import_read(import, "*@N*", "dramid@8 and the bits' uses", &lowest_bit);
        import_set(import, "dram.interleave_bytes", fmax(exp2(lowest_bit), LINE));
    } else {
        accelsim_options_find(import->options, "-gpgpu_mem_addr_mapping")->used = false;
    }
}

void import_dram_keys(Import *import, double clock_mhz)
{
    const GpuConfig *values = &import->config->values;
    if (clock_mhz > 0 && import_takes(import, "-gpgpu_dram_buswidth")) {
        double bytes = import_number(import) * values->dram_channels *
                       import_number_or(import, "-gpgpu_n_mem_per_ctrlr", 1);
        double rate = import_number_or(import, "-dram_data_command_freq_ratio", DEFAULT_DATA_RATE);
        import_set(import, "dram.bus_bits", bytes * 8);
        import_set(import, "dram.bandwidth_gbs", bytes * rate * clock_mhz / 1000);
    }
    double read_ns = 0;
    if (clock_mhz > 0 && import_takes(import, "-gpgpu_dram_timing_opt"))
        read_ns = import_timing(import, 1000 / clock_mhz);
    if (import_takes(import, "-dram_latency"))
        import_set(import, "dram.latency_ns",
                   import_cycles(import, import_number(import) + DRAM_STAGES) * 1000 / values->gpu_clock_mhz +
                       read_ns);
    import_controller(import);
    import_mapping(import);
}
