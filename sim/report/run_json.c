#include "sim/report/run_json.h"

#include "base/alloc.h"
#include "base/json_text.h"
#include "sim/model/gpu/occupancy.h"
#include "sim/model/stats/kernel_groups.h"
#include "sim/report/config_report.h"
#include "sim/report/result_json.h"
#include "sim/report/short_names.h"
#include "sim/report/window_json.h"
#include "sim/studies/detail/causes.h"
#include "sim/studies/detail/code_rows.h"
#include "sim/studies/detail/flaws.h"

#include <inttypes.h>

enum {
    KERNELS_LISTED = 40,
    LAUNCHES_SCHEDULED = 200,
    SCHEDULED_NAME_WIDTH = 40,
    LONGEST_LISTED_NAME = 400,
    SHORTEST_WINDOW_CYCLES = 16,
    BYTES_PER_SPARE_ROW = 1000
};

/* Appends the object without its closing brace, so that more fields can follow. Frees it. */
static void append_open_object(Text *out, json_t *object)
{
    json_append_compact(out, object);
    json_decref(object);
    out->data[out->length - 1] = ',';
}

static json_t *occupancy_json(const Occupancy *occupancy)
{
    json_t *limits = json_array();
    for (int limit = 0; limit < LIMIT_COUNT; limit++) {
        json_array_append_new(limits, json_pack("{ss so sI}", "name", limit_name((Limit)limit), "blocks",
                                                occupancy->limits[limit] == NO_LIMIT
                                                    ? json_null()
                                                    : json_integer(occupancy->limits[limit]),
                                                "block_needs", (json_int_t)occupancy->block_needs[limit]));
    }
    return limits;
}

static json_t *blocks_json(const BlockHistory *history)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < history->count; i++) {
        const BlockRun *run = &history->runs[i];
        json_array_append_new(runs, json_pack("[iiIII]", run->sm, run->slot, (json_int_t)run->start,
                                              (json_int_t)run->end, (json_int_t)run->blocks));
    }
    return runs;
}

static json_t *launch_fields(const SmsimResult *result, const LaunchDetail *launch,
                             const SourcePlaces *places)
{
    const KernelResult *kernel = &result->kernels[launch->number];
    json_t *kernel_json = result_json_of_kernel(result, kernel);
    json_object_del(kernel_json, "instructions");
    json_object_del(kernel_json, "lines");
    Flaws flaws = flaws_find(kernel, &launch->profile, &result->config.values);
    json_t *found = flaws_json(&flaws);
    flaws_free(&flaws);
    return json_pack("{si so so so so sI sb so so}", "number", launch->number + 1, "kernel", kernel_json,
                     "flaws", found, "limits", occupancy_json(&kernel->occupancy), "sm",
                     launch->sm == NO_RECORD ? json_null() : json_integer(launch->sm), "first",
                     (json_int_t)launch->first, "wide_banks", launch->wide_banks, "blocks",
                     blocks_json(&launch->blocks), "sources", source_text(launch, places));
}

/* Appends the launch with the longest window that fits in `share` bytes, or with the shortest window if none
 * fits. */
static void append_launch(Text *out, json_t *fields, const LaunchDetail *launch, size_t share)
{
    size_t start = out->length;
    append_open_object(out, fields);
    size_t window_start = out->length;
    Cycle cycles = launch->end - launch->first;
    for (;;) {
        window_json_append(out, launch, launch->first + cycles, share / BYTES_PER_SPARE_ROW);
        size_t size = out->length - start;
        if (size <= share || cycles <= SHORTEST_WINDOW_CYCLES)
            break;
        cycles =
            max_u64((Cycle)(0.9 * (double)cycles * (double)share / (double)size), SHORTEST_WINDOW_CYCLES);
        out->length = window_start;
    }
    text_append(out, ",\"is_full\":%s}",
                launch->is_full || launch->first + cycles < launch->end ? "true" : "false");
}

static json_t *groups_json(const SmsimResult *result, bool by_range)
{
    size_t count = 0;
    KernelGroup *groups = (by_range ? group_ranges : group_kernels)(result, &count);
    json_t *kernels = json_array();
    for (size_t i = 0; i < min_u64(count, KERNELS_LISTED); i++) {
        const KernelResult *longest = groups[i].longest;
        char *name = text_format("%.*s", LONGEST_LISTED_NAME,
                                 by_range ? longest->kernel.range : longest->demangled_name);
        json_array_append_new(kernels, json_pack("{so sb sI sI sI}", "name", json_printable(name), "stand_in",
                                                 !by_range && longest->kernel.stand_in, "launches",
                                                 (json_int_t)groups[i].launches, "cycles",
                                                 (json_int_t)groups[i].cycles, "longest",
                                                 (json_int_t)(longest - result->kernels) + 1));
        free(name);
    }
    free(groups);
    return kernels;
}

/* The first launches' places in the run: name, stream, start and end. */
static json_t *schedule_json(const SmsimResult *result)
{
    json_t *launches = json_array();
    for (size_t i = 0; i < min_u64(result->kernel_count, LAUNCHES_SCHEDULED); i++) {
        const KernelResult *kernel = &result->kernels[i];
        char *name = kernel_short_name(kernel->demangled_name, SCHEDULED_NAME_WIDTH);
        if (kernel->started)
            json_array_append_new(launches,
                                  json_pack("[ooII]", json_printable(name),
                                            json_sprintf("%" PRIu64, kernel->kernel.stream),
                                            (json_int_t)kernel->start_cycle, (json_int_t)kernel->end_cycle));
        free(name);
    }
    return launches;
}

static json_t *names_json(void)
{
    json_t *states = json_array(), *gates = json_array(), *causes = json_array();
    for (int stall = 0; stall < STALL_COUNT; stall++) {
        char letter[] = {stall_letter((Stall)stall), 0};
        json_array_append_new(states, json_pack("{ss ss ss}", "name", stall_name((Stall)stall), "letter",
                                                letter, "meaning", stall_meaning((Stall)stall)));
    }
    for (int gate = 0; gate < GATE_COUNT; gate++)
        json_array_append_new(gates, json_string(gate_name((GateId)gate)));
    for (int cause = 0; cause <= CAUSE_SATURATION; cause++)
        json_array_append_new(causes, json_string(cause_name((Cause)cause)));
    return json_pack("{so so so}", "states", states, "gates", gates, "causes", causes);
}

char *run_json(const SmsimResult *result, const Detail *detail, const SourcePlaces *places)
{
    Text out = {0};
    append_open_object(&out, json_pack("{si so so ss so so so so sI}", "schema", RUN_JSON_SCHEMA, "result",
                                       result_json_of_run(result), "config",
                                       config_report_values(&result->config.values), "generation",
                                       sass_generation_name(config_sm_version(&result->config.values)),
                                       "names", names_json(), "kernels", groups_json(result, false), "ranges",
                                       groups_json(result, true), "schedule", schedule_json(result),
                                       "launch_count", (json_int_t)result->kernel_count));
    text_append(&out, "\"launches\":[");
    for (size_t i = 0, written = 0; i < detail->count; i++) {
        size_t before = out.length;
        text_append(&out, "%s", written ? "," : "");
        append_launch(&out, launch_fields(result, &detail->launches[i], places), &detail->launches[i],
                      (RUN_JSON_MOST_BYTES - min_u64(before, RUN_JSON_MOST_BYTES)) / (detail->count - i));
        written += out.length <= RUN_JSON_MOST_BYTES;
        out.length = out.length <= RUN_JSON_MOST_BYTES ? out.length : before;
    }
    text_append(&out, "]}");
    return text_take(&out);
}
