/* Two JSON results side by side, as a document that docs/what-if.md describes. */
#ifndef SMSIM_STATS_DIFFERENCE_H
#define SMSIM_STATS_DIFFERENCE_H

#include "sim/model/stats/result_file.h"

enum { BEFORE, AFTER, SIDES };
#define NO_LAUNCH SIZE_MAX

typedef struct {
    size_t launches[SIDES];
} LaunchPair;

typedef struct {
    ResultFile results[SIDES];
    json_t *runs; /* the document without "kernels" */
    LaunchPair *pairs;
    size_t pair_count;
} Difference;

/* Close it whatever this returns. */
bool difference_open(Difference *difference, const char *before, const char *after, SmsimError *error);
void difference_close(Difference *difference);

/* How far apart the cycles of a pair of launches are. */
double difference_in_cycles(const Difference *difference, size_t pair);
/* An item of "kernels", or NULL on failure. The caller frees it. */
json_t *difference_of_pair(const Difference *difference, size_t pair, SmsimError *error);
bool difference_write(const Difference *difference, DraftFile *file, SmsimError *error);

#endif
