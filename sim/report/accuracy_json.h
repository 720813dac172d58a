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
