#include "base/process.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGES, OUTPUT, STREAMS, READ_BYTES = 64 * 1024, PATIENCE_MS = 100 };

typedef struct {
    bool (*must_stop)(void *context, const Bytes *messages);
    void *context;
} Stopper;

static int spawn(const char *const *words, const char *folder, int output, int messages, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (folder)
        posix_spawn_file_actions_addchdir_np(&actions, folder);
    int failure = posix_spawn(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Reads both pipes to their ends, and closes them. */
static void drain(struct pollfd pipes[STREAMS], Bytes *const contents[STREAMS], pid_t child, Stopper stopper)
{
    while (pipes[MESSAGES].fd >= 0 || pipes[OUTPUT].fd >= 0) {
        bool has_news = poll(pipes, STREAMS, stopper.must_stop ? PATIENCE_MS : -1) > 0;
        bool stops =
            !has_news && child && stopper.must_stop && stopper.must_stop(stopper.context, contents[MESSAGES]);
        if (stops)
            kill(child, SIGKILL);
        for (int i = 0; (has_news || stops) && i < STREAMS; i++) {
            if (pipes[i].fd < 0 || !(pipes[i].revents || stops))
                continue;
            ssize_t count = stops ? 0 : read(pipes[i].fd, bytes_room(contents[i], READ_BYTES), READ_BYTES);
            if (count > 0) {
                contents[i]->size += (size_t)count;
            } else {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
        }
    }
}

static bool run(const char *const *words, const char *folder, Bytes *output, Stopper stopper, char **messages)
{
    int ends[STREAMS][2] = {{-1, -1}, {-1, -1}};
    pid_t child = 0;
    int failure = pipe2(ends[MESSAGES], O_CLOEXEC) != 0 || pipe2(ends[OUTPUT], O_CLOEXEC) != 0
                      ? errno
                      : spawn(words, folder, ends[output ? OUTPUT : MESSAGES][1], ends[MESSAGES][1], &child);
    struct pollfd pipes[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        pipes[i] = (struct pollfd){.fd = ends[i][0], .events = POLLIN};
        if (ends[i][1] >= 0)
            close(ends[i][1]);
    }
    Bytes said = {0};
    drain(pipes, (Bytes *const[]){&said, output ? output : &said}, failure ? 0 : child, stopper);
    while (said.size && said.data[said.size - 1] == '\n')
        said.size--;
    bytes_add(&said, "", 1);
    *messages = failure ? text_format("cannot run %s: %s", words[0], strerror(failure))
                        : copy_string((const char *)said.data);
    free(said.data);
    int status = -1;
    if (!failure)
        waitpid(child, &status, 0);
    return status == 0;
}

bool process_run(const char *const *words, const char *folder, Bytes *output, char **messages)
{
    return run(words, folder, output, (Stopper){0}, messages);
}

bool process_run_until(const char *const *words, bool (*must_stop)(void *context, const Bytes *messages),
                       void *context, char **messages)
{
    return run(words, NULL, NULL, (Stopper){must_stop, context}, messages);
}

int process_exit_code(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

char *process_find_in_path(const char *name, size_t skipped)
{
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        size_t length = strcspn(folder, ":");
        char *path = text_format("%.*s/%s", (int)length, folder, name);
        if (access(path, X_OK) == 0 && !path_is_folder(path) && skipped-- == 0)
            return path;
        free(path);
        folder += length + (folder[length] == ':');
    }
    return NULL;
}
