/* A comparison as a table and as JSON. */
#include "sim/report/accuracy_json.h"
#include "sim/report/number_text.h"
#include "sim/studies/validate/departure.h"

enum { NAME_WIDTH = 26 };

char *comparison_conditions(const Comparison *comparison)
{
    const SmsimResult *result = comparison->result;
    return text_format("%s at %.0f MHz%s, %s caches, one kernel at a time, against %s", result->config.name,
                       result->config.values.gpu_clock_mhz,
                       comparison->clock_is_the_profiles ? " (the profile's clock)" : "",
                       result->cold_cache ? "cold" : "warm",
                       comparison->is_nvprof ? "nvprof" : "Nsight Compute");
}

bool is_main_counter(const ComparedKernel *kernel, size_t metric)
{
    bool repeats_cycles =
        starts_with(metrics[metric].name, "gpc__") || starts_with(metrics[metric].name, "gpu__");
    return profile_label(metric) && !isnan(kernel->counters[metric].hardware) && !repeats_cycles;
}

char *comparison_departure(const ComparedKernel *kernel)
{
    size_t metric = largest_departure(kernel);
    return metric == metric_count ? NULL
                                  : text_format("Departs most: %s, %s against %s", metrics[metric].name,
                                                figure_text(kernel->counters[metric].simulated).text,
                                                figure_text(kernel->counters[metric].hardware).text);
}

static void append_row(Text *text, const char *name, Pair pair)
{
    text_append(text, "  %-*s %15s %15s %8s\n", NAME_WIDTH - 2, name, figure_text(pair.simulated).text,
                figure_text(pair.hardware).text,
                error_text(percent_error(pair.simulated, pair.hardware)).text);
}

static void append_kernel(Text *text, const ComparedKernel *kernel)
{
    text_append(text, "%.200s, %zu launch%s\n", kernel->name, kernel->launches,
                kernel->launches == 1 ? "" : "es");
    append_row(text, "Cycles", kernel->cycles);
    for (size_t i = 0; i < metric_count; i++) {
        if (is_main_counter(kernel, i))
            append_row(text, profile_label(i), kernel->counters[i]);
    }
    char *departure = comparison_departure(kernel);
    if (departure)
        text_append(text, "  %s\n", departure);
    free(departure);
}

char *comparison_text(const Comparison *comparison)
{
    Text text = {0};
    char *conditions = comparison_conditions(comparison);
    text_append(&text, "%s\n\n%-*s %15s %15s %8s\n", conditions, NAME_WIDTH, "Mean of a launch", "smsim",
                "hardware", "error");
    free(conditions);
    for (size_t i = 0; i < comparison->kernel_count; i++)
        append_kernel(&text, &comparison->kernels[i]);
    if (comparison->launch_count)
        text_append(&text, "\n%-26s %8s %8s %8s %8s %8s %12s\n", "Error in cycles", "cases", "mean", "median",
                    "worst", "bias", "correlation");
    for (size_t kind = 0; kind < ACCURACY_KINDS; kind++) {
        const Accuracy *accuracy = &comparison->accuracy[kind];
        if (accuracy->pairs && (kind == OF_ALL || accuracy->pairs < comparison->launch_count))
            text_append(&text, "%-26s %8zu %7.1f%% %7.1f%% %7.1f%% %8s %12s\n", accuracy_titles[kind],
                        accuracy->pairs, accuracy->mean_error, accuracy->median_error, accuracy->worst_error,
                        error_text(accuracy->bias).text, correlation_text(accuracy->correlation).text);
    }
    return text_take(&text);
}

static json_t *kernel_json(const Comparison *comparison, const ComparedKernel *kernel)
{
    json_t *cases = json_array(), *counters = json_object();
    for (size_t i = 0; i < comparison->launch_count; i++) {
        if (comparison->launches[i].group == kernel->cycles.group)
            json_array_append_new(cases, pair_json(comparison->launches[i]));
    }
    for (size_t i = 0; i < metric_count; i++) {
        if (!isnan(kernel->counters[i].hardware))
            json_object_set_new(counters, metrics[i].name, pair_json(kernel->counters[i]));
    }
    size_t departs = largest_departure(kernel);
    return json_pack("{ss sI so so so ss?}", "name", kernel->name, "launches", (json_int_t)kernel->launches,
                     "cycles", pair_json(kernel->cycles), "cases", cases, "metrics", counters, "departs_most",
                     departs < metric_count ? metrics[departs].name : NULL);
}

char *comparison_json(const Comparison *comparison)
{
    const SmsimResult *result = comparison->result;
    json_t *kernels = json_array(), *warnings = json_array();
    for (size_t i = 0; i < comparison->kernel_count; i++)
        json_array_append_new(kernels, kernel_json(comparison, &comparison->kernels[i]));
    for (size_t i = 0; smsim_result_warning(result, i); i++)
        json_array_append_new(warnings, json_string(smsim_result_warning(result, i)));
    return json_finish(json_pack(
        "{si ss? so ss ss so s{so so so} so}", "schema", 1, "gpu", result->config.name, "clock_mhz",
        json_number_of(result->config.values.gpu_clock_mhz), "cache", result->cold_cache ? "cold" : "warm",
        "profiler", comparison->is_nvprof ? "nvprof" : "ncu", "warnings", warnings, "accuracy", "all",
        accuracy_json(&comparison->accuracy[OF_ALL]), "short", accuracy_json(&comparison->accuracy[OF_SHORT]),
        "long", accuracy_json(&comparison->accuracy[OF_LONG]), "kernels", kernels));
}
