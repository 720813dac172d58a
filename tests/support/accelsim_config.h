/* An Accel-Sim configuration of a made-up GPU, so that a test cannot pass on a value from a built-in GPU. */
#ifndef SMSIM_TESTS_ACCELSIM_CONFIG_H
#define SMSIM_TESTS_ACCELSIM_CONFIG_H

#define GPGPUSIM_CONFIG (SOURCE_DIR "/tests/config/accelsim/gpgpusim.config")
#define TRACE_CONFIG (SOURCE_DIR "/tests/config/accelsim/trace.config")

#endif
