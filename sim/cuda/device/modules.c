/* Loading, linking and unloading modules, and finding what is in them. */
#include "isa/cubin/fatbin.h"
#include "sim/cuda/attributes.h"
#include "sim/cuda/device/kernel_limits.h"
#include "sim/cuda/device/session_state.h"

_Static_assert(sizeof(KernelParameter) == sizeof(CubinParameter), "a reply has them as they are");

/* A request that starts with a CodeHeader. */
typedef struct {
    CodeHeader header;
    Bytes code; /* the rest of the payload */
    Jit jit;
    SmsimError error;
} CodeJob;

static bool job_begin(const Session *session, CodeJob *job)
{
    *job = (CodeJob){0};
    if (session->payload.size < sizeof job->header)
        return false;
    memcpy(&job->header, session->payload.data, sizeof job->header);
    job->header.origin[sizeof job->header.origin - 1] = '\0';
    job->code = (Bytes){.data = session->payload.data + sizeof job->header,
                        .size = session->payload.size - sizeof job->header};
    job->jit = (Jit){.rules = job->header.rules,
                     .options = job->header.options,
                     .name = job->header.origin[0] ? job->header.origin : session->setup.input,
                     .error = &job->error};
    return true;
}

/* Programs may try to load code and carry on if that fails, so an error in the code does not stop the run.
 * They may not report the cause, so the result gets it as a warning. */
static CudaStatus report_failure(Session *session, CodeJob *job)
{
    static const CudaStatus statuses[] = {
        [CODE_IS_DAMAGED] = CUDA_INVALID_IMAGE,     [CODE_IS_FOR_OTHER_GPUS] = CUDA_NO_BINARY_FOR_GPU,
        [CODE_PTX_IS_WRONG] = CUDA_INVALID_PTX,     [CODE_PTX_IS_TOO_NEW] = CUDA_UNSUPPORTED_PTX_VERSION,
        [CODE_PTX_IS_DISABLED] = CUDA_JIT_DISABLED, [CODE_DOES_NOT_LINK] = CUDA_UNKNOWN};
    if (job->jit.problem == CODE_IS_SOUND) {
        *session->setup.error = job->error;
        return CUDA_UNKNOWN;
    }
    char *sentence = error_sentence(&job->error);
    warnings_add(&session->setup.workload->warnings, place_of(NULL), "%s", sentence);
    if (!job->jit.log.length)
        text_append(&job->jit.log, "%s\n", sentence);
    free(sentence);
    if (job->header.is_registered && !session->code.refusal.status)
        session->code.refusal = job->error;
    return statuses[job->jit.problem];
}

/* Writes the reply and frees the cubin. */
static CudaStatus job_end(Session *session, CodeJob *job, bool done, Bytes cubin)
{
    CudaStatus status = done ? CUDA_SUCCESS : report_failure(session, job);
    session->reply.bytes = job->jit.log.length;
    bytes_add(&session->reply_payload, job->jit.log.data, job->jit.log.length);
    bytes_add(&session->reply_payload, cubin.data, done ? cubin.size : 0);
    free(job->jit.log.data);
    free(cubin.data);
    return status;
}

CudaStatus serve_compile(Session *session)
{
    CodeJob job;
    Bytes cubin;
    if (!job_begin(session, &job))
        return CUDA_INVALID_VALUE;
    bool done = code_to_object(&job.jit, job.code, &cubin);
    return job_end(session, &job, done, cubin);
}

CudaStatus serve_link(Session *session)
{
    CodeJob job;
    if (!job_begin(session, &job))
        return CUDA_INVALID_VALUE;
    LinkInput *inputs = NULL;
    size_t count = 0, capacity = 0;
    for (size_t at = 0; job.code.size - at >= sizeof(LinkHeader); at += inputs[count++].content.size) {
        LinkHeader header;
        memcpy(&header, job.code.data + at, sizeof header);
        at += sizeof header;
        inputs = alloc_reserve(inputs, &capacity, count + 1, sizeof *inputs);
        inputs[count] =
            (LinkInput){(LinkKind)min_u64(header.kind, LINK_ARCHIVE),
                        {.data = job.code.data + at, .size = min_u64(header.bytes, job.code.size - at)}};
    }
    Bytes cubin;
    bool done = jit_link(&job.jit, inputs, count, &cubin);
    free(inputs);
    return job_end(session, &job, done, cubin);
}

static uint64_t requested_module_key(const Session *session)
{
    return (uint64_t)session_peer(session) << 32 | session->request.id;
}

static LoadedModule *requested_module(const Session *session)
{
    const CodeState *code = &session->code;
    uint32_t place = map_get(&code->module_places, requested_module_key(session));
    return place && code->modules[place - 1].exec ? &code->modules[place - 1] : NULL;
}

static void adopt_allocation(void *context, const Allocation *allocation)
{
    Session *session = context;
    *map_slot(&session->code.owned_addresses, allocation->address) = 1;
    transfers_note_allocation(session, allocation);
}

static void release_allocation(void *context, const Allocation *allocation)
{
    Session *session = context;
    *map_slot(&session->code.owned_addresses, allocation->address) = 0;
    transfers_note_release(session, allocation);
    device_memory_release(&session->device.memory, allocation);
}

static void reset_functions(const Session *session, const LoadedModule *module)
{
    for (size_t i = 0; i < module->exec->cubin.kernel_count; i++) {
        Function *function = &module->functions[i];
        function->module = module->exec;
        function->kernel = &module->exec->cubin.kernels[i];
        function->max_dynamic_shared_bytes = function_shared_left(session, function, ATTRIBUTE_BLOCK_SHARED);
    }
}

static void add_module(Session *session, ExecModule *exec)
{
    CodeState *code = &session->code;
    uint32_t *place = map_slot(&code->module_places, requested_module_key(session));
    *place = *place ? *place : (uint32_t)++code->module_count;
    code->modules =
        alloc_reserve(code->modules, &code->module_capacity, code->module_count, sizeof(LoadedModule));
    LoadedModule *module = &code->modules[*place - 1];
    *module =
        (LoadedModule){exec, alloc_zeroed(exec->cubin.kernel_count, sizeof(Function)), session_peer(session)};
    reset_functions(session, module);
    exec_module_visit_memory(exec, &session->device.memory, adopt_allocation, session);
}

CudaStatus serve_load_module(Session *session)
{
    CodeJob job;
    Bytes cubin;
    if (requested_module(session))
        return CUDA_SUCCESS;
    if (!job_begin(session, &job))
        return CUDA_INVALID_VALUE;
    if (!code_to_cubin(&job.jit, job.code, &cubin))
        return job_end(session, &job, false, cubin);
    ExecModule *exec = exec_module_load(cubin, session->setup.input, &session->device.memory, &job.error);
    if (exec)
        add_module(session, exec);
    else if (job.error.status == SMSIM_BAD_INPUT)
        job.jit.problem = CODE_IS_DAMAGED;
    return job_end(session, &job, exec != NULL, (Bytes){0});
}

static void unload(Session *session, LoadedModule *module)
{
    for (size_t i = 0; i < module->exec->cubin.kernel_count; i++) {
        if (module->functions[i].number)
            session->code.functions[module->functions[i].number - 1] = NULL;
    }
    exec_module_visit_memory(module->exec, &session->device.memory, release_allocation, session);
    exec_module_free(module->exec);
    free(module->functions);
    *module = (LoadedModule){0};
}

CudaStatus serve_unload_module(Session *session)
{
    LoadedModule *module = requested_module(session);
    if (module && session_wait_until_idle(session)) {
        recorder_forget_code(session->recorder);
        unload(session, module);
    }
    return CUDA_SUCCESS;
}

CudaStatus serve_list_kernels(Session *session)
{
    const LoadedModule *module = requested_module(session);
    if (!module)
        return CUDA_INVALID_HANDLE;
    const Cubin *cubin = &module->exec->cubin;
    for (size_t i = 0; i < cubin->kernel_count; i++)
        bytes_add(&session->reply_payload, cubin->kernels[i].name, strlen(cubin->kernels[i].name) + 1);
    session->reply.value = cubin->kernel_count;
    return CUDA_SUCCESS;
}

static Function *function_of(const LoadedModule *module, const CubinKernel *kernel)
{
    return kernel ? &module->functions[kernel - module->exec->cubin.kernels] : NULL;
}

CudaStatus serve_find_kernel(Session *session)
{
    const LoadedModule *module = requested_module(session);
    const char *name = (const char *)session->payload.data;
    Function *function = module ? function_of(module, cubin_find_kernel(&module->exec->cubin, name)) : NULL;
    if (!function)
        return CUDA_NOT_FOUND;
    CodeState *code = &session->code;
    if (!function->number) {
        code->functions = alloc_reserve(code->functions, &code->function_capacity, code->function_count + 1,
                                        sizeof(Function *));
        code->functions[code->function_count++] = function;
        function->number = (uint32_t)code->function_count;
    }
    session->reply.value = function->number;
    bytes_add(&session->reply_payload, function->kernel->parameters,
              function->kernel->parameter_count * sizeof(CubinParameter));
    return CUDA_SUCCESS;
}

CudaStatus serve_find_variable(Session *session)
{
    const LoadedModule *module = requested_module(session);
    const Cubin *cubin = module ? &module->exec->cubin : NULL;
    const CubinSymbol *symbol = cubin ? cubin_find_symbol(cubin, (const char *)session->payload.data) : NULL;
    SectionKind kind = symbol && symbol->is_object ? cubin->sections[symbol->section].kind : SECTION_OTHER;
    if (kind != SECTION_GLOBAL && kind != SECTION_CONSTANT)
        return CUDA_NOT_FOUND;
    VariableInfo info = {exec_symbol_address(module->exec, symbol), symbol->size, symbol->is_managed};
    bytes_add(&session->reply_payload, &info, sizeof info);
    return CUDA_SUCCESS;
}

Function *code_requested_function(const Session *session)
{
    const CodeState *code = &session->code;
    return session->request.id - 1 < code->function_count ? code->functions[session->request.id - 1] : NULL;
}

const Function *code_function_at(const Session *session, const ExecModule *caller, uint64_t address)
{
    for (size_t i = 0; i < session->code.module_count; i++) {
        if (session->code.modules[i].exec == caller)
            return function_of(&session->code.modules[i], exec_module_kernel_at(caller, address));
    }
    return NULL;
}

bool code_owns(const Session *session, const Allocation *allocation)
{
    return map_get(&session->code.owned_addresses, allocation->address);
}

void code_reset(Session *session)
{
    for (size_t i = 0; i < session->code.module_count; i++) {
        const LoadedModule *module = &session->code.modules[i];
        if (!module->exec || module->peer != session_peer(session))
            continue;
        exec_module_reset(module->exec, &session->device.memory, session->setup.error);
        reset_functions(session, module);
    }
}

static void unload_all(Session *session, bool spares_the_living)
{
    recorder_forget_code(session->recorder);
    for (size_t i = 0; i < session->code.module_count; i++) {
        LoadedModule *module = &session->code.modules[i];
        if (module->exec && !(spares_the_living && child_has_peer(&session->child, module->peer)))
            unload(session, module);
    }
}

void code_drop_orphans(Session *session)
{
    unload_all(session, true);
}

void code_forget(Session *session)
{
    CodeState *code = &session->code;
    if (code->refusal.status && !code->has_launched && !session->setup.error->status)
        *session->setup.error = code->refusal;
    unload_all(session, false);
    map_free(&code->module_places);
    map_free(&code->owned_addresses);
    free(code->modules);
    free(code->functions);
    *code = (CodeState){0};
}
