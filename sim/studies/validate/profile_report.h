/* Nsight Compute's own report files, whose format only ncu reads. */
#ifndef SMSIM_VALIDATE_PROFILE_REPORT_H
#define SMSIM_VALIDATE_PROFILE_REPORT_H

#include "base/error.h"

bool is_ncu_report(const char *path);
/* Has ncu write the report's raw page to `csv_path`. */
bool ncu_report_export(const char *path, const char *csv_path, SmsimError *error);

#endif
