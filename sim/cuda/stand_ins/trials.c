#include "sim/cuda/stand_ins/trials.h"

#include "base/checksum.h"
#include "base/installation.h"
#include "isa/cubin/cache.h"
#include "isa/cubin/toolkit.h"
#include "kernels/stand_ins/arguments.h"

/* The least of the plan that holds those blocks. Many large problems so share their trials. */
static Trial trial_of(const Bench *bench, const Plan *plan, uint32_t blocks, uint64_t steps)
{
    double bytes[3];
    plan_operand_bytes(plan, bytes);
    Trial trial = {*plan, blocks,
                   !bench->is_cold &&
                       bytes[0] + bytes[1] + bytes[2] <= bench->config->values.l2_size_kib * 1024.0};
    Plan *part = &trial.plan;
    uint32_t band_rows = (uint32_t)min_u64(plan->tiles_m, TILE_ROWS_IN_BAND);
    part->tiles_n = min_u64(plan->tiles_n, divide_up(blocks, band_rows));
    part->tiles_m = min_u64(plan->tiles_m, round_up(divide_up(blocks, (uint32_t)part->tiles_n), band_rows));
    part->batch = divide_up(blocks, (uint32_t)(part->tiles_m * part->tiles_n));
    part->steps = steps;
    return trial;
}

static void describe_setting(Trials *trials)
{
    const Config *config = trials->bench.config;
    /* Another build may have another model, or other kernels. */
    bytes_add_number(&trials->setting, installation_build_stamp());
    bytes_add_number(&trials->setting, trials->bench.is_cold);
    for (size_t i = 0; i < 2 * (size_t)CONFIG_KEY_COUNT; i++) {
        char *value = config_key_format(&config_keys[i / 2], i % 2 ? &config->compiled_for : &config->values);
        bytes_add_text(&trials->setting, value);
        free(value);
    }
    trials->tools = toolkit_fingerprint("nvcc", config_sm_version(&config->values));
}

/* A policy that a user of the library brings is no key, so its measurements are not stored. */
static bool measure_or_load(Trials *trials, const Trial *trial, Bytes *key, Measurement *measurement,
                            SmsimError *error)
{
    const GpuConfig *gpu = &trials->bench.config->values;
    bool has_policy = gpu->plugins.hooks != 0;
    if (!trials->setting.size)
        describe_setting(trials);
    bytes_add(key, trials->setting.data, trials->setting.size);
    char *path = has_policy ? NULL : cache_path_by_tools(key, "trial", trials->tools);
    Bytes stored;
    bool is_known = cache_load(path, &stored) && stored.size == sizeof *measurement;
    if (is_known)
        memcpy(measurement, stored.data, stored.size);
    else if ((is_known = bench_measure(&trials->bench, trial, measurement, error)))
        cache_store(path, &(Bytes){(uint8_t *)measurement, sizeof *measurement, 0});
    free(stored.data);
    free(path);
    return is_known;
}

bool trials_measure(Trials *trials, const Plan *plan, uint32_t blocks, uint64_t steps,
                    Measurement *measurement, SmsimError *error)
{
    Trial trial = trial_of(&trials->bench, plan, blocks, steps);
    const uint64_t sizes[] = {trial.plan.tiles_m, trial.plan.tiles_n, steps, blocks,
                              plan->reads_d,      trial.is_warm};
    Bytes key = {0};
    bytes_add_text(&key, plan->kernel.source);
    bytes_add_text(&key, plan->kernel.macros);
    bytes_add_numbers(&key, sizes, COUNT_OF(sizes));
    uint32_t *place = map_slot(&trials->places, checksum_add(0, key.data, key.size));
    trials->measurements =
        alloc_reserve(trials->measurements, &trials->capacity, trials->count + 1, sizeof *measurement);
    if (!*place && measure_or_load(trials, &trial, &key, &trials->measurements[trials->count], error))
        *place = (uint32_t)++trials->count;
    if (*place)
        *measurement = trials->measurements[*place - 1];
    free(key.data);
    return *place != 0;
}

void trials_free(Trials *trials)
{
    free(trials->setting.data);
    map_free(&trials->places);
    free(trials->measurements);
}
