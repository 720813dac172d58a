#include "isa/cubin/toolkit.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/installation.h"
#include "base/process.h"
#include "base/text.h"

#include <glob.h>
#include <lzma.h>
#include <unistd.h>

enum { MAX_TOOLS = 16, MAX_WORDS = 32, OLDEST_SM_IN_RELEASE_12 = 50, OLDEST_SM_IN_RELEASE_13 = 75 };

#define TOOLKIT_12                                                                                           \
    "NVIDIA's CUDA 12 toolkit. Its tools alone will do: run `micromamba create -p FOLDER -c conda-forge "    \
    "cuda-version=12.9 cuda-nvcc-tools cuda-nvcc-impl cuda-nvdisasm cuda-cudart-dev "                        \
    "cuda-cudart-static cuda-cccl cuda-profiler-api cuda-nvtx-dev` and set SMSIM_CUDA=FOLDER."

#define TOOLKIT_11 "NVIDIA's CUDA 11 toolkit and set SMSIM_CUDA_11 to its folder."

typedef struct {
    char *paths[MAX_TOOLS];
    size_t count;
} Tools;

static void add_tool(Tools *tools, char *path)
{
    char *real = path && access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
    free(path);
    bool wanted = real && tools->count < MAX_TOOLS;
    for (size_t i = 0; wanted && i < tools->count; i++)
        wanted = strcmp(tools->paths[i], real) != 0;
    if (wanted)
        tools->paths[tools->count++] = real;
    else
        free(real);
}

static void add_from_toolkit(Tools *tools, const char *root, const char *name)
{
    if (root && root[0])
        add_tool(tools, text_format("%s/bin/%s", root, name));
}

static bool needs_release_11(uint32_t sm_version)
{
    return sm_version && sm_version < OLDEST_SM_IN_RELEASE_12;
}

static Tools find_tools(const char *name, uint32_t sm_version)
{
    Tools tools = {0};
    const char *chosen = getenv(needs_release_11(sm_version) ? "SMSIM_CUDA_11" : "SMSIM_CUDA");
    add_from_toolkit(&tools, chosen, name);
    if (chosen && chosen[0])
        return tools;
    add_from_toolkit(&tools, getenv("CUDA_HOME"), name);
    add_from_toolkit(&tools, getenv("CUDA_PATH"), name);
    char *in_path = NULL;
    for (size_t i = 0; (in_path = process_find_in_path(name, i)); i++)
        add_tool(&tools, in_path);
    char *own = checkout_file(needs_release_11(sm_version) ? ".cuda-11" : ".cuda");
    add_from_toolkit(&tools, own, name);
    free(own);
    glob_t installed = {0};
    if (glob("/usr/local/cuda*", 0, NULL, &installed) == 0) {
        for (size_t i = 0; i < installed.gl_pathc; i++)
            add_from_toolkit(&tools, installed.gl_pathv[i], name);
    }
    globfree(&installed);
    return tools;
}

static void ask_version(const char *path, char **text)
{
    process_run((const char *const[]){path, "--version", NULL}, NULL, NULL, text);
}

/* 0 if the tool is too old, or does not know the generation. */
static uint32_t usable_release(const char *path, uint32_t sm_version)
{
    char *text = NULL;
    ask_version(path, &text);
    const char *found = strstr(text, "release ");
    uint32_t release = found ? (uint32_t)strtoul(found + strlen("release "), NULL, 10) : 0;
    free(text);
    bool dropped = release >= 13 && sm_version && sm_version < OLDEST_SM_IN_RELEASE_13;
    return (needs_release_11(sm_version) ? release != 11 : release < 12 || dropped) ? 0 : release;
}

static bool try_tool(const ToolJob *job, const char *path, SmsimError *failure)
{
    const char *words[MAX_WORDS] = {path};
    for (size_t i = 0; job->arguments[i] && i + 2 < MAX_WORDS; i++)
        words[i + 1] = job->arguments[i];
    char *messages = NULL;
    if (job->output)
        job->output->size = 0;
    bool done = process_run(words, job->folder, job->output, &messages);
    /* Keep the first tool's failure, unless it only said that the PTX is too new for it. A newer tool's
     * complaint is then more useful. */
    bool is_kept = done || failure->status == SMSIM_OK || strstr(failure->cause, TOOL_TOO_OLD_FOR_PTX);
    if (!done && is_kept)
        error_set(failure, SMSIM_BAD_INPUT, place_of(job->input), job->remedy, "%s failed:\n%s", path,
                  messages);
    if (job->messages && is_kept) {
        free(*job->messages);
        *job->messages = copy_string(messages);
    }
    free(messages);
    return done;
}

static void report_missing_tool(const ToolJob *job, SmsimError *error)
{
    bool is_kepler = needs_release_11(job->sm_version);
    const char *release = is_kepler ? "11, which Kepler's code needs"
                          : job->sm_version && job->sm_version < OLDEST_SM_IN_RELEASE_13
                              ? "12, which this GPU's code needs"
                              : "12 or 13";
    const char *toolkit = is_kepler ? TOOLKIT_11 : TOOLKIT_12;
    char *checkout = checkout_file(".");
    char *remedy = checkout ? text_format("Run `make cuda` in %s, or install %s", checkout, toolkit)
                            : text_format("Install %s", toolkit);
    error_set(error, SMSIM_BAD_INPUT, place_of(job->input), remedy, "cannot find %s of CUDA %s", job->tool,
              release);
    free(remedy);
    free(checkout);
}

bool toolkit_run(const ToolJob *job, SmsimError *error)
{
    Tools tools = find_tools(job->tool, job->sm_version);
    SmsimError failure = {0};
    bool done = false;
    for (size_t turn = 0; turn < 2 * tools.count && !done && !(failure.status && job->only_first); turn++) {
        const char *path = tools.paths[turn < tools.count ? turn : turn - tools.count];
        uint32_t release = usable_release(path, job->sm_version);
        bool preferred = !job->preferred_release || release == job->preferred_release;
        done = release && preferred == (turn < tools.count) && try_tool(job, path, &failure);
    }
    for (size_t i = 0; i < tools.count; i++)
        free(tools.paths[i]);
    if (done)
        return true;
    if (failure.status)
        *error = failure;
    else
        report_missing_tool(job, error);
    return false;
}

uint32_t toolkit_fingerprint(const char *tool, uint32_t sm_version)
{
    Tools tools = find_tools(tool, sm_version);
    uint32_t checksum = 0;
    for (size_t i = 0; i < tools.count; i++) {
        char *text = NULL;
        ask_version(tools.paths[i], &text);
        checksum = lzma_crc32((const uint8_t *)text, strlen(text), checksum);
        free(text);
        free(tools.paths[i]);
    }
    return checksum;
}

char *toolkit_library_path(void)
{
    static const char *const from_tools[] = {"../lib64", "../lib", "../nvvm/lib64"};
    Tools tools = find_tools("nvcc", 0);
    Text path = {0};
    for (size_t i = 0; i < tools.count; i++) {
        for (size_t j = 0; j < COUNT_OF(from_tools); j++) {
            char *folder = path_beside(tools.paths[i], from_tools[j]);
            if (path_is_folder(folder))
                text_append(&path, "%s%s", path.length ? ":" : "", folder);
            free(folder);
        }
        free(tools.paths[i]);
    }
    return text_take(&path);
}
