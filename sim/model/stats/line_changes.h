/* The warp-cycles of two launches, line by line. */
#ifndef SMSIM_STATS_LINE_CHANGES_H
#define SMSIM_STATS_LINE_CHANGES_H

#include "base/json_file.h"

typedef struct {
    const json_t *run;
    const json_t *launch; /* may be NULL */
} ResultLaunch;

/* {"lines", "has_all_lines"}: by source line where both sides have lines, and otherwise by instruction. */
json_t *line_changes(ResultLaunch before, ResultLaunch after);

#endif
