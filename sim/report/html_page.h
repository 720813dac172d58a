/* What the plain pages share. Each is one file that needs nothing else. */
#ifndef SMSIM_REPORT_HTML_PAGE_H
#define SMSIM_REPORT_HTML_PAGE_H

#include "base/text.h"

void html_begin(Text *page, const char *title);
void html_append_escaped(Text *page, const char *text);
/* For the nth series of a plot. */
const char *html_colour(size_t series);

#endif
