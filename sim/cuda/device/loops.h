/* Applies --max-cycles to a graph's WHILE nodes. The model counts only cycles in which a timed kernel runs,
 * so it would never stop an endless loop whose body has none. */
#ifndef SMSIM_CUDA_DEVICE_LOOPS_H
#define SMSIM_CUDA_DEVICE_LOOPS_H

#include "sim/cuda/device/session_state.h"

/* The effect of a marker that tests a node's condition. `end` is the held command that ends the node. */
Effect loops_effect_of_test(const Session *session, size_t end);

#endif
