#include "sim/cli/output.h"

#include "base/json_text.h"
#include "sim/cli/commands.h"
#include "sim/model/stats/plugin_json.h"
#include "sim/report/plugin_text.h"
#include "sim/report/result_json.h"

#include <string.h>

void print_and_free(char *text, FILE *stream)
{
    if (text)
        fputs(text, stream);
    free(text);
}

bool has_input(const Arguments *arguments, const char *command, SmsimError *error)
{
    return arguments->operand ||
           bad_input(error, place_of(command),
                     "Name a .cu file, a trace or a SASS listing, or write `-- PROGRAM`.",
                     "there is no input");
}

bool is_stdout(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

static bool can_write(const Arguments *arguments, const char *path, SmsimError *error)
{
    if (!path || is_stdout(path))
        return true;
    const char *const inputs[] = {arguments->profile_path, arguments->sweep_path};
    bool can = file_check_writable(path, arguments->operand, error);
    for (size_t i = 0; can && i < COUNT_OF(inputs); i++)
        can = !inputs[i] || file_check_writable(path, inputs[i], error);
    for (size_t i = 1; can && i < arguments->operands.count; i++)
        can = file_check_writable(path, arguments->operands.items[i], error);
    for (size_t i = 0; can && i < arguments->plugins.count; i++)
        can = file_check_writable(path, arguments->plugins.items[i], error);
    return can;
}

bool can_write_outputs(const Arguments *arguments, SmsimError *error)
{
    const char *const paths[] = {arguments->json_path, arguments->html_path, arguments->csv_path,
                                 arguments->perfetto_path, arguments->normalised_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!can_write(arguments, paths[i], error))
            return false;
        for (size_t j = 0; paths[i] && j < i; j++) {
            if (paths[j] && strcmp(paths[i], paths[j]) == 0 && strcmp(paths[i], "/dev/null") != 0)
                return bad_input(error, place_of(paths[i]), "Give each its own file.",
                                 "two outputs have this name");
        }
    }
    return true;
}

FILE *summary_stream(const Arguments *arguments)
{
    return is_stdout(arguments->json_path) || is_stdout(arguments->html_path) ||
                   is_stdout(arguments->csv_path) || is_stdout(arguments->perfetto_path) ||
                   is_stdout(arguments->normalised_path)
               ? stderr
               : stdout;
}

bool output_open(DraftFile *file, const char *path, SmsimError *error)
{
    *file = (DraftFile){.stream = stdout, .path = "standard output"};
    return is_stdout(path) || draft_open(file, path, error);
}

void output_close(DraftFile *file, bool is_complete, SmsimError *error)
{
    if (!is_complete || (file->stream != stdout && !draft_commit(file, error)))
        error->status = SMSIM_FAILED;
    if (file->stream != stdout)
        draft_discard(file);
}

void write_and_free(char *text, const char *path, SmsimError *error)
{
    DraftFile file;
    output_close(&file, output_open(&file, path, error) && draft_write(&file, text, strlen(text), error),
                 error);
    free(text);
}

void write_result_json(const SmsimResult *result, const char *path, SmsimError *error)
{
    DraftFile file;
    output_close(&file, output_open(&file, path, error) && result_json_write(result, &file, error), error);
}

void print_warnings(const SmsimResult *result)
{
    for (size_t i = 0; smsim_result_warning(result, i); i++)
        fprintf(stderr, "smsim: warning: %s\n", smsim_result_warning(result, i));
}

void print_with_plugins(char *text, const PluginSet *plugins, FILE *stream)
{
    print_and_free(text, stream);
    Text list = {0};
    plugins_append_summary(&list, plugins, NULL);
    print_and_free(text_take(&list), stream);
}

void write_with_plugins(char *json, const PluginSet *plugins, const char *path, SmsimError *error)
{
    json_t *document = plugins->count ? json_loads(json, 0, NULL) : NULL;
    if (document) {
        json_object_set_new(document, "plugins", plugins_json(plugins));
        free(json);
        json = json_finish(document);
    }
    write_and_free(json, path, error);
}

void print_and_free_warnings(Warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        fprintf(stderr, "smsim: warning: %s\n", warnings->messages[i]);
    warnings_free(warnings);
}
