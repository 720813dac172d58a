#include "base/workers.h"

#include "base/alloc.h"
#include "base/numeric.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 100 };

typedef struct {
    pid_t process; /* 0 while idle */
    size_t job;
    Text answer;
} Worker;

/* Only some Slurm clusters bind a job to the cores that it was given. */
uint32_t workers_available(void)
{
    cpu_set_t cores;
    uint32_t usable = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
    const char *from_slurm = getenv("SLURM_CPUS_ON_NODE");
    uint64_t given = from_slurm ? strtoull(from_slurm, NULL, 10) : 0;
    return given ? (uint32_t)min_u64(given, usable) : usable;
}

static _Noreturn void work_and_answer(const Jobs *jobs, size_t job, int pipe_end)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const char *answer = jobs->work(jobs->context, job);
    FILE *stream = fdopen(pipe_end, "w");
    _exit(!stream || fputs(answer, stream) == EOF || fclose(stream) != 0);
}

static bool start(const Jobs *jobs, size_t job, Worker *worker, struct pollfd *watch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    fflush(NULL);
    pid_t process = fork();
    if (process == 0)
        work_and_answer(jobs, job, ends[1]);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return false;
    }
    *worker = (Worker){.process = process, .job = job};
    watch->fd = ends[0];
    return true;
}

/* Returns NULL if the process failed. */
static char *finish(Worker *worker, struct pollfd *watch)
{
    int status = 1;
    close(watch->fd);
    watch->fd = -1;
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
        continue;
    worker->process = 0;
    char *answer = text_take(&worker->answer);
    if (status == 0)
        return answer;
    free(answer);
    return NULL;
}

/* Returns whether more may come. */
static bool listen_to(Worker *worker, const struct pollfd *watch)
{
    char part[1 << 14];
    ssize_t size = read(watch->fd, part, sizeof part);
    if (size > 0)
        text_append(&worker->answer, "%.*s", (int)size, part);
    return size > 0 || (size < 0 && errno == EINTR);
}

void workers_run(const Jobs *jobs)
{
    workers_run_while(jobs, NULL);
}

void workers_run_while(const Jobs *jobs, bool (*wants_more)(void *context))
{
    size_t count = min_u64(jobs->workers ? jobs->workers : workers_available(), jobs->count);
    Worker *workers = alloc_zeroed(count + 1, sizeof *workers);
    struct pollfd *watches = alloc_zeroed(count + 1, sizeof *watches);
    for (size_t i = 0; i < count; i++)
        watches[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    bool goes_on = true;
    for (size_t next = 0, running = 0; goes_on && (next < jobs->count || running);) {
        for (size_t i = 0; goes_on && i < count && next < jobs->count; i++) {
            if (workers[i].process)
                continue;
            if (start(jobs, next, &workers[i], &watches[i]))
                running++;
            else
                goes_on = jobs->take(jobs->context, next, NULL);
            next++;
        }
        bool has_news = running && poll(watches, count, PATIENCE_MS) > 0;
        goes_on = goes_on && (!wants_more || wants_more(jobs->context));
        for (size_t i = 0; has_news && goes_on && i < count; i++) {
            if (!watches[i].revents || listen_to(&workers[i], &watches[i]))
                continue;
            char *answer = finish(&workers[i], &watches[i]);
            running--;
            goes_on = jobs->take(jobs->context, workers[i].job, answer);
            free(answer);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (workers[i].process && kill(workers[i].process, SIGKILL) == 0)
            free(finish(&workers[i], &watches[i]));
    }
    free(watches);
    free(workers);
}
