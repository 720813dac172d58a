/* The other functions that libcudart 12 or 13 exports. Each is a stub that reports its name and fails. They
 * are weak symbols, so a real implementation replaces its stub. */
#include "sim/cuda/runtime/runtime.h"

#define ONE(name)                                                                                            \
    __attribute__((weak)) CudaStatus name(void)                                                              \
    {                                                                                                        \
        return noted(smsim_unsupported(#name));                                                              \
    }
#define WITH_PTSZ(name) ONE(name) ONE(name##_ptsz)

#include "sim/cuda/runtime/unsupported.def"
