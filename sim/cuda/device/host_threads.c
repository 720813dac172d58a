#include "sim/cuda/device/host_threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PAYLOAD_BYTES (1ULL << 32)

static int64_t read_ns(clockid_t id)
{
    struct timespec now = {0};
    clock_gettime(id, &now);
    return timespec_ns(now);
}

int64_t real_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

bool host_threads_init(HostThreads *threads, Child *child, SmsimError *error)
{
    int file = child->files.clock = memfd_create("smsim-clock", MFD_CLOEXEC);
    void *clock = ftruncate(file, sizeof(HostClock)) == 0
                      ? mmap(NULL, sizeof(HostClock), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    if (clock == MAP_FAILED)
        return run_failure(error, place_of(NULL), "Check the limits that `ulimit -a` shows.",
                           "cannot share a clock with the program: %s", strerror(errno));
    threads->clock = clock;
    threads->clock->origin_ns = real_ns();
    return true;
}

void host_threads_hold_clock(HostThreads *threads, bool holds)
{
    if (holds != threads->holds_clock)
        host_clock_hold(threads->clock, holds ? 1 : -1, real_ns());
    threads->holds_clock = holds;
}

int64_t host_threads_clock_ns(const HostThreads *threads)
{
    return host_clock_read(threads->clock, real_ns());
}

static void remove_thread(HostThreads *threads, size_t index)
{
    HostThread *thread = threads->all[index];
    threads->all[index] = threads->all[--threads->count];
    close(thread->socket);
    if (threads->current == thread)
        threads->current = NULL;
    free(thread->after.data);
    free(thread->payload.data);
    free(thread->range.data);
    free(thread->reply_payload.data);
    free(thread);
}

void host_threads_drop(HostThreads *threads)
{
    while (threads->count)
        remove_thread(threads, threads->count - 1);
}

void host_threads_free(HostThreads *threads, const Child *child)
{
    host_threads_drop(threads);
    if (threads->clock)
        munmap(threads->clock, sizeof(HostClock));
    if (child->files.clock >= 0)
        close(child->files.clock);
    free(threads->all);
    free(threads->sockets);
}

static bool receive_into(int socket, Bytes *bytes, uint64_t size)
{
    bytes->size = 0;
    if (size > MAX_PAYLOAD_BYTES || !receive_all(socket, bytes_room(bytes, size + 1), size))
        return false;
    bytes->size = size;
    bytes->data[size] = '\0';
    return true;
}

static bool read_request(HostThreads *threads, HostThread *thread)
{
    RuntimeRequest *request = &thread->request;
    if (thread->state != THREAD_RUNS || !receive_all(thread->socket, request, sizeof *request) ||
        request->kind >= REQUEST_KINDS ||
        !receive_into(thread->socket, &thread->after, request->order.after_count * sizeof(After)) ||
        !receive_into(thread->socket, &thread->payload, request->payload_bytes) ||
        request->range_bytes >= MAX_RANGE_BYTES ||
        !receive_into(thread->socket, &thread->range, request->range_bytes))
        return false;
    request->order.after = (const After *)thread->after.data;
    thread->state = THREAD_ASKS;
    host_threads_hold_clock(threads, true);
    host_clock_hold(threads->clock, -1, real_ns());
    return true;
}

/* A process that has the device to itself gets a fresh clock, which starts at the real time. */
static void accept_connection(HostThreads *threads, Child *child)
{
    if (!child->peer_count) {
        threads->holds_clock = false;
        *threads->clock = (HostClock){.origin_ns = threads->clock->origin_ns};
    }
    uint32_t peer = 0;
    int socket = child_accept(child, &peer);
    if (socket < 0)
        return;
    threads->all = alloc_reserve(threads->all, &threads->capacity, threads->count + 1, sizeof(HostThread *));
    HostThread *thread = threads->all[threads->count++] = alloc_uninitialised(1, sizeof *thread);
    *thread =
        (HostThread){.socket = socket, .peer = peer, .polling_since = UINT64_MAX, .was_passed_over = true};
}

static void drop_peer(HostThreads *threads, Child *child, size_t peer_index)
{
    for (size_t i = threads->count; i--;) {
        if (threads->all[i]->peer == child->peers[peer_index].number)
            remove_thread(threads, i);
    }
    child_hang_up(child, peer_index);
}

bool host_threads_gather(HostThreads *threads, Child *child, int64_t timeout_ns)
{
    size_t count = 1 + child->peer_count + threads->count;
    threads->sockets =
        alloc_reserve(threads->sockets, &threads->socket_capacity, count, sizeof(struct pollfd));
    struct pollfd *listener = threads->sockets, *of_peers = listener + 1,
                  *of_threads = of_peers + child->peer_count;
    *listener = (struct pollfd){.fd = child->listener, .events = POLLIN};
    for (size_t i = 0; i < child->peer_count; i++)
        of_peers[i] = (struct pollfd){.fd = child->peers[i].connection, .events = POLLIN};
    for (size_t i = 0; i < threads->count; i++)
        of_threads[i] = (struct pollfd){.fd = threads->all[i]->socket, .events = POLLIN};
    struct timespec timeout = ns_timespec(timeout_ns);
    if (ppoll(threads->sockets, count, &timeout, NULL) <= 0)
        return false;
    for (size_t i = 0; i < child->peer_count; i++) {
        if (of_peers[i].revents) {
            drop_peer(threads, child, i);
            return true;
        }
    }
    for (size_t i = threads->count; i--;) {
        if (of_threads[i].revents && !read_request(threads, threads->all[i]))
            remove_thread(threads, i);
    }
    if (listener->revents)
        accept_connection(threads, child);
    return true;
}

void host_threads_reply(HostThreads *threads, HostThread *thread, struct iovec output, struct iovec errors)
{
    RuntimeReply *reply = &thread->reply;
    reply->payload_bytes = thread->reply_payload.size;
    reply->output_bytes = output.iov_len;
    reply->error_bytes = errors.iov_len;
    struct iovec parts[] = {
        {reply, sizeof *reply}, {thread->reply_payload.data, reply->payload_bytes}, output, errors};
    host_clock_hold(threads->clock, 1, real_ns());
    /* If the thread has gone, the next read finds that out. */
    (void)send_parts(thread->socket, parts, COUNT_OF(parts));
    thread->state = THREAD_RUNS;
    threads->current = thread;
}

typedef struct {
    char text[64];
} ShortPath;

static ShortPath tasks_folder(const Peer *peer)
{
    ShortPath path;
    snprintf(path.text, sizeof path.text, "/proc/%d/task", peer->id);
    return path;
}

/* The link count of /proc/PID/task is the number of threads plus two. */
static size_t count_tasks(const Peer *peer)
{
    struct stat tasks;
    return stat(tasks_folder(peer).text, &tasks) == 0 && tasks.st_nlink > 2 ? tasks.st_nlink - 2 : 0;
}

bool host_threads_all_wait(const HostThreads *threads, const Child *child)
{
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->all[i]->state == THREAD_RUNS)
            return false;
    }
    size_t tasks = 0;
    for (size_t i = 0; i < child->peer_count; i++)
        tasks += count_tasks(&child->peers[i]);
    return tasks <= threads->count;
}

int64_t host_threads_cpu_ns(const Child *child)
{
    int64_t ns = 0;
    for (size_t i = 0; i < child->peer_count; i++) {
        clockid_t id = 0;
        ns += clock_getcpuclockid(child->peers[i].id, &id) == 0 ? read_ns(id) : 0;
    }
    return ns;
}

/* Reads /proc/PID/task/ID/stat, where the state follows the thread's name in parentheses. State D, a short
 * wait for a disk or a page, counts as running. */
static bool task_runs(DIR *tasks, long id)
{
    ShortPath path;
    char line[128];
    snprintf(path.text, sizeof path.text, "%ld/stat", id);
    int file = openat(dirfd(tasks), path.text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, line, sizeof line - 1);
    close(file);
    line[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(line, ')');
    return name_end && name_end[1] && (name_end[2] == 'R' || name_end[2] == 'D');
}

static bool is_waiting_for_smsim(const HostThreads *threads, long id)
{
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->all[i]->state != THREAD_RUNS && threads->all[i]->request.thread == id)
            return true;
    }
    return false;
}

static bool is_quiet(const HostThreads *threads, const Peer *peer)
{
    DIR *tasks = opendir(tasks_folder(peer).text);
    bool none_runs = true;
    for (const struct dirent *task = NULL; tasks && none_runs && (task = readdir(tasks));) {
        long id = strtol(task->d_name, NULL, 10);
        none_runs = !id || is_waiting_for_smsim(threads, id) || !task_runs(tasks, id);
    }
    if (tasks)
        closedir(tasks);
    return none_runs;
}

/* The scan is not atomic: a thread could wake another that was already checked, and then block before it is
 * checked itself. That would use CPU time, so the CPU time must not change during the scan. */
bool host_threads_rest_are_blocked(const HostThreads *threads, const Child *child)
{
    int64_t cpu_ns = host_threads_cpu_ns(child);
    for (size_t i = 0; i < child->peer_count; i++) {
        if (!is_quiet(threads, &child->peers[i]))
            return false;
    }
    return host_threads_cpu_ns(child) == cpu_ns;
}
