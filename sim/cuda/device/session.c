#include "base/files.h"
#include "base/process.h"
#include "sim/cuda/device/compile.h"
#include "sim/cuda/device/session_state.h"

_Static_assert(KIND_MANAGED == (int)MEMORY_MANAGED, "the protocol's numbers");

void session_note_fact(Session *session, uint32_t fact)
{
    Observations *observations = &session->setup.workload->observations;
    observations->was_read[fact] = true;
    observations->values[fact] = session->facts.values[fact];
}

bool session_goes_on(Session *session, const SmsimProgress *progress)
{
    const SessionSetup *setup = &session->setup;
    if (!setup->options->progress || setup->options->progress(setup->options->progress_context, progress))
        return true;
    if (setup->error->status == SMSIM_OK) {
        error_set(setup->error, SMSIM_FAILED, place_of(setup->input), "Run it again to the end.",
                  "cut short");
        setup->workload->stop = STOP_CUT_SHORT;
    }
    return false;
}

CudaStatus serve_reset(Session *session)
{
    if (!session_wait_until_idle(session))
        return CUDA_SUCCESS;
    memory_reset(session);
    if (session->child.peer_count == 1)
        transfers_reset(session);
    code_reset(session);
    return CUDA_SUCCESS;
}

CudaStatus serve_gap(Session *session)
{
    static const char *const outcomes[] = {
        [GAP_UNSUPPORTED] = "is not implemented; the program was given cudaErrorNotSupported",
        [GAP_NO_ENTRY_POINT] = "is not implemented; the program was told that there is no such entry point",
        [GAP_NO_CUDNN] =
            ("is closed, so PyTorch ran its own kernels for convolutions, batch norms and recurrent "
             "layers. On hardware cuDNN's are often faster"),
        [GAP_NOT_TIMED] = "is not timed"};
    warnings_add(&session->setup.workload->warnings, place_of(session->setup.input), "%.100s %s",
                 (const char *)session->payload.data, outcomes[min_u32(session->request.id, GAP_NOT_TIMED)]);
    return CUDA_SUCCESS;
}

CudaStatus serve_note_read(Session *session)
{
    for (uint32_t fact = 1; fact <= FACT_MEMORY_BYTES; fact++) {
        if (session->request.id == 0 || session->request.id == fact)
            session_note_fact(session, fact);
    }
    return CUDA_SUCCESS;
}

void session_serve(Session *session, HostThread *thread)
{
#define X(kind, service) service,
    static const Service services[REQUEST_KINDS] = {ALL_REQUESTS(X)};
#undef X
    size_t commands = session->setup.workload->count;
    session->request = thread->request;
    session->payload = thread->payload;
    session->reply = (RuntimeReply){0};
    session->reply_payload = thread->reply_payload;
    session->reply_payload.size = 0;
    session->has_read_input |= session->request.has_read_input;
    /* After a failed assertion every request is refused, except the one that fetches host calls: a stream's
     * callback must still be called, with the error. */
    bool is_refused = session->device.fault.status && session->request.kind != REQUEST_NEXT_HOST_CALL;
    session->reply.status = is_refused ? CUDA_ASSERT : services[session->request.kind](session);
    session->reply.command = session->setup.workload->count > commands ? session->setup.workload->count : 0;
    thread->payload = session->payload;
    thread->reply = session->reply;
    thread->reply_payload = session->reply_payload;
}

void session_note_departure(Session *session)
{
    Workload *workload = session->setup.workload;
    for (size_t i = session->first_unfinished; i < workload->count; i++) {
        uint32_t peer = session->effects[i].peer;
        if (peer && !child_has_peer(&session->child, peer))
            workload_release(workload, i + 1, NULL, 0);
    }
    host_calls_drop_orphans(&session->host_calls, &session->child);
    session->has_leftovers = true;
}

void session_tidy_after_departures(Session *session)
{
    if (!session->has_leftovers || !session_is_idle(session))
        return;
    code_drop_orphans(session);
    memory_drop_orphans(session);
    session->has_leftovers = false;
}

void session_forget_program(Session *session)
{
    session->has_leftovers = false;
    code_forget(session);
    memory_forget(session);
    transfers_reset(session);
    free(session->host_calls.ready);
    session->host_calls = (HostCalls){0};
    map_free(&session->stream_ends);
    timed_shapes_free(&session->timed);
}

static bool extend(Feed *feed, uint64_t cycle, bool gpu_is_idle)
{
    Session *session = (Session *)feed;
    bool goes_on = host_take_turn(session, cycle, gpu_is_idle);
    launches_choose_timing(session);
    return goes_on;
}

static bool may_add_work(Feed *feed)
{
    return host_may_add_work((Session *)feed);
}

static bool may_write(const void *session)
{
    return host_may_write((Session *)session);
}

static bool start(Session *session)
{
    const SessionSetup *setup = &session->setup;
    uint32_t sm_version = config_sm_version(session->gpu);
    if (!device_memory_open(&session->device.memory, MAPPED_SHARED, setup->error) ||
        !host_threads_init(&session->host.threads, &session->child, setup->error))
        return false;
    transfers_reset(session);
    device_describe(setup->config, &session->child.greeting);
    device_facts(setup->config, &session->facts);
    session->child.greeting.memory_span_bytes = session->device.memory.span_bytes;
    session->child.files.memory = session->device.memory.descriptor;
    Repeat repeat = setup->repeat ? *setup->repeat : (Repeat){0};
    bool compiles = setup->is_source && !repeat.built;
    if (compiles && !(session->build_folder = temporary_folder_make(setup->error)))
        return false;
    char *program = compiles ? compile_source(setup->input, sm_version, session->build_folder, setup->options,
                                              setup->error)
                             : copy_string(repeat.built ? repeat.built : setup->input);
    session->child.start.is_repeat = repeat.is_again;
    session->child.start.input_offset = repeat.input_offset;
    bool started = program && child_start(&session->child, program, setup->options, setup->error);
    free(program);
    return started;
}

Session *session_start(SessionSetup setup)
{
    const GpuConfig *gpu = &setup.config->values;
    Session *session = alloc_uninitialised(1, sizeof *session);
    *session = (Session){
        .feed = {extend, session_finish, may_add_work, &session->device.fault, 0},
        .setup = setup,
        .gpu = gpu,
        .child = {.listener = -1, .files = {-1, -1}},
        .device = {.sm_version = config_sm_version(gpu),
                   .clock_mhz = gpu->gpu_clock_mhz,
                   .sms = gpu->gpu_sms,
                   .sm_warps = config_max_warps(gpu),
                   .reserved_shared_bytes = gpu->shared_reserved_bytes,
                   .allow_out_of_bounds = setup.options->allow_out_of_bounds,
                   .host_may_write = may_write,
                   .host = session,
                   .warnings = &setup.workload->warnings},
    };
    session->recorder = setup.writer
                            ? recorder_new(setup.writer, setup.workload, &session->device,
                                           !setup.repeat || !setup.repeat->needs_only_steps, setup.error)
                            : NULL;
    if (setup.options->check)
        session->device.checker = checker_new(&setup.workload->findings, &setup.workload->warnings);
    device_launches_init(session);
    setup.workload->feed = &session->feed;
    setup.workload->records_waits = true;
    if (start(session))
        return session;
    session_end(session, &(bool){false});
    return NULL;
}

static void judge_ending(Session *session, bool ended_by_itself, bool *faulted)
{
    const SessionSetup *setup = &session->setup;
    int code = session->child.exit_code;
    *faulted = session->device.fault.status && setup->error->status != SMSIM_BAD_INPUT;
    if (*faulted)
        *setup->error = session->device.fault;
    else if (setup->error->status == SMSIM_OK && !session->child.ever_connected &&
             !session->child.start.links_cuda && code == 0)
        error_set(setup->error, SMSIM_BAD_INPUT, place_of(setup->input),
                  "Check its arguments. A program that it starts must inherit its environment.",
                  "the program never used CUDA");
    else if (ended_by_itself && exit_code_is_signal(code))
        warnings_add(&setup->workload->warnings, place_of(setup->input),
                     "the program seems to have been killed: %s", strsignal(code - 128));
}

bool session_has_read_input(const Session *session)
{
    return session->has_read_input;
}

int session_end(Session *session, bool *faulted)
{
    bool ended_by_itself = !session->child.process;
    host_dismiss(session);
    child_stop(&session->child);
    int exit_code = session->child.exit_code;
    for (size_t i = 0; i < session->setup.workload->count; i++) {
        launch_free(session->effects[i].launch);
        free(session->effects[i].data);
    }
    session_forget_program(session);
    judge_ending(session, ended_by_itself, faulted);
    host_threads_free(&session->host.threads, &session->child);
    session->setup.workload->feed = NULL;
    device_launches_free(session);
    recorder_free(session->recorder);
    checker_free(session->device.checker);
    device_memory_close(&session->device.memory);
    exec_device_free_output(&session->device);
    temporary_folder_remove(session->build_folder);
    free(session->order.awaited.data);
    free(session->memory_waits.all);
    free(session->effects);
    free(session);
    return exit_code;
}
