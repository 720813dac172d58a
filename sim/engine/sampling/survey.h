/* A look at a launch's work before any of it is timed. A unit is what can run on its own: a cluster, or else
 * a block. A program's units are executed with their stores dropped, and a trace's are decoded. */
#ifndef SMSIM_SAMPLING_SURVEY_H
#define SMSIM_SAMPLING_SURVEY_H

#include "sim/engine/sampling/untimed.h"
#include "sim/engine/sampling/work.h"

/* Neighbouring units. It has one unless the grid is very large. */
typedef struct {
    Work work; /* of its mean unit */
    double heaviest_cost;
    uint64_t units_seen; /* with none, it has the work of the nearest cell that was seen */
} Cell;

/* What is kept of a survey for the launch's repeats. */
typedef struct {
    Work work; /* without WORK_MISSES */
    double
        unseen_share;   /* half of a 95% interval around its cost, as a share, where units were only probed */
    TouchedLine *lines; /* in order of use */
    size_t line_count;
    bool has_all_lines; /* or else only some, from across the grid */
} Outline;

typedef struct {
    uint64_t units;
    uint32_t unit_blocks;
    uint64_t wave_units;
    uint64_t cell_units;
    size_t cell_count;
    Cell *cells;
    Outline outline;
    double effort; /* that it took */
} Survey;

/* Looks at every unit if that takes at most `most_effort`, and otherwise at a spread of them. A trace's are
 * all looked at. Returns false if a unit faults or does not end. Free the survey whatever this returns. */
bool survey_launch(Survey *survey, Site site, double most_effort);
void survey_free(Survey *survey);

static inline const Cell *survey_cell(const Survey *survey, uint64_t unit)
{
    return &survey->cells[unit / survey->cell_units];
}

/* The sum over the units from `first` up to `end`. */
Work survey_work(const Survey *survey, uint64_t first, uint64_t end, double *heaviest_cost);

#endif
