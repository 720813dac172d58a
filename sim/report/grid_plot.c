#include "sim/report/grid_plot.h"

#include "base/alloc.h"
#include "base/numeric.h"
#include "sim/report/html_page.h"
#include "sim/report/number_text.h"

#include <stdlib.h>

enum { WIDTH = 300, HEIGHT = 220, LEFT = 80, TOP = 22, BOTTOM = 48, RIGHT = 16 };
enum { CHARACTER = 7, MOST_LINES = 9, BAR_PITCH = 26 };

static size_t count_of(const json_t *axis)
{
    return axis ? length_at(axis, "values") : 1;
}

static const char *label_of(const json_t *axis, size_t index)
{
    return text_of(item_at(axis, "values", index));
}

static double width_of(const char *label)
{
    return (double)strlen(label) * CHARACTER;
}

static double widest_label(const json_t *axis)
{
    double widest = 0;
    for (size_t i = 0; i < count_of(axis); i++)
        widest = fmax(widest, width_of(label_of(axis, i)));
    return widest;
}

static void append_label(Text *page, double x, double y, const char *anchor, const char *label)
{
    text_append(page, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
    html_append_escaped(page, label);
    text_append(page, "</text>");
}

static void begin_plot(Text *page, const Grid *grid, double left, double width, double height)
{
    text_append(page,
                "<svg role='img' style='font:12px sans-serif' width='%.0f' viewBox='%.0f %d %.0f "
                "%.0f'><title>%s</title>",
                left + width + RIGHT, -left, -TOP, left + width + RIGHT, TOP + height + BOTTOM,
                grid->quantity);
}

static void append_tooltip(Text *page, const Grid *grid, size_t row, size_t column, const char *element)
{
    double value = grid->values[row * count_of(grid->columns) + column];
    text_append(page, "<title>");
    html_append_escaped(page, label_of(grid->columns, column));
    text_append(page, "%s", grid->rows ? ", " : "");
    html_append_escaped(page, label_of(grid->rows, row));
    text_append(page, ": %s</title></%s>", isnan(value) ? "no result" : figure_text(value).text, element);
}

typedef struct {
    double least;
    double most;
} Span;

static Span span_of(const Grid *grid)
{
    Span span = {INFINITY, 0};
    for (size_t i = 0; i < count_of(grid->columns) * count_of(grid->rows); i++)
        span = (Span){fmin(span.least, grid->values[i]), fmax(span.most, grid->values[i])};
    return span;
}

/* Rising numbers lie at their values, unless they rise by a factor. Everything else is evenly spaced. */
static double *place_columns(const json_t *axis)
{
    size_t count = count_of(axis);
    double *places = alloc_zeroed(count + 1, sizeof *places);
    bool rises = count > 1, by_factor = true;
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        places[i] = strtod(label_of(axis, i), &end);
        rises = rises && !*end && isfinite(places[i]) && (i == 0 || places[i] > places[i - 1]);
        by_factor = by_factor && (i == 0 || places[i] >= 1.4 * places[i - 1]);
    }
    double first = places[0], last = places[count - 1];
    for (size_t i = 0; i < count; i++)
        places[i] = WIDTH * (rises && !by_factor ? 0.04 + 0.92 * (places[i] - first) / (last - first)
                                                 : ((double)i + 0.5) / (double)count);
    return places;
}

/* Leaves out labels that would overlap. */
static void append_column_label(Text *page, const char *label, double x, double y, double *free_from)
{
    double half = width_of(label) / 2;
    if (x - half < *free_from)
        return;
    append_label(page, x, y, "middle", label);
    *free_from = x + half + 6;
}

/* Returns the value at the top. */
static double append_scale(Text *page, double most)
{
    double step = pow(10, floor(log10(most > 0 ? most : 1)));
    step /= most / step < 2 ? 5 : most / step < 5 ? 2 : 1;
    int steps = (int)fmin(floor(most / step) + 1, 11);
    for (int i = 0; i <= steps; i++) {
        double y = HEIGHT - (double)(HEIGHT * i) / steps;
        text_append(page, "<path d='M0 %.1fh%d' stroke='%s'/>", y, WIDTH, i ? "#ddd" : "#777");
        append_label(page, -6, y + 4, "end", figure_text(step * i).text);
    }
    return step * steps;
}

static void append_line(Text *page, const Grid *grid, size_t row, size_t series, const double *places,
                        double top)
{
    static const char *const dashes[] = {"none", "7 3", "2 3"};
    size_t columns = count_of(grid->columns);
    const double *values = grid->values + row * columns;
    text_append(page, "<path fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s' d='",
                html_colour(series), dashes[series % 3]);
    for (size_t i = 0; i < columns; i++) {
        if (!isnan(values[i]))
            text_append(page, "%c%.1f %.1f", i && !isnan(values[i - 1]) ? 'L' : 'M', places[i],
                        HEIGHT * (1 - values[i] / top));
    }
    double legend_y = 26 + 18 * (double)series;
    text_append(page, grid->rows ? "M%d %.0fh24'/>" : "'/>", WIDTH + 14, legend_y);
    append_label(page, WIDTH + 44, legend_y + 4, "start", label_of(grid->rows, row));
    for (size_t i = 0; i < columns; i++) {
        if (isnan(values[i]))
            continue;
        text_append(page, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'>", places[i],
                    HEIGHT * (1 - values[i] / top), html_colour(series));
        append_tooltip(page, grid, row, i, "circle");
    }
}

void line_chart_append(Text *page, const Grid *grid)
{
    double legend = fmax(widest_label(grid->rows) + 44, width_of(text_at(grid->rows, "key")) + 14);
    begin_plot(page, grid, LEFT, WIDTH + (grid->rows ? legend : 0), HEIGHT);
    double top = append_scale(page, span_of(grid).most), *places = place_columns(grid->columns),
           free_from = -LEFT;
    for (size_t i = 0; i < count_of(grid->columns); i++)
        append_column_label(page, label_of(grid->columns, i), places[i], HEIGHT + 17, &free_from);
    append_label(page, WIDTH / 2.0, HEIGHT + 38, "middle", text_at(grid->columns, "key"));
    append_label(page, WIDTH + 14, 10, "start", text_at(grid->rows, "key"));
    text_append(page, "<text transform='translate(%d %d) rotate(-90)' text-anchor='middle'>%s</text>",
                14 - LEFT, HEIGHT / 2, grid->quantity);
    size_t rows = count_of(grid->rows), lines = min_u64(rows, MOST_LINES);
    for (size_t i = 0; i < lines; i++)
        append_line(page, grid, lines > 1 ? i * (rows - 1) / (lines - 1) : 0, i, places, top);
    if (lines < rows)
        text_append(page, "<text x='%d' y='%zu' fill='#555'>%zu of %zu</text>", WIDTH + 14, 30 + 18 * lines,
                    lines, rows);
    text_append(page, "</svg>\n");
    free(places);
}

void bar_chart_append(Text *page, const Grid *grid)
{
    size_t count = count_of(grid->columns);
    const char *key = text_at(grid->columns, "key");
    double most = span_of(grid).most;
    begin_plot(page, grid, fmax(widest_label(grid->columns), width_of(key)) + 10,
               WIDTH + width_of(figure_text(most).text), BAR_PITCH * (double)count - (double)BOTTOM + 8);
    append_label(page, -6, -6, "end", key);
    text_append(page, "<text x='%d' y='-6' text-anchor='middle' fill='#555'>%s</text>", WIDTH / 2,
                grid->quantity);
    for (size_t i = 0; i < count; i++) {
        double length = grid->values[i] > 0 ? WIDTH * grid->values[i] / most : 0,
               y = BAR_PITCH * ((double)i + 0.5);
        text_append(page, "<path d='M0 %.1fh%.1f' stroke='%s' stroke-width='18'/>", y, length,
                    html_colour(0));
        append_label(page, -6, y + 4, "end", label_of(grid->columns, i));
        append_label(page, length + 6, y + 4, "start", figure_text(grid->values[i]).text);
    }
    text_append(page, "</svg>\n");
}

void heat_map_append(Text *page, const Grid *grid)
{
    size_t columns = count_of(grid->columns), rows = count_of(grid->rows);
    Span span = span_of(grid);
    double needed = width_of(figure_text(span.most).text) + 14;
    double wide = fmin(fmax(fmax(needed, 56), widest_label(grid->columns) + 8), 960.0 / (double)columns),
           high = fmin(26, 800.0 / (double)rows);
    double height = high * (double)rows, free_from = -LEFT;
    begin_plot(page, grid, fmax(widest_label(grid->rows), width_of(text_at(grid->rows, "key"))) + 10,
               fmax(wide * (double)columns, 200), height);
    append_label(page, -6, -6, "end", text_at(grid->rows, "key"));
    text_append(page, "<text x='%.1f' y='-6' text-anchor='middle' fill='#555'>%s; darker is more</text>",
                fmax(wide * (double)columns / 2, 100), grid->quantity);
    append_label(page, wide * (double)columns / 2, height + 38, "middle", text_at(grid->columns, "key"));
    for (size_t cell = 0; cell < rows * columns; cell++) {
        size_t row = cell / columns, column = cell % columns;
        double value = grid->values[cell], x = wide * (double)column, y = high * (double)row;
        double share = span.most > span.least && value > 0 && span.least > 0
                           ? log(value / span.least) / log(span.most / span.least)
                           : 0;
        text_append(
            page,
            "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' stroke='#fff' fill='hsl(208,%d%%,%.0f%%)'>",
            x, y, wide, high, isnan(value) ? 0 : 70, 94 - 68 * share);
        append_tooltip(page, grid, row, column, "rect");
        if (wide >= needed && high >= 14)
            text_append(page, "<text x='%.1f' y='%.1f' text-anchor='middle' fill='%s'>%s</text>",
                        x + wide / 2, y + high / 2 + 4, share > 0.65 ? "#fff" : "#000",
                        figure_text(value).text);
        if (column == 0 && row % (size_t)ceil(13 / high) == 0)
            append_label(page, -6, y + high / 2 + 4, "end", label_of(grid->rows, row));
        if (row == 0)
            append_column_label(page, label_of(grid->columns, column), x + wide / 2, height + 17, &free_from);
    }
    text_append(page, "</svg>\n");
}
