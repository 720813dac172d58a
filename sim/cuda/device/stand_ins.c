/* A call to cuBLAS or cuRAND is one launch with no code. The model times it by simulating an open-source
 * kernel in its place, and its results are computed on the host when it ends. */
#include "base/checksum.h"
#include "sim/cuda/device/session_state.h"
#include "sim/cuda/stand_ins/evaluation.h"
#include "sim/cuda/stand_ins/plans.h"

#include <inttypes.h>

/* --timing-only skips larger matrix products. Smaller ones are so cheap that skipping them is not worth a
 * wrong result. */
#define MOST_MULTIPLIES_WHEN_ONLY_TIMING 0x1p33

static void compute_values(Session *session, const Command *command, const LibraryCall *call)
{
    Workload *workload = session->setup.workload;
    double multiplies = (double)call->m * (double)call->n * (double)call->k * (double)call->batch;
    bool is_a_repeat = command->left_out && selection_has_enough_of(&workload->selection, &command->kernel);
    recorder_note_outsider(session->recorder);
    if (session->setup.options->timing_only && (is_a_repeat || multiplies > MOST_MULTIPLIES_WHEN_ONLY_TIMING))
        warnings_add(&workload->warnings, place_of("--timing-only"),
                     "some calls of %s were not computed, so the program's own results are wrong",
                     call->name);
    else if (!session->device.fault.status && !session->setup.error->status)
        call_evaluate(call, &session->device.memory, &session->device.fault);
}

/* A batch may reach any allocation, through a table of pointers. */
static void note_outputs(Session *session, const LibraryCall *call)
{
    const View *outputs[] = {&call->a,
                             &call->b,
                             &call->c,
                             &call->d,
                             &call->epilogue.bias,
                             &call->epilogue.aux,
                             &call->epilogue.d_largest,
                             &call->epilogue.aux_largest};
    if (call->batch > 1)
        check_forget_allocations(session->device.checker);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        check_forget_allocation(session->device.checker, &session->device.memory, outputs[i]->address);
}

static double finish_call(Session *session, const Finish *finish)
{
    const Command *command = finish->command;
    const LibraryCall *call = finish->data;
    compute_values(session, command, call);
    note_outputs(session, call);
    uint64_t key = checksum_add(0, command->kernel.problem, sizeof command->kernel.problem);
    if (!command->untimed) {
        timed_shapes_note(&session->timed, key, finish->cycle - finish->start_cycle);
        return 0;
    }
    uint64_t timed = timed_shapes_cycles(&session->timed, key);
    Problem problem = problem_of_call(call);
    return session_ns_of(session, timed ? timed : problem_least_cycles(&problem, session->gpu));
}

/* The name includes the sizes, so that --first and the summary treat calls of different sizes as different
 * kernels. */
static char *name_of(const LibraryCall *call)
{
    Text name = {0};
    text_append(&name, "%s[%" PRIu64, call->name, call->m);
    if (call->n > 1 || call->kind == CALL_PRODUCT)
        text_append(&name, "x%" PRIu64, call->n);
    if (call->kind == CALL_PRODUCT)
        text_append(&name, "x%" PRIu64, call->k);
    if (call->batch > 1)
        text_append(&name, ", batch %" PRIu64, call->batch);
    text_append(&name, "]");
    return text_take(&name);
}

CudaStatus serve_stand_in(Session *session)
{
    LibraryCall call;
    if (session->payload.size != sizeof call)
        return CUDA_INVALID_VALUE;
    memcpy(&call, session->payload.data, sizeof call);
    if (!call_is_sound(&call))
        return CUDA_INVALID_VALUE;
    Kernel kernel = {.grid = {1, 1, 1},
                     .block = {1, 1, 1},
                     .sm_version = config_sm_version(session->gpu),
                     .stand_in = true};
    Problem problem = problem_of_call(&call);
    problem_encode(&problem, kernel.problem);
    if (!problem_decode(kernel.problem, &problem))
        return CUDA_INVALID_VALUE;
    kernel.name = name_of(&call);
    kernel.path = copy_string(session->setup.input);
    Effect effect = {.finish = finish_call, .data = alloc_uninitialised(1, sizeof call)};
    *(LibraryCall *)effect.data = call;
    /* A recording stores only the call's sizes and types, so the call need not be timed now. */
    session_add(session,
                (Command){.kind = COMMAND_KERNEL, .kernel = kernel, .untimed = session->recorder != NULL},
                session->request.order, effect);
    return CUDA_SUCCESS;
}
