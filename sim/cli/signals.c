#include "sim/cli/signals.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* timeout(1) and others send one signal twice at once. */
enum { SECOND_INTERRUPT_MS = 300 };

static atomic_llong first_signal_ms;

static void note_signal(int number)
{
    long long now_ms = (long long)(wall_seconds() * 1000) + 1;
    if (!first_signal_ms) {
        first_signal_ms = now_ms;
    } else if (number == SIGINT && now_ms - first_signal_ms > SECOND_INTERRUPT_MS) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

static void do_nothing(int number)
{
    (void)number;
}

/* Programs that smsim starts would inherit SIG_IGN, but do not inherit a handler. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction earlier;
    if (sigaction(number, NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

void signals_init(void)
{
    handle(SIGXFSZ, do_nothing);
}

void signals_catch(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,    SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE,
                                SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGIO,   SIGPWR};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        handle(fatal[i], note_signal);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        handle(number, note_signal);
    /* Orphans among the descendants become smsim's own children. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool signals_ask_to_stop(void)
{
    return first_signal_ms != 0;
}

/* Returns whether there were any. */
static bool end_children(void)
{
    char *path = text_format("/proc/self/task/%d/children", getpid()), *line = NULL;
    FILE *list = fopen(path, "re");
    size_t size = 0;
    bool has_children = list && getline(&line, &size, list) > 0;
    char *rest = line;
    for (pid_t child; has_children && (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        has_children = kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child;
    if (list)
        fclose(list);
    free(line);
    free(path);
    return has_children;
}

void signals_end_descendants(void)
{
    while (signals_ask_to_stop() && end_children())
        continue;
}
