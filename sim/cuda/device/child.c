#include "sim/cuda/device/child.h"

#include "base/alloc.h"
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
    child->listener = -1;
    char *socket_name = listen_for_program(child);
    if (!socket_name)
        return run_failure(error, place_of(path), "Check the limit on open files, `ulimit -n`.",
                           "cannot open a socket for it: %s", strerror(errno));
    child->process = program_start(&child->start, path, socket_name, options, error);
    free(socket_name);
    return child->process != 0;
}

void child_hang_up(Child *child, size_t peer_index)
{
    close(child->peers[peer_index].connection);
    child->peers[peer_index] = child->peers[--child->peer_count];
}

bool child_has_peer(const Child *child, uint32_t number)
{
    for (size_t i = 0; i < child->peer_count; i++) {
        if (child->peers[i].number == number)
            return true;
    }
    return false;
}

static void greet(Child *child, int connection, bool sends_files)
{
    GreetingMessage message;
    greeting_message_init(&message, &child->greeting);
    struct cmsghdr *control = (struct cmsghdr *)message.control;
    *control = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof child->files), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(control), &child->files, sizeof child->files);
    if (!sends_files)
        message.header.msg_controllen = 0;
    child->ever_connected = true;
    sendmsg(connection, &message.header, MSG_NOSIGNAL);
}

static uint32_t peer_with_id(const Child *child, pid_t id)
{
    for (size_t i = 0; i < child->peer_count; i++) {
        if (child->peers[i].id == id)
            return child->peers[i].number;
    }
    return 0;
}

/* The device serves only this user's processes. */
int child_accept(Child *child, uint32_t *peer)
{
    int connection = accept4(child->listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred caller;
    socklen_t size = sizeof caller;
    uint8_t purpose = PURPOSE_ASK;
    if (connection < 0)
        return -1;
    bool is_heard = getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &caller, &size) == 0 &&
                    caller.uid == geteuid() && receive_all(connection, &purpose, sizeof purpose);
    if (is_heard && purpose == PURPOSE_THREAD && (*peer = peer_with_id(child, caller.pid)))
        return connection;
    if (is_heard && purpose != PURPOSE_THREAD)
        greet(child, connection, purpose == PURPOSE_JOIN);
    if (is_heard && purpose == PURPOSE_JOIN) {
        child->peers =
            alloc_reserve(child->peers, &child->peer_capacity, child->peer_count + 1, sizeof(Peer));
        child->peers[child->peer_count++] = (Peer){++child->peers_so_far, caller.pid, connection};
    } else {
        close(connection);
    }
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
    while (child->peer_count)
        child_hang_up(child, 0);
    free(child->peers);
    child->peers = NULL;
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
