/* A suite's errors, gathered in the ways that its reports show. */
#ifndef SMSIM_VALIDATE_SUITE_SCORE_H
#define SMSIM_VALIDATE_SUITE_SCORE_H

#include "sim/studies/validate/accuracy.h"
#include "sim/studies/validate/suite.h"

typedef enum { BY_GROUP, BY_LENGTH, BY_SETUP, BY_PROGRAM, GATHERING_COUNT } Gathering;
extern const char *const gathering_names[GATHERING_COUNT];

typedef struct {
    Gathering gathering;
    const char *name;
    ProgramSet set;
    Accuracy plain;
    double error_beyond_spread;
    double rank_correlation;
    double accelsim_error; /* plain; NAN unless it has every one of the cases */
} Score;

typedef struct {
    const char *generation;
    size_t quantities;
    size_t within;
} GenerationScore;

typedef struct {
    const Suite *suite;
    Score *scores;
    size_t score_count;
    GenerationScore *generations;
    size_t generation_count;
    size_t not_run;
    size_t failed;
} SuiteScore;

SuiteScore suite_score(const Suite *suite);
void suite_score_free(SuiteScore *score);

/* In percent of the nearer end of the published range; 0 inside it. */
double quantity_error(const SuiteQuantity *quantity);
bool quantity_is_within(const SuiteQuantity *quantity);

/* The caller frees these. */
char *suite_text(const SuiteScore *all);
char *suite_json(const SuiteScore *all);
char *suite_html(const SuiteScore *all);

#endif
