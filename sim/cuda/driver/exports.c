/* A stub for every function of the driver, so that any program links. Each stub reports its name and fails.
 * They are weak symbols, so a real implementation replaces its stub. */
#include "sim/cuda/driver/exports.h"

#include "sim/cuda/driver/connection.h"

#define X(name, version)                                                                                     \
    __attribute__((weak)) CudaStatus name(void)                                                              \
    {                                                                                                        \
        return smsim_unsupported(#name);                                                                     \
    }
#include "sim/cuda/driver/exports.def"
#undef X

const Export driver_exports[] = {
#define X(name, version) {#name, version, name},
#include "sim/cuda/driver/exports.def"
#undef X
    {0}};
