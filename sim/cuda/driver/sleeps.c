/* Replaces the C library's sleeps and timed waits. The GPU runs while a thread sleeps. A deadline was
 * computed from the program's clocks, so it must be converted to the system's. */
#include "sim/cuda/driver/clocks.h"
#include "sim/cuda/driver/connection.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In nanoseconds, a longer time could overflow. */
#define MOST_SECONDS (INT64_MAX / NS_PER_SECOND / 2)

static bool is_ordinary(const struct timespec *time)
{
    return time && time->tv_sec >= 0 && time->tv_sec < MOST_SECONDS && time->tv_nsec >= 0 &&
           time->tv_nsec < NS_PER_SECOND;
}

static const struct timespec *on_system_clock(const struct timespec *deadline, struct timespec *room)
{
    if (!is_ordinary(deadline))
        return deadline;
    int64_t ns = timespec_ns(*deadline) + clocks_lag_ns();
    *room = ns_timespec(ns > 0 ? ns : 0);
    return room;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names */

/* A sleep is in simulated time for as long as the GPU has work, and in real time for the rest. */
int clock_nanosleep(clockid_t id, int flags, const struct timespec *time, struct timespec *left)
{
    int (*sleep_really)(clockid_t, int, const struct timespec *, struct timespec *) = NULL;
    NEXT_FUNCTION(sleep_really, "clock_nanosleep");
    int64_t now = 0;
    if (!is_ordinary(time) || !clocks_read(id, &now))
        return sleep_really(id, flags, time, left);
    bool is_deadline = flags & TIMER_ABSTIME;
    int64_t ns = timespec_ns(*time) - (is_deadline ? now : 0);
    ns -= connection_sleep(ns > 0 ? ns : 0);
    struct timespec rest = ns_timespec(ns);
    return ns > 0 ? sleep_really(id, 0, &rest, is_deadline ? NULL : left) : 0;
}

int nanosleep(const struct timespec *time, struct timespec *left)
{
    int failure = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
    errno = failure ? failure : errno;
    return failure ? -1 : 0;
}

int usleep(useconds_t microseconds)
{
    struct timespec time = ns_timespec(microseconds * 1000LL);
    return nanosleep(&time, NULL);
}

unsigned sleep(unsigned seconds)
{
    struct timespec time = {seconds, 0};
    return nanosleep(&time, &time) ? (unsigned)time.tv_sec : 0;
}

int sched_yield(void)
{
    connection_note_idling();
    return (int)syscall(SYS_sched_yield);
}

#define WITH_DEADLINE(name, parameters, ...)                                                                 \
    int name parameters                                                                                      \
    {                                                                                                        \
        __typeof__(name) *wait_really = NULL;                                                                \
        NEXT_FUNCTION(wait_really, #name);                                                                   \
        return wait_really(__VA_ARGS__, on_system_clock(deadline, &(struct timespec){0}));                   \
    }

/* clang-format off */
WITH_DEADLINE(pthread_cond_clockwait,
              (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t id, const struct timespec *deadline),
              condition, mutex, id)
WITH_DEADLINE(pthread_mutex_timedlock, (pthread_mutex_t *mutex, const struct timespec *deadline), mutex)
WITH_DEADLINE(pthread_mutex_clocklock, (pthread_mutex_t *mutex, clockid_t id, const struct timespec *deadline),
              mutex, id)
WITH_DEADLINE(pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, const struct timespec *deadline), lock)
WITH_DEADLINE(pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, const struct timespec *deadline), lock)
WITH_DEADLINE(pthread_rwlock_clockrdlock, (pthread_rwlock_t *lock, clockid_t id, const struct timespec *deadline),
              lock, id)
WITH_DEADLINE(pthread_rwlock_clockwrlock, (pthread_rwlock_t *lock, clockid_t id, const struct timespec *deadline),
              lock, id)
WITH_DEADLINE(pthread_timedjoin_np, (pthread_t thread, void **result, const struct timespec *deadline),
              thread, result)
WITH_DEADLINE(sem_timedwait, (sem_t *semaphore, const struct timespec *deadline), semaphore)
WITH_DEADLINE(sem_clockwait, (sem_t *semaphore, clockid_t id, const struct timespec *deadline), semaphore, id)
/* clang-format on */

/* C++ futures and Rust's locks pass their deadlines straight to the futex system call. The number of
 * arguments is unknown, so this forwards six, the most that any system call has, as the C library does. */
long syscall(long number, ...)
{
    enum { OPERATION = 1, DEADLINE = 3, ARGUMENTS = 6 };
    long (*call_really)(long, ...) = NULL;
    NEXT_FUNCTION(call_really, "syscall");
    void *words[ARGUMENTS];
    va_list given;
    va_start(given, number);
    for (int i = 0; i < ARGUMENTS; i++)
        words[i] = va_arg(given, void *);
    va_end(given);
    struct timespec room;
    if (number == SYS_futex && ((int)(intptr_t)words[OPERATION] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
        words[DEADLINE] = (void *)on_system_clock(words[DEADLINE], &room);
    return call_really(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* On x86-64, the C library also has an older version of this function for another layout of pthread_cond_t,
 * so the version must be named. */
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline)
{
    int (*wait_really)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *) = NULL;
#ifdef __x86_64__
    FIND_ONCE(wait_really, dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2"));
#else
    NEXT_FUNCTION(wait_really, "pthread_cond_timedwait");
#endif
    return wait_really(condition, mutex, on_system_clock(deadline, &(struct timespec){0}));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
