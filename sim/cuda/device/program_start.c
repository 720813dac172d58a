#include "sim/cuda/device/program_start.h"

#include "base/alloc.h"
#include "base/installation.h"
#include "base/text.h"
#include "isa/cubin/toolkit.h"
#include "sim/cuda/device/linkage.h"
#include "sim/cuda/loader/loader.h"
#include "sim/cuda/protocol.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A list of parts with colons between, as the loader and the sanitizers read them. */
static char *joined_variable(const char *name, const char *first, const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    return text_format("%s=%s%s%s", name, first, first[0] && second[0] ? ":" : "", second);
}

static bool sets_same_variable(const char *one, const char *other)
{
    return strncmp(one, other, strcspn(one, "=") + 1) == 0;
}

/* The user's LD_PRELOAD stays first, as a sanitizer's library requires. AddressSanitizer also refuses to
 * start behind a preloaded library unless verify_asan_link_order is off. That is safe here, as the driver
 * does not replace the allocator. */
static char **environment_for(const char *socket_name, const char *runtime, const SmsimOptions *options)
{
    char *driver = text_format("%s/" DRIVER_FILE, runtime),
         *auditor = text_format("%s/" AUDITOR_FILE, runtime), *toolkits = toolkit_library_path(),
         *python = text_format("%s/" PYTHON_FOLDER, runtime);
    char *added[] = {
        text_format(SOCKET_VARIABLE "=%s", socket_name),
        text_format(TOOLKIT_VARIABLE "=%s", toolkits),
        text_format("NVTX_INJECTION64_PATH=%s/" NVTX_FILE, runtime),
        joined_variable("LD_LIBRARY_PATH", runtime, getenv("LD_LIBRARY_PATH")),
        joined_variable("LD_PRELOAD", getenv("LD_PRELOAD"), driver),
        joined_variable("LD_AUDIT", auditor, getenv("LD_AUDIT")),
        joined_variable("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS")),
        joined_variable("PYTHONPATH", python, getenv("PYTHONPATH")),
        /* --stop-after ends the program abruptly, which would lose the output in Python's own buffers. */
        joined_variable("PYTHONUNBUFFERED", options->stop_after ? "1" : getenv("PYTHONUNBUFFERED"), NULL),
    };
    free(python);
    free(toolkits);
    free(auditor);
    free(driver);
    size_t inherited = 0, count = COUNT_OF(added);
    while (environ[inherited])
        inherited++;
    char **variables = alloc_zeroed(inherited + count + 1, sizeof(char *));
    memcpy(variables, added, sizeof added);
    for (size_t i = 0; i < inherited; i++) {
        bool is_replaced = false;
        for (size_t j = 0; j < COUNT_OF(added); j++)
            is_replaced |= sets_same_variable(added[j], environ[i]);
        if (!is_replaced)
            variables[count++] = copy_string(environ[i]);
    }
    return variables;
}

/* For a repeated run: discards the output, and reads the input again from where it began. Reopening the input
 * gives this process its own file position. */
static void repeat_quietly(const ProgramStart *start)
{
    int input = open(start->input_offset < 0 ? "/dev/null" : "/proc/self/fd/0", O_RDONLY | O_CLOEXEC),
        nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    lseek(input, start->input_offset, SEEK_SET);
    dup2(input, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

/* Runs in the forked child. posix_spawn will not do, as it cannot have the program killed when smsim dies. If
 * execve fails, its errno is written to `report`. */
static _Noreturn void become_program(const ProgramStart *start, pid_t parent, const char **words,
                                     char **variables, const SmsimOptions *options, int report)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (options->program_output)
        dup2(options->program_output, STDERR_FILENO);
    if (start->is_repeat)
        repeat_quietly(start);
    else if (options->program_output_to_stderr || options->program_output)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (getppid() == parent)
        execve(words[0], (char *const *)words, variables);
    int failure = errno;
    _exit(write(report, &failure, sizeof failure) > 0 ? 1 : 2);
}

static int spawn(const ProgramStart *start, pid_t *process, const char *path, char **variables,
                 const SmsimOptions *options)
{
    const char *const *arguments = options->arguments;
    size_t count = 0;
    while (arguments && arguments[count])
        count++;
    const char **words = alloc_zeroed(count + 2, sizeof(char *));
    words[0] = path;
    for (size_t i = 0; i < count; i++)
        words[i + 1] = arguments[i];
    int report[2], failure = pipe2(report, O_CLOEXEC) == 0 ? 0 : errno;
    if (!failure) {
        pid_t parent = getpid();
        *process = fork();
        if (*process == 0)
            become_program(start, parent, words, variables, options, report[1]);
        failure = *process < 0 ? errno : 0;
        close(report[1]);
        while (!failure && read(report[0], &failure, sizeof failure) < 0 && errno == EINTR)
            continue;
        close(report[0]);
    }
    if (failure && *process > 0)
        waitpid(*process, NULL, 0);
    free(words);
    return failure;
}

char *program_runtime_folder(const SmsimOptions *options)
{
    return options->runtime_folder ? realpath(options->runtime_folder, NULL) : installation_runtime();
}

/* The dynamic loader splits its variables at blanks, colons and semicolons. A folder with one of those in its
 * path is opened, and named through /proc instead. */
static char *name_for_loader(ProgramStart *start, char *folder)
{
    if (!folder || !strpbrk(folder, " :;") || !(start->runtime = opendir(folder)))
        return folder;
    free(folder);
    return text_format("/proc/%d/fd/%d", getpid(), dirfd(start->runtime));
}

pid_t program_start(ProgramStart *start, const char *path, const char *socket_name,
                    const SmsimOptions *options, SmsimError *error)
{
    Linkage linkage;
    if (!linkage_check(path, &linkage, error))
        return 0;
    start->links_cuda = linkage.links_cuda;
    char *runtime = name_for_loader(start, program_runtime_folder(options));
    if (!runtime) {
        (void)run_failure(
            error, place_of("runtime"),
            "Install smsim again, and move only the whole installation. A build has them in `runtime`.",
            "cannot find the stand-ins for CUDA's runtime");
        return 0;
    }
    char **variables = environment_for(socket_name, runtime, options);
    pid_t process = 0;
    int failure = spawn(start, &process, path, variables, options);
    for (char **variable = variables; *variable; variable++)
        free(*variable);
    free(variables);
    free(runtime);
    if (failure)
        (void)bad_input(error, place_of(path),
                        "Check that it is a program for this machine, and is executable.",
                        "cannot run it: %s", strerror(failure));
    return failure ? 0 : process;
}

void program_start_free(ProgramStart *start)
{
    if (start->runtime)
        closedir(start->runtime);
    start->runtime = NULL;
}
