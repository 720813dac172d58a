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

#define PROGRAM_PREFIX_VARIABLE "SMSIM_PROGRAM_PREFIX"

#define TOOLKIT_11 "NVIDIA's CUDA 11 toolkit and set SMSIM_CUDA_11 to its folder."

typedef struct {
    char *paths[MAX_TOOLS];
    size_t count;
} Tools;

/* A library need not be executable. */
static void add_tool(Tools *tools, char *path)
{
    char *real = path && access(path, strstr(path_base_name(path), ".so") ? R_OK : X_OK) == 0
                     ? realpath(path, NULL)
                     : NULL;
    free(path);
    bool wanted = real && tools->count < MAX_TOOLS;
    for (size_t i = 0; wanted && i < tools->count; i++)
        wanted = strcmp(tools->paths[i], real) != 0;
    if (wanted)
        tools->paths[tools->count++] = real;
    else
        free(real);
}

static void add_matches(Tools *tools, char *pattern)
{
    glob_t matches = {0};
    if (glob(pattern, GLOB_BRACE, NULL, &matches) == 0) {
        for (size_t i = 0; i < matches.gl_pathc; i++)
            add_tool(tools, copy_string(matches.gl_pathv[i]));
    }
    globfree(&matches);
    free(pattern);
}

static char *escaped_for_glob(const char *path)
{
    Text escaped = {0};
    for (; *path; path++)
        text_append(&escaped, "%s%c", strchr("\\*?[{}", *path) ? "\\" : "", *path);
    return text_take(&escaped);
}

/* A conda environment is laid out as a toolkit. In a virtual environment, NVIDIA's wheels and Triton's each
 * have folders of their own. `file` is a pattern, such as bin/ptxas. */
static void add_from_environment(Tools *tools, const char *root, const char *file)
{
    if (!root || !root[0])
        return;
    char *escaped = escaped_for_glob(root);
    add_matches(tools, text_format("%s/{.,lib/python3*/site-packages/{nvidia/*,triton/backends/nvidia}}/%s",
                                   escaped, file));
    free(escaped);
}

static bool needs_release_11(uint32_t sm_version)
{
    return sm_version && sm_version < OLDEST_SM_IN_RELEASE_12;
}

/* `file` is a pattern within a toolkit. `command` is also looked for in PATH, unless it is NULL. */
static Tools find_files(const char *file, const char *command, uint32_t sm_version)
{
    Tools tools = {0};
    const char *chosen = getenv(needs_release_11(sm_version) ? "SMSIM_CUDA_11" : "SMSIM_CUDA");
    add_from_environment(&tools, chosen, file);
    if (chosen && chosen[0])
        return tools;
    add_from_environment(&tools, getenv("CUDA_HOME"), file);
    add_from_environment(&tools, getenv("CUDA_PATH"), file);
    char *in_path = NULL;
    for (size_t i = 0; command && (in_path = process_find_in_path(command, i)); i++)
        add_tool(&tools, in_path);
    char *own = checkout_file(needs_release_11(sm_version) ? ".cuda-11" : ".cuda"),
         *python = installation_python();
    const char *const others[] = {own, getenv(PROGRAM_PREFIX_VARIABLE), getenv("VIRTUAL_ENV"),
                                  getenv("CONDA_PREFIX"), python};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        add_from_environment(&tools, others[i], file);
    free(python);
    free(own);
    add_matches(&tools, text_format("/usr/local/cuda*/%s", file));
    return tools;
}

static Tools find_tools(const char *name, uint32_t sm_version)
{
    char *file = text_format("bin/%s", name);
    Tools tools = find_files(file, name, sm_version);
    free(file);
    return tools;
}

/* Frees the others. */
static char *keep_one(const Tools *tools, size_t index)
{
    for (size_t i = 0; i < tools->count; i++) {
        if (i != index)
            free(tools->paths[i]);
    }
    return index < tools->count ? tools->paths[index] : NULL;
}

char *toolkit_find_library(const char *name, size_t skipped)
{
    char *file = text_format("lib{,64}/%s", name);
    Tools libraries = find_files(file, NULL, 0);
    free(file);
    return keep_one(&libraries, skipped);
}

char *toolkit_find_program(const char *name)
{
    char *in_path = process_find_in_path(name, 0);
    if (in_path)
        return in_path;
    Tools tools = find_tools(name, 0);
    return keep_one(&tools, 0);
}

void toolkit_look_beside(const char *program)
{
    char *path = strchr(program, '/') ? copy_string(program) : process_find_in_path(program, 0);
    char *above = path ? path_beside(path, "..") : NULL, *prefix = above ? realpath(above, NULL) : NULL;
    /* Only an installation's prefix is taken, so that no tool is run from whatever lies around a build
     * folder. */
    char *python = prefix ? text_format("%s/bin/python3", prefix) : NULL;
    if (python && path_exists(python))
        setenv(PROGRAM_PREFIX_VARIABLE, prefix, 1);
    free(python);
    free(prefix);
    free(above);
    free(path);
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
