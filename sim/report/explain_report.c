#include "sim/report/explain_report.h"

#include "base/json_text.h"
#include "sim/model/gpu/occupancy.h"
#include "sim/report/table.h"
#include "sim/studies/detail/flaws.h"
#include "sim/studies/explain/culprits.h"

#include <math.h>

enum { SCHEMA = 1, KERNELS_SHOWN = 3, FINDINGS_SHOWN = 3, LEAST_SHARE_PERCENT = 10 };

static void append_culprit(Text *text, const WhatIf *what_if, const Culprit *culprit)
{
    const InstructionResult *instr = &culprit->instr;
    if (instr->source_file[0])
        text_append(text, "     %s:%u causes %.0f%% of the %s, %s ", instr->source_file, instr->source_line,
                    culprit->percent, blame_measure(what_if->blame),
                    culprit->instructions > 1 ? "led by" : "in");
    else
        text_append(text, "     %.1f%% of the %s: ", culprit->percent, blame_measure(what_if->blame));
    text_append(text, "%.70s at %04x", instr->text, instr->pc);
    const Traffic *traffic = &instr->traffic;
    double times = (double)instr->executed;
    if (what_if->blame == BLAME_CONFLICTS)
        text_append(text, ",\n       which takes %.3g passes where %.3g would do",
                    ratio((double)traffic->passes, times),
                    ratio((double)(traffic->passes - traffic->conflicts), times));
    if (what_if->blame == BLAME_EXCESS_SECTORS)
        text_append(text, ",\n       which touches %.3g sectors where %.3g would do",
                    ratio((double)traffic->sectors, times),
                    ratio((double)(traffic->sectors - traffic->excess_sectors), times));
    text_append(text, ".\n");
}

static void append_causes(Text *text, const Explanation *explanation, size_t kernel, const WhatIf *what_if)
{
    Culprit culprits[MAX_CULPRITS];
    size_t count = find_culprits(explanation, kernel, what_if, culprits);
    for (size_t i = 0; i < count && (i == 0 || culprits[i].percent >= LEAST_SHARE_PERCENT); i++)
        append_culprit(text, what_if, &culprits[i]);
    const Occupancy *occupancy = &explanation->kernels[kernel].longest->occupancy;
    if (strcmp(what_if->id, "occupancy") == 0)
        text_append(text, "     An SM holds %u block%s, for %.0f%% occupancy; the limit is %s.\n",
                    occupancy->blocks_per_sm, plural(occupancy->blocks_per_sm),
                    occupancy_percent(occupancy, &explanation->baseline->config.values),
                    limit_name(occupancy->limiter));
    text_append(text, "     %s\n", what_if->advice);
}

static void append_finding(Text *text, const Explanation *explanation, size_t kernel, const Ranked *ranked,
                           size_t number)
{
    const WhatIf *const *tried = ranked->trial->what_ifs;
    text_append(text, "  %zu. It is %slimited by ", number, number > 1 ? "also " : "");
    if (tried[1])
        text_append(text, "two things that hide each other: %s, and %s.\n     With %s and %s",
                    tried[0]->subject, tried[1]->subject, tried[0]->improvement, tried[1]->improvement);
    else
        text_append(text, "%s. With %s", tried[0]->subject, tried[0]->improvement);
    text_append(text, " it takes %.0f%% fewer cycles.\n", ranked->saved_percent);
    for (size_t i = 0; i < 2 && tried[i]; i++)
        append_causes(text, explanation, kernel, tried[i]);
}

static bool trial_has(const Trial *trial, const WhatIf *what_if)
{
    return trial->what_ifs[0] == what_if || trial->what_ifs[1] == what_if;
}

/* Finds the best pair of improvements. Returns whether it saves notably more than the sum of what each saves
 * alone. */
static bool best_pair(const Explanation *explanation, size_t kernel, const Ranked *singles, size_t count,
                      Ranked *best)
{
    size_t pair_count = 0;
    Ranked *pairs = explanation_rank(explanation, kernel, true, &pair_count);
    *best = pairs[0];
    free(pairs);
    double apart = 0;
    for (size_t i = 0; pair_count && i < count; i++)
        apart +=
            trial_has(best->trial, singles[i].trial->what_ifs[0]) ? fmax(singles[i].saved_percent, 0) : 0;
    return pair_count && !best->is_within_spread && best->saved_percent >= apart + NOTABLE_PERCENT;
}

static double spread_percent(const Explanation *explanation, size_t kernel)
{
    return 100 * ratio((double)explanation_spread(explanation, kernel),
                       (double)explanation->kernels[kernel].cycles);
}

static void append_findings(Text *text, const Explanation *explanation, size_t kernel, const Ranked *ranked,
                            size_t count)
{
    Ranked pair;
    size_t shown = 0;
    bool has_pair = best_pair(explanation, kernel, ranked, count, &pair);
    double least_percent = fmax(NOTABLE_PERCENT, (has_pair ? pair : ranked[0]).saved_percent / 4);
    if (has_pair)
        append_finding(text, explanation, kernel, &pair, ++shown);
    for (size_t i = 0; i < count && shown < FINDINGS_SHOWN && ranked[i].saved_percent >= least_percent; i++) {
        const WhatIf *what_if = ranked[i].trial->what_ifs[0];
        if (!ranked[i].is_within_spread && (!has_pair || !trial_has(pair.trial, what_if)))
            append_finding(text, explanation, kernel, &ranked[i], ++shown);
    }
    if (!shown)
        text_append(text, "  No one resource limits it: none saves %.0f%% alone.\n",
                    fmax(NOTABLE_PERCENT, spread_percent(explanation, kernel)));
}

static void append_ranking(Text *text, const Ranked *ranked, size_t count, double spread)
{
    Table table = {.columns = 3, .text_columns = 1};
    table_add(&table, "  With\tcycles\tsaved");
    size_t shown = 0;
    for (; shown < count && ranked[shown].saved_percent >= 1 && !ranked[shown].is_within_spread; shown++)
        table_add(&table, "  %s\t%s\t%.1f%%", ranked[shown].trial->what_ifs[0]->improvement,
                  grouped(ranked[shown].cycles).text, ranked[shown].saved_percent);
    text_append(text, "\n");
    if (shown)
        table_write_text(&table, text);
    else
        table_free(&table);
    if (shown == count)
        return;
    text_append(text, "  %zu %simprovement%s ", count - shown, shown ? "other " : "",
                count - shown == 1 ? " saves" : "s save");
    text_append(text,
                spread < 1 ? "under 1%%.\n" : "no more than the %.1f%% by which chance alone moves it.\n",
                spread);
}

/* Of all the kernel's launches; 0 unless --sample left something out. */
static double uncertainty_of(const SmsimResult *result, const KernelGroup *group)
{
    double cycles = 0;
    for (size_t i = 0; i < result->kernel_count; i++)
        cycles += group_has(group, &result->kernels[i]) ? result->kernels[i].estimate.uncertainty_cycles : 0;
    return cycles;
}

static Flaws flaws_of(const Explanation *explanation, size_t kernel)
{
    const KernelResult *longest = explanation->kernels[kernel].longest;
    return flaws_find(longest, longest, &explanation->baseline->config.values);
}

static void append_flaws(Text *text, const Explanation *explanation, size_t kernel)
{
    Flaws flaws = flaws_of(explanation, kernel);
    for (size_t i = 0; i < flaws.count; i++) {
        char *heading = flaw_heading(&flaws.all[i]);
        text_append(text, "  * %s\n    %s.\n    %s\n", heading, flaws.all[i].evidence, flaws.all[i].advice);
        free(heading);
    }
    if (flaws.count)
        text_append(text, "\n");
    flaws_free(&flaws);
}

static void append_kernel(Text *text, const Explanation *explanation, size_t kernel)
{
    const KernelGroup *group = &explanation->kernels[kernel];
    const SmsimResult *baseline = explanation->baseline;
    text_append(text, "%.100s takes %s cycles (%.2f us) on %s", group->longest->demangled_name,
                grouped(group->cycles).text, result_time_us(baseline, group->cycles), baseline->config.name);
    text_append(text, group->launches > 1 ? ", in %zu launches.\n\n" : ".\n\n", group->launches);
    Estimate estimate = {.uncertainty_cycles = uncertainty_of(baseline, group)};
    if (estimate.uncertainty_cycles > 0)
        text_append(text, "  That is an ESTIMATE, give or take %.1f%%, as is all below.\n\n",
                    estimate_percent(estimate, group->cycles));
    if (group->longest->kernel.stand_in) {
        text_append(text, "  It is a stand-in, " STAND_IN_MEANING ", so there is no advice for it.\n\n");
        return;
    }
    size_t count = 0;
    Ranked *ranked = explanation_rank(explanation, kernel, false, &count);
    append_flaws(text, explanation, kernel);
    append_findings(text, explanation, kernel, ranked, count);
    append_ranking(text, ranked, count, spread_percent(explanation, kernel));
    text_append(text, "\n");
    free(ranked);
}

char *explanation_text(const Explanation *explanation)
{
    Text text = {0};
    for (size_t i = 0; i < explanation->kernel_count && i < KERNELS_SHOWN; i++)
        append_kernel(&text, explanation, i);
    if (explanation->kernel_count > KERNELS_SHOWN)
        text_append(&text, "Shorter kernels are left out; --json has all %zu, and --kernel picks some.\n",
                    explanation->kernel_count);
    for (const Trial *trial = explanation->trials; trial < explanation->trials + explanation->trial_count;
         trial++) {
        if (trial->failure)
            text_append(&text, "Not tried with %s: %s.\n",
                        trial->seed ? "a seed" : trial->what_ifs[0]->improvement, trial->failure);
    }
    text_append(&text, "These are %zu simulations, each with one kernel at a time.\n",
                explanation->trial_count + 1);
    char *whole = text_take(&text);
    text_make_printable(whole);
    return whole;
}

static json_t *culprits_json(const Explanation *explanation, size_t kernel, const WhatIf *what_if)
{
    Culprit culprits[MAX_CULPRITS];
    json_t *array = json_array();
    for (size_t i = 0, count = find_culprits(explanation, kernel, what_if, culprits); i < count; i++) {
        const InstructionResult *instr = &culprits[i].instr;
        json_array_append_new(array, json_pack("{ss sI sI ss sf}", "file", instr->source_file, "line",
                                               (json_int_t)instr->source_line, "pc", (json_int_t)instr->pc,
                                               "text", instr->text, "percent", culprits[i].percent));
    }
    return array;
}

static json_t *ranking_json(const Explanation *explanation, size_t kernel, bool pairs)
{
    size_t count = 0;
    Ranked *ranked = explanation_rank(explanation, kernel, pairs, &count);
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        const WhatIf *const *tried = ranked[i].trial->what_ifs;
        json_t *object =
            pairs ? json_pack("{s[ss]}", "resources", tried[0]->id, tried[1]->id)
                  : json_pack("{ss ss so}", "resource", tried[0]->id, "improvement", tried[0]->improvement,
                              "culprits", culprits_json(explanation, kernel, tried[0]));
        json_object_update_new(object, json_pack("{ss sI sf sb}", "settings", ranked[i].trial->settings,
                                                 "cycles", (json_int_t)ranked[i].cycles, "saved_percent",
                                                 ranked[i].saved_percent, "is_within_spread",
                                                 ranked[i].is_within_spread));
        json_array_append_new(array, object);
    }
    free(ranked);
    return array;
}

char *explanation_json(const Explanation *explanation)
{
    json_t *kernels = json_array();
    for (size_t i = 0; i < explanation->kernel_count; i++) {
        const KernelGroup *group = &explanation->kernels[i];
        double uncertainty = ceil(uncertainty_of(explanation->baseline, group));
        Flaws flaws = flaws_of(explanation, i);
        json_array_append_new(
            kernels,
            json_pack("{ss ss so* sI sI sI so* so so so}", "name", group->longest->kernel.name,
                      "demangled_name", group->longest->demangled_name, "stand_in",
                      group->longest->kernel.stand_in ? json_true() : NULL, "launches",
                      (json_int_t)group->launches, "cycles", (json_int_t)group->cycles, "spread_cycles",
                      (json_int_t)explanation_spread(explanation, i), "uncertainty_cycles",
                      uncertainty > 0 ? json_integer((json_int_t)uncertainty) : NULL, "ranking",
                      ranking_json(explanation, i, false), "pairs", ranking_json(explanation, i, true),
                      "flaws", flaws_json(&flaws)));
        flaws_free(&flaws);
    }
    return json_finish(
        json_pack("{si ss ss so}", "schema", SCHEMA, "gpu", explanation->baseline->config.name, "dependences",
                  explanation->kernels[0].longest->used_control_bits ? "control-bits" : "scoreboard",
                  "kernels", kernels));
}
