/* What --check found, as text and as JSON. */
#ifndef SMSIM_REPORT_FINDINGS_REPORT_H
#define SMSIM_REPORT_FINDINGS_REPORT_H

#include "base/findings.h"
#include "base/text.h"

#include <jansson.h>

void findings_append(Text *text, const Findings *findings);
json_t *findings_json(const Findings *findings);

#endif
