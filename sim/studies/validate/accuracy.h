/* How far simulated figures are from measured ones. */
#ifndef SMSIM_VALIDATE_ACCURACY_H
#define SMSIM_VALIDATE_ACCURACY_H

#include <stddef.h>

/* Below this, the cost of the launch is much of a kernel's time. */
enum { SHORT_KERNEL_CYCLES = 20000 };
enum { OF_ALL, OF_SHORT, OF_LONG, ACCURACY_KINDS };

extern const char *const accuracy_titles[ACCURACY_KINDS];

typedef struct {
    size_t group; /* groups count alike, however many pairs they have */
    double simulated;
    double hardware;
} Pair;

/* Errors are in percent of the hardware's figure. */
typedef struct {
    size_t pairs;
    double mean_error; /* these three are absolute */
    double median_error;
    double worst_error;
    double bias;        /* the mean with signs */
    double correlation; /* Pearson's; NAN for under three pairs, or if a side is constant */
} Accuracy;

static inline double percent_error(double simulated, double hardware)
{
    return 100 * (simulated - hardware) / hardware;
}

/* Of the pairs whose hardware figure is from `least` up to `end`. */
Accuracy accuracy_of(const Pair *pairs, size_t count, double least, double end);
/* Spearman's, in which every pair counts alike. NAN where Pearson's is. */
double rank_correlation_of(const Pair *pairs, size_t count);

#endif
