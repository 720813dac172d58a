/* Values over a grid of labelled columns and rows, as SVG. */
#ifndef SMSIM_REPORT_GRID_PLOT_H
#define SMSIM_REPORT_GRID_PLOT_H

#include "base/json_file.h"
#include "base/text.h"

typedef struct {
    const char *quantity;
    const json_t *columns; /* an object with "key" and "values" */
    const json_t *rows;    /* likewise; NULL for a single row */
    const double *values;  /* row by row; NAN where there is none */
} Grid;

/* A line for each row. */
void line_chart_append(Text *page, const Grid *grid);
/* For a single row, whose columns are names. */
void bar_chart_append(Text *page, const Grid *grid);
void heat_map_append(Text *page, const Grid *grid);

#endif
