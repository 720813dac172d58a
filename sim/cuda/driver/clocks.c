#include "sim/cuda/driver/clocks.h"

#include "sim/cuda/driver/connection.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { CLOCK_IDS = CLOCK_TAI + 1 };

static HostClock *_Atomic followed;
/* From the real CLOCK_MONOTONIC to each other clock. */
static int64_t offsets_ns[CLOCK_IDS];
/* How far the shared clock was behind when this process joined, so that its own clocks do not step back. */
static int64_t head_start_ns;
/* own_cpu_ns is the CPU time of the stand-ins' own work, which is hidden from the program. It is measured
 * only once the program has read a CPU clock. */
static atomic_bool reads_cpu_time;
static _Atomic int64_t own_cpu_ns, latest_cpu_ns;
static _Thread_local struct {
    unsigned depth;
    int64_t cpu_ns; /* CPU time when the clock was stopped, or 0 */
} this_stop;
static int (*system_clock)(clockid_t, struct timespec *);

/* A memory allocator may read the clock before this constructor has run, even from within dlsym. */
__attribute__((constructor)) static void find_system_clock(void)
{
    NEXT_FUNCTION(system_clock, "clock_gettime");
}

static int read_system_clock(clockid_t id, struct timespec *time)
{
    return system_clock ? system_clock(id, time) : (int)syscall(SYS_clock_gettime, id, time);
}

static int64_t system_ns(clockid_t id)
{
    struct timespec time = {0};
    read_system_clock(id, &time);
    return timespec_ns(time);
}

static bool counts_cpu_time(clockid_t id)
{
    return id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
}

static int64_t lag_ns(const HostClock *clock)
{
    int64_t real = system_ns(CLOCK_MONOTONIC);
    return real - clock->origin_ns - host_clock_read(clock, real);
}

void clocks_follow(HostClock *shared)
{
    static const clockid_t others[] = {CLOCK_REALTIME, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_TAI};
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++)
        offsets_ns[others[i]] = system_ns(others[i]) - system_ns(CLOCK_MONOTONIC);
    offsets_ns[CLOCK_REALTIME_COARSE] = offsets_ns[CLOCK_REALTIME_ALARM] = offsets_ns[CLOCK_REALTIME];
    offsets_ns[CLOCK_BOOTTIME_ALARM] = offsets_ns[CLOCK_BOOTTIME];
    head_start_ns = lag_ns(shared);
    followed = shared;
}

void clocks_detach(void)
{
    static HostClock own;
    own.state = lag_ns(followed) * CLOCK_HOLDS;
    own.origin_ns = followed->origin_ns;
    own_cpu_ns = latest_cpu_ns = 0;
    followed = &own;
}

int64_t clocks_lag_ns(void)
{
    const HostClock *clock = followed;
    return clock ? lag_ns(clock) - head_start_ns : 0;
}

bool clocks_gpu_is_busy(void)
{
    return followed && followed->gpu_is_busy;
}

void smsim_clock_stop(void)
{
    connection_has_device();
    host_clock_hold(followed, 1, system_ns(CLOCK_MONOTONIC));
    if (this_stop.depth++ == 0)
        this_stop.cpu_ns = reads_cpu_time ? system_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
}

void smsim_clock_start(void)
{
    if (--this_stop.depth == 0 && this_stop.cpu_ns)
        own_cpu_ns += system_ns(CLOCK_THREAD_CPUTIME_ID) - this_stop.cpu_ns;
    host_clock_hold(followed, -1, system_ns(CLOCK_MONOTONIC));
}

/* Keeps a clock monotonic. Without this it could step back, when another thread stops it in the middle of a
 * reading. */
static int64_t never_back(_Atomic int64_t *latest_read, int64_t now)
{
    int64_t latest = *latest_read;
    while (now > latest && !atomic_compare_exchange_weak(latest_read, &latest, now))
        continue;
    return now > latest ? now : latest;
}

bool clocks_read(clockid_t id, int64_t *ns)
{
    HostClock *clock = followed;
    if (!clock || id < 0 || id >= CLOCK_IDS || counts_cpu_time(id))
        return false;
    int64_t now = never_back(&clock->latest_read_ns, host_clock_read(clock, system_ns(CLOCK_MONOTONIC)));
    *ns = now + clock->origin_ns + head_start_ns + offsets_ns[id];
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names */
int clock_gettime(clockid_t id, struct timespec *time)
{
    int64_t ns = 0;
    connection_note_idling();
    if (!clocks_read(id, &ns)) {
        int failed = read_system_clock(id, time);
        if (failed || id != CLOCK_PROCESS_CPUTIME_ID)
            return failed;
        reads_cpu_time = true;
        /* NVIDIA's driver spins while it waits, so a wait is CPU time too. */
        ns = timespec_ns(*time);
        ns = followed ? never_back(&latest_cpu_ns, ns - own_cpu_ns + followed->waited_ns) : ns;
    }
    *time = ns_timespec(ns);
    return 0;
}

static struct timespec now_on(clockid_t id)
{
    struct timespec now = {0};
    clock_gettime(id, &now);
    return now;
}

/* Declared under another name, as the C library's header says that `time` is never NULL although its function
 * accepts NULL. */
int time_of_day(struct timeval *time, struct timezone *zone) __asm__("gettimeofday");
int time_of_day(struct timeval *time, struct timezone *zone)
{
    struct timespec now = now_on(CLOCK_REALTIME);
    if (time)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return zone ? (int)syscall(SYS_gettimeofday, NULL, zone) : 0;
}

time_t time(time_t *seconds)
{
    time_t now = now_on(CLOCK_REALTIME).tv_sec;
    if (seconds)
        *seconds = now;
    return now;
}

int timespec_get(struct timespec *time, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

clock_t clock(void)
{
    return timespec_ns(now_on(CLOCK_PROCESS_CPUTIME_ID)) / (NS_PER_SECOND / CLOCKS_PER_SEC);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
