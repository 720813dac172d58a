#include "sim/studies/validate/suite.h"

#include "base/alloc.h"
#include "base/csv.h"
#include "base/files.h"

#include <math.h>
#include <regex.h>
#include <strings.h>

const char *const program_set_names[SET_COUNT] = {"fit", "test"};

#define APPEND(list, item)                                                                                   \
    ((list).items = alloc_reserve((list).items, &(list).capacity, (list).count + 1, sizeof(item)),           \
     (list).items[(list).count++] = (item))

typedef struct {
    Suite *suite;
    CsvReader csv;
    const regex_t *only;
} Reader;

const char *suite_keep(Suite *suite, const char *text)
{
    char *printable = copy_string(text);
    text_make_printable(printable);
    size_t index = string_set_add(&suite->texts, printable, strlen(printable));
    free(printable);
    return suite->texts.strings[index];
}

static const char *text_in(Reader *reader, size_t cell)
{
    return suite_keep(reader->suite, reader->csv.cells[cell]);
}

static bool refuse(Reader *reader, size_t cell, const char *remedy)
{
    return bad_input(reader->csv.lines.error, reader->csv.lines.place, remedy, "'%.60s' is not a valid %s",
                     reader->csv.cells[cell], reader->csv.names[cell]);
}

static bool choice_in(Reader *reader, size_t cell, const char *const *names, uint32_t count, uint32_t *choice,
                      const char *remedy)
{
    for (*choice = 0; *choice < count; ++*choice) {
        if (strcasecmp(reader->csv.cells[cell], names[*choice]) == 0)
            return true;
    }
    return refuse(reader, cell, remedy);
}

/* An empty cell leaves the value as it is. */
static bool figure_in(Reader *reader, size_t cell, double *value)
{
    return !reader->csv.cells[cell][0] || (csv_number(&reader->csv, cell, value) &&
                                           (*value >= 0 || refuse(reader, cell, "It cannot be negative.")));
}

static bool positive_in(Reader *reader, size_t cell, double *value)
{
    return figure_in(reader, cell, value) && (*value > 0 || refuse(reader, cell, "It must be above 0."));
}

/* No kernel is that short, so a fraction in a small count is a thousands separator that was taken for a
 * point. */
static bool count_in(Reader *reader, size_t cell, double *value)
{
    return figure_in(reader, cell, value) && (*value >= 1000 || *value == floor(*value) ||
                                              refuse(reader, cell, "Write it with no thousands separator."));
}

/* These return the count if there is none of that name. */
static size_t find_setup(const Suite *suite, const char *name)
{
    size_t index = 0;
    while (index < suite->setups.count && strcasecmp(suite->setups.items[index].name, name) != 0)
        index++;
    return index;
}

static size_t find_program(const Suite *suite, const char *name)
{
    size_t index = 0;
    while (index < suite->programs.count && strcasecmp(suite->programs.items[index].name, name) != 0)
        index++;
    return index;
}

static bool is_chosen(const Reader *reader, const char *first, const char *second, const char *third)
{
    char *name = text_format("%s/%s/%s", first, second, third);
    bool chosen = !reader->only || regexec(reader->only, name, 0, NULL, 0) == 0;
    free(name);
    return chosen;
}

static bool take_setup(Reader *reader)
{
    static const char *const caches[] = {"warm", "cold"}, *const units[UNIT_COUNT] = {"cycles", "ms", "rank"};
    uint32_t cache = 0, unit = 0;
    if (!choice_in(reader, 6, caches, COUNT_OF(caches), &cache, "Write warm or cold.") ||
        !choice_in(reader, 7, units, UNIT_COUNT, &unit, "Write cycles, ms or rank."))
        return false;
    SuiteSetup setup = {text_in(reader, 0), text_in(reader, 1), text_in(reader, 2), text_in(reader, 3),
                        text_in(reader, 4), text_in(reader, 5), cache != 0,         (FigureUnit)unit};
    const Suite *suite = reader->suite;
    if (find_setup(suite, setup.name) < suite->setups.count)
        return refuse(reader, 0, "An earlier row has that name; keep one of them.");
    for (size_t i = 0; i < suite->setups.count; i++) {
        if (strcasecmp(suite->setups.items[i].group, setup.group) == 0)
            setup.group = suite->setups.items[i].group;
    }
    APPEND(reader->suite->setups, setup);
    return true;
}

static bool take_program(Reader *reader)
{
    uint32_t set = 0;
    if (!choice_in(reader, 2, program_set_names, SET_COUNT, &set, "Write fit or test."))
        return false;
    SuiteProgram program = {text_in(reader, 0), text_in(reader, 1), (ProgramSet)set};
    if (find_program(reader->suite, program.name) < reader->suite->programs.count)
        return refuse(reader, 0, "An earlier row has that name; keep one of them.");
    APPEND(reader->suite->programs, program);
    return true;
}

static bool take_case(Reader *reader)
{
    Suite *suite = reader->suite;
    const char *const *cells = reader->csv.cells;
    SuiteCase one = {find_setup(suite, cells[0]), find_program(suite, cells[1]), text_in(reader, 2),
                     text_in(reader, 3), .scale = 1};
    if (one.setup == suite->setups.count)
        return refuse(reader, 0, "Add it to setups.csv.");
    if (one.program == suite->programs.count)
        return refuse(reader, 1, "Add it to programs.csv.");
    if (!one.command[0])
        return refuse(reader, 2, "Write the program's file and its arguments.");
    double launch = 0;
    if (!figure_in(reader, 4, &launch) || !positive_in(reader, 5, &one.scale) ||
        !positive_in(reader, 6, &one.hardware) || !figure_in(reader, 7, &one.spread) ||
        !count_in(reader, 8, &one.hardware_instructions) || !count_in(reader, 9, &one.accelsim_cycles) ||
        (suite->setups.items[one.setup].unit == UNIT_CYCLES && !count_in(reader, 6, &one.hardware)))
        return false;
    if (launch != floor(launch) || launch > INT32_MAX)
        return refuse(reader, 4, "Count launches from 1, or leave it empty for all.");
    one.launch = (uint32_t)launch;
    const SuiteProgram *program = &suite->programs.items[one.program];
    if (is_chosen(reader, suite->setups.items[one.setup].name, program->name,
                  program_set_names[program->set]))
        APPEND(suite->cases, one);
    return true;
}

static bool take_quantity(Reader *reader)
{
    SuiteQuantity one = {text_in(reader, 0), text_in(reader, 1), text_in(reader, 2),
                         text_in(reader, 3), text_in(reader, 4), .source = text_in(reader, 5)};
    if (!positive_in(reader, 6, &one.low))
        return false;
    one.high = one.low;
    if (!figure_in(reader, 7, &one.high) ||
        (one.high < one.low && !refuse(reader, 7, "It cannot be below the low one.")))
        return false;
    if (is_chosen(reader, one.gpu, one.figure, "micro"))
        APPEND(reader->suite->quantities, one);
    return true;
}

static bool take_exclusion(Reader *reader)
{
    SuiteExclusion exclusion = {text_in(reader, 0), text_in(reader, 1)};
    APPEND(reader->suite->exclusions, exclusion);
    return true;
}

static const struct {
    const char *file;
    bool (*take)(Reader *reader);
    const char *columns[MAX_CSV_WANTED];
} tables[] = {
    {"setups.csv", take_setup, {"setup", "gpu", "group", "folder", "settings", "source", "cache", "unit"}},
    {"programs.csv", take_program, {"program", "origin", "set"}},
    {"cases.csv",
     take_case,
     {"setup", "program", "command", "stand_in", "launch", "scale", "hardware", "spread", "warp_instructions",
      "accelsim_cycles"}},
    {"published.csv",
     take_quantity,
     {"generation", "gpu", "settings", "program", "figure", "source", "low", "high"}},
    {"excluded.csv", take_exclusion, {"cases", "reason"}},
};

/* A suite needs only the tables that it has a use for. */
static bool read_tables(Reader *reader, const char *folder, SmsimError *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(tables); i++) {
        char *path = text_format("%s/%s", folder, tables[i].file);
        if (path_exists(path)) {
            reader->csv = (CsvReader){0};
            ok = csv_open(&reader->csv, path, path, tables[i].columns, error);
            while (ok && csv_next(&reader->csv))
                ok = tables[i].take(reader);
            ok = ok && !reader->csv.lines.failed;
            csv_close(&reader->csv);
        }
        free(path);
    }
    return ok;
}

bool suite_read(Suite *suite, const char *folder, const char *only, SmsimError *error)
{
    *suite = (Suite){.folder = realpath(folder, NULL)};
    if (!suite->folder || !path_is_folder(folder))
        return bad_input(error, place_of(folder), "Give --suite the folder that has cases.csv.",
                         "there is no such folder");
    regex_t pattern;
    if (only && regcomp(&pattern, only, REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
        return bad_input(error, place_of("--only"), "Write a POSIX extended regular expression.",
                         "'%.80s' is not one", only);
    bool ok = read_tables(&(Reader){.suite = suite, .only = only ? &pattern : NULL}, folder, error);
    if (only)
        regfree(&pattern);
    return ok && (suite->cases.count + suite->quantities.count ||
                  bad_input(error, place_of(only ? "--only" : folder),
                            only ? "It is tried on names like v100/bfs/fit and t4/ffma_latency/micro."
                                 : "Add them to cases.csv or published.csv.",
                            "there are no cases"));
}

void suite_free(Suite *suite)
{
    free(suite->folder);
    string_set_free(&suite->texts);
    free(suite->setups.items);
    free(suite->programs.items);
    free(suite->cases.items);
    free(suite->quantities.items);
    free(suite->exclusions.items);
}
