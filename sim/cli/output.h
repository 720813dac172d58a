/* Outputs that grow with the number of launches, and so are written as they are made. */
#ifndef SMSIM_CLI_OUTPUT_H
#define SMSIM_CLI_OUTPUT_H

#include "base/files.h"

/* `path` may stand for standard output. Call output_close whatever this returns. */
bool output_open(DraftFile *file, const char *path, SmsimError *error);
/* Keeps the file only if it is complete. */
void output_close(DraftFile *file, bool is_complete, SmsimError *error);

void write_result_json(const SmsimResult *result, const char *path, SmsimError *error);

#endif
