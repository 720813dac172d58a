/* The other functions that cuBLASLt 12 or 13 exports. A program links with them, and a call stops it with an
 * error that names the function. */
#include "sim/cuda/driver/stop.h"
#include "sim/cuda/libraries/blas_types.h"

#define ONE(name) UNSUPPORTED("cuBLASLt", cublasLt##name)

#include "sim/cuda/libraries/lt_unsupported.def"
