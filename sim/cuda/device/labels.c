#include "sim/cuda/device/session_state.h"

/* The program has made a call that smsim cannot serve. Its earlier work is finished first, so that the result
 * includes it. */
CudaStatus serve_stop(Session *session)
{
    if (!session_wait_until_idle(session))
        return CUDA_SUCCESS;
    char *remedy = (char *)session->payload.data, *cause = strsep(&remedy, "\n");
    error_set(session->setup.error, session->request.id ? SMSIM_BAD_INPUT : SMSIM_FAILED,
              place_of(session->setup.input), remedy ? remedy : "", "%s", cause);
    session->setup.workload->stop = STOP_FAULT;
    return CUDA_NOT_SUPPORTED;
}
