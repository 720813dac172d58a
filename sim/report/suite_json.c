#include "sim/report/accuracy_json.h"
#include "sim/studies/validate/suite_score.h"

static const char *const state_names[] = {"not run", "ok", "failed"};

static json_t *given_or_null(double value)
{
    return value > 0 ? json_number_of(value) : json_null();
}

static json_t *score_json(const Score *score)
{
    json_t *row = json_pack("{ss ss ss}", "by", gathering_names[score->gathering], "name", score->name, "set",
                            program_set_names[score->set]);
    json_object_update_new(row, accuracy_json(&score->plain));
    json_object_update_new(row,
                           json_pack("{sf so so}", "error_beyond_spread_percent", score->error_beyond_spread,
                                     "rank_correlation", json_number_or_null(score->rank_correlation),
                                     "accelsim_error_percent", json_number_or_null(score->accelsim_error)));
    return row;
}

static json_t *case_json(const Suite *suite, const SuiteCase *one)
{
    const SuiteProgram *program = &suite->programs.items[one->program];
    json_t *row =
        json_pack("{ss ss ss ss ss si sb ss ss?}", "setup", suite->setups.items[one->setup].name, "program",
                  program->name, "origin", program->origin, "set", program_set_names[program->set], "command",
                  one->command, "launch", (int)one->launch, "stood_in", one->stood_in, "status",
                  state_names[one->state], "failure", one->failure);
    if (one->state == CASE_DONE)
        json_object_update_new(
            row,
            json_pack("{si so so so so}", "launches", (int)one->launches, "cycles",
                      pair_json((Pair){0, one->cycles, one->hardware}), "spread", given_or_null(one->spread),
                      "accelsim_cycles", given_or_null(one->accelsim_cycles), "warp_instructions",
                      pair_json((Pair){0, one->instructions,
                                       one->hardware_instructions > 0 ? one->hardware_instructions : NAN})));
    return row;
}

static json_t *quantity_json(const SuiteQuantity *one)
{
    return json_pack("{ss ss ss ss ss ss? so so so sb}", "generation", one->generation, "gpu", one->gpu,
                     "figure", one->figure, "source", one->source, "status", state_names[one->state],
                     "failure", one->failure, "simulated", given_or_null(one->value), "low",
                     json_number_of(one->low), "high", json_number_of(one->high), "within",
                     quantity_is_within(one));
}

char *suite_json(const SuiteScore *all)
{
    const Suite *suite = all->suite;
    json_t *scores = json_array(), *cases = json_array(), *generations = json_array(),
           *quantities = json_array(), *excluded = json_array();
    for (size_t i = 0; i < all->score_count; i++)
        json_array_append_new(scores, score_json(&all->scores[i]));
    for (size_t i = 0; i < suite->cases.count; i++)
        json_array_append_new(cases, case_json(suite, &suite->cases.items[i]));
    for (const GenerationScore *score = all->generations; score < all->generations + all->generation_count;
         score++)
        json_array_append_new(generations, json_pack("{ss si si}", "name", score->generation, "quantities",
                                                     (int)score->quantities, "within", (int)score->within));
    for (size_t i = 0; i < suite->quantities.count; i++)
        json_array_append_new(quantities, quantity_json(&suite->quantities.items[i]));
    for (size_t i = 0; i < suite->exclusions.count; i++)
        json_array_append_new(excluded, json_pack("{ss ss}", "cases", suite->exclusions.items[i].cases,
                                                  "reason", suite->exclusions.items[i].reason));
    return json_finish(json_pack("{si so so so so so}", "schema", 1, "scores", scores, "cases", cases,
                                 "generations", generations, "quantities", quantities, "excluded", excluded));
}
