/* What the fuzz targets share. A target is targets/NAME.c, with its seeds in seeds/NAME/ and the inputs that
 * once broke it in findings/NAME/. A broken promise aborts, which libFuzzer reports as it does a crash. */
#ifndef SMSIM_TESTS_FUZZ_HARNESS_H
#define SMSIM_TESTS_FUZZ_HARNESS_H

#include "base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes a file in this process's own folder. The path lives as long as the process. */
const char *fuzz_file(const char *name, const void *data, size_t size);

void fuzz_require(bool holds, const char *promise);
/* A failure must have a status, a cause and a remedy. `error` must have started as zeros. */
void fuzz_check_outcome(bool succeeded, const SmsimError *error);

/* Options for a run of a few thousand cycles on two SMs, of the generation that `choice` picks. */
SmsimOptions fuzz_options(size_t choice);
/* Runs the input and makes its reports. Anything that would start a program or one of NVIDIA's tools is left
 * alone. */
void fuzz_replay(const char *path, SmsimOptions options);

#endif
