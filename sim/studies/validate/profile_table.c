/* A table has one of three layouts:
 *
 *   - a row for each launch, with the units in a row under the header or in brackets after each name;
 *   - a row for each figure, which repeats the launch's columns;
 *   - a column for each launch, which is the first layout turned over. */
#include "sim/studies/validate/profile_layouts.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/csv.h"
#include "base/numeric.h"
#include "base/text.h"

#include <strings.h>

enum { MOST_COLUMNS = 16384, NO_COLUMN = MOST_COLUMNS, ID_BITS = 40 };
#define SEPARATORS ",;\t"
/* The fullest name comes first. */
#define KERNEL_COLUMNS "Mangled Name", "Kernel Name", "Demangled Name", "Function Name"

typedef struct {
    char *text;
    char *cells[MOST_COLUMNS];
    size_t count;
} Row;

struct ProfileTable {
    ProfileBuilder *builder;
    char separator;  /* 0 outside a table */
    uint64_t number; /* IDs begin again in each table */
    Row header;
    Row units;
    Row row;
    const char *bracketed_units[MOST_COLUMNS];
    FigureName names[MOST_COLUMNS];
    size_t name, id, process, grid, block, type, metric, unit, value;
    bool has_means;
    bool is_turned;
    size_t first_launch; /* of a turned table */
    size_t name_rank;
};

ProfileTable *profile_table_new(ProfileBuilder *builder)
{
    ProfileTable *table = alloc_zeroed(1, sizeof *table);
    table->builder = builder;
    return table;
}

void profile_table_free(ProfileTable *table)
{
    free(table->header.text);
    free(table->units.text);
    free(table->row.text);
    free(table);
}

static void split(Row *row, const LineReader *lines, char separator)
{
    free(row->text);
    row->text = copy_string(csv_line(lines, separator));
    bool is_cut = false; /* inside quotes, so the last cell may have lost digits */
    for (const char *quote = row->text; (quote = strchr(quote, '"')); quote++)
        is_cut = !is_cut;
    row->count = csv_split(row->text, separator, row->cells, MOST_COLUMNS);
    if (is_cut)
        row->cells[row->count - 1][0] = '\0';
}

static const char *cell(const Row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

/* Takes "[us]" off the end of a name, and returns "us". */
static const char *take_unit(char *name)
{
    char *bracket = ends_with(name, "]") ? strrchr(name, '[') : NULL;
    if (!bracket)
        return "";
    *bracket = '\0';
    bracket[strlen(bracket + 1)] = '\0';
    text_trim(name);
    return bracket + 1;
}

static size_t find_column(const Row *row, const char *const *names)
{
    for (; *names; names++) {
        for (size_t i = 0; i < row->count; i++) {
            if (strcasecmp(row->cells[i], *names) == 0)
                return i;
        }
    }
    return NO_COLUMN;
}
#define COLUMN_OF(row, ...) find_column(row, (const char *const[]){__VA_ARGS__, NULL})

static bool read_id(const char *text, uint64_t *id)
{
    *id = 0;
    for (const char *c = text; *c; c++) /* a spreadsheet may group its digits */
        *id = is_digit(*c) ? (10 * *id + (uint64_t)(*c - '0')) % (1ULL << ID_BITS) : *id;
    return is_digit(text[0]) && !text[strspn(text, "0123456789,.' ")];
}

static bool is_header(const Row *row)
{
    return COLUMN_OF(row, KERNEL_COLUMNS, "Kernel", "Name") != NO_COLUMN &&
           COLUMN_OF(row, "ID", "Invocations", "Calls", "Device") != NO_COLUMN;
}

static void take_header(ProfileTable *table)
{
    Row *header = &table->header;
    for (size_t i = 0; i < header->count; i++) {
        table->bracketed_units[i] = take_unit(header->cells[i]);
        table->names[i] = profile_name_find(header->cells[i]);
    }
    table->name = COLUMN_OF(header, KERNEL_COLUMNS, "Kernel", "Name");
    table->id = COLUMN_OF(header, "ID");
    table->process = COLUMN_OF(header, "Process ID");
    table->grid = COLUMN_OF(header, "Grid Size");
    table->block = COLUMN_OF(header, "Block Size");
    table->type = COLUMN_OF(header, "Type");
    table->metric = COLUMN_OF(header, "Metric Name", "Event Name");
    table->unit = COLUMN_OF(header, "Metric Unit");
    table->value = COLUMN_OF(header, "Metric Value", "Avg", "Average");
    table->has_means = COLUMN_OF(header, "Invocations", "Calls") != NO_COLUMN;
    if (table->metric == NO_COLUMN && table->value != NO_COLUMN) /* nvprof's summary of times */
        table->names[table->value] = profile_name_find(PROFILE_DURATION);
    table->units.count = 0;
    table->builder->profile->is_nvprof = table->id == NO_COLUMN && table->unit == NO_COLUMN;
}

/* Its first row is "ID", and then the launches' numbers. */
static void take_turned_header(ProfileTable *table)
{
    uint64_t id = 0;
    table->first_launch = table->builder->profile->count;
    table->name_rank = NO_COLUMN;
    size_t column = 1;
    for (; read_id(cell(&table->header, column), &id); column++)
        profile_builder_launch(table->builder, 0, "", false, table->number << ID_BITS | id);
    table->header.count = column;
}

static bool begin_table(ProfileTable *table, const LineReader *lines, char separator)
{
    uint64_t id = 0;
    split(&table->row, lines, separator);
    bool is_turned = strcasecmp(cell(&table->row, 0), "ID") == 0 && read_id(cell(&table->row, 1), &id);
    if (!is_turned && !is_header(&table->row))
        return false;
    split(&table->header, lines, separator);
    table->separator = separator;
    table->is_turned = is_turned;
    table->number++;
    table->builder->has_layout = true;
    (is_turned ? take_turned_header : take_header)(table);
    return true;
}

static void take_turned_row(ProfileTable *table)
{
    static const char *const kernel_rows[] = {KERNEL_COLUMNS};
    Row *row = &table->row;
    const char *unit = take_unit(row->cells[0]);
    FigureName name = profile_name_find(row->cells[0]);
    bool names_kernels = false;
    for (size_t rank = 0; rank < min_u64(COUNT_OF(kernel_rows), table->name_rank); rank++) {
        names_kernels = strcasecmp(row->cells[0], kernel_rows[rank]) == 0;
        table->name_rank = names_kernels ? rank : table->name_rank;
    }
    for (size_t column = 1; column < min_u64(table->header.count, row->count); column++) {
        if (names_kernels)
            profile_builder_rename(table->builder, table->first_launch + column - 1, row->cells[column]);
        profile_builder_add(table->builder, table->first_launch + column - 1, name, unit, row->cells[column]);
    }
}

/* A summary has a mean for each kernel and size of launch, and nvprof spreads its figures over several
 * tables. */
static uint64_t key_of_row(const ProfileTable *table)
{
    if (!table->has_means && !cell(&table->row, table->id)[0])
        return 0;
    const size_t columns[] = {table->id, table->process, table->name, table->grid, table->block};
    uint64_t key = table->has_means ? 0 : table->number;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        key = checksum_add(key, cell(&table->row, columns[i]), strlen(cell(&table->row, columns[i])) + 1);
    return key;
}

static void take_figures(ProfileTable *table, uint64_t id)
{
    const Row *row = &table->row;
    ProfileBuilder *builder = table->builder;
    /* The rows of other tables, such as that of NUMA nodes, may lie between a launch's own. */
    FigureName figure = profile_name_find(cell(row, table->metric));
    if (table->metric != NO_COLUMN && figure.kind == NAMES_NOTHING)
        return;
    size_t known = builder->profile->count;
    size_t launch = profile_builder_launch(builder, key_of_row(table), cell(row, table->name),
                                           table->has_means, table->number << ID_BITS | id);
    for (size_t i = 0;
         (launch == known || table->metric == NO_COLUMN) && i < min_u64(row->count, table->header.count); i++)
        profile_builder_add(builder, launch, table->names[i],
                            table->bracketed_units[i][0] ? table->bracketed_units[i] : cell(&table->units, i),
                            row->cells[i]);
    profile_builder_add(builder, launch, figure, cell(row, table->unit), cell(row, table->value));
}

static void take_row(ProfileTable *table, const LineReader *lines)
{
    const Row *row = &table->row;
    const char *name = cell(row, table->name), *id_text = cell(row, table->id);
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += row->cells[i][0] != '\0';
    uint64_t id = 0;
    /* A line of one cell is the tool's or the program's own output, and a name in brackets is a copy. */
    if (!name[0] && !id_text[0] && filled && row->count > 1 && !table->units.count)
        split(&table->units, lines, table->separator);
    else if (name[0] && name[0] != '[' && filled > 1 && (!id_text[0] || read_id(id_text, &id)) &&
             strcasecmp(cell(row, table->type), "API calls") != 0)
        take_figures(table, id);
}

void profile_table_read_line(ProfileTable *table, LineReader *lines)
{
    line_reader_plain_punctuation(lines);
    if (starts_with(lines->line + (lines->line[0] == '"'), "==")) {
        /* nvprof starts a new table after each heading, such as "==123== Metric result:". */
        if (strstr(lines->line, " result:"))
            table->separator = '\0';
        return;
    }
    /* Exports that were joined have a header each. */
    bool may_be_header = !table->separator || starts_with(lines->line + (lines->line[0] == '"'), "ID") ||
                         strstr(lines->line, "Kernel Name");
    for (const char *separator = SEPARATORS; may_be_header && *separator; separator++) {
        if (begin_table(table, lines, *separator))
            return;
    }
    if (!table->separator)
        return;
    split(&table->row, lines, table->separator);
    if (table->is_turned)
        take_turned_row(table);
    else
        take_row(table, lines);
}
