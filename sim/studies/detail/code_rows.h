/* A launch's instructions with their counts, as the report page reads them; sim/report/web/types.js lists the
 * fields. */
#ifndef SMSIM_DETAIL_CODE_ROWS_H
#define SMSIM_DETAIL_CODE_ROWS_H

#include "sim/studies/detail/detail.h"

/* Adds the source files that the rows name to `source_paths`. */
json_t *code_rows(const TimedProgram *program, StringSet *source_paths);

#endif
