/* What validate/measure found out about one GPU. docs/measuring.md describes the tables. */
#ifndef SMSIM_MEASURED_MEASUREMENTS_H
#define SMSIM_MEASURED_MEASUREMENTS_H

#include "base/text.h"

typedef struct {
    char *name; /* "benchmark.figure" */
    double x;
    double value;
} Figure;

typedef struct {
    char *device_name;
    bool simulated; /* if any row says so */
    Figure *figures;
    size_t count;
    size_t capacity;
    StringSet failed_benchmarks; /* whose figures are left out */
} Measurements;

/* `path` is the archive, its folder, or one of the tables there. Free the result whatever this returns. */
bool measurements_read(Measurements *measurements, const char *path, SmsimError *error);
/* NAN if it was not measured. */
double measurements_figure(const Measurements *measurements, const char *name, double x);
void measurements_free(Measurements *measurements);

#endif
