#include "sim/engine/sampling/wave_plan.h"

enum { HEAD_WAVES = 2, TAIL_WAVES = 3, LEAST_STRATA = 3, MOST_STRATA = 24, MOST_WARMING_WAVES = 4 };
/* Under a second's simulation, which is not worth saving. */
#define CHEAP_EFFORT 3e6
/* What the stretches may take together where the waves are costly, and each at least where they are cheap. */
#define STRETCHES_EFFORT 12e6
#define STRETCH_EFFORT 150e3
/* A wave is left out only if a measured one is this near. */
#define LIKE_WAVES 0.15

/* The waves before a stretch have left their blocks on the SMs, and long ones stay for several waves. */
static size_t warming_waves(const Wave *wave)
{
    return (size_t)fmin(fmax(round(ratio(wave->longest_cost, work_cost(&wave->work))), 1),
                        MOST_WARMING_WAVES);
}

static size_t measured_waves(const Wave *wave, size_t count)
{
    double worth = fmin(STRETCH_EFFORT / work_effort(&wave->work), (double)count / (6 * MOST_STRATA));
    return max_u64(max_u64((size_t)worth, 2), warming_waves(wave));
}

/* Measures the waves from `first` on. The grid's last two cannot be measured, as no whole wave follows them.
 */
static void add_stretch(Wave *waves, size_t count, size_t first)
{
    size_t end = min_u64(first + measured_waves(&waves[first], count), count - 2);
    for (size_t i = first - min_u64(first, warming_waves(&waves[first])); i < end; i++) {
        waves[i].is_simulated = true;
        waves[i].is_measured |= i >= first;
    }
}

/* Returns whether one block is likely to decide the grid's end. Nothing is left out while it runs. */
static bool add_ends(Wave *waves, size_t count)
{
    double rest = 0;
    size_t decisive = count;
    for (size_t i = count; i--;) {
        rest += work_cost(&waves[i].work);
        waves[i].may_outlast = waves[i].longest_cost > rest / 2;
        waves[i].is_simulated = waves[i].may_outlast || i < HEAD_WAVES || i + TAIL_WAVES >= count;
        decisive = waves[i].longest_cost > 2 * rest && i + TAIL_WAVES < count ? i : decisive;
    }
    for (size_t i = decisive; i < count; i++)
        waves[i].is_simulated = true;
    return decisive < count;
}

static void add_strata(Wave *waves, size_t count, double effort)
{
    enum { WAVES_IN_STRATUM = 12, WAVES_IN_STRETCH = 3 };
    double affordable = STRETCHES_EFFORT / (WAVES_IN_STRETCH * effort / (double)count);
    size_t strata =
        (size_t)fmax(fmin(fmin((double)count / WAVES_IN_STRATUM, affordable), MOST_STRATA), LEAST_STRATA);
    size_t between = count - HEAD_WAVES - TAIL_WAVES;
    for (size_t stratum = 0; stratum < strata; stratum++) {
        size_t first = HEAD_WAVES + stratum * between / strata,
               end = HEAD_WAVES + (stratum + 1) * between / strata;
        /* At a scattered place, so that a grid's own period does not bias it. */
        add_stretch(waves, count, first + scramble(stratum + 1) % (end - first - 1));
    }
}

static bool has_its_like(const Wave *waves, size_t count, const Wave *wave)
{
    for (const Wave *other = waves; other < waves + count; other++) {
        if (other->is_measured && work_distance(&other->work, &wave->work) <= LIKE_WAVES)
            return true;
    }
    return false;
}

static double effort_of(const Wave *waves, size_t count, bool only_simulated)
{
    double effort = 0;
    for (const Wave *wave = waves; wave < waves + count; wave++)
        effort += wave->is_simulated || !only_simulated ? work_effort(&wave->work) : 0;
    return effort;
}

double wave_plan_choose(Wave *waves, size_t count)
{
    double whole = effort_of(waves, count, false);
    if (whole > CHEAP_EFFORT && count >= HEAD_WAVES + TAIL_WAVES + 4 * LEAST_STRATA) {
        /* The speed of a lone block depends on which places it got, and only a full run knows those. */
        double worth = add_ends(waves, count) ? 0.4 : 0.8;
        add_strata(waves, count, whole);
        for (size_t i = 0; i < count; i++) {
            if (!waves[i].is_simulated && !has_its_like(waves, count, &waves[i]))
                add_stretch(waves, count, i);
        }
        double chosen = effort_of(waves, count, true);
        if (chosen < worth * whole)
            return chosen;
    }
    for (size_t i = 0; i < count; i++)
        waves[i].is_simulated = true;
    return whole;
}

typedef struct {
    size_t place;
    size_t stretch;
} Measured;

typedef struct {
    double cycles;     /* of its measured waves */
    double predicted;  /* for those, by the other stretches */
    double stands_for; /* cycles of the waves that were left out */
} Stretch;

typedef struct {
    const Wave *waves;
    size_t count;
    Measured *measured;
    size_t measured_count;
    size_t stretch_count;
    double *weights; /* of those, in the latest prediction */
} Predictor;

/* Across the whole grid, place counts as much as this difference in work. L2 fills as a grid goes on, so even
 * equal waves differ. */
#define WEIGHT_OF_PLACE 0.3
#define EQUAL_WAVES 0.015

static Predictor predictor_new(const Wave *waves, size_t count)
{
    Predictor predictor = {.waves = waves,
                           .count = count,
                           .measured = alloc_zeroed(count, sizeof(Measured)),
                           .weights = alloc_zeroed(count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        predictor.stretch_count += waves[i].is_measured && (!i || !waves[i - 1].is_measured);
        if (waves[i].is_measured)
            predictor.measured[predictor.measured_count++] = (Measured){i, predictor.stretch_count - 1};
    }
    return predictor;
}

static void predictor_free(Predictor *predictor)
{
    free(predictor->measured);
    free(predictor->weights);
}

/* How much a measured wave says of the one at `place`. */
static double relevance(const Predictor *predictor, const Measured *measured, size_t place)
{
    const Wave *other = &predictor->waves[measured->place];
    double apart = WEIGHT_OF_PLACE * ((double)measured->place - (double)place) / (double)predictor->count;
    double distance = work_distance(&predictor->waves[place].work, &other->work);
    double square = EQUAL_WAVES * EQUAL_WAVES + apart * apart + distance * distance;
    return (other->was_disturbed ? 0.01 : 1) / (square * square);
}

static double predict(const Predictor *predictor, size_t place, size_t unused_stretch)
{
    double cycles = 0, cost = 0;
    for (size_t i = 0; i < predictor->measured_count; i++) {
        const Measured *measured = &predictor->measured[i];
        const Wave *other = &predictor->waves[measured->place];
        double weight = measured->stretch == unused_stretch ? 0 : relevance(predictor, measured, place);
        predictor->weights[i] = weight * other->cycles;
        cycles += weight * other->cycles;
        cost += weight * work_cost(&other->work);
    }
    for (size_t i = 0; i < predictor->measured_count; i++)
        predictor->weights[i] = ratio(predictor->weights[i], cycles);
    return work_cost(&predictor->waves[place].work) * ratio(cycles, cost);
}

/* Every stretch follows a skip, which their scatter cannot show the effect of. Kernels that DRAM limits come
 * out up to this much too slow. */
#define LEAST_WAVES_UNCERTAINTY 0.03

/* Each stretch is predicted from the others. Its error there counts for the time that it stands for. */
static double uncertainty_of(const Stretch *stretches, size_t count)
{
    double variance = 0, sum = 0, sum_of_squares = 0;
    for (const Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        double error = ratio(stretch->cycles - stretch->predicted, fmax(stretch->cycles, stretch->predicted));
        variance += pow(stretch->stands_for * error, 2);
        sum += stretch->stands_for;
        sum_of_squares += pow(stretch->stands_for, 2);
    }
    return hypot(student_t(ratio(sum * sum, sum_of_squares)) * sqrt(variance), LEAST_WAVES_UNCERTAINTY * sum);
}

/* Such a wave meets blocks and lines that it would not in a full run, so its own time is replaced too. */
static bool follows_a_skip(const Wave *waves, size_t count, size_t i)
{
    return i && i + 2 < count && !waves[i - 1].is_simulated && !waves[i].is_measured &&
           !waves[i].may_outlast && has_its_like(waves, count, &waves[i]);
}

Interval wave_plan_estimate(const Wave *waves, size_t count)
{
    Predictor predictor = predictor_new(waves, count);
    Stretch *stretches = alloc_zeroed(count, sizeof *stretches);
    Interval estimate = {0};
    for (size_t i = 0; i < count; i++) {
        if (waves[i].is_simulated && !follows_a_skip(waves, count, i))
            continue;
        double cycles = predict(&predictor, i, SIZE_MAX);
        estimate.cycles += cycles - waves[i].cycles;
        for (size_t j = 0; j < predictor.measured_count; j++)
            stretches[predictor.measured[j].stretch].stands_for += predictor.weights[j] * cycles;
    }
    for (const Measured *one = predictor.measured; one < predictor.measured + predictor.measured_count;
         one++) {
        stretches[one->stretch].cycles += waves[one->place].cycles;
        stretches[one->stretch].predicted += predict(&predictor, one->place, one->stretch);
    }
    estimate.uncertainty = uncertainty_of(stretches, predictor.stretch_count);
    free(stretches);
    predictor_free(&predictor);
    return estimate;
}

static DramBytes predict_dram_bytes(const Predictor *predictor, size_t place)
{
    DramBytes bytes = {0};
    double sectors = 0;
    for (const Measured *one = predictor->measured; one < predictor->measured + predictor->measured_count;
         one++) {
        const Wave *other = &predictor->waves[one->place];
        double weight = relevance(predictor, one, place);
        bytes.read += weight * other->dram.read;
        bytes.written += weight * other->dram.written;
        sectors += weight * other->work.of[WORK_SECTORS];
    }
    double scale = ratio(predictor->waves[place].work.of[WORK_SECTORS], sectors);
    return (DramBytes){scale * bytes.read, scale * bytes.written};
}

DramBytes wave_plan_dram_bytes(const Wave *waves, size_t count)
{
    Predictor predictor = predictor_new(waves, count);
    DramBytes sum = {0};
    for (size_t i = 0; i < count; i++) {
        DramBytes bytes = waves[i].is_simulated ? (DramBytes){0} : predict_dram_bytes(&predictor, i);
        sum = (DramBytes){sum.read + bytes.read, sum.written + bytes.written};
    }
    predictor_free(&predictor);
    return sum;
}
