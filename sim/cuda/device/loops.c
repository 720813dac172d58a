#include "sim/cuda/device/loops.h"

#include <inttypes.h>

/* One run of a WHILE node. It is the effect's data of the node's last command, so it is freed when the loop
 * ends. */
typedef struct {
    /* The first three are the session's values at the previous test. */
    uint64_t cycle;
    double estimated_ns;
    size_t timed_launches;
    /* The sum over the iterations in which no timed launch finished. */
    uint64_t untimed_cycles;
} Loop;

static double finish_test(Session *session, const Finish *finish)
{
    const SessionSetup *setup = &session->setup;
    Effect *end = &session->effects[*(const size_t *)finish->data - 1];
    Loop *loop = end->data;
    if (!loop)
        loop = end->data = alloc_zeroed(1, sizeof *loop);
    else if (loop->timed_launches == session->finished_timed_launches)
        loop->untimed_cycles +=
            max_u64(1, finish->cycle - loop->cycle +
                           session_cycles_of(session, session->estimated_ns - loop->estimated_ns));
    *loop =
        (Loop){finish->cycle, session->estimated_ns, session->finished_timed_launches, loop->untimed_cycles};
    if (loop->untimed_cycles > setup->options->max_cycles && !setup->error->status) {
        error_set(
            setup->error, SMSIM_FAILED, place_of(setup->input), "Raise --max-cycles, or leave it out.",
            "cut short in a graph's WHILE node, whose body is not timed but would go on past cycle %" PRIu64,
            setup->options->max_cycles);
        setup->workload->stop = STOP_CUT_SHORT;
    }
    return 0;
}

Effect loops_effect_of_test(const Session *session, size_t end)
{
    const Workload *workload = session->setup.workload;
    if (!session->setup.options->max_cycles || end - 1 >= workload->count ||
        !workload->commands[end - 1]->is_held)
        return (Effect){0};
    size_t *data = alloc_uninitialised(1, sizeof *data);
    *data = end;
    return (Effect){.finish = finish_test, .data = data};
}
