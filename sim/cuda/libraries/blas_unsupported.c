/* The other functions that cuBLAS 12 or 13 exports. A program links with them, and a call stops it with an
 * error that names the function. */
#include "sim/cuda/driver/stop.h"
#include "sim/cuda/libraries/blas_types.h"

#define ONE(name) UNSUPPORTED("cuBLAS", cublas##name)
#define WITH_64(name) ONE(name) ONE(name##_64)
#define ALL_FORMS(name) ONE(name) WITH_64(name##_v2)

#include "sim/cuda/libraries/blas_unsupported.def"
