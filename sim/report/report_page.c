#include "sim/report/report_page.h"

#include "base/files.h"
#include "base/json_file.h"
#include "base/json_text.h"
#include "sim/report/run_json.h"

static const char run_begins[] = "<script type=\"application/json\" class=\"run\">";
static const char run_ends[] = "</script>";

static const char *web_file(const char *name)
{
    const WebFile *file = web_files;
    while (strcmp(file->name, name) != 0)
        file++;
    return (const char *)file->text;
}

/* A data URL has no folder for "./" to mean, so modules find each other through the import map. */
static void append_module_url(Text *page, const char *source)
{
    static const char relative[] = "from './";
    text_append(page, "data:text/javascript;charset=utf-8,");
    while (*source) {
        if (starts_with(source, relative)) {
            text_append(page, "from 'smsim/");
            source += strlen(relative);
            continue;
        }
        unsigned char c = (unsigned char)*source++;
        text_append(page, c < ' ' || c > '~' || strchr("\"\\%#<?", c) ? "%%%02X" : "%c", c);
    }
}

static void append_modules(Text *page)
{
    text_append(page, "<script type=\"importmap\">{\"imports\":{");
    for (size_t i = 0, written = 0; i < web_file_count; i++) {
        if (!ends_with(web_files[i].name, ".js"))
            continue;
        text_append(page, "%s\n\"smsim/%s\":\"", written++ ? "," : "", web_files[i].name);
        append_module_url(page, (const char *)web_files[i].text);
        text_append(page, "\"");
    }
    text_append(page, "}}</script>\n<script type=\"module\">import 'smsim/main.js';</script>\n");
}

char *report_page(const char *run, const char *other_run)
{
    Text page = {0};
    text_append(&page, "%s<style>\n", web_file("page.html"));
    for (size_t i = 0; i < web_file_count; i++) {
        if (ends_with(web_files[i].name, ".css"))
            text_append(&page, "%s", (const char *)web_files[i].text);
    }
    text_append(&page, "</style>\n%s%s%s\n", run_begins, run, run_ends);
    if (other_run)
        text_append(&page, "%s%s%s\n", run_begins, other_run, run_ends);
    append_modules(&page);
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
