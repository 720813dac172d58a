/* What every job for nvcc needs. */
#ifndef SMSIM_CUBIN_NVCC_H
#define SMSIM_CUBIN_NVCC_H

#include "base/error.h"

/* The characters that a path must not have. nvcc hands paths to a shell in double quotes, where these keep
 * their meaning. */
#define READ_BY_A_SHELL "$`\\\"\n"

/* The flag that compiles for this GPU. The caller frees it. */
char *nvcc_target(uint32_t sm_version);
/* Whether nvcc can work in this temporary folder. It puts files of its own in TMPDIR too. */
bool nvcc_check_folder(const char *folder, SmsimError *error);

#endif
