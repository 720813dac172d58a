#include "base/team.h"

#include "base/alloc.h"
#include "base/numeric.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* Most waits are a few microseconds, which is less than waking a thread takes. */
enum { SPINS_BEFORE_YIELD = 400, SPINS_BEFORE_SLEEP = 2000, FIRST_NAP_NS = 50000, LONGEST_NAP_NS = 2000000 };
/* The state is [round][open][helpers at work]. */
enum { AT_WORK = 0xff, OPEN = 0x100, ONE_ROUND = 0x200 };

typedef struct {
    Team *team;
    uint32_t member;
    pthread_t thread;
} Helper;

struct Team {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t state;
    _Alignas(CACHE_LINE_BYTES) atomic_uint sleepers;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t new_round;
    cpu_set_t cores; /* that the caller may use */
    TeamWork work;
    void *context;
    uint32_t helper_count;
    Helper helpers[];
};

static void nap(uint64_t naps_so_far)
{
    uint64_t ns = min_u64(FIRST_NAP_NS + naps_so_far * FIRST_NAP_NS / 8, LONGEST_NAP_NS);
    nanosleep(&(struct timespec){.tv_nsec = (long)ns}, NULL);
}

void team_relax(uint32_t spins)
{
    if (spins >= SPINS_BEFORE_SLEEP)
        nap(spins - SPINS_BEFORE_SLEEP);
    else if (spins >= SPINS_BEFORE_YIELD)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

static uint64_t await_round_after(Team *team, uint64_t round)
{
    uint64_t state = 0;
    for (uint32_t spins = 0; spins < SPINS_BEFORE_SLEEP; spins++) {
        if ((state = team->state) / ONE_ROUND != round)
            return state;
        team_relax(spins);
    }
    pthread_mutex_lock(&team->lock);
    team->sleepers++;
    while ((state = team->state) / ONE_ROUND == round)
        pthread_cond_wait(&team->new_round, &team->lock);
    team->sleepers--;
    pthread_mutex_unlock(&team->lock);
    return state;
}

static void *help(void *argument)
{
    const Helper *helper = argument;
    Team *team = helper->team;
    pthread_setaffinity_np(pthread_self(), sizeof team->cores, &team->cores);
    for (uint64_t round = 0; !team->stopping;) {
        uint64_t state = await_round_after(team, round);
        while (state & OPEN && !atomic_compare_exchange_weak(&team->state, &state, state + 1))
            continue;
        round = state / ONE_ROUND;
        if (state & OPEN) {
            team->work(team->context, helper->member);
            team->state--;
        }
    }
    return NULL;
}

/* Linux tends to queue a new thread behind its parent, for milliseconds. */
static void start_on_other_cores(pthread_attr_t *attributes, cpu_set_t cores)
{
    int own = sched_getcpu();
    if (own < 0 || CPU_COUNT(&cores) < 2)
        return;
    CPU_CLR((size_t)own, &cores);
    pthread_attr_setaffinity_np(attributes, sizeof cores, &cores);
}

Team *team_start(uint32_t members, TeamWork work, void *context)
{
    Team *team = alloc_in_own_lines(1, sizeof *team + members * sizeof(Helper));
    team->work = work;
    team->context = context;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->new_round, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (sched_getaffinity(0, sizeof team->cores, &team->cores) == 0)
        start_on_other_cores(&attributes, team->cores);
    /* Where the host refuses a thread, the rest do its share. */
    for (uint32_t member = 1; member < members && member <= AT_WORK; member++) {
        Helper *helper = &team->helpers[team->helper_count];
        *helper = (Helper){.team = team, .member = member};
        team->helper_count += pthread_create(&helper->thread, &attributes, help, helper) == 0;
    }
    pthread_attr_destroy(&attributes);
    return team;
}

static void announce(Team *team, uint64_t change)
{
    team->state += change;
    if (!team->sleepers)
        return;
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->new_round);
    pthread_mutex_unlock(&team->lock);
}

void team_run_round(Team *team)
{
    announce(team, ONE_ROUND + OPEN);
    team->work(team->context, 0);
    team->state -= OPEN;
    for (uint32_t spins = 0; team->state & AT_WORK; spins += spins < SPINS_BEFORE_YIELD)
        team_relax(spins);
}

void team_stop(Team *team)
{
    if (!team)
        return;
    team->stopping = true;
    announce(team, ONE_ROUND);
    for (uint32_t i = 0; i < team->helper_count; i++)
        pthread_join(team->helpers[i].thread, NULL);
    pthread_cond_destroy(&team->new_round);
    pthread_mutex_destroy(&team->lock);
    free(team);
}
