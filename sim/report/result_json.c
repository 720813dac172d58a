/* The JSON result. docs/results.md describes it; fields may be added, never changed or removed. */
#include "sim/report/result_json.h"

#include "base/json_stream.h"
#include "base/json_text.h"
#include "sim/model/gpu/occupancy.h"
#include "sim/model/stats/metrics.h"
#include "sim/model/stats/plugin_json.h"
#include "sim/report/energy_report.h"
#include "sim/report/evidence.h"
#include "sim/report/findings_report.h"
#include "sim/report/line_checksums.h"

#include <inttypes.h>
#include <stdio.h>

enum { SCHEMA = 1 };

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_string(text));
}

static json_t *accuracy_json(const Config *config)
{
    const Evidence *found = evidence_for(config);
    if (!found)
        return json_null();
    return json_pack("{ss sb sf si ss}", "gpu", found->gpu, "is_relative", !evidence_is_own(found, config),
                     "mean_error_percent", found->mean_error_percent, "programs", (int)found->programs,
                     "suite", found->suite);
}

static void set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, json_number_of(number));
}

static json_t *stalls_json(const uint64_t stalls[STALL_COUNT], bool with_zeros)
{
    json_t *object = json_object();
    for (int stall = 0; stall < STALL_COUNT; stall++) {
        if (with_zeros || stalls[stall])
            json_set_count(object, stall_name((Stall)stall), stalls[stall]);
    }
    return object;
}

static json_t *add_measures(json_t *object, const SmsimResult *result, const Counters *counters, Cycle cycles,
                            Cycle launch_cycles)
{
    json_set_count(object, "cycles", cycles);
    json_set_count(object, "launch_cycles", launch_cycles);
    json_object_set_new(object, "time_us", json_real(result_time_us(result, cycles)));
    json_set_count(object, "warp_instructions", counters->warp_instructions);
    json_set_count(object, "warp_cycles", counters->warp_cycles);
    json_object_set_new(object, "stalls", stalls_json(counters->stalls, true));
    Sample sample = {&result->config.values, counters, cycles};
    json_t *values = json_object();
    for (size_t i = 0; i < metric_count; i++)
        set_number(values, metrics[i].name, metrics[i].formula(&sample, metrics[i].argument));
    json_object_set_new(object, "metrics", values);
    if (sample.config->plugins.count)
        json_object_set_new(object, "counters", plugin_counts_json(&sample.config->plugins, counters));
    return values;
}

static void add_estimate(json_t *object, Estimate estimate, bool names_method)
{
    static const char *const methods[] = {
        [ESTIMATE_FROM_WAVES] = "waves", [ESTIMATE_FROM_SMS] = "sms", [ESTIMATE_FROM_LAUNCH] = "launch"};
    if (estimate.method != ESTIMATE_NONE)
        json_object_set_new(object, "estimate",
                            json_pack("{ss* sI sI}", "from", names_method ? methods[estimate.method] : NULL,
                                      "simulated_instructions", (json_int_t)estimate.simulated_instructions,
                                      "uncertainty_cycles", (json_int_t)ceil(estimate.uncertainty_cycles)));
}

static void add_spread(json_t *object, Spread spread)
{
    if (spread.runs)
        json_object_set_new(object, "spread",
                            json_pack("{si sI sI sf sf}", "runs", (int)spread.runs, "least_cycles",
                                      (json_int_t)spread.least_cycles, "most_cycles",
                                      (json_int_t)spread.most_cycles, "least_energy_j", spread.least_joules,
                                      "most_energy_j", spread.most_joules));
}

static void add_launch_metrics(json_t *values, const KernelResult *kernel, const GpuConfig *config)
{
    static const char *const limit_metrics[LIMIT_COUNT] = {
        "launch__occupancy_limit_warps", "launch__occupancy_limit_registers",
        "launch__occupancy_limit_shared_mem", "launch__occupancy_limit_blocks",
        "launch__occupancy_limit_barriers"};
    const Occupancy *occupancy = &kernel->occupancy;
    uint64_t blocks = kernel_grid_blocks(&kernel->kernel);
    json_set_count(values, "launch__grid_size", blocks);
    json_set_count(values, "launch__block_size", kernel_block_threads(&kernel->kernel));
    json_set_count(values, "launch__registers_per_thread", kernel->kernel.registers);
    json_set_count(values, "launch__shared_mem_per_block_allocated", occupancy->block_needs[LIMIT_SHARED]);
    json_set_count(values, "launch__shared_mem_config_size", occupancy->carveout_bytes);
    set_number(values, "launch__waves_per_multiprocessor",
               (double)blocks / config->gpu_sms / occupancy->blocks_per_sm);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        json_set_count(values, limit_metrics[limit],
                       occupancy->limits[limit] == NO_LIMIT ? config->sm_max_blocks
                                                            : occupancy->limits[limit]);
    set_number(values, "sm__maximum_warps_per_active_cycle_pct", occupancy_percent(occupancy, config));
}

static json_t *instructions_json(const KernelResult *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->instruction_count; i++) {
        const InstructionResult *row = &kernel->instructions[i];
        json_t *object = json_object();
        json_set_count(object, "pc", row->pc);
        set_text(object, "file", row->source_file);
        json_set_count(object, "line", row->source_line);
        set_text(object, "text", row->text);
        json_set_count(object, "executed", row->executed);
        json_set_count(object, "warp_cycles", row->warp_cycles);
        json_object_set_new(object, "stalls", stalls_json(row->stalls, false));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *lines_json(const KernelResult *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->line_count; i++) {
        const LineResult *line = &kernel->lines[i];
        json_array_append_new(array, json_pack("{ss sI sI sI so}", "file", line->file, "line",
                                               (json_int_t)line->line, "executed", (json_int_t)line->executed,
                                               "warp_cycles", (json_int_t)line->warp_cycles, "code_checksum",
                                               checksum_json(line->code_checksum)));
    }
    return array;
}

static json_t *triple_json(const uint32_t size[3])
{
    return json_pack("[III]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]);
}

json_t *result_json_of_kernel(const SmsimResult *result, const KernelResult *kernel)
{
    json_t *object = json_object();
    char stream[24]; /* as text, because a handle can exceed what JSON readers keep exact */
    snprintf(stream, sizeof stream, "%" PRIu64, kernel->kernel.stream);
    set_text(object, "name", kernel->kernel.name);
    set_text(object, "demangled_name", kernel->demangled_name);
    if (kernel->kernel.range)
        json_object_set_new(object, "range", json_printable(kernel->kernel.range));
    if (kernel->kernel.stand_in)
        json_object_set_new(object, "stand_in", json_true());
    if (kernel->parent)
        json_set_count(object, "parent", kernel->parent);
    set_text(object, "stream", stream);
    json_set_count(object, "sm_version", kernel->kernel.sm_version);
    json_object_set_new(object, "grid", triple_json(kernel->kernel.grid));
    json_object_set_new(object, "block", triple_json(kernel->kernel.block));
    json_object_set_new(object, "finished", json_boolean(kernel->finished));
    set_text(object, "dependences", kernel->used_control_bits ? "control-bits" : "scoreboard");
    json_set_count(object, "blocks_per_sm", kernel->occupancy.blocks_per_sm);
    set_text(object, "occupancy_limiter", limit_name(kernel->occupancy.limiter));
    json_set_count(object, "start_cycle", kernel->start_cycle);
    json_set_count(object, "end_cycle", kernel->end_cycle);
    json_t *values = add_measures(object, result, &kernel->counters, kernel->end_cycle - kernel->start_cycle,
                                  kernel->launch_cycles);
    add_estimate(object, kernel->estimate, true);
    energy_add_json(object, result, kernel);
    add_spread(object, kernel->spread);
    add_launch_metrics(values, kernel, &result->config.values);
    json_object_set_new(object, "instructions", instructions_json(kernel));
    json_object_set_new(object, "lines", lines_json(kernel));
    return object;
}

static json_t *strings_json(char *const *strings, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(strings[i]));
    return array;
}

static json_t *settings_json(const Config *config)
{
    json_t *object = json_object();
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (!starts_with(config->origins[i], "set:") || config_keys[i].type == KEY_TEXT)
            continue;
        char *value = config_key_format(&config_keys[i], &config->values);
        set_text(object, config_keys[i].name, value);
        free(value);
    }
    const PluginSet *set = &config->values.plugins;
    for (const Plugin *plugin = set->plugins; plugin < set->plugins + set->count; plugin++) {
        if (plugin_is_callback(plugin))
            set_text(object, hook_name((Hook)lowest_bit(plugin->hooks)), plugin->name);
    }
    return object;
}

json_t *result_json_of_run(const SmsimResult *result)
{
    static const char *const statuses[] = {[RUN_COMPLETE] = "ok",
                                           [RUN_CUT_SHORT] = "cut_short",
                                           [RUN_DEADLOCK] = "deadlock",
                                           [RUN_FAULT] = "fault"};
    Counters counters = result_total_counters(result);
    json_t *host = json_object();
    set_text(host, "input", result->input);
    set_number(host, "wall_seconds", result->wall_seconds);
    set_number(host, "warp_instructions_per_second",
               round(ratio((double)counters.warp_instructions, result->wall_seconds)));

    json_t *total = json_object();
    add_measures(total, result, &counters, smsim_result_cycles(result), result_launch_cycles(result));
    add_estimate(total, result_total_estimate(result), false);
    energy_add_json(total, result, NULL);
    add_spread(total, result->spread);

    json_t *document = json_object();
    json_set_count(document, "schema", SCHEMA);
    set_text(document, "status", statuses[result->end]);
    if (result->fault)
        set_text(document, "fault", result->fault);
    if (result->exit_code >= 0)
        json_set_count(document, "program_exit_code", (uint64_t)result->exit_code);
    if (result->stopped_after)
        json_set_count(document, "stopped_after", result->stopped_after);
    set_text(document, "gpu", result->config.name);
    json_object_set_new(document, "settings", settings_json(&result->config));
    json_object_set_new(document, "accuracy", accuracy_json(&result->config));
    json_object_set_new(document, "power", energy_conditions_json(result));
    if (result->config.values.plugins.count)
        json_object_set_new(document, "plugins", plugins_json(&result->config.values.plugins));
    set_text(document, "cache", result->cold_cache ? "cold" : "warm");
    json_object_set_new(document, "serial", json_boolean(result->serial));
    json_object_set_new(document, "unknown_opcodes",
                        strings_json(result->unknown.names, result->unknown.count));
    json_object_set_new(document, "warnings",
                        strings_json(result->warnings.messages, result->warnings.count));
    if (result->was_checked)
        json_object_set_new(document, "findings", findings_json(&result->findings));
    json_object_set_new(document, "host", host);
    json_object_set_new(document, "total", total);
    return document;
}

bool result_json_write(const SmsimResult *result, DraftFile *file, SmsimError *error)
{
    json_t *run = result_json_of_run(result);
    json_object_set_new(json_object_get(run, "host"), "line_checksums", line_checksums_json(result));
    JsonWriter writer = json_writer_begin(file, run, "kernels", error);
    for (size_t i = 0; i < result->kernel_count && !writer.failed; i++) {
        if (result->kernels[i].started)
            json_writer_add(&writer, result_json_of_kernel(result, &result->kernels[i]));
    }
    return json_writer_end(&writer);
}

char *smsim_result_json(const SmsimResult *result)
{
    char *text = NULL;
    size_t length = 0;
    DraftFile memory = {.stream = open_memstream(&text, &length)};
    SmsimError error;
    if (!memory.stream || !result_json_write(result, &memory, &error) || fclose(memory.stream) != 0)
        abort(); /* only for lack of memory */
    return text;
}
