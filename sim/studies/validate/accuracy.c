#include "sim/studies/validate/accuracy.h"

#include "base/alloc.h"
#include "base/map.h"

#include <math.h>

const char *const accuracy_titles[ACCURACY_KINDS] = {"All", "Under 20,000 cycles", "Longer"};

typedef struct {
    Pair pair;
    double error;
    double weight;
} Weighted;

static int by_size_of_error(const void *left, const void *right)
{
    double a = fabs(((const Weighted *)left)->error), b = fabs(((const Weighted *)right)->error);
    return (a > b) - (a < b);
}

/* Where the halves meet exactly between two errors, it is their middle. */
static double median_of(const Weighted *sorted, size_t count)
{
    double below = 0;
    size_t i = 0;
    for (; i + 1 < count && (below += sorted[i].weight) < 0.5 - 1e-9; i++)
        continue;
    return i + 1 < count && below < 0.5 + 1e-9 ? (fabs(sorted[i].error) + fabs(sorted[i + 1].error)) / 2
                                               : fabs(sorted[i].error);
}

static double correlation_of(const Weighted *all, size_t count)
{
    double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = 0; i < count; i++) {
        mean_x += all[i].weight * (all[i].pair.hardware - all->pair.hardware);
        mean_y += all[i].weight * (all[i].pair.simulated - all->pair.simulated);
    }
    for (size_t i = 0; i < count; i++) {
        double x = all[i].pair.hardware - all->pair.hardware - mean_x,
               y = all[i].pair.simulated - all->pair.simulated - mean_y;
        xx += all[i].weight * x * x;
        yy += all[i].weight * y * y;
        xy += all[i].weight * x * y;
    }
    return count >= 3 && xx > 0 && yy > 0 ? xy / sqrt(xx * yy) : NAN;
}

Accuracy accuracy_of(const Pair *pairs, size_t count, double least, double end)
{
    Weighted *chosen = alloc_zeroed(count + 1, sizeof *chosen);
    Map sizes = {0};
    Accuracy accuracy = {0};
    double groups = 0;
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->hardware >= least && pair->hardware < end) {
            chosen[accuracy.pairs++] = (Weighted){*pair, percent_error(pair->simulated, pair->hardware), 0};
            groups += (*map_slot(&sizes, pair->group))++ == 0;
        }
    }
    for (Weighted *one = chosen; one < chosen + accuracy.pairs; one++) {
        one->weight = 1 / groups / map_get(&sizes, one->pair.group);
        accuracy.mean_error += one->weight * fabs(one->error);
        accuracy.bias += one->weight * one->error;
        accuracy.worst_error = fmax(accuracy.worst_error, fabs(one->error));
    }
    qsort(chosen, accuracy.pairs, sizeof *chosen, by_size_of_error);
    accuracy.median_error = median_of(chosen, accuracy.pairs);
    accuracy.correlation = correlation_of(chosen, accuracy.pairs);
    map_free(&sizes);
    free(chosen);
    return accuracy;
}

/* Equal values share the middle of their ranks. */
static double rank_gained(double value, double other)
{
    return other < value ? 1 : other == value ? 0.5 : 0;
}

double rank_correlation_of(const Pair *pairs, size_t count)
{
    Weighted *ranks = alloc_zeroed(count + 1, sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        ranks[i].weight = 1 / (double)count;
        for (size_t other = 0; other < count; other++) {
            ranks[i].pair.simulated += rank_gained(pairs[i].simulated, pairs[other].simulated);
            ranks[i].pair.hardware += rank_gained(pairs[i].hardware, pairs[other].hardware);
        }
    }
    double correlation = correlation_of(ranks, count);
    free(ranks);
    return correlation;
}
