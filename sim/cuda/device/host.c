#include "isa/exec/external.h"
#include "sim/cuda/device/session_state.h"

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND };

/* In real time: how long smsim waits for a request before it checks the state of the program's threads. The
 * interval starts at FIRST_LOOK_NS and doubles, up to BUSY_LOOK_NS while the GPU has work and IDLE_LOOK_NS
 * otherwise. */
enum { FIRST_LOOK_NS = 50 * MICROSECOND, BUSY_LOOK_NS = MILLISECOND, IDLE_LOOK_NS = 20 * MILLISECOND };
/* How long the program may run without a request before the GPU starts anyway. The short limit applies if the
 * host may be polling, as when a kernel can write to mapped memory. The limit shrinks each time that it is
 * reached. */
enum { LONG_SILENCE_NS = NS_PER_SECOND, SHORT_SILENCE_NS = 10 * MILLISECOND, LEAST_SILENCE_NS = MILLISECOND };
/* In real time: how long a running host gets to send work that frees stuck warps, before they count as
 * deadlocked. */
#define RESCUE_NS (5LL * NS_PER_SECOND)

/* In simulated time: the least that a poll takes, the least that the GPU runs between checks on a running
 * host, and the GPU's head start after a silence. The first two grow by a sixteenth of the time that they
 * have been repeated for, so a long wait takes few turns. */
enum { POLL_NS = MICROSECOND, WATCH_NS = 20 * MICROSECOND, HEAD_START_NS = MILLISECOND, GROWTH_DIVISOR = 16 };

/* After this many requests without a wait, each further request counts as a poll, which lets the GPU run. */
enum { MOST_UNBROKEN_REQUESTS = 100000 };

static uint64_t next_interval(const Session *session, uint64_t since_cycle, double least_ns)
{
    uint64_t now = session->host.cycle;
    return now + session_cycles_of(session, least_ns) + (now - since_cycle) / GROWTH_DIVISOR;
}

static bool must_stop(const Session *session)
{
    return session->setup.error->status || session->setup.workload->stop ||
           selection_is_done(&session->setup.workload->selection) ||
           (session->device.fault.status && !session->device.fault_is_assertion);
}

static size_t changes(const Session *session)
{
    return session->setup.workload->count + session->setup.workload->release_count;
}

static bool gpu_has_work(const Session *session)
{
    return !session_is_idle(session) && changes(session) != session->host.changes_when_idle;
}

static void follow_gpu(Session *session, int64_t earliest_ns, double extra_ns)
{
    Host *host = &session->host;
    double start_ns = host->gpu_ns > (double)earliest_ns ? host->gpu_ns : (double)earliest_ns;
    host->gpu_ns = start_ns + session_ns_of(session, host->cycle - host->gpu_cycle) + extra_ns;
    host->gpu_cycle = host->cycle;
}

/* Advances the program's clock to `to_ns`, and counts the difference as time spent waiting for the GPU. */
static void move_clock_on(Host *host, double to_ns)
{
    host_threads_hold_clock(&host->threads, true);
    int64_t by_ns = (int64_t)to_ns - host_threads_clock_ns(&host->threads);
    if (by_ns <= 0)
        return;
    host_clock_move(host->threads.clock, by_ns);
    host->threads.clock->waited_ns += by_ns;
}

/* After a failed assertion the program runs on, as it does on hardware, and every call fails. */
static void send_reply(Session *session, HostThread *thread)
{
    Host *host = &session->host;
    ExecDevice *device = &session->device;
    thread->reply.status = device->fault.status ? CUDA_ASSERT : thread->reply.status;
    session_goes_on(session, &(SmsimProgress){.program_is_running = true});
    thread->reply.must_exit = must_stop(session);
    external_trim_output(device);
    host->threads.clock->gpu_is_busy = !session_is_idle(session);
    host->reply_ns = host_threads_clock_ns(&host->threads);
    host_threads_reply(&host->threads, thread, (struct iovec){device->printed.data, device->printed.length},
                       (struct iovec){device->failed_assertions.data, device->failed_assertions.length});
    device->printed.length = device->failed_assertions.length = 0;
    recorder_note_outsider(session->recorder);
}

void host_wait(Session *session, Wait wait)
{
    Host *host = &session->host;
    HostThread *thread = host->serving;
    thread->state = THREAD_WAITS;
    thread->wait = wait;
    thread->wait_cycle = host->cycle;
    thread->wait_ns = host_threads_clock_ns(&host->threads);
    if (wait.kind == WAIT_FOR_COMMAND) {
        thread->polling_since = UINT64_MAX;
        host->unbroken_requests = 0;
    }
}

void host_poll(Session *session, size_t command)
{
    HostThread *thread = session->host.serving;
    thread->polling_since = min_u64(thread->polling_since, session->host.cycle);
    host_wait(session, (Wait){WAIT_AS_POLL, command, next_interval(session, thread->polling_since, POLL_NS),
                              .serves_again = true});
}

static void serve(Session *session, HostThread *thread)
{
    Host *host = &session->host;
    host->serving = thread;
    host->threads.current = NULL;
    thread->state = THREAD_ASKS;
    session_serve(session, thread);
    if (thread->state == THREAD_ASKS && ++host->unbroken_requests > MOST_UNBROKEN_REQUESTS &&
        !session_is_idle(session) && thread->request.kind != REQUEST_NEXT_HOST_CALL) {
        host_poll(session, 0);
        thread->wait.serves_again = false;
    }
    host->serving = NULL;
    thread->has_waited = false;
    if (thread->state == THREAD_ASKS)
        send_reply(session, thread);
}

static bool is_in_short_wait(const Session *session, const HostThread *thread)
{
    (void)session;
    return thread->state == THREAD_WAITS && is_short_wait(thread->wait.kind);
}

static bool wait_is_over(const Session *session, const HostThread *thread)
{
    const Host *host = &session->host;
    const Wait *wait = &thread->wait;
    if (thread->state != THREAD_WAITS)
        return false;
    if (wait->kind == WAIT_FOR_HOST_CALL)
        return host_calls_next_for(&session->host_calls, thread->peer);
    return (wait->command && session_has_finished(session, wait->command)) ||
           host->cycle >= wait->until_cycle || (is_in_short_wait(session, thread) && host->kernel_polls) ||
           (wait->kind == WAIT_AS_POLL && host->finish_cycle > thread->wait_cycle);
}

static bool is_asking(const Session *session, const HostThread *thread)
{
    (void)session;
    return thread->state == THREAD_ASKS;
}

static bool waits_for_gpu(const Session *session, const HostThread *thread)
{
    return thread->state == THREAD_WAITS &&
           (thread->wait.kind != WAIT_FOR_HOST_CALL || session->host_calls.programs_own_count);
}

/* The oldest thread that meets the condition. Linux gives threads their ids in the order of their start. */
static HostThread *oldest(const Session *session, bool (*is_wanted)(const Session *, const HostThread *))
{
    const HostThreads *threads = &session->host.threads;
    HostThread *found = NULL;
    for (size_t i = 0; i < threads->count; i++) {
        HostThread *thread = threads->all[i];
        if (is_wanted(session, thread) && (!found || thread->request.thread < found->request.thread))
            found = thread;
    }
    return found;
}

static bool gather(Session *session, int64_t timeout_ns)
{
    size_t peers = session->child.peer_count;
    session->child.greeting.taken_bytes = memory_taken_bytes(session);
    session->child.greeting.is_busy = !session_is_idle(session);
    bool has_news = host_threads_gather(&session->host.threads, &session->child, timeout_ns);
    if (session->child.peer_count < peers)
        session_note_departure(session);
    return has_news;
}

static void pass_over_current(Host *host)
{
    if (host->threads.current)
        host->threads.current->was_passed_over = true;
    host->threads.current = NULL;
}

static void resume(Session *session, HostThread *thread)
{
    Host *host = &session->host;
    pass_over_current(host);
    host->turn = TURN_OF_HOST;
    follow_gpu(session, 0, 0);
    move_clock_on(host, host->gpu_ns);
    if (is_in_short_wait(session, thread))
        move_clock_on(host,
                      (double)thread->wait_ns + session_ns_of(session, host->cycle - thread->wait_cycle));
    host_order_note_wait(session, thread);
    thread->has_waited = thread->wait.serves_again;
    if (thread->wait.serves_again)
        serve(session, thread);
    else
        send_reply(session, thread);
}

static bool may_be_polling(const Session *session)
{
    return session->signalling_launches || session->host_calls.programs_own_count;
}

static int64_t silence_ns(const Session *session)
{
    int64_t first = may_be_polling(session) ? SHORT_SILENCE_NS : LONG_SILENCE_NS,
            shrunk = first >> min_u32(2 * session->host.silences, 32);
    return shrunk > LEAST_SILENCE_NS ? shrunk : LEAST_SILENCE_NS;
}

/* Decides how the host and the GPU run side by side after a silence. If the program was probably polling, its
 * clock is set back to the start of the silence: on hardware, the GPU would have been running during it. */
static WhoseTurn end_silence(Session *session)
{
    Host *host = &session->host;
    host->silences +=
        may_be_polling(session) || session->finished_working_commands < session->working_commands;
    if (!may_be_polling(session) && !oldest(session, waits_for_gpu))
        return TURN_OF_BOTH_AS_HOST_COMPUTES;
    host_threads_hold_clock(&host->threads, true);
    int64_t read_ns = host->threads.clock->latest_read_ns;
    host_clock_move(host->threads.clock, (read_ns > host->reply_ns ? read_ns : host->reply_ns) -
                                             host_threads_clock_ns(&host->threads));
    return TURN_OF_BOTH_AS_HOST_POLLS;
}

typedef struct {
    int64_t start_ns;
    int64_t start_cpu_ns; /* 0 until the first look */
} Listening;

/* Checks the threads after an interval without a request. Returns a thread to serve. Otherwise it returns
 * NULL, and may end the host's turn. A running thread's silence is measured in CPU time, so the load on the
 * machine changes nothing. */
static HostThread *look_at_threads(Session *session, Listening *listening)
{
    Host *host = &session->host;
    HostThreads *threads = &host->threads;
    bool all_wait = host_threads_all_wait(threads, &session->child);
    bool is_needed = gpu_has_work(session) || oldest(session, is_in_short_wait) ||
                     oldest(session, wait_is_over) || (all_wait && !session_is_idle(session));
    if (!is_needed && !oldest(session, is_asking))
        return NULL;
    if (!all_wait && !listening->start_cpu_ns)
        listening->start_cpu_ns = host_threads_cpu_ns(&session->child);
    bool is_quiet = all_wait || host_threads_rest_are_blocked(threads, &session->child);
    if (is_quiet ? !all_wait && gather(session, 0)
                 : host_threads_cpu_ns(&session->child) - listening->start_cpu_ns < silence_ns(session))
        return NULL;
    HostThread *next = oldest(session, is_asking);
    if (next) {
        host->silences += !is_quiet;
        return next;
    }
    if (is_needed && is_quiet && oldest(session, waits_for_gpu))
        host->turn = TURN_OF_GPU;
    else if (is_needed && (!is_quiet || real_ns() - listening->start_ns >= silence_ns(session)))
        host->turn = end_silence(session);
    return NULL;
}

/* Waits for a request, and returns its thread. Returns NULL if the turn has passed to the GPU, a stream's
 * wait for memory has ended, a process has gone or the run must stop. */
static HostThread *listen_to_threads(Session *session)
{
    Host *host = &session->host;
    HostThreads *threads = &host->threads;
    Listening listening = {real_ns(), 0};
    int64_t longest_ns = session_is_idle(session) ? IDLE_LOOK_NS : BUSY_LOOK_NS;
    int64_t look_ns = !threads->current ? 0 : threads->count > 1 ? FIRST_LOOK_NS : BUSY_LOOK_NS;
    for (;; look_ns = (int64_t)min_u64((uint64_t)(2 * look_ns + FIRST_LOOK_NS), (uint64_t)longest_ns)) {
        /* Stop the program's clock while smsim waits for the other threads to block. On hardware the GPU
         * would not wait for that. */
        bool is_settling = !threads->current && (look_ns < BUSY_LOOK_NS || oldest(session, waits_for_gpu));
        bool is_devices_turn = session->host_calls.devices_work_runs;
        host_threads_hold_clock(threads, is_devices_turn || is_settling);
        size_t peers = session->child.peer_count;
        gather(session, look_ns);
        if (threads->current && threads->current->state == THREAD_ASKS)
            return threads->current;
        if (session->child.peer_count < peers || memory_waits_release(session) ||
            (look_ns && !session_goes_on(session, &(SmsimProgress){.program_is_running = true})))
            return NULL;
        HostThread *next = is_devices_turn ? NULL : look_at_threads(session, &listening);
        if (next || host->turn != TURN_OF_HOST) {
            if (next != threads->current)
                pass_over_current(host);
            return next;
        }
    }
}

/* Nothing runs, and every thread waits for a command that is held. */
static void give_up_on_held_commands(Session *session)
{
    if (session->device.fault.status && session_release_all(session))
        return;
    error_set(session->setup.error, SMSIM_FAILED, place_of(session->setup.input),
              "Check what should write the word that a stream waits for, and that no host function waits for "
              "the GPU.",
              "deadlock: the program waits for a stream that nothing can let go on");
    session->setup.workload->stop = STOP_DEADLOCK;
}

/* Call this when the last process has gone and its work is done. A script may start another CUDA program, so
 * this waits for a connection. Returns false if the child ends first. */
static bool wait_for_next_process(Session *session)
{
    Host *host = &session->host;
    session_forget_program(session);
    while (!session->child.peer_count) {
        if (!gather(session, BUSY_LOOK_NS) &&
            (child_has_ended(&session->child) ||
             !session_goes_on(session, &(SmsimProgress){.program_is_running = true})))
            return false;
    }
    host->turn = TURN_OF_HOST;
    host->silences = 0;
    host->gpu_ns = 0;
    return true;
}

static uint64_t next_due_cycle(const Session *session)
{
    const Host *host = &session->host;
    uint64_t watch = next_interval(session, host->turn_cycle, WATCH_NS), due = UINT64_MAX;
    /* On hardware the GPU would have been running throughout the silence, so it gets a head start. */
    if (host->turn == TURN_OF_BOTH_AS_HOST_COMPUTES && host->cycle == host->turn_cycle)
        watch += session_cycles_of(session, HEAD_START_NS);
    for (size_t i = 0; i < host->threads.count; i++) {
        if (is_in_short_wait(session, host->threads.all[i]))
            due = min_u64(due, min_u64(host->threads.all[i]->wait.until_cycle, watch));
    }
    if (!host_threads_all_wait(&host->threads, &session->child))
        due = min_u64(due, watch);
    return session->memory_waits.count ? min_u64(due, next_interval(session, host->turn_cycle, POLL_NS))
                                       : due;
}

/* Brings the host up to date after the GPU has run, and gives it the turn if the GPU is idle or a thread has
 * a request. */
static void catch_up(Session *session)
{
    Host *host = &session->host;
    bool gpu_is_idle = !gpu_has_work(session);
    host->unbroken_requests = gpu_is_idle ? 0 : host->unbroken_requests;
    if (host->turn == TURN_OF_BOTH_AS_HOST_POLLS) {
        follow_gpu(session, 0, 0);
        move_clock_on(host, host->gpu_ns);
    }
    if (host->turn >= TURN_OF_BOTH_AS_HOST_POLLS)
        recorder_note_outsider(session->recorder);
    if (host->turn >= TURN_OF_BOTH_AS_HOST_POLLS && gpu_is_idle)
        host_order_note_silence(session);
    if (host->turn != TURN_OF_HOST && session->child.peer_count && !oldest(session, wait_is_over))
        gather(session, 0);
    if (gpu_is_idle || oldest(session, is_asking))
        host->turn = TURN_OF_HOST;
}

/* Serves the threads until it is the GPU's turn. */
static void let_threads_run(Session *session)
{
    Host *host = &session->host;
    while (!must_stop(session) && session->child.peer_count) {
        session_tidy_after_departures(session);
        memory_waits_release(session);
        bool current_goes_on = host->turn == TURN_OF_HOST && host->threads.current;
        HostThread *next = current_goes_on ? NULL : oldest(session, wait_is_over);
        if (!next && host->turn != TURN_OF_HOST && !gpu_has_work(session))
            next = oldest(session, is_in_short_wait);
        host->kernel_polls &= !next;
        if (next) {
            resume(session, next);
        } else if (host->turn == TURN_OF_HOST) {
            next = listen_to_threads(session);
            host->turn_cycle = host->cycle;
            if (next)
                serve(session, next);
        } else if (gpu_has_work(session)) {
            return;
        } else {
            give_up_on_held_commands(session);
        }
    }
}

bool host_take_turn(Session *session, uint64_t cycle, bool gpu_is_idle)
{
    Host *host = &session->host;
    host->changes_when_idle = gpu_is_idle ? changes(session) : SIZE_MAX;
    host->cycle = cycle;
    session->feed.due_cycle = UINT64_MAX;
    catch_up(session);
    for (;;) {
        let_threads_run(session);
        if (must_stop(session)) {
            session_release_all(session);
            return false;
        }
        if (session->child.peer_count)
            break;
        if (session_release_all(session) || !session_is_idle(session))
            return true;
        if (!wait_for_next_process(session))
            return false;
    }
    host_threads_hold_clock(&host->threads, host->turn != TURN_OF_BOTH_AS_HOST_COMPUTES);
    session->feed.due_cycle = next_due_cycle(session);
    return true;
}

void host_take_turn_in_launch(Session *session)
{
    if (!session->host.kernel_polls)
        return;
    session->host.changes_when_idle = SIZE_MAX;
    catch_up(session);
    let_threads_run(session);
    /* The checks for polling warps become ever rarer, so keep the flag set until the launch ends. */
    session->host.kernel_polls = true;
    session->feed.due_cycle = session->host.cycle;
}

void host_note_finish(Session *session, uint64_t cycle, int64_t submitted_ns, double extra_ns)
{
    Host *host = &session->host;
    host->cycle = host->finish_cycle = cycle;
    host->kernel_polls = false;
    follow_gpu(session, submitted_ns, extra_ns);
    if (session->memory_waits.count || selection_is_done(&session->setup.workload->selection) ||
        oldest(session, wait_is_over))
        session->feed.due_cycle = cycle;
}

static bool is_in_programs_call(const Session *session, const HostThread *thread)
{
    (void)session;
    return thread->state != THREAD_RUNS && thread->request.kind != REQUEST_NEXT_HOST_CALL;
}

void host_dismiss(Session *session)
{
    HostThreads *threads = &session->host.threads;
    HostThread *thread = must_stop(session) ? oldest(session, is_in_programs_call) : NULL;
    if (thread)
        send_reply(session, thread);
    if (!threads->current || !threads->current->reply.must_exit)
        host_threads_drop(threads);
}

bool host_may_write(Session *session)
{
    session->host.kernel_polls = true;
    return oldest(session, is_in_short_wait) ||
           !host_threads_all_wait(&session->host.threads, &session->child);
}

bool host_may_add_work(Session *session)
{
    Host *host = &session->host;
    if (host->standstill_commands != session->working_commands) {
        host->standstill_commands = session->working_commands;
        host->standstill_ns = real_ns();
    }
    return host_may_write(session) && real_ns() - host->standstill_ns < RESCUE_NS;
}
