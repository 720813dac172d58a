/* Reading back what `smsim run --html` wrote. */
#ifndef SMSIM_TESTS_REPORTS_H
#define SMSIM_TESTS_REPORTS_H

#include "base/json_file.h"
#include "sim/report/report_page.h"
#include "tests/support/command.h"

#define LESSON_FILE(name) (SOURCE_DIR "/kernels/lessons/" name)

/* The caller frees it with json_decref. */
static inline json_t *run_in_report(const char *path)
{
    SmsimError error;
    char *text = report_page_read_run(path, &error);
    cr_assert(text, "%s", error.cause);
    return json_loads(keep(text), 0, NULL);
}

#endif
