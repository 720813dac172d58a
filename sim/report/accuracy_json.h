#ifndef SMSIM_REPORT_ACCURACY_JSON_H
#define SMSIM_REPORT_ACCURACY_JSON_H

#include "base/json_text.h"
#include "sim/studies/validate/accuracy.h"

static inline json_t *pair_json(Pair pair)
{
    return json_pack("{so so so}", "simulated", json_number_or_null(pair.simulated), "hardware",
                     json_number_or_null(pair.hardware), "error_percent",
                     json_number_or_null(percent_error(pair.simulated, pair.hardware)));
}

/* An item of `pairs` in accuracy_chart. */
static inline json_t *labelled_pair_json(Pair pair, const char *label)
{
    json_t *object = pair_json(pair);
    json_set_count(object, "group", pair.group);
    json_object_set_new(object, "label", json_printable(label));
    return object;
}

/* The AccuracyChart of web/accuracy_charts.js. It takes over `pairs`. `groups` names the groups for a legend.
 */
static inline json_t *accuracy_chart(json_t *pairs, const StringSet *groups)
{
    json_t *names = json_array();
    for (size_t i = 0; i < groups->count; i++)
        json_array_append_new(names, json_printable(groups->strings[i]));
    return json_pack("{ss so so}", "kind", "accuracy", "pairs", pairs, "groups", names);
}

static inline json_t *accuracy_json(const Accuracy *accuracy)
{
    return accuracy->pairs
               ? json_pack("{sI sf sf sf sf so}", "cases", (json_int_t)accuracy->pairs, "mean_error_percent",
                           accuracy->mean_error, "median_error_percent", accuracy->median_error,
                           "worst_error_percent", accuracy->worst_error, "bias_percent", accuracy->bias,
                           "correlation", json_number_or_null(accuracy->correlation))
               : json_null();
}

#endif
