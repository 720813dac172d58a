/* Where smsim's own files are. They are found from the program or the library, so an installation can move.
 * Each returns an absolute path that the caller frees, or NULL if there is no such file. */
#ifndef SMSIM_BASE_INSTALLATION_H
#define SMSIM_BASE_INSTALLATION_H

#include <stdint.h>

/* The folder of the stand-ins for CUDA's libraries. */
char *installation_runtime(void);
/* `name` is a path in the source tree, such as "validate/suite". An installation has a part of that tree. */
char *installation_file(const char *name);
/* Like installation_file, but NULL unless smsim was built inside the source tree. */
char *checkout_file(const char *name);
/* A number that differs for each build of smsim, for use in cache keys. */
uint64_t installation_build_stamp(void);
/* The Python environment that smsim is installed in as a wheel, or NULL. */
char *installation_python(void);

#endif
