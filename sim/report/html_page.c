#include "sim/report/html_page.h"

#include "base/alloc.h"

static const char style[] =
    "body{font:15px/1.4 system-ui,sans-serif;max-width:72em;margin:2em auto;padding:0 "
    "1em;color:#222;background:#fff}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;margin-bottom:1em}"
    "th,td{padding:.2em .7em;text-align:right;border-bottom:1px solid #ddd}"
    "th:first-child,td:first-child,.text{text-align:left;overflow-wrap:anywhere}"
    "h2{font-size:1.05em;margin-top:2em;overflow-wrap:anywhere}"
    "figure{display:inline-block;vertical-align:top;margin:0 0 1em}figcaption{color:#555;text-align:center}"
    "svg{max-width:100%}summary{margin:.5em 0;cursor:pointer}";

void html_begin(Text *page, const char *title)
{
    text_append(page,
                "<!doctype html>\n<html lang='en'><meta charset='utf-8'><meta name='viewport' "
                "content='width=device-width'><title>%s</title><style>%s</style>\n<h1>%s</h1>\n",
                title, style, title);
}

void html_append_escaped(Text *page, const char *text)
{
    for (; *text; text++)
        text_append(page, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
}

/* Okabe and Ito's, which colour-blind readers can tell apart, and two more. */
const char *html_colour(size_t series)
{
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                          "#56b4e9", "#000",    "#999",    "#7b3f00"};
    return colours[series % COUNT_OF(colours)];
}
