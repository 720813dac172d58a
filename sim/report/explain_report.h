/* An explanation in sentences, and as JSON. The caller frees the text. */
#ifndef SMSIM_REPORT_EXPLAIN_REPORT_H
#define SMSIM_REPORT_EXPLAIN_REPORT_H

#include "sim/studies/explain/explain.h"

char *explanation_text(const Explanation *explanation);
char *explanation_json(const Explanation *explanation);

#endif
