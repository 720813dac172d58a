/* Limits on the size of an input. Each is far above real use, yet low enough that smsim reaches it before
 * using 1 GiB of memory. docs/limits.md lists them. */
#ifndef SMSIM_BASE_INPUT_LIMITS_H
#define SMSIM_BASE_INPUT_LIMITS_H

#include "base/error.h"

typedef enum {
    MOST_BLANK_BYTES,
    MOST_WHOLE_FILE_BYTES,
    MOST_KEPT_TEXT_BYTES,
    MOST_SETTINGS_BYTES,
    MOST_COMMANDS,
    MOST_DEPENDENCIES,
    MOST_KERNEL_INSTRUCTIONS,
    MOST_INSTRUCTIONS_AT_A_PC,
    MOST_LISTING_ITEMS,
    MOST_LISTING_KERNELS,
    MOST_MAXAS_NAME_BYTES,
    MOST_SOURCE_FILES,
    MOST_LAUNCH_FRAME_BYTES,
    MOST_PROFILED_LAUNCHES,
    MOST_PROFILED_FIGURES,
    MOST_TABLE_BYTES,
    MOST_TABLE_LINES,
    INPUT_LIMIT_COUNT
} InputLimit;

/* Refuses an amount above the limit. */
bool input_limit_check(InputLimit limit, uint64_t amount, Place place, SmsimError *error);
/* Such as "10,000 source files". The caller frees it. */
char *input_limit_describe(InputLimit limit);

#endif
