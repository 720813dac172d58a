#include "sim/cli/commands.h"
#include "sim/cli/progress.h"
#include "sim/report/share_report.h"

int command_share(Arguments *arguments, SmsimError *error)
{
    if (!can_write_outputs(arguments, error))
        return 0;
    SmsimShare request = {arguments->operands.items, arguments->operands.count, arguments->sms.items,
                          arguments->sms.count};
    ProgressLine progress;
    Sharing sharing;
    arguments->options.program_output_to_stderr = true;
    arguments->options.threads = threads_of_a_run(arguments);
    progress_begin(&progress, &arguments->options);
    bool has_run = share(&sharing, &request, &arguments->options, error);
    progress_end(&progress);
    if (has_run) {
        print_warnings(sharing.together);
        print_with_plugins(sharing_text(&sharing), &sharing.together->config.values.plugins,
                           summary_stream(arguments));
    }
    if (has_run && arguments->json_path)
        write_and_free(sharing_json(&sharing), arguments->json_path, error);
    smsim_result_free(sharing.together);
    return 0;
}
