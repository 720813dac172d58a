/* What all pages share. A page is one file that needs no network: it embeds its style sheets, its data as
 * JSON, and the modules of sim/report/web/ that draw the data. C draws no chart. */
#ifndef SMSIM_REPORT_HTML_PAGE_H
#define SMSIM_REPORT_HTML_PAGE_H

#include "base/json_text.h"

/* `style_sheets` names files of sim/report/web/, and ends with NULL. */
void html_append_head(Text *page, const char *title, const char *const *style_sheets);
/* Embeds and runs a module, with all that it imports. */
void html_append_program(Text *page, const char *module);
void html_append_escaped(Text *page, const char *text);

/* A plain page is text and tables with charts among them. The caller frees what html_end returns. */
void html_begin(Text *page, const char *title);
/* web/charts.js describes the data, and draws it at this place. This frees `chart`. */
void html_append_chart(Text *page, json_t *chart);
char *html_end(Text *page);

typedef struct {
    const char *name;
    const unsigned char *text;
} WebFile;

/* The build generates these from sim/report/web/. */
extern const WebFile web_files[];
extern const size_t web_file_count;

#endif
