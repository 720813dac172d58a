#include "base/json_text.h"
#include "sim/cli/commands.h"
#include "sim/replay.h"
#include "sim/report/occupancy_report.h"
#include "traces/input/open.h"

static void report_one(const Arguments *arguments, SmsimError *error)
{
    Config config;
    if (!arguments->options.gpu || !arguments->launch.block[0]) {
        error_set(error, SMSIM_BAD_INPUT, place_of("occupancy"),
                  "Try `smsim occupancy --gpu a100 --threads 256 --registers 64 --shared 8192`.",
                  "it needs an input, or --gpu and --threads");
        return;
    }
    if (!config_of_options(&config, &arguments->options, NULL, error))
        return;
    Text text = {0};
    occupancy_append_text(&text, &arguments->launch, &config);
    print_and_free(text_take(&text), summary_stream(arguments));
    if (arguments->json_path)
        write_and_free(json_finish(occupancy_json(&arguments->launch, &config)), arguments->json_path, error);
}

/* Each kernel once for each way in which it is launched. */
static void report_workload(const Workload *workload, const Config *config, const Arguments *arguments,
                            SmsimError *error)
{
    json_t *kernels = json_array(), *seen = json_object();
    Text text = {0};
    for (size_t i = 0; i < workload->count; i++) {
        const Command *command = workload->commands[i];
        if (command->kind != COMMAND_KERNEL || command->untimed)
            continue;
        json_t *kernel = occupancy_json(&command->kernel, config);
        char *key = json_dumps(kernel, JSON_COMPACT);
        if (!json_object_get(seen, key)) {
            text_append(&text, "%s", text.length ? "\n" : "");
            occupancy_append_text(&text, &command->kernel, config);
            json_array_append(kernels, kernel);
        }
        json_object_set_new(seen, key, kernel);
        free(key);
    }
    json_decref(seen);
    text_append(&text, "%s", text.length ? "" : "No kernel ran.\n");
    print_and_free(text_take(&text), summary_stream(arguments));
    char *json = json_finish(json_pack("{so}", "kernels", kernels));
    if (arguments->json_path)
        write_and_free(json, arguments->json_path, error);
    else
        free(json);
}

static void report_input(Arguments *arguments, SmsimError *error)
{
    InputFacts facts;
    Workload workload = {0};
    arguments->options.program_output_to_stderr = true;
    SmsimTrace *trace = run_inspect(arguments->operand, &arguments->options, &facts, error)
                            ? replay_open(arguments->operand, &arguments->options,
                                          (ReplaySetup){.keeps_generation = true}, error)
                            : NULL;
    SmsimOptions reading = trace ? trace->reading : (SmsimOptions){0};
    if (trace &&
        workload_open(&workload, trace->path, &reading, config_sm_version(&facts.config.values), error))
        report_workload(&workload, &facts.config, arguments, error);
    workload_free(&workload);
    smsim_trace_close(trace);
}

int command_occupancy(Arguments *arguments, SmsimError *error)
{
    const Kernel *launch = &arguments->launch;
    if (arguments->operand &&
        (launch->block[0] || launch->registers || launch->shared_bytes || launch->choices.carveout))
        error_set(error, SMSIM_BAD_INPUT, place_of(arguments->operand),
                  "Give either an input, or --threads, --registers and --shared.",
                  "an input has its own launches");
    else if (can_write_outputs(arguments, error) && arguments->operand)
        report_input(arguments, error);
    else if (error->status == SMSIM_OK)
        report_one(arguments, error);
    return 0;
}
