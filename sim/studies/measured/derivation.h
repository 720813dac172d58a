/* Setting keys from figures. A figure that is missing is NAN, as is all that is worked out from it, and such
 * a key keeps the built-in GPU's value. */
#ifndef SMSIM_MEASURED_DERIVATION_H
#define SMSIM_MEASURED_DERIVATION_H

#include "sim/model/config/config.h"
#include "sim/studies/measured/measurements.h"

#include <math.h>

typedef struct {
    Config *config;
    GpuConfig base;
    const Measurements *measurements;
    Warnings *warnings;
    Text unsettled; /* the keys whose figures are missing */
} Derivation;

static inline double figure(const Derivation *d, const char *name)
{
    return measurements_figure(d->measurements, name, 0);
}

static inline double figure_at(const Derivation *d, const char *name, double x)
{
    return measurements_figure(d->measurements, name, x);
}

/* `mark` is documented, measured, fitted or assumed, and `how` says where the value came from. */
void derive_key(Derivation *d, const char *name, double value, const char *mark, const char *how);
/* For a key that is one figure. */
void derive_directly(Derivation *d, const char *name, const char *figure_name);

/* Units come in powers of two, or three times those. A loop falls a little short of its unit's peak. */
double nearest_unit_count(double rate);

void derive_sm(Derivation *d);
void derive_memory(Derivation *d);

#endif
