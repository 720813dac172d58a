/* The names under which profilers give smsim's metrics and a launch's facts. */
#ifndef SMSIM_VALIDATE_PROFILE_NAMES_H
#define SMSIM_VALIDATE_PROFILE_NAMES_H

#include "sim/studies/validate/profile.h"

#define PROFILE_CYCLES "gpc__cycles_elapsed.max"
#define PROFILE_MEAN_CYCLES "gpc__cycles_elapsed.avg"
#define PROFILE_DURATION "gpu__time_duration.sum"

typedef enum { NAMES_NOTHING, NAMES_METRIC, NAMES_FACT, NAMES_CAPABILITY, NAMES_DEVICE } NameKind;

typedef struct {
    NameKind kind;
    size_t index;   /* of the metric or the fact */
    double factor;  /* to the metric's unit */
    bool stands_in; /* the metric's own figure is better, if there is one */
} FigureName;

FigureName profile_name_find(const char *name);
/* The short name of one of the main metrics, or NULL. */
const char *profile_label(size_t metric);
/* Of the built-in GPU that a name such as "Tesla K40c (0)" holds; 0 if it holds none. */
uint32_t profile_device_sm_version(const char *device);

#endif
