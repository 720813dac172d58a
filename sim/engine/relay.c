#include "sim/engine/relay.h"

#include "base/team.h"

#include <stdatomic.h>

enum { OPEN_WINDOWS = 2 };
/* A few microseconds, which is about what moving an SM to another core costs. */
enum { SPINS_BEFORE_TAKING_OVER = 50 };

typedef struct {
    _Alignas(
        CACHE_LINE_BYTES) _Atomic uint64_t progress; /* twice its next window, and one more during its turn */
    Cycle next_cycle;
} Runner;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) Window window;
    Inbox *inboxes; /* for its turns to empty, and then for its exchange to fill */
    _Alignas(CACHE_LINE_BYTES) atomic_uint turns_done;
} Leg;

struct Relay {
    Gpu *gpu;
    Pace *pace;
    Team *team;
    Runner *runners; /* these two by SM */
    atomic_uchar *owners;
    uint32_t sms;
    Leg legs[OPEN_WINDOWS];

    /* Only the caller's thread writes the rest. Windows are numbered from 0 in each run. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t opened;
    _Atomic uint64_t closed;
    _Alignas(CACHE_LINE_BYTES) Cycle window_cycles;
    Cycle reached;
    Cycle limit;
    bool is_ending;
};

static bool try_turn(Relay *relay, uint64_t number, uint32_t sm, uint32_t thread)
{
    Runner *runner = &relay->runners[sm];
    uint64_t waiting = 2 * number;
    if (runner->progress != waiting ||
        !atomic_compare_exchange_strong(&runner->progress, &waiting, waiting + 1))
        return false;
    if (relay->owners[sm] != thread)
        relay->owners[sm] = (unsigned char)thread;
    Leg *leg = &relay->legs[number % OPEN_WINDOWS];
    Turn *turn = &leg->window.turns[sm];
    *turn = (Turn){.sm = sm, .thread = thread};
    if (window_needs_turn(&leg->window, runner->next_cycle, &leg->inboxes[sm])) {
        window_take_turn(relay->gpu, &leg->window, turn, &leg->inboxes[sm]);
        runner->next_cycle = turn->next_cycle;
    }
    atomic_store_explicit(&runner->progress, waiting + 2, memory_order_release);
    return true;
}

static bool can_close(const Relay *relay)
{
    return relay->legs[relay->closed % OPEN_WINDOWS].turns_done == relay->sms;
}

/* Returns whether there were any. The exchange goes first, as other threads may be waiting for it. */
static bool take_own_turns(Relay *relay, uint64_t number, uint32_t thread)
{
    uint32_t taken = 0;
    for (uint32_t sm = 0; sm < relay->sms; sm++) {
        if (relay->owners[sm] != thread || !try_turn(relay, number, sm, thread))
            continue;
        taken++;
        if (thread == 0 && can_close(relay))
            break;
    }
    if (taken)
        relay->legs[number % OPEN_WINDOWS].turns_done += taken;
    return taken;
}

/* From the end, which its owner would reach last. */
static bool take_over_turn(Relay *relay, uint64_t number, uint32_t thread)
{
    for (uint32_t sm = relay->sms; sm-- > 0;) {
        if (try_turn(relay, number, sm, thread)) {
            relay->legs[number % OPEN_WINDOWS].turns_done++;
            return true;
        }
    }
    return false;
}

static void open_next(Relay *relay)
{
    const Gpu *gpu = relay->gpu;
    relay->is_ending |= relay->reached >= relay->limit || gpu->error->status != SMSIM_OK ||
                        gpu->interrupted ||
                        relay->pace->recent_steps * 2 * OPEN_WINDOWS < STEPS_WORTH_SHARING;
    if (relay->is_ending)
        return;
    Window *window = &relay->legs[relay->opened % OPEN_WINDOWS].window;
    window_open(window, relay->pace, relay->reached,
                min_u64(relay->reached + relay->window_cycles, relay->limit));
    window->turn_count = relay->sms;
    relay->reached = window->end;
    relay->opened++;
}

static void close_oldest(Relay *relay)
{
    Leg *leg = &relay->legs[relay->closed % OPEN_WINDOWS];
    relay->gpu->inboxes = leg->inboxes;
    window_close(relay->gpu, &leg->window, relay->pace);
    leg->turns_done = 0;
    open_next(relay);
    relay->closed++;
}

/* Returns whether there was any. */
static bool do_own_work(Relay *relay, uint64_t end, uint32_t thread)
{
    if (thread == 0 && can_close(relay)) {
        close_oldest(relay);
        return true;
    }
    for (uint64_t number = relay->closed; number < end; number++) {
        if (take_own_turns(relay, number, thread))
            return true;
    }
    return false;
}

/* Until it may have work of its own. */
static void idle(Relay *relay, uint64_t end, uint32_t thread, uint32_t *spins)
{
    while (relay->opened == end && relay->closed != end && !(thread == 0 && can_close(relay))) {
        bool is_impatient = *spins >= SPINS_BEFORE_TAKING_OVER && *spins % SPINS_BEFORE_TAKING_OVER == 0;
        for (uint64_t number = relay->closed; is_impatient && number < end; number++) {
            if (take_over_turn(relay, number, thread))
                return;
        }
        team_relax((*spins)++);
    }
}

static void work(void *context, uint32_t thread)
{
    Relay *relay = context;
    uint32_t spins = 0;
    for (;;) {
        uint64_t closed = relay->closed, end = relay->opened;
        if (closed == end)
            return;
        if (do_own_work(relay, end, thread))
            spins = 0;
        else
            idle(relay, end, thread, &spins);
    }
}

Relay *relay_new(Gpu *gpu, Pace *pace, Cycle delay_cycles)
{
    Relay *relay = alloc_in_own_lines(1, sizeof *relay);
    relay->gpu = gpu;
    relay->pace = pace;
    relay->sms = gpu->config->gpu_sms;
    relay->window_cycles = delay_cycles / OPEN_WINDOWS;
    relay->runners = alloc_in_own_lines(relay->sms, sizeof(Runner));
    relay->owners = alloc_in_own_lines(relay->sms, sizeof *relay->owners);
    for (uint32_t sm = 0; sm < relay->sms; sm++)
        relay->owners[sm] = (unsigned char)(sm * gpu->threads / relay->sms);
    for (size_t i = 0; i < OPEN_WINDOWS; i++) {
        window_init(&relay->legs[i].window, relay->sms, gpu->threads);
        relay->legs[i].inboxes = i ? gpu_new_inboxes(gpu->config) : gpu->inboxes;
    }
    relay->team = team_start(gpu->threads, work, relay);
    return relay;
}

/* The older mail first, as blocks must come in order. */
static void hand_back(Relay *relay)
{
    Gpu *gpu = relay->gpu;
    for (uint32_t sm = 0; sm < relay->sms; sm++) {
        gpu->sm_next_cycles[sm] = relay->runners[sm].next_cycle;
        for (size_t i = 0; i < OPEN_WINDOWS; i++) {
            Inbox *inbox = &relay->legs[(relay->closed + i) % OPEN_WINDOWS].inboxes[sm];
            gpu->sm_next_cycles[sm] = min_u64(gpu->sm_next_cycles[sm], inbox->earliest);
            inbox_empty_into(inbox, gpu->sms[sm]);
        }
    }
    gpu->inboxes = relay->legs[0].inboxes;
}

Cycle relay_run(Relay *relay, Cycle start, Cycle limit)
{
    for (uint32_t sm = 0; sm < relay->sms; sm++) {
        relay->runners[sm].progress = 0;
        relay->runners[sm].next_cycle = relay->gpu->sm_next_cycles[sm];
    }
    relay->opened = relay->closed = 0;
    relay->reached = start;
    relay->limit = limit;
    relay->is_ending = false;
    for (size_t i = 0; i < OPEN_WINDOWS; i++)
        open_next(relay);
    team_run_round(relay->team);
    hand_back(relay);
    return relay->reached;
}

void relay_free(Relay *relay)
{
    if (!relay)
        return;
    team_stop(relay->team);
    for (size_t i = 0; i < OPEN_WINDOWS; i++) {
        window_free(&relay->legs[i].window, relay->gpu->threads);
        if (i)
            gpu_free_inboxes(relay->legs[i].inboxes, relay->gpu->config);
    }
    free(relay->runners);
    free(relay->owners);
    free(relay);
}
