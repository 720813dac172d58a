#include "sim/studies/measured/measurements.h"

#include "base/alloc.h"
#include "base/csv.h"
#include "base/files.h"
#include "base/process.h"

#include <math.h>
#include <strings.h>

enum { NEWEST_FORMAT = 1 };

#define WHAT_TO_GIVE "Give the archive that validate/measure wrote, or the folder of its tables."

typedef struct {
    const char *name;
    const char *const *columns;
    bool (*read_row)(Measurements *measurements, CsvReader *csv);
} Table;

static bool note_source(Measurements *measurements, const CsvReader *csv, const char *source)
{
    measurements->simulated |= strcasecmp(source, "hardware") != 0;
    return strcasecmp(source, "hardware") == 0 || strcasecmp(source, "simulated") == 0 ||
           bad_input(csv->lines.error, csv->lines.place, "Use the table as validate/measure wrote it.",
                     "the source, '%.40s', is neither hardware nor simulated", source);
}

static bool read_device_row(Measurements *measurements, CsvReader *csv)
{
    const char *key = csv->cells[0], *value = csv->cells[1];
    double format = 0;
    if (strcasecmp(key, "name") == 0) {
        free(measurements->device_name);
        measurements->device_name = copy_string(value);
        measurements->simulated |= strstr(value, "(smsim)") != NULL;
    }
    if (strcasecmp(key, "format") == 0)
        return csv_number(csv, 1, &format) &&
               (format <= NEWEST_FORMAT ||
                bad_input(csv->lines.error, csv->lines.place, "Use a newer smsim.",
                          "the tables have format %g; this smsim reads up to %d", format, NEWEST_FORMAT));
    return strcasecmp(key, "source") != 0 || note_source(measurements, csv, value);
}

static bool read_status_row(Measurements *measurements, CsvReader *csv)
{
    const char *part = csv->cells[0], *outcome = csv->cells[2];
    if ((strcasecmp(part, "micro") == 0 || strcasecmp(part, "sass") == 0) &&
        strcasecmp(outcome, "failed") == 0) {
        char *program = copy_string(csv->cells[1]);
        text_to_lower(program);
        string_set_add(&measurements->failed_benchmarks, program, strlen(program));
        free(program);
    }
    return true;
}

static bool read_micro_row(Measurements *measurements, CsvReader *csv)
{
    Figure figure = {0};
    if (!note_source(measurements, csv, csv->cells[0]) || !csv_number(csv, 3, &figure.x) ||
        !csv_number(csv, 4, &figure.value))
        return false;
    for (size_t i = 0; i < measurements->failed_benchmarks.count; i++) {
        if (strcasecmp(measurements->failed_benchmarks.strings[i], csv->cells[1]) == 0)
            return true;
    }
    figure.name = text_format("%s.%s", csv->cells[1], csv->cells[2]);
    text_to_lower(figure.name);
    double earlier = measurements_figure(measurements, figure.name, figure.x);
    measurements->figures =
        alloc_reserve(measurements->figures, &measurements->capacity, measurements->count + 1, sizeof figure);
    measurements->figures[measurements->count++] = figure;
    return isnan(earlier) || earlier == figure.value ||
           bad_input(csv->lines.error, csv->lines.place, "Keep one of the two rows.",
                     "%.80s is already given, as %g", figure.name, earlier);
}

static bool read_table(Measurements *measurements, const char *folder, const char *shown_folder,
                       const Table *table, SmsimError *error)
{
    char *path = text_format("%s/%s", folder, table->name);
    char *shown = text_format("%s/%s", shown_folder, table->name);
    CsvReader csv = {0};
    bool ok = (path_exists(path) ||
               bad_input(error, place_of(shown_folder), WHAT_TO_GIVE, "there is no %s in it", table->name)) &&
              csv_open(&csv, path, shown, table->columns, error);
    while (ok && csv_next(&csv))
        ok = table->read_row(measurements, &csv);
    ok = ok && !csv.lines.failed;
    csv_close(&csv);
    free(path);
    free(shown);
    return ok;
}

static bool read_folder(Measurements *measurements, const char *folder, const char *shown_folder,
                        SmsimError *error)
{
    const Table tables[] = {
        {"device.csv", (const char *const[]){"key", "value", NULL}, read_device_row},
        {"status.csv", (const char *const[]){"part", "program", "outcome", NULL}, read_status_row},
        {"micro.csv", (const char *const[]){"source", "benchmark", "figure", "x", "value", NULL},
         read_micro_row},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!read_table(measurements, folder, shown_folder, &tables[i], error))
            return false;
    }
    return measurements->device_name ||
           bad_input(error, place_of(shown_folder), WHAT_TO_GIVE, "device.csv has no name for the GPU");
}

static bool read_archive(Measurements *measurements, const char *path, SmsimError *error)
{
    char *tar = process_find_in_path("tar", 0), *archive = realpath(path, NULL), *messages = NULL;
    char *folder = temporary_folder_make(error);
    /* Only the tables are taken out, and without their folders. */
    const char *const words[] = {tar ? tar : "tar",     "-xf",         archive, "--force-local",
                                 "--transform=s|.*/||", "--wildcards", "*.csv", NULL};
    bool ok = folder &&
              (process_run(words, folder, NULL, &messages) ||
               bad_input(error, place_of(path), WHAT_TO_GIVE, "cannot unpack it:\n%s", messages)) &&
              read_folder(measurements, folder, path, error);
    if (folder)
        temporary_folder_remove(folder);
    free(tar);
    free(archive);
    free(messages);
    return ok;
}

bool measurements_read(Measurements *measurements, const char *path, SmsimError *error)
{
    *measurements = (Measurements){0};
    if (!path_exists(path))
        return bad_input(error, place_of(path), WHAT_TO_GIVE, "there is no such file or folder");
    if (path_is_folder(path))
        return read_folder(measurements, path, path, error);
    if (!ends_with(path, ".csv"))
        return read_archive(measurements, path, error);
    char *folder = path_beside(path, ".");
    bool ok = read_folder(measurements, folder, folder, error);
    free(folder);
    return ok;
}

double measurements_figure(const Measurements *measurements, const char *name, double x)
{
    for (const Figure *figure = measurements->figures; figure < measurements->figures + measurements->count;
         figure++) {
        if (figure->x == x && strcmp(figure->name, name) == 0)
            return figure->value;
    }
    return NAN;
}

void measurements_free(Measurements *measurements)
{
    for (size_t i = 0; i < measurements->count; i++)
        free(measurements->figures[i].name);
    free(measurements->figures);
    free(measurements->device_name);
    string_set_free(&measurements->failed_benchmarks);
}
