#include "sim/engine/relay.h"

#include "base/team.h"

#include <stdatomic.h>

enum { OPEN_WINDOWS = 2, WINDOWS_PER_MEASUREMENT = 64 };
/* Moving an SM's state to another core costs at least this much. */
enum { LEAST_PATIENCE_NS = 1500, SPINS_PER_LOOK = 16 };
/* With fewer steps a window, threads gain nothing. Nor does a thread that has only the exchange, if there are
 * more steps than this for each message. */
enum { STEPS_WORTH_SHARING = 100, MOST_STEPS_PER_MESSAGE = 30 };

typedef struct {
    _Alignas(
        CACHE_LINE_BYTES) _Atomic uint64_t progress; /* twice its next window, plus one during its turn */
    uint32_t first;                                  /* in `members` */
    uint32_t end;
} Group;

/* One thread's own. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t turn_ns; /* what a group's turn has lately taken */
} Member;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) Window window;
    Inbox *inboxes; /* for its turns to empty, and then for its exchange to fill */
    _Alignas(CACHE_LINE_BYTES) atomic_uint groups_done;
} Leg;

struct Relay {
    Gpu *gpu;
    Timeline *timeline;
    Pace *pace;
    HostLoad *load;
    Team *team;
    Member *threads;
    uint32_t sms;
    Scope scope; /* of the groups */
    uint32_t group_count;
    Group *groups;
    atomic_uchar *owners; /* by group */
    uint32_t *members;    /* SMs, group by group */
    Leg legs[OPEN_WINDOWS];

    /* Only the caller's thread writes the rest. Windows are numbered from 0 in each run. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t opened;
    _Atomic uint64_t closed;
    _Alignas(CACHE_LINE_BYTES) Cycle reached;
    bool is_ending;
    bool is_paused;
};

bool relay_is_worthwhile(const Timeline *timeline, const Pace *pace, double share)
{
    const Rules *rules = &timeline->rules;
    return !rules->needs_one_thread && rules->delay_cycles >= OPEN_WINDOWS &&
           pace->recent_steps >= share * STEPS_WORTH_SHARING &&
           (rules->stream_scope != SCOPE_GRID ||
            pace->recent_messages * MOST_STEPS_PER_MESSAGE >= share * pace->recent_steps);
}

static bool try_turn(Relay *relay, uint64_t number, uint32_t index, uint32_t thread)
{
    Group *group = &relay->groups[index];
    uint64_t waiting = 2 * number;
    if (group->progress != waiting ||
        !atomic_compare_exchange_strong(&group->progress, &waiting, waiting + 1))
        return false;
    if (relay->owners[index] != thread)
        relay->owners[index] = (unsigned char)thread;
    Leg *leg = &relay->legs[number % OPEN_WINDOWS];
    for (const uint32_t *sm = relay->members + group->first; sm < relay->members + group->end; sm++) {
        Turn *turn = &leg->window.turns[*sm];
        *turn = (Turn){.sm = *sm, .thread = thread};
        if (window_needs_turn(&leg->window, relay->gpu->sm_next_cycles[*sm], &leg->inboxes[*sm]))
            window_take_turn(relay->gpu, &leg->window, turn, &leg->inboxes[*sm]);
    }
    atomic_store_explicit(&group->progress, waiting + 2, memory_order_release);
    return true;
}

static bool has_all_turns(const Relay *relay, uint64_t number)
{
    return relay->legs[number % OPEN_WINDOWS].groups_done == relay->group_count;
}

/* The caller's thread stops taking turns once the window `awaited` has had all of its own. */
#define NO_WINDOW UINT64_MAX

static void count_turns(Relay *relay, uint64_t number, uint32_t thread, uint32_t turns, uint64_t start_ns)
{
    relay->legs[number % OPEN_WINDOWS].groups_done += turns;
    uint64_t *turn_ns = &relay->threads[thread].turn_ns;
    *turn_ns = (7 * *turn_ns + (host_now_ns() - start_ns) / turns) / 8;
}

/* Returns whether there were any. */
static bool take_own_turns(Relay *relay, uint64_t number, uint32_t thread, uint64_t awaited)
{
    uint32_t taken = 0;
    uint64_t start_ns = host_now_ns();
    for (uint32_t index = 0; index < relay->group_count; index++) {
        if (relay->owners[index] != thread || !try_turn(relay, number, index, thread))
            continue;
        taken++;
        if (awaited < number && has_all_turns(relay, awaited))
            break;
    }
    if (taken)
        count_turns(relay, number, thread, taken, start_ns);
    return taken;
}

/* From the end, which its owner would reach last. */
static bool take_over_turn(Relay *relay, uint64_t number, uint32_t thread, uint64_t now_ns)
{
    for (uint32_t index = relay->group_count; index-- > 0;) {
        if (try_turn(relay, number, index, thread)) {
            count_turns(relay, number, thread, 1, now_ns);
            return true;
        }
    }
    return false;
}

/* Takes some turns of the windows before `end`. If it has none of its own, it waits for a window to open or
 * for `awaited`. It takes over another's group once it has waited for half a turn. Any sooner, and a GPU of
 * few SMs would have one move back and forth in every window. */
static void take_turns(Relay *relay, uint64_t end, uint32_t thread, uint64_t awaited)
{
    for (uint64_t number = relay->closed; number < end; number++) {
        if (take_own_turns(relay, number, thread, awaited))
            return;
    }
    uint64_t patient_until_ns =
        host_now_ns() + max_u64(relay->threads[thread].turn_ns / 2, LEAST_PATIENCE_NS);
    for (uint32_t spins = 1; relay->opened == end && relay->closed != end; team_relax(spins++)) {
        if (awaited != NO_WINDOW && has_all_turns(relay, awaited))
            return;
        uint64_t now_ns = spins % SPINS_PER_LOOK ? 0 : host_now_ns();
        for (uint64_t number = relay->closed; now_ns >= patient_until_ns && number < end; number++) {
            if (take_over_turn(relay, number, thread, now_ns))
                return;
        }
    }
}

static void await_turns(Relay *relay, uint64_t number)
{
    while (!has_all_turns(relay, number))
        take_turns(relay, relay->opened, 0, number);
}

/* Gives the SMs what waits for a window that will not be opened. */
static void hand_over_mail(Relay *relay, uint64_t number)
{
    Gpu *gpu = relay->gpu;
    for (uint32_t sm = 0; sm < relay->sms; sm++) {
        Inbox *inbox = &relay->legs[number % OPEN_WINDOWS].inboxes[sm];
        gpu->sm_next_cycles[sm] = min_u64(gpu->sm_next_cycles[sm], inbox->earliest);
        inbox_empty_into(inbox, gpu->sms[sm]);
    }
}

void relay_finish_turns(Relay *relay)
{
    if (relay->closed == relay->opened || relay->is_paused)
        return;
    await_turns(relay, relay->opened - 1);
    if (relay->opened == relay->closed + 1)
        hand_over_mail(relay, relay->opened);
    relay->is_paused = true;
    host_load_measure(relay->load);
}

/* `exchanged` is the first cycle that the front end has not run. */
static void open_next(Relay *relay, Cycle exchanged)
{
    Timeline *timeline = relay->timeline;
    Cycle start = relay->reached,
          limit = min_u64(timeline_last_cycle(timeline, exchanged), timeline_next_stop(timeline));
    relay->is_ending |= start >= max_u64(limit, timeline->sms_reached);
    if (relay->is_ending)
        return;
    relay->reached = timeline->sms_reached =
        max_u64(timeline->sms_reached, min_u64(timeline_window_end(timeline, start, true), limit));
    Window *window = &relay->legs[relay->opened % OPEN_WINDOWS].window;
    window_open(window, relay->pace, start, relay->reached);
    window->turn_count = relay->sms;
    relay->opened++;
}

static void close_oldest(Relay *relay)
{
    Gpu *gpu = relay->gpu;
    Leg *leg = &relay->legs[relay->closed % OPEN_WINDOWS];
    gpu->inboxes = leg->inboxes;
    window_prefetch_for_exchange(gpu, &leg->window);
    window_close(gpu, &leg->window, relay->pace);
    leg->groups_done = 0;
    if (relay->is_paused)
        host_load_start(relay->load);
    else if (relay->pace->windows % WINDOWS_PER_MEASUREMENT == 0)
        host_load_measure(relay->load);
    relay->is_paused = false;
    /* Overlapped windows are half as long, so they hold half the steps. The further half is hysteresis. */
    relay->is_ending |= timeline_resume(relay->timeline) || relay->timeline->sms_reached > relay->reached ||
                        gpu->error->status != SMSIM_OK || gpu->interrupted ||
                        !relay_is_worthwhile(relay->timeline, relay->pace, 0.5 / OPEN_WINDOWS) ||
                        !host_load_allows_threads(relay->load);
    open_next(relay, leg->window.end);
    relay->closed++;
}

static void work(void *context, uint32_t thread)
{
    Relay *relay = context;
    for (;;) {
        uint64_t closed = relay->closed, end = relay->opened;
        if (closed == end)
            return;
        if (thread == 0) {
            await_turns(relay, closed);
            close_oldest(relay);
        } else {
            take_turns(relay, end, thread, NO_WINDOW);
        }
    }
}

static uint32_t group_of(const Relay *relay, uint32_t sm)
{
    if (relay->scope == SCOPE_BLOCK)
        return sm;
    return relay->scope == SCOPE_CLUSTER ? config_gpc_of_sm(relay->gpu->config, sm) : 0;
}

/* The caller's thread has the exchange too, so it gets the smaller share. */
static void form_groups(Relay *relay, Scope scope)
{
    relay->scope = scope;
    relay->group_count = 0;
    uint32_t placed = 0, threads = relay->gpu->threads;
    while (placed < relay->sms) {
        Group *group = &relay->groups[relay->group_count];
        group->first = placed;
        for (uint32_t sm = scope == SCOPE_BLOCK ? placed : 0; sm < relay->sms; sm++) {
            if (group_of(relay, sm) == relay->group_count)
                relay->members[placed++] = sm;
        }
        group->end = placed;
        relay->owners[relay->group_count++] = (unsigned char)((placed * threads - 1) / relay->sms);
    }
}

Relay *relay_new(Timeline *timeline, Pace *pace, HostLoad *load)
{
    Gpu *gpu = timeline->gpu;
    Relay *relay = alloc_in_own_lines(1, sizeof *relay);
    relay->gpu = gpu;
    relay->timeline = timeline;
    relay->pace = pace;
    relay->load = load;
    relay->sms = gpu->config->gpu_sms;
    relay->threads = alloc_in_own_lines(gpu->threads, sizeof(Member));
    relay->groups = alloc_in_own_lines(relay->sms, sizeof(Group));
    relay->owners = alloc_in_own_lines(relay->sms, sizeof *relay->owners);
    relay->members = alloc_in_own_lines(relay->sms, sizeof *relay->members);
    form_groups(relay, timeline->rules.stream_scope);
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
    for (size_t i = 0; i < OPEN_WINDOWS; i++)
        hand_over_mail(relay, relay->closed + i);
    relay->gpu->inboxes = relay->legs[0].inboxes;
}

Cycle relay_run(Relay *relay, Cycle start)
{
    if (relay->scope != relay->timeline->rules.stream_scope)
        form_groups(relay, relay->timeline->rules.stream_scope);
    for (uint32_t index = 0; index < relay->group_count; index++)
        relay->groups[index].progress = 0;
    relay->opened = relay->closed = 0;
    relay->reached = start;
    relay->is_ending = false;
    for (size_t i = 0; i < OPEN_WINDOWS; i++)
        open_next(relay, start);
    host_load_start(relay->load);
    team_run_round(relay->team);
    host_load_measure(relay->load);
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
    free(relay->threads);
    free(relay->groups);
    free(relay->owners);
    free(relay->members);
    free(relay);
}
