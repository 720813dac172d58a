#include "sim/model/stats/difference.h"

#include "base/alloc.h"
#include "base/json_stream.h"
#include "base/json_text.h"
#include "base/map.h"
#include "base/numeric.h"
#include "sim/model/stats/line_changes.h"

#include <math.h>

enum { SCHEMA = 1 };
static const char *const side_names[SIDES] = {"before", "after"};

/* Sets rows[name][side]; the side that never comes stays null. */
static void put(json_t *rows, const char *name, int side, json_t *value)
{
    if (!json_object_get(rows, name))
        json_object_set_new(rows, name, json_pack("{sn sn}", side_names[BEFORE], side_names[AFTER]));
    json_object_set(json_object_get(rows, name), side_names[side], value);
}

static void put_all(json_t *rows, int side, json_t *object, bool only_numbers)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
    {
        if (json_is_number(value) || !only_numbers)
            put(rows, name, side, value);
    }
}

static void put_fields(json_t *rows, int side, const json_t *object, const char *const *names)
{
    for (; *names; names++) {
        if (json_object_get(object, *names))
            put(rows, *names, side, json_object_get(object, *names));
    }
}

/* Whether the times differ by no more than --seeds moved either of them. Null if neither has a spread. */
static json_t *is_within_spread(const json_t *const *sides)
{
    double widest_us = -1;
    for (int side = 0; side < SIDES; side++) {
        const json_t *spread = json_object_get(sides[side], "spread");
        double cycles = number_at(spread, "most_cycles") - number_at(spread, "least_cycles");
        if (spread)
            widest_us = fmax(widest_us, number_at(sides[side], "time_us") *
                                            ratio(cycles, number_at(sides[side], "cycles")));
    }
    double apart_us = fabs(number_at(sides[AFTER], "time_us") - number_at(sides[BEFORE], "time_us"));
    /* The times were rounded as they were written. */
    return widest_us < 0 ? json_null() : json_boolean(apart_us <= widest_us * (1 + 1e-6));
}

static json_t *compare_measures(const json_t *const *sides)
{
    static const char *const fields[] = {"cycles",      "time_us",       "energy_j",
                                         "power_w",     "launch_cycles", "warp_instructions",
                                         "warp_cycles", "blocks_per_sm", NULL};
    json_t *measures = json_object(), *stalls = json_object(), *metrics = json_object(),
           *counters = json_object(), *energy = json_object();
    for (int side = 0; side < SIDES; side++) {
        put_fields(measures, side, sides[side], fields);
        put_all(stalls, side, json_object_get(sides[side], "stalls"), true);
        put_all(metrics, side, json_object_get(sides[side], "metrics"), true);
        put_all(counters, side, json_object_get(sides[side], "counters"), true);
        put_all(energy, side, json_object_get(sides[side], "energy_parts_j"), true);
    }
    return json_pack("{so so so so so so}", "measures", measures, "stalls", stalls, "metrics", metrics,
                     "counters", counters, "energy_parts_j", energy, "is_within_spread",
                     is_within_spread(sides));
}

static json_t *compare_launches(const Difference *difference, const json_t *const *launches)
{
    static const char *const fields[] = {"name", "demangled_name", "dependences", NULL};
    json_t *comparison = compare_measures(launches);
    for (int side = 0; side < SIDES; side++)
        put_fields(comparison, side, launches[side], fields);
    json_object_update_new(comparison,
                           line_changes((ResultLaunch){difference->results[BEFORE].run, launches[BEFORE]},
                                        (ResultLaunch){difference->results[AFTER].run, launches[AFTER]}));
    return comparison;
}

static void put_text(json_t *rows, const char *name, int side, char *text)
{
    json_t *value = json_printable(text);
    put(rows, name, side, value);
    json_decref(value);
    free(text);
}

/* Conditions are texts. A plug-in's has its checksum, so that a change of its code shows. */
static void put_plugin(json_t *conditions, int side, const json_t *plugin)
{
    const char *name = text_at(plugin, "name"), *file = text_at(plugin, "file"), *parameter;
    bool is_off = json_is_false(json_object_get(plugin, "enabled"));
    char *title = text_format("plug-in %s", name);
    put_text(conditions, title, side,
             is_off    ? copy_string("not enabled")
             : file[0] ? text_format("%s (%.8s)", file, text_at(plugin, "checksum"))
                       : copy_string("the program's own"));
    free(title);
    json_t *value;
    json_object_foreach(is_off ? NULL : json_object_get(plugin, "parameters"), parameter, value)
    {
        char *key = text_format("%s.%s", name, parameter);
        put_text(conditions, key, side, text_format("%.15g", json_number_value(value)));
        free(key);
    }
}

static json_t *compare_runs(const json_t *before, const json_t *after)
{
    static const char *const fields[] = {"status", "gpu", "cache", "serial", NULL};
    const json_t *const sides[SIDES] = {before, after};
    const json_t *const totals[SIDES] = {json_object_get(before, "total"), json_object_get(after, "total")};
    json_t *conditions = json_object();
    for (int side = 0; side < SIDES; side++) {
        put_fields(conditions, side, sides[side], fields);
        put_all(conditions, side, json_object_get(sides[side], "settings"), false);
        for (size_t i = 0; i < length_at(sides[side], "plugins"); i++)
            put_plugin(conditions, side, item_at(sides[side], "plugins", i));
    }
    return json_pack("{si so so}", "schema", SCHEMA, "conditions", conditions, "total",
                     compare_measures(totals));
}

static void pair_by_name(Difference *difference, bool *taken)
{
    const ResultFile *before = &difference->results[BEFORE], *after = &difference->results[AFTER];
    /* A queue of the later run's launches for each name. Launches count from 1 here, and 0 ends a queue. */
    Map firsts = {0};
    uint32_t *next = alloc_zeroed(after->count + 1, sizeof *next);
    for (uint32_t launch = (uint32_t)after->count; launch > 0; launch--) {
        uint32_t *first = map_slot(&firsts, after->launches[launch - 1].name_checksum);
        next[launch] = *first;
        *first = launch;
    }
    for (size_t i = 0; i < before->count; i++) {
        uint32_t *first = map_slot(&firsts, before->launches[i].name_checksum);
        difference->pairs[difference->pair_count++] = (LaunchPair){{i, *first ? *first - 1 : NO_LAUNCH}};
        if (*first)
            taken[*first - 1] = true;
        *first = next[*first];
    }
    free(next);
    map_free(&firsts);
}

/* Launches are paired by name, in order; then the rest in order, as a rewritten kernel often has a new name.
 */
static void pair_launches(Difference *difference)
{
    size_t old_count = difference->results[BEFORE].count, new_count = difference->results[AFTER].count;
    LaunchPair *pairs = difference->pairs = alloc_zeroed(old_count + new_count + 1, sizeof *pairs);
    bool *taken = alloc_zeroed(new_count + 1, sizeof *taken);
    pair_by_name(difference, taken);
    for (size_t launch = 0, pair = 0; launch < new_count; launch++) {
        if (taken[launch])
            continue;
        while (pair < difference->pair_count && pairs[pair].launches[AFTER] != NO_LAUNCH)
            pair++;
        if (pair == difference->pair_count)
            pairs[difference->pair_count++].launches[BEFORE] = NO_LAUNCH;
        pairs[pair].launches[AFTER] = launch;
    }
    free(taken);
}

bool difference_open(Difference *difference, const char *before, const char *after, SmsimError *error)
{
    *difference = (Difference){0};
    ResultFile *results = difference->results;
    if (!result_file_open(&results[BEFORE], before, error) ||
        !result_file_open(&results[AFTER], after, error))
        return false;
    difference->runs = compare_runs(results[BEFORE].run, results[AFTER].run);
    pair_launches(difference);
    return true;
}

void difference_close(Difference *difference)
{
    for (int side = 0; side < SIDES; side++)
        result_file_close(&difference->results[side]);
    json_decref(difference->runs);
    free(difference->pairs);
}

double difference_in_cycles(const Difference *difference, size_t pair)
{
    double cycles[SIDES];
    for (int side = 0; side < SIDES; side++) {
        size_t launch = difference->pairs[pair].launches[side];
        cycles[side] = launch == NO_LAUNCH ? 0 : difference->results[side].launches[launch].cycles;
    }
    return fabs(cycles[AFTER] - cycles[BEFORE]);
}

json_t *difference_of_pair(const Difference *difference, size_t pair, SmsimError *error)
{
    json_t *launches[SIDES] = {0};
    bool fetched = true;
    for (int side = 0; fetched && side < SIDES; side++) {
        size_t launch = difference->pairs[pair].launches[side];
        if (launch != NO_LAUNCH)
            launches[side] = result_file_launch(&difference->results[side], launch, error);
        fetched = launch == NO_LAUNCH || launches[side];
    }
    json_t *comparison = fetched ? compare_launches(difference, (const json_t *const *)launches) : NULL;
    json_decref(launches[BEFORE]);
    json_decref(launches[AFTER]);
    return comparison;
}

bool difference_write(const Difference *difference, DraftFile *file, SmsimError *error)
{
    JsonWriter writer = json_writer_begin(file, json_incref(difference->runs), "kernels", error);
    for (size_t pair = 0; pair < difference->pair_count && !writer.failed; pair++) {
        json_t *comparison = difference_of_pair(difference, pair, error);
        if (!comparison)
            return false;
        json_writer_add(&writer, comparison);
    }
    return json_writer_end(&writer);
}
