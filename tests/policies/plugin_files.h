/* A plug-in's source for tests of the command line. */
#ifndef SMSIM_TESTS_POLICIES_PLUGIN_FILES_H
#define SMSIM_TESTS_POLICIES_PLUGIN_FILES_H

#include "tests/policies/plugged.h"
#include "tests/whatif/reading.h"

#include <unistd.h>

/* count.blocks grows by count.step for each block. */
#define COUNTING_PLUGIN                                                                                      \
    "#include <smsim_policy.h>\n"                                                                            \
    "static void done(SmsimUnit *gpu, const SmsimFinishedBlock *block)\n"                                    \
    "{ gpu->counters[0] += gpu->parameters[0]; }\n"                                                          \
    "SMSIM_PLUGIN(.name = \"count\", .block_done = done, .counters = {{\"blocks\", \"That ended\"}},\n"      \
    "    .parameters = {{.name = \"step\", .value = 1, .min = -1, .max = 9, .meaning = \"For each\"}});\n"

static inline char *small_listing(void)
{
    return write_file("in.sass", "FADD R0, R0, R1\n");
}

/* Of a result, or of a sweep's point. */
static inline double counted(const json_t *result)
{
    return number_at(json_object_get(json_object_get(result, "total"), "counters"), "count.blocks");
}

#endif
