#include "sim/cuda/driver/host_calls.h"
#include "sim/cuda/runtime/runtime.h"

/* clang-format off */
SAME_AS(cudaStreamCreate, cuStreamCreate, (Stream **stream), stream, 0)
SAME_AS(cudaStreamCreateWithFlags, cuStreamCreate, (Stream **stream, unsigned flags), stream, flags)
SAME_AS(cudaStreamCreateWithPriority, cuStreamCreateWithPriority,
        (Stream **stream, unsigned flags, int priority), stream, flags, priority)
SAME_AS(cudaStreamDestroy, cuStreamDestroy_v2, (Stream *stream), stream)
SAME_AS(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange, (int *least, int *greatest),
        least, greatest)
SAME_AS_WITH_VARIANT(cudaStreamGetFlags, _ptsz, cuStreamGetFlags, (Stream *stream, unsigned *flags),
                     stream, flags)
SAME_AS_WITH_VARIANT(cudaStreamGetId, _ptsz, cuStreamGetId, (Stream *stream, unsigned long long *id),
                     stream, id)
SAME_AS_WITH_VARIANT(cudaStreamGetPriority, _ptsz, cuStreamGetPriority, (Stream *stream, int *priority),
                     stream, priority)
SAME_AS_WITH_VARIANT(cudaStreamGetDevice, _ptsz, cuStreamGetDevice, (Stream *stream, int *ordinal),
                     stream, ordinal)
SAME_AS_WITH_VARIANT(cudaStreamGetAttribute, _ptsz, cuStreamGetAttribute,
                     (Stream *stream, int attribute, LaunchValue *value), stream, attribute, value)
SAME_AS_WITH_VARIANT(cudaStreamSetAttribute, _ptsz, cuStreamSetAttribute,
                     (Stream *stream, int attribute, const LaunchValue *value), stream, attribute, value)
SAME_AS_WITH_VARIANT(cudaStreamCopyAttributes, _ptsz, cuStreamCopyAttributes, (Stream *to, Stream *from),
                     to, from)
SAME_AS_WITH_VARIANT(cudaStreamSynchronize, _ptsz, cuStreamSynchronize, (Stream *stream), stream)
SAME_AS_WITH_VARIANT(cudaStreamQuery, _ptsz, cuStreamQuery, (Stream *stream), stream)
SAME_AS_WITH_VARIANT(cudaLaunchHostFunc, _ptsz, cuLaunchHostFunc,
                     (Stream *stream, void (*function)(void *), void *data), stream, function, data)
SAME_AS_WITH_VARIANT(cudaStreamAddCallback, _ptsz, cuStreamAddCallback,
                     (Stream *stream, StreamCallback function, void *data, unsigned flags),
                     stream, function, data, flags)
/* clang-format on */

CudaStatus cudaDeviceSynchronize(void)
{
    smsim_enter_runtime();
    return noted(smsim_synchronize_for_program());
}
