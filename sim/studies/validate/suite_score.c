#include "sim/studies/validate/suite_score.h"

#include "base/alloc.h"

#include <math.h>

const char *const gathering_names[GATHERING_COUNT] = {"group", "length", "setup", "program"};

/* NULL if the case is left out: errors at an unknown clock do not join those of other setups. */
static const char *name_of(const Suite *suite, const SuiteCase *one, Gathering gathering)
{
    const SuiteSetup *setup = &suite->setups.items[one->setup];
    if (one->state != CASE_DONE)
        return NULL;
    if (gathering == BY_LENGTH)
        return setup->unit == UNIT_RANK
                   ? NULL
                   : accuracy_titles[one->hardware < SHORT_KERNEL_CYCLES * (double)one->launches ? OF_SHORT
                                                                                                 : OF_LONG];
    if (gathering == BY_PROGRAM)
        return suite->programs.items[one->program].name;
    return gathering == BY_GROUP ? setup->group : setup->name;
}

static bool belongs(const Suite *suite, const SuiteCase *one, const Score *score)
{
    return name_of(suite, one, score->gathering) == score->name &&
           suite->programs.items[one->program].set == score->set;
}

static void fill_in(const Suite *suite, Score *score)
{
    size_t most = suite->cases.count, count = 0, with_accelsim = 0;
    Pair *plain = alloc_zeroed(3 * most, sizeof(Pair)), *beyond = plain + most, *accelsim = beyond + most;
    for (const SuiteCase *one = suite->cases.items; one < suite->cases.items + most; one++) {
        if (!belongs(suite, one, score))
            continue;
        double excess = fmax(fabs(one->cycles - one->hardware) - one->spread, 0);
        plain[count] = (Pair){one->program, one->cycles, one->hardware};
        beyond[count] = (Pair){one->program, one->hardware + excess, one->hardware};
        accelsim[count++] = (Pair){one->program, one->accelsim_cycles, one->hardware};
        with_accelsim += one->accelsim_cycles > 0;
    }
    score->plain = accuracy_of(plain, count, 0, INFINITY);
    score->error_beyond_spread = accuracy_of(beyond, count, 0, INFINITY).mean_error;
    score->accelsim_error =
        with_accelsim == count ? accuracy_of(accelsim, count, 0, INFINITY).mean_error : NAN;
    score->rank_correlation = rank_correlation_of(plain, count);
    free(plain);
}

static void gather(SuiteScore *all, Gathering gathering, ProgramSet set)
{
    const Suite *suite = all->suite;
    for (const SuiteCase *one = suite->cases.items; one < suite->cases.items + suite->cases.count; one++) {
        Score score = {.gathering = gathering, .name = name_of(suite, one, gathering), .set = set};
        const SuiteCase *first = suite->cases.items;
        while (first < one && !belongs(suite, first, &score))
            first++;
        if (score.name && first == one && belongs(suite, one, &score)) {
            fill_in(suite, &score);
            all->scores[all->score_count++] = score;
        }
    }
}

double quantity_error(const SuiteQuantity *quantity)
{
    return percent_error(quantity->value, fmin(fmax(quantity->value, quantity->low), quantity->high));
}

bool quantity_is_within(const SuiteQuantity *quantity)
{
    return quantity->state == CASE_DONE && fabs(quantity_error(quantity)) <= 5;
}

static void count_quantities(SuiteScore *all)
{
    const Suite *suite = all->suite;
    for (const SuiteQuantity *one = suite->quantities.items;
         one < suite->quantities.items + suite->quantities.count; one++) {
        if (one->state == CASE_NOT_RUN) /* the run was stopped before it */
            continue;
        GenerationScore *score = all->generations;
        while (score->generation && score->generation != one->generation)
            score++;
        all->generation_count += !score->generation;
        score->generation = one->generation;
        score->quantities++;
        score->within += quantity_is_within(one);
        all->failed += one->state == CASE_FAILED;
    }
}

SuiteScore suite_score(const Suite *suite)
{
    SuiteScore all = {.suite = suite,
                      .scores = alloc_zeroed(GATHERING_COUNT * suite->cases.count + 1, sizeof(Score)),
                      .generations = alloc_zeroed(suite->quantities.count + 1, sizeof(GenerationScore))};
    for (Gathering gathering = 0; gathering < GATHERING_COUNT; gathering++) {
        gather(&all, gathering, SET_TEST);
        gather(&all, gathering, SET_FIT);
    }
    for (size_t i = 0; i < suite->cases.count; i++) {
        all.not_run += suite->cases.items[i].state == CASE_NOT_RUN;
        all.failed += suite->cases.items[i].state == CASE_FAILED;
    }
    count_quantities(&all);
    return all;
}

void suite_score_free(SuiteScore *score)
{
    free(score->scores);
    free(score->generations);
}
