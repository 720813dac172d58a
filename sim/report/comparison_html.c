/* A comparison as one page that needs nothing else. */
#include "sim/report/accuracy_json.h"
#include "sim/report/html_page.h"
#include "sim/report/number_text.h"
#include "sim/studies/validate/comparison.h"

static void append_plot(Text *page, const Comparison *comparison)
{
    json_t *pairs = json_array();
    for (size_t i = 0; i < comparison->launch_count; i++) {
        Pair launch = comparison->launches[i];
        json_array_append_new(pairs, labelled_pair_json(launch, comparison->kernels[launch.group].name));
    }
    html_append_chart(page, accuracy_chart(pairs, &(StringSet){0}));
}

static void append_accuracy(Text *page, const Comparison *comparison)
{
    text_append(
        page, "<table><tr><th>Error in cycles<th>Cases<th>Mean<th>Median<th>Worst<th>Bias<th>Correlation\n");
    for (size_t kind = 0; kind < ACCURACY_KINDS; kind++) {
        const Accuracy *accuracy = &comparison->accuracy[kind];
        if (accuracy->pairs)
            text_append(page, "<tr><td>%s<td>%zu<td>%.1f%%<td>%.1f%%<td>%.1f%%<td>%s<td>%s\n",
                        accuracy_titles[kind], accuracy->pairs, accuracy->mean_error, accuracy->median_error,
                        accuracy->worst_error, error_text(accuracy->bias).text,
                        correlation_text(accuracy->correlation).text);
    }
    text_append(page, "</table>\n");
}

static void append_row(Text *page, const char *name, Pair pair)
{
    text_append(page, "<tr><td>%s<td>%s<td>%s<td>%s\n", name, figure_text(pair.simulated).text,
                figure_text(pair.hardware).text,
                error_text(percent_error(pair.simulated, pair.hardware)).text);
}

static void append_kernel(Text *page, const ComparedKernel *kernel)
{
    static const char heads[] = "<th>smsim<th>Hardware<th>Error\n";
    text_append(page, "<h2><span data-series=%zu>&#9679;</span> ", kernel->cycles.group);
    html_append_escaped(page, kernel->name);
    text_append(page, "</h2><table><tr><th>Mean of %zu launch%s%s", kernel->launches,
                kernel->launches == 1 ? "" : "es", heads);
    append_row(page, "Cycles", kernel->cycles);
    for (size_t i = 0; i < metric_count; i++) {
        if (is_main_counter(kernel, i))
            append_row(page, profile_label(i), kernel->counters[i]);
    }
    char *departure = comparison_departure(kernel);
    text_append(page, "</table>%s%s", departure ? "<p>" : "", departure ? departure : "");
    free(departure);
    text_append(page, "<details><summary>Every metric that both have</summary><table><tr><th>Metric%s",
                heads);
    for (size_t i = 0; i < metric_count; i++) {
        if (!isnan(kernel->counters[i].hardware))
            append_row(page, metrics[i].name, kernel->counters[i]);
    }
    text_append(page, "</table></details>\n");
}

char *comparison_html(const Comparison *comparison)
{
    Text page = {0};
    char *conditions = comparison_conditions(comparison);
    html_begin(&page, "smsim against hardware");
    text_append(&page, "<p>");
    html_append_escaped(&page, conditions);
    free(conditions);
    for (size_t i = 0; smsim_result_warning(comparison->result, i); i++) {
        text_append(&page, "<p><b>Warning:</b> ");
        html_append_escaped(&page, smsim_result_warning(comparison->result, i));
    }
    text_append(&page, "</p>\n");
    if (comparison->launch_count) {
        append_accuracy(&page, comparison);
        append_plot(&page, comparison);
    }
    for (size_t i = 0; i < comparison->kernel_count; i++)
        append_kernel(&page, &comparison->kernels[i]);
    return html_end(&page);
}
