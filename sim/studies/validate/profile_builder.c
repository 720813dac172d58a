#include "sim/studies/validate/profile_builder.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/text.h"
#include "sim/studies/validate/figures.h"

#include <math.h>

#define EXPORT_REMEDY "Export it with `ncu --csv` or `nvprof --csv`."
enum { MOST_DEVICES_LOOKED_UP = 64, LONGEST_DEVICE_NAME = 200 };

struct Figure {
    size_t launch;
    FigureName name;
    char *text; /* the unit follows its NUL */
    uint64_t line;
};

size_t profile_builder_launch(ProfileBuilder *builder, uint64_t key, const char *name, bool is_mean,
                              uint64_t order)
{
    Profile *profile = builder->profile;
    if (key && map_get(&builder->launches_by_key, key))
        return map_get(&builder->launches_by_key, key) - 1;
    ProfiledLaunch launch = {
        copy_string(name), is_mean, order, alloc_uninitialised(metric_count, sizeof(double)), {0}};
    for (size_t i = 0; i < metric_count; i++)
        launch.values[i] = NAN;
    for (size_t i = 0; i < FACT_COUNT; i++)
        launch.facts[i] = NAN;
    profile->launches =
        alloc_reserve(profile->launches, &profile->capacity, profile->count + 1, sizeof launch);
    profile->launches[profile->count] = launch;
    builder->kept_bytes += strlen(name);
    *map_slot(&builder->launches_by_key, key) = (uint32_t)profile->count + 1;
    return profile->count++;
}

void profile_builder_rename(ProfileBuilder *builder, size_t launch, const char *name)
{
    free(builder->profile->launches[launch].name);
    builder->profile->launches[launch].name = copy_string(name);
    builder->kept_bytes += strlen(name);
}

/* Reads "(256, 256, 1)", with or without its brackets. A comma without a space after it may group digits. */
static bool read_dimensions(const char *text, double *dimensions)
{
    const char *separator = strstr(text, ", ") ? ", " : text[0] == '(' ? "," : NULL;
    double sizes[3] = {0};
    size_t axis = 0;
    for (; separator && *text && axis < 3; text++) {
        if (is_digit(*text))
            sizes[axis] = 10 * sizes[axis] + (*text - '0');
        axis += starts_with(text, separator);
    }
    if (axis == 2)
        memcpy(dimensions, sizes, sizeof sizes);
    return axis == 2;
}

/* A spreadsheet saves 8.0 as "8", and 8.6 perhaps as "8,6". */
static void read_capability(const char *text, double *facts)
{
    char *end = NULL;
    unsigned long major = strtoul(text, &end, 10);
    bool has_minor = (*end == '.' || *end == ',') && is_digit(end[1]) && !end[2];
    if (major && (has_minor || !*end)) {
        facts[FACT_MAJOR] = (double)major;
        facts[FACT_MINOR] = has_minor ? end[1] - '0' : 0;
    }
}

/* nvprof gives only the GPU's name. */
static void read_device(ProfileBuilder *builder, const char *name, double *facts)
{
    Map *known = &builder->sm_versions_by_device;
    uint32_t version = map_get(known, checksum_of(name));
    if (!version && known->count < MOST_DEVICES_LOOKED_UP && strlen(name) <= LONGEST_DEVICE_NAME)
        version = *map_slot(known, checksum_of(name)) = profile_device_sm_version(name) + 1;
    if (version > 1 && isnan(facts[FACT_MAJOR])) {
        facts[FACT_MINOR] = (version - 1) % 10;
        facts[FACT_MAJOR] = (version - 1 - facts[FACT_MINOR]) / 10;
    }
}

void profile_builder_add(ProfileBuilder *builder, size_t launch, FigureName name, const char *unit,
                         const char *text)
{
    double *facts = builder->profile->launches[launch].facts;
    if (name.kind == NAMES_CAPABILITY)
        read_capability(text, facts);
    if (name.kind == NAMES_DEVICE)
        read_device(builder, text, facts);
    bool is_size = name.kind == NAMES_FACT && (name.index == FACT_BLOCKS || name.index == FACT_THREADS);
    if (!text[0] || (name.kind != NAMES_METRIC && name.kind != NAMES_FACT) ||
        (is_size && read_dimensions(text, &facts[name.index == FACT_BLOCKS ? FACT_GRID_X : FACT_BLOCK_X])))
        return;
    /* Each unit's own value may follow in brackets, or their number in braces. */
    int length = (int)(text[0] == '(' ? strlen(text) : strcspn(text, "({"));
    Figure figure = {launch, name, text_format("%.*s%c%s", length, text, '\0', unit), builder->line};
    builder->kept_bytes += (size_t)length + strlen(unit);
    builder->figures =
        alloc_reserve(builder->figures, &builder->figure_capacity, builder->figure_count + 1, sizeof figure);
    builder->figures[builder->figure_count++] = figure;
}

bool profile_builder_check_size(const ProfileBuilder *builder, LineReader *lines)
{
    return line_reader_check_limit(lines, MOST_PROFILED_LAUNCHES, builder->profile->count) &&
           line_reader_check_limit(lines, MOST_PROFILED_FIGURES, builder->figure_count) &&
           line_reader_check_limit(lines, MOST_KEPT_TEXT_BYTES, builder->kept_bytes);
}

static const char *metric_of(const Figure *figure)
{
    return figure->name.kind == NAMES_METRIC ? metrics[figure->name.index].name : "";
}

static bool is_duration(const Figure *figure)
{
    return strcmp(metric_of(figure), PROFILE_DURATION) == 0;
}

static double factor_of(const Figure *figure, const char *unit)
{
    return is_duration(figure) ? figure_time_factor(unit) : figure_prefix_factor(unit);
}

static bool is_count(const Figure *figure, const char *unit)
{
    const char *metric = metric_of(figure);
    return factor_of(figure, unit) == 1 &&
           (figure->name.kind == NAMES_FACT || ends_with(metric, ".sum") || ends_with(metric, ".max") ||
            (ends_with(metric, ".avg") && strstr(metric, "cycles")));
}

/* One of the figure's values, in its metric's unit. */
static bool convert_part(const Figure *figure, const char *text, NumberStyle style, double *value,
                         Place place, SmsimError *error)
{
    const char *unit = figure->text + strlen(figure->text) + 1, *own_unit = NULL;
    bool is_number = figure_read(text, style, is_count(figure, unit), value, &own_unit);
    if (!is_number || (own_unit[0] && strcmp(own_unit, "%") != 0 && strcmp(own_unit, unit) != 0 &&
                       !(is_duration(figure) && figure_time_factor(own_unit) > 0)))
        return bad_input(error, place, EXPORT_REMEDY, "'%.40s' is not a number", text);
    unit = own_unit[0] ? own_unit : unit;
    bool is_scaled_count =
        !unit[0] && *value != floor(*value) && strstr(metric_of(figure), "bytes") && !figure->name.stands_in;
    if (!isnan(*value) && (factor_of(figure, unit) == 0 || is_scaled_count))
        return bad_input(error, place, "Keep the units that the profiler exports, such as us or Mbyte.",
                         "%s is %.40s %s%.20s", metric_of(figure), text,
                         unit[0] ? "in the unknown unit " : "with no unit", unit);
    *value *= factor_of(figure, unit) * (strcmp(unit, "%") == 0 ? 1 : figure->name.factor);
    return true;
}

/* Nsight Compute's first releases list a count for each instruction, "32.00; 32.00; 4.00", and give no sum.
 */
static bool convert(const Figure *figure, NumberStyle style, double *value, Place place, SmsimError *error)
{
    char *parts = copy_string(figure->text);
    bool ok = true;
    *value = strchr(parts, ';') && (!ends_with(metric_of(figure), ".sum") || strstr(parts, "...")) ? NAN : 0;
    for (char *rest = parts, *part; ok && !isnan(*value) && (part = strsep(&rest, ";"));) {
        double number = 0;
        ok = convert_part(figure, text_trim(part), style, &number, place, error);
        *value += number;
    }
    free(parts);
    return ok;
}

static bool convert_all(const ProfileBuilder *builder, const char *path, SmsimError *error)
{
    const Figure *end = builder->figures + builder->figure_count;
    NumberStyle style = {0};
    for (const Figure *figure = builder->figures; figure < end; figure++)
        figure_note_style(&style, figure->text);
    bool has_metric = false;
    for (const Figure *figure = builder->figures; figure < end; figure++) {
        ProfiledLaunch *launch = &builder->profile->launches[figure->launch];
        double *kept =
            (figure->name.kind == NAMES_METRIC ? launch->values : launch->facts) + figure->name.index;
        double value = 0;
        if (!convert(figure, style, &value, (Place){path, figure->line}, error))
            return false;
        *kept = isnan(value) || (figure->name.stands_in && !isnan(*kept)) ? *kept : value;
        has_metric |= figure->name.kind == NAMES_METRIC || figure->name.index == FACT_SUMMED_SM_CYCLES;
    }
    return has_metric ||
           bad_input(error, place_of(path), "Collect a duration or elapsed cycles; `ncu` does by default.",
                     "it has no figure of a kernel that smsim can compare");
}

static int by_order(const void *left, const void *right, void *launches)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    uint64_t first = ((const ProfiledLaunch *)launches)[a].order,
             second = ((const ProfiledLaunch *)launches)[b].order;
    return first != second ? (first > second) - (first < second) : (a > b) - (a < b);
}

/* A spreadsheet or Nsight Compute's window may have sorted the rows by another column. */
static void put_in_order(Profile *profile)
{
    size_t *indices = alloc_uninitialised(profile->count, sizeof *indices);
    for (size_t i = 0; i < profile->count; i++)
        indices[i] = i;
    qsort_r(indices, profile->count, sizeof *indices, by_order, profile->launches);
    ProfiledLaunch *sorted = alloc_uninitialised(profile->count, sizeof *sorted);
    for (size_t i = 0; i < profile->count; i++)
        sorted[i] = profile->launches[indices[i]];
    free(profile->launches);
    free(indices);
    profile->launches = sorted;
    profile->capacity = profile->count;
}

bool profile_builder_finish(ProfileBuilder *builder, const char *path, SmsimError *error)
{
    if (!builder->has_layout)
        return bad_input(error, place_of(path),
                         ends_with(path, ".ncu-rep") ? "Export it with `ncu --import FILE --csv --page raw`."
                                                     : EXPORT_REMEDY,
                         "no line is the header of a table of kernels");
    if (!convert_all(builder, path, error))
        return false;
    put_in_order(builder->profile);
    return true;
}

void profile_builder_free(ProfileBuilder *builder)
{
    for (size_t i = 0; i < builder->figure_count; i++)
        free(builder->figures[i].text);
    free(builder->figures);
    map_free(&builder->launches_by_key);
    map_free(&builder->sm_versions_by_device);
}
