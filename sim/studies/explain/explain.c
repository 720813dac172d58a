#include "sim/studies/explain/explain.h"

#include "base/alloc.h"
#include "base/workers.h"
#include "sim/further_runs.h"
#include "sim/model/stats/metrics.h"
#include "sim/replay.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    Explanation *explanation;
    const ExplainRequest *request;
    SmsimTrace *trace;
    SmsimOptions options;
    Config config;
    size_t first_trial; /* of this round */
    size_t done;
} Study;

static bool is_of_tcgen05(const WhatIf *what_if)
{
    return starts_with(what_if->changes, "tcgen05.");
}

static bool has_use(const Study *study, const WhatIf *what_if)
{
    const SmsimResult *baseline = study->explanation->baseline;
    if (what_if->blame == BLAME_NONE && !is_of_tcgen05(what_if))
        return !starts_with(what_if->changes, "tma.") || baseline->config.values.tma_queue_entries;
    for (const KernelResult *kernel = baseline->kernels; kernel < baseline->kernels + baseline->kernel_count;
         kernel++) {
        /* A product in tensor memory is no instruction of the tensor pipe. */
        if (kernel->counters.tensor_memory_accesses &&
            (is_of_tcgen05(what_if) || (what_if->blame == BLAME_PIPE && what_if->which == PIPE_TENSOR)))
            return true;
        /* Textures, bulk copies and indexed constants have no traffic of their own to blame. */
        if ((what_if->blame == BLAME_L2_SECTORS &&
             kernel->counters.l2_sectors[ACCESS_LOAD] + kernel->counters.l2_sectors[ACCESS_STORE]) ||
            (what_if->which == STALL_IMC_MISS && what_if->blame == BLAME_STALL &&
             kernel->counters.pipe_instructions[PIPE_ADU]))
            return true;
        for (size_t i = 0; i < kernel->instruction_count; i++) {
            if (blame_weight(what_if, &kernel->instructions[i]))
                return true;
        }
    }
    return false;
}

/* Returns the settings, or NULL if they would change nothing. */
static char *apply_trial(const WhatIf *const *pair, Config *config)
{
    char *changes = text_format(pair[1] ? "%s %s" : "%s", pair[0]->changes, pair[1] ? pair[1]->changes : "");
    char *settings = what_if_apply(changes, config);
    free(changes);
    return settings;
}

static void keep_trial(Explanation *explanation, Trial trial)
{
    explanation->trials = alloc_resize(explanation->trials, explanation->trial_count + 1, sizeof trial);
    explanation->trials[explanation->trial_count++] = trial;
}

static void add_trial(Study *study, const WhatIf *first, const WhatIf *second)
{
    Explanation *explanation = study->explanation;
    for (size_t i = 0; i < explanation->trial_count; i++) {
        const WhatIf *const *known = explanation->trials[i].what_ifs;
        if ((known[0] == first && known[1] == second) || (known[0] == second && known[1] == first))
            return;
    }
    Config config = study->config;
    Trial trial = {.what_ifs = {first, second}};
    trial.settings = apply_trial(trial.what_ifs, &config);
    if (trial.settings)
        keep_trial(explanation, trial);
}

/* Answers with each kernel's cycles, or with '!' and why there are none. */
static char *run_trial(void *context, size_t job)
{
    const Study *study = context;
    const Explanation *explanation = study->explanation;
    Config config = study->config;
    const Trial *trial = &explanation->trials[study->first_trial + job];
    config_disturb(&config, trial->seed);
    if (!trial->seed)
        free(apply_trial(trial->what_ifs, &config));
    SmsimOptions options = study->options;
    options.config = &config;
    options.progress = NULL;
    SmsimError error;
    SmsimResult *result = smsim_replay(study->trace, &options, &error);
    Text answer = {0};
    if (error.status != SMSIM_OK)
        text_append(&answer, "!%s", error.cause);
    for (size_t i = 0; error.status == SMSIM_OK && i < explanation->kernel_count; i++) {
        Cycle cycles = 0;
        for (size_t j = 0; j < result->kernel_count; j++)
            cycles += group_has(&explanation->kernels[i], &result->kernels[j])
                          ? kernel_cycles(&result->kernels[j])
                          : 0;
        text_append(&answer, "%" PRIu64 " ", cycles);
    }
    smsim_result_free(result);
    return text_take(&answer);
}

static bool goes_on(void *context)
{
    const Study *study = context;
    return !study->request->progress ||
           study->request->progress(study->request->progress_context, study->done,
                                    study->explanation->trial_count);
}

static bool take_trial(void *context, size_t job, const char *answer)
{
    Study *study = context;
    Explanation *explanation = study->explanation;
    Trial *trial = &explanation->trials[study->first_trial + job];
    if (!answer || answer[0] == '!')
        trial->failure = copy_string(answer ? answer + 1 : "its process died");
    else
        trial->cycles = alloc_zeroed(explanation->kernel_count, sizeof(Cycle));
    for (size_t i = 0; answer && trial->cycles && i < explanation->kernel_count; i++)
        trial->cycles[i] = strtoull(answer, (char **)&answer, 10);
    study->done++;
    return goes_on(study);
}

static bool run_round(Study *study, SmsimError *error)
{
    size_t count = study->explanation->trial_count;
    workers_run_while(
        &(Jobs){count - study->first_trial, study->request->workers, study, run_trial, take_trial}, goes_on);
    study->first_trial = count;
    return study->done == count ||
           run_failure(error, place_of("explain"), "Run it again to the end; --kernel makes it shorter.",
                       "cut short");
}

static bool is_busy(const WhatIf *what_if, const Sample *sample)
{
    enum { BUSY_PERCENT = 60 };
    if (what_if->blame == BLAME_ISSUES)
        return metric_value(sample, "sm__issue_active.avg.pct_of_peak_sustained_active") > BUSY_PERCENT;
    const Counters *counters = sample->counters;
    if (is_of_tcgen05(what_if))
        return 100 * ratio((double)counters->warpgroup_passes, (double)counters->sm_active_cycles) >
               BUSY_PERCENT;
    return what_if->blame == BLAME_PIPE && pipe_busy_percent(sample, (size_t)what_if->which) > BUSY_PERCENT;
}

/* Two limits at one height hide each other, as FP32 lanes and issue slots do since Ampere. So where no
 * resource saves much alone, the best and the busiest are tried in pairs, and the longest kernel's best with
 * all the others. A launch's cost only adds to the rest, and hides nothing. */
static void add_pairs(Study *study, size_t kernel)
{
    enum { CLEAR_PERCENT = 20, BEST = 2, MOST_CANDIDATES = 4 };
    const Explanation *explanation = study->explanation;
    Sample sample = {&study->config.values, &explanation->kernels[kernel].counters,
                     explanation->kernels[kernel].cycles};
    size_t count = 0, other_count = 0, ranked_count = 0;
    Ranked *ranked = explanation_rank(explanation, kernel, false, &ranked_count);
    const WhatIf *candidates[MOST_CANDIDATES], **others = alloc_zeroed(ranked_count + 1, sizeof(WhatIf *));
    for (size_t i = 0; i < ranked_count && ranked[0].saved_percent < CLEAR_PERCENT; i++) {
        const WhatIf *what_if = ranked[i].trial->what_ifs[0];
        if (strcmp(what_if->id, "launch") == 0)
            continue;
        if (count < BEST || (count < MOST_CANDIDATES && is_busy(what_if, &sample)))
            candidates[count++] = what_if;
        else if (kernel == 0)
            others[other_count++] = what_if;
    }
    free(ranked); /* it points into the trials, which are about to move */
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++)
            add_trial(study, candidates[i], candidates[j]);
    }
    for (size_t i = 0; i < other_count; i++)
        add_trial(study, candidates[0], others[i]);
    free(others);
}

static bool run_baseline(Study *study, SmsimError *error)
{
    const ExplainRequest *request = study->request;
    InputFacts facts;
    if (!run_inspect(request->input, request->options, &facts, error) ||
        !(study->trace =
              replay_open(request->input, request->options, (ReplaySetup){.keeps_generation = true}, error)))
        return false;
    study->config = facts.config;
    study->options = *request->options;
    study->options.config = &study->config;
    study->options.setting_count = study->options.seeds = 0;
    study->options.serial = study->options.per_instruction = true;
    Explanation *explanation = study->explanation;
    explanation->baseline = replay_with_probe(study->trace, &study->options,
                                              (Probe){.observer = &explanation->producers.observer}, error);
    study->options.per_instruction = false;
    if (error->status != SMSIM_OK)
        return false;
    /* Cycles can be compared only at one clock. */
    study->config.values.gpu_clock_mhz = explanation->baseline->config.values.gpu_clock_mhz;
    study->config.values.gpu_power_limit_w = 0;
    explanation->kernels = group_kernels(explanation->baseline, &explanation->kernel_count);
    return explanation->kernel_count ||
           bad_input(error, place_of(request->input), "Check the program's arguments and --kernel.",
                     "no kernel ran");
}

bool explain(Explanation *explanation, const ExplainRequest *request, SmsimError *error)
{
    enum { KERNELS_WITH_PAIRS = 3, USUAL_SEEDS = 6 };
    *explanation = (Explanation){0};
    producers_init(&explanation->producers);
    Study study = {.explanation = explanation, .request = request};
    bool ok = run_baseline(&study, error);
    for (size_t i = 0; ok && i < what_if_count; i++) {
        if (has_use(&study, &what_ifs[i]))
            add_trial(&study, &what_ifs[i], NULL);
    }
    uint64_t seeds = request->options->seeds ? min_u64(request->options->seeds, MOST_SEEDS) : USUAL_SEEDS;
    for (uint64_t seed = 1; ok && seed <= seeds; seed++)
        keep_trial(explanation, (Trial){.seed = seed});
    ok = ok && run_round(&study, error);
    for (size_t i = 0; ok && i < explanation->kernel_count && i < KERNELS_WITH_PAIRS; i++)
        add_pairs(&study, i);
    ok = ok && run_round(&study, error);
    smsim_trace_close(study.trace);
    return ok;
}

static int by_saving(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    return a->cycles != b->cycles ? (a->cycles > b->cycles) - (a->cycles < b->cycles)
                                  : (a->trial > b->trial) - (a->trial < b->trial);
}

Cycle explanation_spread(const Explanation *explanation, size_t kernel)
{
    Cycle least = explanation->kernels[kernel].cycles, most = least;
    for (size_t i = 0; i < explanation->trial_count; i++) {
        const Trial *trial = &explanation->trials[i];
        if (trial->seed && trial->cycles) {
            least = min_u64(least, trial->cycles[kernel]);
            most = max_u64(most, trial->cycles[kernel]);
        }
    }
    return most - least;
}

Ranked *explanation_rank(const Explanation *explanation, size_t kernel, bool pairs, size_t *count)
{
    Ranked *ranked = alloc_zeroed(explanation->trial_count + 1, sizeof *ranked);
    double usual = (double)explanation->kernels[kernel].cycles,
           spread = (double)explanation_spread(explanation, kernel);
    *count = 0;
    for (size_t i = 0; i < explanation->trial_count; i++) {
        const Trial *trial = &explanation->trials[i];
        if (!trial->cycles || trial->seed || pairs != (trial->what_ifs[1] != NULL))
            continue;
        double cycles = (double)trial->cycles[kernel];
        ranked[(*count)++] = (Ranked){trial, trial->cycles[kernel], 100 * (1 - ratio(cycles, usual)),
                                      fabs(usual - cycles) <= spread};
    }
    qsort(ranked, *count, sizeof *ranked, by_saving);
    return ranked;
}

void explanation_free(Explanation *explanation)
{
    for (size_t i = 0; i < explanation->trial_count; i++) {
        free(explanation->trials[i].settings);
        free(explanation->trials[i].cycles);
        free(explanation->trials[i].failure);
    }
    free(explanation->trials);
    free(explanation->kernels);
    producers_free(&explanation->producers);
    smsim_result_free(explanation->baseline);
}
