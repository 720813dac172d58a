#include "base/files.h"
#include "tests/support/cuda.h"

#include <sys/stat.h>

/* ptxas adds any wait that a program omits, so this lets one in its code leave more groups under way. */
static char *with_longer_wait(const char *program, uint8_t groups, uint8_t more_groups)
{
    enum { GROUPS_BYTE = 9 };
    const uint8_t wait[] = {0xc5, 0x79, 0, 0, 0, 0x80, 0, 0, 0, groups, 1};
    size_t size = 0;
    char *code = read_file(program, &size), *found = memmem(code, size, wait, sizeof wait);
    cr_assert(found, "no WARPGROUP.DEPBAR for %u groups", groups);
    found[GROUPS_BYTE] = (char)more_groups;
    char *path = scratch_path(formatted("waits for %u", more_groups));
    SmsimError error;
    cr_assert(file_write_whole(path, code, size, &error) && chmod(path, 0700) == 0);
    return path;
}

static char *sums_of(const char *program)
{
    return exits_with(0, SMSIM("run", "--gpu", "h100", "--", program)).out;
}

Test(products, reach_the_registers_only_at_the_wait_for_their_group)
{
    char *program = build_with(TEST_PROGRAM("products_wait.cu"), "h100", "-Xfatbin=-compress=false");
    cr_assert_str_eq(sums_of(program), "132 216\n");
    cr_assert_str_eq(sums_of(with_longer_wait(program, 0, 1)), "132 216\n");
    cr_assert_str_eq(sums_of(with_longer_wait(program, 0, 2)), "132 200\n");
    cr_assert_str_eq(sums_of(with_longer_wait(program, 2, 3)), "100 216\n");
}

Test(products, one_warps_wait_frees_the_operands_of_its_whole_warpgroup)
{
    const char *program = build_for(TEST_PROGRAM("product_operands.cu"), "h100");
    cr_assert_str_eq(sums_of(program), "0 wrong\n");
    cr_assert_str_eq(exits_with(0, SMSIM("run", "--gpu", "h100", "--launch", "2", "--", program)).out,
                     "0 wrong\n");
}
