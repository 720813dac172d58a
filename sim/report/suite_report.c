/* A suite's result as tables, for the terminal and for a page. */
#include "sim/report/accuracy_json.h"
#include "sim/report/html_page.h"
#include "sim/report/number_text.h"
#include "sim/report/table.h"
#include "sim/studies/validate/suite_score.h"

static Grouped size_text(double percent)
{
    Grouped out = {"-"};
    if (percent < 1e15)
        snprintf(out.text, sizeof out.text, "%.1f%%", percent);
    return out;
}

static Table score_table(const SuiteScore *all, Gathering gathering)
{
    Table table = {.columns = 11, .text_columns = 2};
    table_add(&table,
              "By %s\tSet\tCases\tMean\tBeyond spread\tMedian\tWorst\tBias\tPearson\tSpearman\tAccel-Sim",
              gathering_names[gathering]);
    for (const Score *score = all->scores; score < all->scores + all->score_count; score++) {
        const Accuracy *plain = &score->plain;
        if (score->gathering == gathering)
            table_add(&table, "%s\t%s\t%zu\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", score->name,
                      program_set_names[score->set], plain->pairs, size_text(plain->mean_error).text,
                      size_text(score->error_beyond_spread).text, size_text(plain->median_error).text,
                      size_text(plain->worst_error).text, error_text(plain->bias).text,
                      correlation_text(plain->correlation).text,
                      correlation_text(score->rank_correlation).text, size_text(score->accelsim_error).text);
    }
    return table;
}

static Table case_table(const SuiteScore *all)
{
    const Suite *suite = all->suite;
    Table table = {.columns = 9, .text_columns = 3};
    table_add(&table, "Setup\tCase\tSet\tsmsim\tHardware\tError\tSpread\tAccel-Sim\tInstructions");
    for (const SuiteCase *one = suite->cases.items; one < suite->cases.items + suite->cases.count; one++) {
        if (one->state != CASE_DONE)
            continue;
        table_add(&table, one->launch ? "%s\t%.48s #%u" : "%s\t%.48s", suite->setups.items[one->setup].name,
                  one->stood_in ? one->stand_in : one->command, one->launch);
        table_add(
            &table, "%s\t%s\t%s\t%s\t%s\t%s\t%s", program_set_names[suite->programs.items[one->program].set],
            figure_text(one->cycles).text, figure_text(one->hardware).text,
            error_text(percent_error(one->cycles, one->hardware)).text,
            size_text(one->spread > 0 ? 100 * one->spread / one->hardware : NAN).text,
            error_text(one->accelsim_cycles > 0 ? percent_error(one->accelsim_cycles, one->hardware) : NAN)
                .text,
            error_text(percent_error(one->instructions, one->hardware_instructions)).text);
    }
    return table;
}

static Table quantity_table(const SuiteScore *all)
{
    const Suite *suite = all->suite;
    Table table = {.columns = 7, .text_columns = 2};
    table_add(&table, "GPU\tMicrobenchmark\tsmsim\tPublished\tUp to\tError\tWithin");
    for (const SuiteQuantity *one = suite->quantities.items;
         one < suite->quantities.items + suite->quantities.count; one++) {
        if (one->state == CASE_DONE)
            table_add(&table, "%s\t%s\t%s\t%s\t%s\t%s\t%s", one->gpu, one->figure,
                      figure_text(one->value).text, figure_text(one->low).text,
                      one->high > one->low ? figure_text(one->high).text : "",
                      error_text(quantity_error(one)).text, quantity_is_within(one) ? "yes" : "no");
    }
    return table;
}

static Table generation_table(const SuiteScore *all)
{
    Table table = {.columns = 4, .text_columns = 1};
    table_add(&table, "Microbenchmarks\tQuantities\tWithin 5%%\tShare");
    for (const GenerationScore *score = all->generations; score < all->generations + all->generation_count;
         score++)
        table_add(&table, "%s\t%zu\t%zu\t%.0f%%", score->generation, score->quantities, score->within,
                  100.0 * (double)score->within / (double)score->quantities);
    return table;
}

static Table failure_table(const SuiteScore *all)
{
    const Suite *suite = all->suite;
    Table table = {.columns = 3, .text_columns = 3};
    table_add(&table, "Failed on\tCase\tCause");
    for (const SuiteCase *one = suite->cases.items; one < suite->cases.items + suite->cases.count; one++) {
        if (one->state == CASE_FAILED)
            table_add(&table, "%s\t%.48s\t%s", suite->setups.items[one->setup].name, one->command,
                      one->failure);
    }
    for (const SuiteQuantity *one = suite->quantities.items;
         one < suite->quantities.items + suite->quantities.count; one++) {
        if (one->state == CASE_FAILED)
            table_add(&table, "%s\t%s\t%s", one->gpu, one->figure, one->failure);
    }
    return table;
}

static void append_text(Text *text, Table table)
{
    if (!table_has_rows(&table)) {
        table_free(&table);
        return;
    }
    table_write_text(&table, text);
    text_append(text, "\n");
}

static void append_coverage(Text *text, const SuiteScore *all)
{
    text_append(text, "Errors are in cycles, and every program counts alike.");
    const Suite *suite = all->suite;
    bool has_ranks = false;
    for (const SuiteCase *one = suite->cases.items; one < suite->cases.items + suite->cases.count; one++)
        has_ranks |= one->state == CASE_DONE && suite->setups.items[one->setup].unit == UNIT_RANK;
    if (has_ranks)
        text_append(text, " Where a setup's clock is not known, its errors assume the configuration's: judge "
                          "it by Spearman.");
    if (all->not_run)
        text_append(text, " %zu of %zu cases were not run, as --programs does not have their binaries.",
                    all->not_run, suite->cases.count);
    text_append(text, "\n");
}

char *suite_text(const SuiteScore *all)
{
    Text text = {0};
    append_text(&text, quantity_table(all));
    append_text(&text, case_table(all));
    for (int gathering = GATHERING_COUNT; gathering--;)
        append_text(&text, score_table(all, (Gathering)gathering));
    append_text(&text, generation_table(all));
    append_text(&text, failure_table(all));
    append_coverage(&text, all);
    return text_take(&text);
}

/* With a title, the table is folded away. */
static void append_html(Text *page, const char *title, Table table)
{
    if (!table_has_rows(&table)) {
        table_free(&table);
        return;
    }
    if (title)
        text_append(page, "<details><summary>%s</summary>", title);
    table_write_html(&table, page);
    text_append(page, title ? "</details>\n" : "\n");
}

static void append_plot(Text *page, const Suite *suite, ProgramSet set)
{
    json_t *pairs = json_array();
    StringSet groups = {0};
    for (const SuiteCase *one = suite->cases.items; one < suite->cases.items + suite->cases.count; one++) {
        const SuiteSetup *setup = &suite->setups.items[one->setup];
        if (one->state != CASE_DONE || suite->programs.items[one->program].set != set ||
            setup->unit == UNIT_RANK)
            continue;
        Pair pair = {string_set_add(&groups, setup->group, strlen(setup->group)), one->cycles, one->hardware};
        json_array_append_new(pairs, labelled_pair_json(pair, one->command));
    }
    if (json_array_size(pairs)) {
        text_append(page, "<h2>The %s set</h2>\n", set == SET_FIT ? "fitting" : "test");
        html_append_chart(page, accuracy_chart(json_incref(pairs), &groups));
    }
    string_set_free(&groups);
    json_decref(pairs);
}

static Table exclusion_table(const Suite *suite)
{
    Table table = {.columns = 2, .text_columns = 2};
    table_add(&table, "Cases\tReason");
    for (size_t i = 0; i < suite->exclusions.count; i++)
        table_add(&table, "%s\t%s", suite->exclusions.items[i].cases, suite->exclusions.items[i].reason);
    return table;
}

static Table source_table(const Suite *suite)
{
    Table table = {.columns = 5, .text_columns = 5};
    table_add(&table, "Setup\tGPU\tCaches\tSettings\tMeasured by");
    for (const SuiteSetup *setup = suite->setups.items; setup < suite->setups.items + suite->setups.count;
         setup++)
        table_add(&table, "%s\t%s\t%s\t%s\t%s", setup->name, setup->gpu, setup->cold_cache ? "cold" : "warm",
                  setup->settings, setup->source);
    return table;
}

char *suite_html(const SuiteScore *all)
{
    Text page = {0};
    html_begin(&page, "smsim against hardware");
    text_append(&page, "<p>");
    append_coverage(&page, all);
    text_append(&page, "</p>\n");
    append_html(&page, NULL, failure_table(all));
    append_html(&page, NULL, score_table(all, BY_GROUP));
    append_plot(&page, all->suite, SET_TEST);
    append_plot(&page, all->suite, SET_FIT);
    text_append(&page, "<h2>In detail</h2>\n");
    append_html(&page, NULL, score_table(all, BY_LENGTH));
    append_html(&page, NULL, generation_table(all));
    append_html(&page, "Each GPU", score_table(all, BY_SETUP));
    append_html(&page, "Each program", score_table(all, BY_PROGRAM));
    append_html(&page, "Each case", case_table(all));
    append_html(&page, "Each microbenchmark", quantity_table(all));
    append_html(&page, "Conditions and sources", source_table(all->suite));
    append_html(&page, "Left out", exclusion_table(all->suite));
    return html_end(&page);
}
