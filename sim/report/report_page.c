#include "sim/report/report_page.h"

#include "base/files.h"
#include "base/json_file.h"
#include "sim/report/html_page.h"
#include "sim/report/run_json.h"

static const char run_begins[] = "<script type=\"application/json\" class=\"run\">";
static const char run_ends[] = "</script>";

char *report_page(const char *run, const char *other_run)
{
    Text page = {0};
    html_append_head(&page, "smsim report",
                     (const char *const[]){"base.css", "listings.css", "overview.css", "window.css", NULL});
    text_append(&page, "<noscript>This report needs JavaScript.</noscript>\n%s%s%s\n", run_begins, run,
                run_ends);
    if (other_run)
        text_append(&page, "%s%s%s\n", run_begins, other_run, run_ends);
    html_append_program(&page, "main.js");
    return text_take(&page);
}

char *report_page_read_run(const char *path, SmsimError *error)
{
    Bytes page = {0};
    if (!file_read_whole(path, &page, error)) {
        free(page.data);
        return NULL;
    }
    bytes_add(&page, "", 1);
    const char *begin = strstr((const char *)page.data, run_begins);
    json_t *run = begin ? json_loads(begin + strlen(run_begins), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    Text text = {0};
    if (number_at(run, "schema") == RUN_JSON_SCHEMA)
        json_append_compact(&text, run);
    else
        error_set(error, SMSIM_BAD_INPUT, place_of(path), "Name a file that `smsim run --html` wrote.",
                  "this is no report of a run, or it is cut short");
    json_decref(run);
    free(page.data);
    return text.data;
}
