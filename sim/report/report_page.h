/* The interactive report: the modules of sim/report/web/ and the data of one or two runs, in one file. */
#ifndef SMSIM_REPORT_REPORT_PAGE_H
#define SMSIM_REPORT_REPORT_PAGE_H

#include "base/error.h"

/* Each run is a text from run_json; `other_run` may be NULL. The caller frees the page. */
char *report_page(const char *run, const char *other_run);
/* Reads the run's JSON back from a page that report_page wrote. NULL on failure. The caller frees it. */
char *report_page_read_run(const char *path, SmsimError *error);

#endif
