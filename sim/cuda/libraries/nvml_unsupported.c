/* A weak stub for every function of NVML. Its callers expect this answer, as many GPUs give it to many
 * queries. */
enum { NOT_SUPPORTED = 3 };

#define X(name)                                                                                              \
    __attribute__((weak)) int nvml##name(void)                                                               \
    {                                                                                                        \
        return NOT_SUPPORTED;                                                                                \
    }
#include "sim/cuda/libraries/nvml_functions.def"
