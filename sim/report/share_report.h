/* What inputs that share a GPU cost each other. The caller frees the text. */
#ifndef SMSIM_REPORT_SHARE_REPORT_H
#define SMSIM_REPORT_SHARE_REPORT_H

#include "sim/studies/share/share.h"

char *sharing_text(const Sharing *sharing);
char *sharing_json(const Sharing *sharing);

#endif
