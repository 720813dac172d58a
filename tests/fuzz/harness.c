#include "tests/fuzz/harness.h"

#include "base/files.h"
#include "base/text.h"
#include "traces/input/input_kind.h"

#include <fcntl.h>
#include <jansson.h>
#include <unistd.h>

enum { CYCLE_LIMIT = 4000 };

static char *folder;
static StringSet paths;

void fuzz_require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "ERROR: broken promise: %s\n", promise);
    abort();
}

static void remove_folder(void)
{
    temporary_folder_remove(folder);
}

const char *fuzz_file(const char *name, const void *data, size_t size)
{
    SmsimError error;
    if (!folder) {
        folder = temporary_folder_make(&error);
        fuzz_require(folder && atexit(remove_folder) == 0, "there is a temporary folder");
    }
    char *path = text_format("%s/%s", folder, name);
    /* Some file systems flush a file that is truncated and written again. */
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    fuzz_require(file >= 0 && write(file, data, size) == (ssize_t)size && close(file) == 0,
                 "the input can be written");
    size_t index = string_set_add(&paths, path, strlen(path));
    free(path);
    return paths.strings[index];
}

void fuzz_check_outcome(bool succeeded, const SmsimError *error)
{
    fuzz_require(succeeded || (error->status != SMSIM_OK && error->cause[0] && error->remedy[0]),
                 "a failure has a status, a cause and a remedy");
}

SmsimOptions fuzz_options(size_t choice)
{
    static const char *const gpus[] = {"h100", "gtx480", "h100", "k40", "orin-nano-4gb", "gtx980", "v100"};
    static SmsimConfig *configs[COUNT_OF(gpus)];
    size_t index = choice % COUNT_OF(gpus);
    SmsimError error;
    if (!configs[index]) {
        configs[index] = smsim_config_load(gpus[index], &error);
        fuzz_require(configs[index] && smsim_config_set(configs[index], "gpu.sms", "2", &error) &&
                         smsim_config_set(configs[index], "gpu.gpcs", "1", &error) &&
                         smsim_config_set(configs[index], "gpu.launch_cycles", "0", &error) &&
                         smsim_config_set(configs[index], "l2.size_kib", "256", &error),
                     "the small GPU is valid");
    }
    return (SmsimOptions){
        .config = configs[index], .max_cycles = CYCLE_LIMIT, .unknown_opcodes_as_alu = choice % 4 != 0};
}

void fuzz_replay(const char *path, SmsimOptions options)
{
    SmsimError error = {0};
    InputKind kind = INPUT_FOLDER;
    if (input_kind_detect(path, &kind, &error) &&
        (kind == INPUT_CUBIN || kind == INPUT_CUDA_SOURCE || kind == INPUT_PROGRAM))
        return;
    SmsimResult *result = smsim_run(path, &options, &error);
    fuzz_check_outcome(result && error.status == SMSIM_OK, &error);
    if (!result)
        return;
    free(smsim_result_summary(result));
    char *text = smsim_result_json(result);
    json_t *document = text ? json_loads(text, 0, NULL) : NULL;
    fuzz_require(json_is_array(json_object_get(document, "kernels")), "the result is JSON with kernels");
    json_decref(document);
    free(text);
    smsim_result_free(result);
}
