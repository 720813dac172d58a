#include "sim/cuda/device/compile.h"

#include "base/files.h"
#include "base/numeric.h"
#include "base/text.h"
#include "isa/cubin/nvcc.h"
#include "isa/cubin/toolkit.h"
#include "isa/sass/opcodes.h"
#include "sim/cuda/device/program_start.h"
#include "sim/cuda/device/usual_libraries.h"

static bool is_plain(const char *path)
{
    return path && path[0] != '-' && !strpbrk(path, READ_BY_A_SHELL "',;");
}

/* nvcc passes both the given name and the real path to a shell. So a file with unusual characters in either
 * is compiled through a wrapper that includes it. */
static char *name_for_nvcc(const char *source, const char *folder, SmsimError *error)
{
    char *real = realpath(source, NULL);
    if (is_plain(source) && is_plain(real) && ends_with(source, ".cu")) {
        free(real);
        return copy_string(source);
    }
    char *wrapper = text_format("%s/main.cu", folder);
    char *text = text_format("#include \"%s\"\n", real ? real : source);
    bool written = strpbrk(real ? real : source, "\"\\\n")
                       ? bad_input(error, place_of(source), "Rename or move the file.",
                                   "nvcc cannot take a path with a double quote, a backslash or a line break")
                       : file_write_whole(wrapper, text, strlen(text), error);
    free(text);
    free(real);
    if (written)
        return wrapper;
    free(wrapper);
    return NULL;
}

static uint32_t nvcc_release(uint32_t sm_version)
{
    Bytes output = {0};
    SmsimError later; /* ignored: compiling will report the same error */
    toolkit_run(&(ToolJob){"nvcc", (const char *const[]){"--version", NULL}, .output = &output,
                           .sm_version = sm_version, .only_first = true, .remedy = ""},
                &later);
    bool is_12 = output.size && memmem(output.data, output.size, "release 12", strlen("release 12"));
    free(output.data);
    return is_12 ? 12 : 13;
}

static bool run_nvcc(const char *source, const char *name, uint32_t sm_version, const char *folder,
                     const char *program, SmsimError *error)
{
    char *target = nvcc_target(sm_version);
    const char *words[] = {target,
                           "-O2",
                           "-lineinfo",
                           "-cudart=shared",
                           "--extended-lambda",
                           "-Wno-deprecated-gpu-targets",
                           "-o",
                           program,
                           name,
                           "-isystem",
                           folder,
                           "-L",
                           folder,
                           ("-l" USUAL_LIBRARIES),
                           "-Xlinker=--allow-shlib-undefined",
                           NULL,
                           NULL};
    ToolJob job = {.tool = "nvcc",
                   .arguments = words,
                   .sm_version = max_u32(sm_version, SASS_MAXWELL),
                   .only_first = true,
                   .input = source,
                   .remedy = "Correct it; it needs a main(). More flags for nvcc go in NVCC_APPEND_FLAGS."};
    SmsimError failure;
    bool built = toolkit_run(&job, &failure);
    /* Kernels that launch kernels need -rdc=true. It changes the generated code, so it is added only after a
     * build without it has failed. */
    if (!built && (strstr(failure.cause, "separate compilation") ||
                   strstr(failure.cause, "Unresolved extern function"))) {
        words[COUNT_OF(words) - 2] = "-rdc=true";
        built = toolkit_run(&job, &failure);
    }
    if (!built)
        *error = failure;
    free(target);
    return built;
}

char *compile_source(const char *source, uint32_t sm_version, const char *folder, const SmsimOptions *options,
                     SmsimError *error)
{
    char *name = nvcc_check_folder(folder, error) ? name_for_nvcc(source, folder, error) : NULL;
    char *program = text_format("%s/program", folder), *runtime = program_runtime_folder(options);
    bool built =
        name &&
        usual_libraries_offer(folder, runtime, nvcc_release(max_u32(sm_version, SASS_MAXWELL)), error) &&
        run_nvcc(source, name, sm_version, folder, program, error);
    free(runtime);
    free(name);
    if (built)
        return program;
    free(program);
    return NULL;
}
