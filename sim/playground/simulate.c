/* A run of a native trace or a listing, as `smsim run --html` makes it, without what needs processes or CUDA.
 */
#include "sim/playground/simulate.h"

#include "base/alloc.h"
#include "base/json_text.h"
#include "sim/engine/engine.h"
#include "sim/model/config/retired_keys.h"
#include "sim/report/run_json.h"
#include "traces/listing/listing_source.h"
#include "traces/native/native_file.h"

enum { MOST_SETTINGS = 200 };

static bool tell_progress(void *context, const SmsimProgress *progress)
{
    (void)context;
    double of_kernel = ratio((double)progress->blocks_done, (double)progress->blocks);
    playground_tell_progress(ratio((double)progress->kernels_done + of_kernel, (double)progress->kernels));
    return true;
}

static void warn_of_captures(Workload *workload, const char *path)
{
    if (workload->native && native_capture_count(workload->native))
        warnings_add(
            &workload->warnings, place_of(path),
            "some kernels' paths depend on timing. The playground replays them as they were recorded, where "
            "`smsim run` executes them again");
}

static bool simulate(const char *path, const SmsimOptions *options, Detail *detail, SmsimResult *result,
                     SmsimError *error)
{
    Workload workload = {0};
    bool has_result =
        config_of_options(&result->config, options, NULL, error) &&
        workload_init(&workload, options, error) &&
        (ends_with(path, ".smt") ? native_add_commands(&workload, path, error)
                                 : listing_add_kernels(&workload, path, options,
                                                       config_sm_version(&result->config.values), error)) &&
        (workload.kernel_count ||
         bad_input(error, place_of(path), "Choose another file.", "there are no kernels to run")) &&
        gpu_run(&workload, options, (Probe){.observer = &detail->observer}, result, error);
    warn_of_captures(&workload, path);
    retired_keys_warn(&result->config, &workload.warnings);
    result->warnings = workload.warnings;
    workload.warnings.count = 0;
    workload_free(&workload);
    return has_result && error->status == SMSIM_OK;
}

const char *playground_simulate(const char *path, const char *gpu, const char *settings, uint32_t warps,
                                uint32_t blocks, uint32_t repeat)
{
    static char *answer;
    const char *lines[MOST_SETTINGS];
    SmsimOptions options = {.gpu = gpu,
                            .settings = lines,
                            .listing_warps = warps,
                            .listing_blocks = blocks,
                            .listing_repeat = repeat,
                            .progress = tell_progress};
    char *text = copy_string(settings);
    for (char *rest = text, *line;
         (line = strsep(&rest, "\n")) && line[0] && options.setting_count < MOST_SETTINGS;)
        lines[options.setting_count++] = line;
    SmsimResult *result = alloc_zeroed(1, sizeof *result);
    result->input = copy_string(path);
    result->exit_code = -1;
    SmsimError error = {0};
    Detail detail;
    detail_init(&detail, &(WindowChoice){0});
    free(answer);
    if (simulate(path, &options, &detail, result, &error)) {
        answer = run_json(result, &detail, &(SourcePlaces){.input = path});
    } else {
        char *sentence = error_sentence(&error);
        answer = json_finish(json_pack("{so}", "error", json_printable(sentence)));
        free(sentence);
    }
    detail_free(&detail);
    smsim_result_free(result);
    free(text);
    return answer;
}
