#include "sim/studies/share/share.h"

#include "base/range.h"
#include "sim/cuda/stand_ins/timer.h"
#include "sim/further_runs.h"
#include "sim/model/config/cautions.h"
#include "sim/replay.h"
#include "traces/input/open.h"
#include "traces/live/reruns.h"

/* Some inputs, each on its SMs. */
typedef struct {
    SmsimTrace *const *traces;
    const Sharer *sharers;
    size_t count;
    const SmsimOptions *options;
} Company;

static bool open_tenant(Workload *workload, const SmsimTrace *trace, const Config *config, SmsimError *error)
{
    if (!workload_open(workload, trace->path, &trace->reading, config_sm_version(&config->values), error))
        return false;
    run_attach_reruns(workload, config);
    return true;
}

static void take_warnings(SmsimResult *result, const Warnings *more)
{
    for (size_t i = 0; i < more->count; i++)
        warnings_add(&result->warnings, place_of(NULL), "%s", more->messages[i]);
}

static bool run_tenants(Tenant *tenants, const Company *company, SmsimResult *result, SmsimError *error)
{
    const SmsimOptions *given = company->options;
    SmsimOptions options = {.threads = given->threads,
                            .max_cycles = given->max_cycles,
                            .progress = given->progress,
                            .progress_context = given->progress_context};
    Workload shared;
    workload_init(&shared, &options, error);
    tenants_join(&shared, tenants, company->count);
    shared.stand_in_timer = stand_in_timer_new(&result->config, &options);
    bool has_run = gpu_run(&shared, &options, (Probe){0}, result, error) && error->status == SMSIM_OK;
    stand_in_timer_free(shared.stand_in_timer);
    take_warnings(result, &shared.warnings);
    workload_free(&shared);
    return has_run;
}

static SmsimResult *run_company(void *context, const Config *config, SmsimError *error)
{
    const Company *company = context;
    SmsimResult *result = alloc_zeroed(1, sizeof *result);
    *result = (SmsimResult){
        .config = *config, .input = copy_string("share"), .exit_code = -1, .records_waits = true};
    Workload *workloads = alloc_zeroed(company->count, sizeof *workloads);
    Tenant tenants[MOST_TENANTS];
    bool ok = true;
    for (size_t i = 0; ok && i < company->count; i++) {
        tenants[i] = (Tenant){.workload = &workloads[i],
                              .first_sm = company->sharers[i].first_sm,
                              .sms = company->sharers[i].sms};
        ok = open_tenant(&workloads[i], company->traces[i], config, error);
        if (ok && workloads[i].unknown.count && !company->options->unknown_opcodes_as_alu) {
            workload_report_unknown_opcodes(&workloads[i], error);
            ok = false;
        }
    }
    ok = ok && run_tenants(tenants, company, result, error);
    for (size_t i = 0; i < company->count; i++) {
        take_warnings(result, &company->traces[i]->warnings);
        take_warnings(result, &workloads[i].warnings);
        reruns_free(&workloads[i]);
        workload_free(&workloads[i]);
    }
    free(workloads);
    if (ok)
        return result;
    smsim_result_free(result);
    return NULL;
}

static SmsimResult *run_within_limit(Company company, const Config *unlimited, SmsimError *error)
{
    Config config = *unlimited;
    Warnings warnings = {0};
    config_add_cautions(&config, &warnings);
    bool has_clock = config.values.gpu_power_limit_w == 0 ||
                     further_runs_limit_power((Runner){run_company, &company}, &config, &warnings, error);
    SmsimResult *result = has_clock ? run_company(&company, &config, error) : NULL;
    if (result) {
        take_warnings(result, &warnings);
        bool is_lowered = config.values.gpu_clock_mhz < unlimited->values.gpu_clock_mhz;
        result->unlimited_clock_mhz = is_lowered ? unlimited->values.gpu_clock_mhz : 0;
    }
    warnings_free(&warnings);
    return result;
}

static bool assign_sms(Sharing *sharing, const SmsimShare *request, const Config *config, SmsimError *error)
{
    uint32_t sms = config->values.gpu_sms;
    if (request->sms_count && request->sms_count != request->input_count)
        return bad_input(error, place_of("--sms"),
                         "Give it once for each input, in their order, or leave it out.",
                         "there are %zu inputs, and SMs for %zu", request->input_count, request->sms_count);
    for (size_t i = 0; i < request->input_count; i++) {
        WholeRange range = {0, sms - 1, false};
        if (request->sms_count &&
            (!range_read_whole(request->sms[i], 0, sms - 1, &range) || range.is_one_number))
            return bad_input(error, place_of("--sms"),
                             "Write the first and the last SM, as in 0..7, or 3..3 for one.",
                             "'%.40s' is no range among the SMs of %s, which are 0..%u", request->sms[i],
                             config->name, sms - 1);
        sharing->sharers[sharing->count++] = (Sharer){.input = request->inputs[i],
                                                      .first_sm = (uint32_t)range.first,
                                                      .sms = (uint32_t)(range.last - range.first + 1)};
    }
    return true;
}

static bool run_alone(Sharer *sharer, SmsimTrace *trace, const SmsimOptions *options, SmsimError *error)
{
    Sharer whole = {.sms = options->config->values.gpu_sms};
    SmsimResult *result = run_within_limit((Company){&trace, &whole, 1, options}, options->config, error);
    if (!result)
        return false;
    sharer->alone_cycles = smsim_result_cycles(result);
    sharer->alone_us = result_time_us(result, sharer->alone_cycles);
    sharer->alone_joules = result_joules(result, NULL);
    smsim_result_free(result);
    return true;
}

static bool run_all(Sharing *sharing, SmsimTrace **traces, const SmsimOptions *options, SmsimError *error)
{
    for (size_t i = 0; i < sharing->count; i++) {
        traces[i] = replay_open(sharing->sharers[i].input, options, (ReplaySetup){0}, error);
        if (!traces[i] || !run_alone(&sharing->sharers[i], traces[i], options, error))
            return false;
    }
    SmsimResult *together = sharing->together = run_within_limit(
        (Company){traces, sharing->sharers, sharing->count, options}, options->config, error);
    for (uint32_t i = 0; together && i < sharing->count; i++) {
        Sharer *sharer = &sharing->sharers[i];
        sharer->shared_cycles = result_tenant_cycles(together, i);
        sharer->shared_us = result_time_us(together, sharer->shared_cycles);
    }
    return together != NULL;
}

bool share(Sharing *sharing, const SmsimShare *request, const SmsimOptions *options, SmsimError *error)
{
    *sharing = (Sharing){0};
    if (request->input_count < 2 || request->input_count > MOST_TENANTS)
        return bad_input(error, place_of("share"),
                         "Name traces, .cu files, programs or listings. One may stand twice.",
                         "it takes 2 to %d inputs, not %zu", MOST_TENANTS, request->input_count);
    if (options->cold_cache || options->serial || options->sample || options->check || options->seeds)
        return bad_input(error, place_of("share"), "Leave that option out.",
                         "it runs its inputs whole, at once, with warm caches and with no seeds or checks");
    InputFacts facts;
    if (!run_inspect(request->inputs[0], options, &facts, error) ||
        !assign_sms(sharing, request, &facts.config, error))
        return false;
    SmsimOptions own = *options;
    own.config = &facts.config;
    own.setting_count = 0;
    own.plugins = NULL;
    SmsimTrace *traces[MOST_TENANTS] = {0};
    bool has_run = run_all(sharing, traces, &own, error);
    for (size_t i = 0; i < sharing->count; i++)
        smsim_trace_close(traces[i]);
    return has_run;
}
