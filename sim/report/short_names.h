#ifndef SMSIM_REPORT_SHORT_NAMES_H
#define SMSIM_REPORT_SHORT_NAMES_H

#include <stddef.h>

/* A demangled name without its return type. One that is longer than `width` also loses its namespaces, so
 * that more of what tells a library's kernels apart is left when it is cut. The caller frees it. */
char *kernel_short_name(const char *name, size_t width);

#endif
