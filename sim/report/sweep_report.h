/* A sweep's outcome for people and for spreadsheets. The caller frees the text. */
#ifndef SMSIM_REPORT_SWEEP_REPORT_H
#define SMSIM_REPORT_SWEEP_REPORT_H

#include "base/json_file.h"
#include "sim/report/table.h"

char *sweep_csv(const json_t *outcome);
char *sweep_text(const json_t *outcome);
char *sweep_html(const json_t *outcome);

/* A row for each point, and for a suite one for each design's geometric mean, relative to the baseline. */
char *sweep_normalised_csv(const json_t *outcome);

/* A row for each point, up to `most_rows`. */
Table sweep_table(const json_t *outcome, size_t most_rows);
/* The input and what all points have in common. */
char *sweep_conditions(const json_t *outcome);

/* Those of all points, each once. The caller frees them. */
Warnings sweep_warnings(const json_t *outcome);

/* The names of the plug-ins' counters, as the keys of an object. The caller frees it. */
json_t *sweep_counters(const json_t *outcome);

static inline bool sweep_is_sampled(const json_t *outcome)
{
    return json_is_true(json_object_get(json_object_get(outcome, "sweep"), "sample"));
}

static inline bool sweep_has_seeds(const json_t *outcome)
{
    return number_at(json_object_get(outcome, "sweep"), "seeds") > 0;
}

static inline bool sweep_is_suite(const json_t *outcome)
{
    return length_at(outcome, "designs") > 0;
}

/* `of` is a point or a design, and `measure` is "speedup" or "energy". NULL if it has none. */
static inline json_t *sweep_relative(const json_t *of, const char *measure)
{
    return json_object_get(json_object_get(of, "relative"), measure);
}

static inline const json_t *sweep_axes(const json_t *outcome)
{
    return json_object_get(json_object_get(outcome, "sweep"), "axes");
}

#endif
