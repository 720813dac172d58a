#include "sim/cuda/device/child.h"

#include "base/process.h"
#include "base/text.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_POLL_MS = 2 };

/* Returns the socket's name. Binding without a name makes Linux choose a free abstract one. */
static char *listen_for_program(Child *child)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    child->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(child->listener, (struct sockaddr *)&address, sizeof address.sun_family) != 0 ||
        listen(child->listener, SOMAXCONN) != 0 ||
        getsockname(child->listener, (struct sockaddr *)&address, &size) != 0)
        return NULL;
    return copy_span(address.sun_path + 1, size - sizeof address.sun_family - 1);
}

bool child_start(Child *child, const char *path, const SmsimOptions *options, SmsimError *error)
{
    child->listener = child->connection = -1;
    char *socket_name = listen_for_program(child);
    if (!socket_name)
        return run_failure(error, place_of(path), "Check the limit on open files, `ulimit -n`.",
                           "cannot open a socket for it: %s", strerror(errno));
    child->process = program_start(&child->start, path, socket_name, options, error);
    free(socket_name);
    return child->process != 0;
}

void child_hang_up(Child *child)
{
    if (child->connection >= 0)
        close(child->connection);
    child->connection = -1;
}

static void greet(Child *child, int connection, pid_t peer)
{
    GreetingMessage message;
    greeting_message_init(&message, &child->greeting);
    struct cmsghdr *control = (struct cmsghdr *)message.control;
    *control = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof child->files), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(control), &child->files, sizeof child->files);
    child->connection = connection;
    child->peer = peer;
    child->ever_connected = true;
    sendmsg(connection, &message.header, MSG_NOSIGNAL);
}

/* The device serves one process at a time, and only this user's. */
int child_accept(Child *child)
{
    int connection = accept4(child->listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (connection < 0)
        return -1;
    bool is_this_users =
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
    if (is_this_users && child->connection < 0)
        greet(child, connection, peer.pid);
    else if (is_this_users && peer.pid == child->peer)
        return connection;
    else
        close(connection);
    return -1;
}

static bool has_ended(Child *child, int flags)
{
    int status = 0;
    if (child->process && waitpid(child->process, &status, flags) != 0) {
        child->exit_code = process_exit_code(status);
        child->process = 0;
    }
    return !child->process;
}

bool child_has_ended(Child *child)
{
    return has_ended(child, WNOHANG);
}

void child_stop(Child *child)
{
    child_hang_up(child);
    for (int waited_ms = 0; waited_ms < 200 && !has_ended(child, WNOHANG); waited_ms += EXIT_POLL_MS)
        poll(NULL, 0, EXIT_POLL_MS);
    if (child->process)
        kill(child->process, SIGKILL);
    has_ended(child, 0);
    if (child->listener >= 0)
        close(child->listener);
    child->listener = -1;
    program_start_free(&child->start);
}
