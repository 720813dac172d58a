#include "base/input_limits.h"

#include "base/text.h"

#include <stdlib.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

#define WRONG_FILE "Check that this is the right file, and that it is not damaged."
#define FEWER_KERNELS "Split the kernels over several files."
#define FEWER_LAUNCHES "Take fewer launches at a time."

static const struct {
    uint32_t count;
    uint32_t unit;
    const char *what;
    const char *remedy;
} limits[INPUT_LIMIT_COUNT] = {
    [MOST_BLANK_BYTES] = {16, MIB, "of blank lines in a row", WRONG_FILE},
    [MOST_WHOLE_FILE_BYTES] = {256, MIB, "to be read in one piece", WRONG_FILE},
    [MOST_KEPT_TEXT_BYTES] = {256, MIB, "of names and code", WRONG_FILE},
    [MOST_SETTINGS_BYTES] = {256, KIB, "of settings", WRONG_FILE},
    [MOST_COMMANDS] = {2000000, 1, "launches and copies", FEWER_LAUNCHES},
    [MOST_DEPENDENCIES] = {8000000, 1, "dependencies between commands", FEWER_LAUNCHES},
    [MOST_KERNEL_INSTRUCTIONS] = {1000000, 1, "different instructions in a kernel", WRONG_FILE},
    [MOST_INSTRUCTIONS_AT_A_PC] = {10000, 1, "different instructions at one PC",
                                   "Check that the PC field is right."},
    [MOST_LISTING_ITEMS] = {2000000, 1, "instructions and labels", FEWER_KERNELS},
    [MOST_LISTING_KERNELS] = {100000, 1, "kernels in a listing", FEWER_KERNELS},
    [MOST_MAXAS_NAME_BYTES] = {1, MIB, "of operands that maxas names", WRONG_FILE},
    [MOST_SOURCE_FILES] = {10000, 1, "source files", WRONG_FILE},
    [MOST_LAUNCH_FRAME_BYTES] = {16, MIB, "in one frame of a launch", WRONG_FILE},
    [MOST_PROFILED_LAUNCHES] = {250000, 1, "profiled launches", FEWER_LAUNCHES},
    [MOST_PROFILED_FIGURES] = {4000000, 1, "profiled figures", FEWER_LAUNCHES},
    [MOST_TABLE_BYTES] = {16, MIB, "in a table", WRONG_FILE},
    [MOST_TABLE_LINES] = {50000, 1, "lines in a table", WRONG_FILE},
};

char *input_limit_describe(InputLimit limit)
{
    uint32_t unit = limits[limit].unit;
    return text_format("%s%s %s", grouped(limits[limit].count).text,
                       unit == MIB   ? " MiB"
                       : unit == KIB ? " KiB"
                                     : "",
                       limits[limit].what);
}

bool input_limit_check(InputLimit limit, uint64_t amount, Place place, SmsimError *error)
{
    if (amount <= (uint64_t)limits[limit].count * limits[limit].unit)
        return true;
    char *description = input_limit_describe(limit);
    error_set(error, SMSIM_BAD_INPUT, place, limits[limit].remedy, "this is over the limit of %s",
              description);
    free(description);
    return false;
}
