#include "sim/report/html_page.h"

static const char relative_import[] = "from './";

static const char *web_file(const char *name)
{
    const WebFile *file = web_files;
    while (strcmp(file->name, name) != 0)
        file++;
    return (const char *)file->text;
}

void html_append_head(Text *page, const char *title, const char *const *style_sheets)
{
    text_append(page, "%s<title>%s</title>\n<style>\n", web_file("page.html"), title);
    for (; *style_sheets; style_sheets++)
        text_append(page, "%s", web_file(*style_sheets));
    text_append(page, "</style>\n<body>\n");
}

/* A data URL has no folder for "./" to mean, so modules find each other through the import map. Those that
 * this one imports are added to `modules`. */
static void append_module_url(Text *page, const char *source, StringSet *modules)
{
    text_append(page, "data:text/javascript;charset=utf-8,");
    while (*source) {
        if (starts_with(source, relative_import)) {
            text_append(page, "from 'smsim/");
            source += strlen(relative_import);
            string_set_add(modules, source, strcspn(source, "'"));
            continue;
        }
        unsigned char c = (unsigned char)*source++;
        text_append(page, c < ' ' || c > '~' || strchr("\"\\%#<?", c) ? "%%%02X" : "%c", c);
    }
}

void html_append_program(Text *page, const char *module)
{
    StringSet modules = {0};
    string_set_add(&modules, module, strlen(module));
    text_append(page, "<script type=\"importmap\">{\"imports\":{");
    for (size_t i = 0; i < modules.count; i++) {
        text_append(page, "%s\n\"smsim/%s\":\"", i ? "," : "", modules.strings[i]);
        append_module_url(page, web_file(modules.strings[i]), &modules);
        text_append(page, "\"");
    }
    text_append(page, "}}</script>\n<script type=\"module\">import 'smsim/%s';</script>\n", module);
    string_set_free(&modules);
}

void html_append_escaped(Text *page, const char *text)
{
    for (; *text; text++)
        text_append(page, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
}

void html_begin(Text *page, const char *title)
{
    html_append_head(page, title, (const char *const[]){"plain.css", NULL});
    text_append(page,
                "<h1>%s</h1>\n<noscript><p>The charts need JavaScript; the tables do not.</p></noscript>\n",
                title);
}

void html_append_chart(Text *page, json_t *chart)
{
    text_append(page, "<script type=\"application/json\" class=\"chart\">");
    json_append_compact(page, chart);
    text_append(page, "</script>\n");
    json_decref(chart);
}

char *html_end(Text *page)
{
    html_append_program(page, "charts.js");
    return text_take(page);
}
