/* Simulated against measured cycles, as SVG with logarithmic axes. */
#ifndef SMSIM_REPORT_SCATTER_PLOT_H
#define SMSIM_REPORT_SCATTER_PLOT_H

#include "base/text.h"
#include "sim/studies/validate/accuracy.h"

/* A pair's group gives its colour. `labels` name the pairs, and `legend`, which may be NULL, the groups. */
void scatter_plot_append(Text *page, const Pair *pairs, const char *const *labels, size_t count,
                         const StringSet *legend);
/* Each pair's error, on a linear axis that shows what the other plot's decades hide. */
void error_plot_append(Text *page, const Pair *pairs, const char *const *labels, size_t count);

#endif
