#include "sim/cuda/device/session_state.h"

/* The markers that this file adds wait only for commands that have finished, so they change nothing in the
 * live run. */

static void set_anchor(Session *session, HostThread *thread, size_t command)
{
    if (thread)
        thread->anchor = command;
    bytes_add(&session->order.awaited, &(After){command, ON_FINISH}, sizeof(After));
}

/* A thread that has been blocked may have synchronised with any other thread. So its later commands must
 * follow everything that any thread has waited for. */
static void follow_all_threads(Session *session, HostThread *thread)
{
    HostOrder *order = &session->order;
    if (order->awaited.size) {
        bytes_add(&order->awaited, &(After){order->summary, ON_FINISH}, sizeof(After));
        order->summary = session_add_own_marker(
            session, (Order){.ordering = AFTER_NOTHING,
                             .after = (const After *)order->awaited.data,
                             .after_count = (uint32_t)(order->awaited.size / sizeof(After))});
        order->awaited.size = 0;
    }
    thread->anchor = order->summary;
    thread->was_passed_over = false;
}

size_t host_order_anchor(Session *session, HostThread *thread)
{
    if (!thread || !session->recorder)
        return 0;
    /* Which of several threads goes first depends on how long their work takes. */
    HostOrder *order = &session->order;
    session->setup.workload->observations.depends_on_timing |=
        order->submitter && order->submitter != thread->request.thread;
    order->submitter = thread->request.thread;
    if (thread->was_passed_over)
        follow_all_threads(session, thread);
    return thread->anchor;
}

void host_order_follow(Session *session, HostThread *thread, size_t command)
{
    if (!session->recorder || !command || session->effects[command - 1].was_followed)
        return;
    session->effects[command - 1].was_followed = true;
    After both[] = {{thread->anchor, ON_FINISH}, {command, ON_FINISH}};
    set_anchor(
        session, thread,
        session_add_own_marker(session, (Order){.ordering = AFTER_NOTHING, .after = both, .after_count = 2}));
}

bool host_order_is_settled(const Session *session)
{
    return !session->recorder || session->order.full_stop == session->setup.workload->count;
}

static void follow_everything(Session *session, HostThread *thread)
{
    if (session->recorder && session_is_idle(session) && !host_order_is_settled(session))
        set_anchor(session, thread, session_add_own_marker(session, (Order){.ordering = AFTER_ALL}));
}

void host_order_note_wait(Session *session, HostThread *thread)
{
    if (session->recorder && thread->wait.kind == WAIT_FOR_COMMAND)
        set_anchor(session, thread, thread->wait.command);
    else if (is_short_wait(thread->wait.kind) && !thread->wait.command)
        follow_everything(session, thread);
}

void host_order_note_silence(Session *session)
{
    follow_everything(session, NULL);
}
