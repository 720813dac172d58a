#include "sim/studies/sweep/outcome.h"

#include "base/files.h"
#include "base/json_file.h"
#include "base/json_text.h"
#include "sim/model/gpu/occupancy.h"
#include "sim/model/stats/plugin_json.h"
#include "sim/studies/sweep/baseline.h"

#include <inttypes.h>

enum { SCHEMA = 1 };

const SweepMeasure sweep_measures[] = {
    {"cycles", NULL},
    {"launch_cycles", NULL},
    {"time_us", NULL},
    {"warp_instructions", NULL},
    {"ipc", "sm__inst_executed.avg.per_cycle_active"},
    {"issue_percent", "sm__issue_active.avg.pct_of_peak_sustained_active"},
    {"occupancy_percent", "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {"bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"},
    {"l1_hit_percent", "l1tex__t_sector_hit_rate.pct"},
    {"l2_hit_percent", "lts__t_sector_hit_rate.pct"},
    {"dram_bytes", "dram__bytes.sum"},
    {"dram_percent", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"dram_row_hit_percent", "smsim__dram_row_hit_rate.pct"},
    {"energy_j", NULL},
    {"power_w", NULL},
};
const size_t sweep_measure_count = COUNT_OF(sweep_measures);

static const char *top_stall(json_t *stalls)
{
    const char *name, *top = "";
    json_t *cycles;
    json_object_foreach(stalls, name, cycles)
    {
        if (json_number_value(cycles) > number_at(stalls, top))
            top = name;
    }
    return top;
}

static json_t *main_measures(const json_t *full)
{
    static const char *const texts[] = {"name", "demangled_name", "range", "stand_in", "dependences"};
    json_t *kept = json_object();
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (json_object_get(full, texts[i]))
            json_object_set(kept, texts[i], json_object_get(full, texts[i]));
    }
    for (const SweepMeasure *measure = sweep_measures; measure < sweep_measures + sweep_measure_count;
         measure++)
        json_object_set(kept, measure->name,
                        measure->metric ? json_object_get(json_object_get(full, "metrics"), measure->metric)
                                        : json_object_get(full, measure->name));
    json_t *estimate = json_object_get(full, "estimate");
    if (estimate)
        json_object_set(kept, "uncertainty_cycles", json_object_get(estimate, "uncertainty_cycles"));
    if (json_object_get(full, "spread"))
        json_object_update(kept, json_object_get(full, "spread"));
    if (json_object_get(full, "counters"))
        json_object_set(kept, "counters", json_object_get(full, "counters"));
    json_object_set_new(kept, "top_stall", json_string(top_stall(json_object_get(full, "stalls"))));
    return kept;
}

static void add_result(json_t *object, const json_t *result, Digest digest)
{
    char *path = store_path("", digest);
    json_object_set_new(object, "result", json_string(path_base_name(path)));
    free(path);
    json_object_set(object, "clock_mhz", json_object_get(json_object_get(result, "power"), "clock_mhz"));
    json_object_set(object, "warnings", json_object_get(result, "warnings"));
    json_object_set_new(object, "total", main_measures(json_object_get(result, "total")));
    json_object_set(object, "kernels", json_object_get(result, "kernels"));
}

static json_t *point_json(const Sweep *sweep, const Point *point, const char *absence)
{
    const SweepPlan *plan = sweep->plan;
    json_t *values = json_object();
    for (const Axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++)
        json_object_set_new(values, axis->key, json_string(plan_value(plan, point->number, axis)));
    json_t *result = point->failure ? NULL : store_read(sweep->results, point->digest, main_measures);
    bool is_ok = strcmp(text_at(result, "status"), "ok") == 0;
    json_t *object = json_pack("{sI so ss s[]}", "point", (json_int_t)point->number + 1, "values", values,
                               "status", is_ok ? "ok" : STATUS_FAILED, "kernels");
    if (is_ok)
        add_result(object, result, point->digest);
    else
        json_object_set_new(object, "error",
                            json_string(point->failure ? point->failure
                                        : result       ? text_at(result, "error")
                                                       : absence));
    json_decref(result);
    return object;
}

static json_t *texts_json(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count && texts[i]; i++)
        json_array_append_new(array, json_printable(texts[i]));
    return array;
}

static json_t *launches_json(const SmsimOptions *options)
{
    return json_pack("{so sI sI}", "list", json_printable(options->launches), "first",
                     (json_int_t)options->first, "stop_after", (json_int_t)options->stop_after);
}

json_t *sweep_axes_json(const SweepPlan *plan)
{
    json_t *axes = json_array();
    for (const Axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++)
        json_array_append_new(axes, json_pack("{ss so}", "key", axis->key, "values",
                                              texts_json((const char *const *)axis->values, axis->count)));
    return axes;
}

/* Shards belong together if these are equal. */
static json_t *plan_json(const Sweep *sweep)
{
    const SweepPlan *plan = sweep->plan;
    const SmsimOptions *options = &plan->options;
    return json_pack(
        "{so so so so so so so ss sb sb sb sI so so sI so}", "input",
        plan->input_count > 1 ? json_sprintf("%zu inputs", plan->input_count)
                              : json_printable(path_base_name(plan->inputs[0])),
        "arguments", texts_json(options->arguments, options->arguments ? SIZE_MAX : 0), "gpu",
        json_printable(plan_axis(plan, GPU_AXIS) ? NULL : options->gpu), "plugins",
        plugins_json(&plan->plugins.set), "settings", texts_json(options->settings, options->setting_count),
        "kernel", json_printable(options->kernel_regex), "launches", launches_json(options), "cache",
        options->cold_cache ? "cold" : "warm", "serial", options->serial, "sample", options->sample,
        "timing_only", options->timing_only, "seeds", (json_int_t)options->seeds, "baseline",
        json_printable(plan->baseline), "axes", sweep_axes_json(plan), "points",
        (json_int_t)plan_points(plan), "build", json_sprintf("%016" PRIx64, sweep->build.wide));
}

/* A hash for each target that this shard recorded. */
static json_t *traces_json(const Sweep *sweep)
{
    json_t *traces = json_object();
    for (const Target *target = sweep->targets; target < sweep->targets + sweep->target_count; target++) {
        Text name = {0};
        if (sweep->plan->input_count > 1)
            text_append(&name, "%s ", sweep->plan->axes[0].values[target->input]);
        text_append(&name, target->sm_version ? "sm_%u" : "all", target->sm_version);
        if (target->trace)
            json_object_set_new(traces, name.data, json_sprintf("%016" PRIx64, target->digest.wide));
        free(name.data);
    }
    return traces;
}

json_t *sweep_collect(const Sweep *sweep, const char *absence)
{
    json_t *points = json_array();
    for (size_t i = 0; i < sweep->point_count; i++)
        json_array_append_new(points, point_json(sweep, &sweep->points[i], absence));
    json_t *outcome = json_pack("{si so so so}", "schema", SCHEMA, "sweep", plan_json(sweep), "traces",
                                traces_json(sweep), "points", points);
    baseline_normalise(outcome, &(SmsimError){0}); /* sweep_check has found the baseline */
    return outcome;
}

size_t sweep_failures(const json_t *outcome)
{
    size_t failures = 0;
    for (size_t i = 0; i < length_at(outcome, "points"); i++)
        failures += strcmp(text_at(item_at(outcome, "points", i), "status"), "ok") != 0;
    return failures;
}

/* The reports count on a point for each combination of values. */
static bool is_consistent(const json_t *plan)
{
    double points = 1;
    for (size_t i = 0; i < length_at(plan, "axes"); i++)
        points *= (double)length_at(item_at(plan, "axes", i), "values");
    return length_at(plan, "axes") >= 1 && length_at(plan, "axes") <= MAX_AXES && points >= 1 &&
           points <= MAX_POINTS && points == number_at(plan, "points");
}

static bool merge_traces(json_t *known, json_t *more, const char *path, SmsimError *error)
{
    const char *target;
    json_t *hash;
    json_object_foreach(more, target, hash)
    {
        if (json_object_get(known, target) && !json_equal(json_object_get(known, target), hash))
            return bad_input(error, place_of(path),
                             "Give all shards one input. If a program differs from run to run, record it "
                             "once with `smsim trace`.",
                             "it replayed another trace than the files before it");
        json_object_set(known, target, hash);
    }
    return true;
}

static bool merge_shard(json_t *whole, const json_t *shard, const char *path, const char *first_path,
                        SmsimError *error)
{
    json_t *plan = json_object_get(shard, "sweep"), *points = json_object_get(whole, "points");
    if (number_at(shard, "schema") != SCHEMA || !is_consistent(plan))
        return bad_input(error, place_of(path), "Give each shard --json FILE, and merge those files.",
                         "this is not the JSON of a sweep");
    if (!json_array_size(points))
        json_object_set(whole, "sweep", plan);
    while ((double)json_array_size(points) < number_at(json_object_get(whole, "sweep"), "points"))
        json_array_append_new(points, json_null());
    const char *field;
    json_t *value;
    json_object_foreach(json_object_get(whole, "sweep"), field, value)
    {
        if (!json_equal(value, json_object_get(plan, field)))
            return bad_input(error, place_of(path),
                             "Run every shard with the same smsim and the same options.",
                             "it differs from %.200s in '%.40s'", first_path, field);
    }
    for (size_t i = 0; i < length_at(shard, "points"); i++) {
        double number = number_at(item_at(shard, "points", i), "point");
        if (!(number >= 1 && number <= (double)json_array_size(points)))
            return bad_input(error, place_of(path), "Run this shard again.", "the sweep has no point %g",
                             number);
        /* A shard that was run again may mend a failure. */
        if (strcmp(text_at(json_array_get(points, (size_t)number - 1), "status"), "ok") != 0)
            json_array_set(points, (size_t)number - 1, item_at(shard, "points", i));
    }
    return merge_traces(json_object_get(whole, "traces"), json_object_get(shard, "traces"), path, error);
}

json_t *sweep_merge(const char *const *paths, size_t count, const char *baseline, SmsimError *error)
{
    json_t *whole = json_pack("{si sn s{} s[]}", "schema", SCHEMA, "sweep", "traces", "points");
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++) {
        json_t *shard =
            json_file_read(paths[i], "Give each shard --json FILE, and merge those files.", error);
        valid = shard && merge_shard(whole, shard, paths[i], paths[0], error);
        json_decref(shard);
    }
    for (size_t i = 0; valid && i < length_at(whole, "points"); i++) {
        if (json_is_null(item_at(whole, "points", i)))
            valid = bad_input(
                error, place_of("--merge"),
                "Name the files of all the shards; of N shards, number I has points I, I+N and so on.",
                "point %zu is in none of the files", i + 1);
    }
    if (valid && baseline)
        json_object_set_new(json_object_get(whole, "sweep"), "baseline", json_printable(baseline));
    if (valid && baseline_normalise(whole, error))
        return whole;
    json_decref(whole);
    return NULL;
}
