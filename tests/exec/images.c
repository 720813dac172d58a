/* Which of a program's images runs, and the cache of what was made from it. */
#include "isa/cubin/image.h"
#include "tests/support/cuda.h"
#include "tests/support/random.h"

#include <glob.h>
#include <sys/stat.h>

#define WHICH TEST_PROGRAM("which_image.cu")

Test(images, the_choice_is_the_drivers_in_any_order)
{
    static const struct {
        uint32_t sm_version;
        const char *chosen, *others[3];
    } cases[] = {
        {90, "90a.cubin", {"90.cubin", "90a.ptx", "89.cubin"}},
        {90, "90.cubin", {"90a.ptx", "100.cubin", "80.ptx"}},
        {90, "90a.ptx", {"90.ptx", "89.cubin", "100a.ptx"}},
        {89, "86.cubin", {"87.cubin", "80.cubin", "89.ptx"}},
        {89, "87.ptx", {"87.cubin", "75.cubin", "90a.ptx"}},
        {87, "87.cubin", {"86.cubin", "89.cubin", "87.ptx"}},
        {75, "70.cubin", {"72.cubin", "80.cubin", "61.cubin"}},
        {100, "100a.cubin", {"100f.cubin", "100.cubin", "103a.cubin"}},
        {103, "100f.cubin", {"100a.cubin", "100.cubin", "120.cubin"}},
        {100, "100f.ptx", {"90a.cubin", "90a.ptx", "100.ptx"}},
        {120, "100.ptx", {"100f.ptx", "100a.cubin", "100.cubin"}},
        {120, "120f.cubin", {"121a.cubin", "120.cubin", "120a.ptx"}},
        {86, "0.cubin", {"87.cubin", "75.cubin", "89.ptx"}},
    };
    Random random = {1};
    for (size_t i = 0; i < 40 * COUNT_OF(cases); i++) {
        size_t row = i % COUNT_OF(cases), first = random_below(&random, 4),
               step = 1 + 2 * random_below(&random, 2);
        const char *chosen = "0.cubin";
        Image best = {0};
        for (size_t place = first; place < first + 4 * step; place += step) {
            const char *name = place % 4 ? cases[row].others[place % 4 - 1] : cases[row].chosen;
            Image image = {(uint32_t)strtoul(name, NULL, 10), ends_with(name, "ptx"), strchr(name, 'a'),
                           strchr(name, 'f')};
            if (image_is_better((ImageRules){cases[row].sm_version, true, true}, image, best))
                best = image, chosen = name;
        }
        cr_assert_str_eq(chosen, cases[row].chosen);
    }
}

static char *target_on(const char *gpu, const char *program)
{
    return exits_with(0, SMSIM("run", "--gpu", gpu, "--", program)).out;
}

Test(images, a_program_runs_the_best_that_its_gpu_can)
{
    char *program = build_with(WHICH, "rtx3070",
                               "-gencode=arch=compute_87,code=sm_87 -gencode=arch=compute_90,code=sm_90 "
                               "-gencode=arch=compute_90a,code=sm_90a");
    cr_assert_str_eq(target_on("h100", program), "90a\n");
    cr_assert_str_eq(target_on("rtx4090", program), "86\n");
    cr_assert_str_eq(target_on("orin-nano-4gb", program), "87\n");
    setenv("CUDA_FORCE_PTX_JIT", "1", 1);
    cr_assert_str_eq(target_on("h100", program), "86\n");
    setenv("CUDA_DISABLE_PTX_JIT", "1", 1);
    assert_contains(exits_with(2, SMSIM("run", "--gpu", "h100", "--", program)).err, "CUDA_FORCE_PTX_JIT");
}

Test(images, separately_compiled_ptx_is_linked_for_the_gpu)
{
    char *other = write_file("other.cu", "__device__ int more = 1000;\n"
                                         "__device__ int elsewhere(int number) { return number + more; }\n");
    char *program = build_with(WHICH, "a100", formatted("-rdc=true %s", other));
    cr_assert_str_eq(target_on("a100", program), "1080\n");
    cr_assert_str_eq(target_on("h100", program), "1080\n");
    assert_contains(exits_with(2, SMSIM("run", "--gpu", "t4", "--", program)).err, "compute_80");
}

static glob_t cache_entries(void)
{
    glob_t entries = {0};
    glob(scratch_path("cache/*"), 0, NULL, &entries);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        keep(entries.gl_pathv[i]);
    keep(entries.gl_pathv);
    return entries;
}

Test(images, a_damaged_entry_in_the_cache_is_made_again)
{
    char *program = build_with(WHICH, "a100", "");
    setenv("SMSIM_CACHE", scratch_path("cache"), 1);
    target_on("h100", program);
    glob_t entries = cache_entries();
    assert_equal(entries.gl_pathc, 2);
    for (size_t i = 0; i < 3 * entries.gl_pathc; i++) {
        size_t size = 0, size_after = 0;
        const char *path = entries.gl_pathv[i / 3];
        char *before = read_file(path, &size), *damaged = read_file(path, NULL);
        damaged[size / 2] ^= 1;
        write_bytes(formatted("cache/%s", path_base_name(path)), damaged, size * (i % 3) / 2);
        cr_assert_str_eq(target_on("h100", program), "80\n");
        char *after = read_file(path, &size_after);
        cr_assert(size_after == size && memcmp(after, before, size) == 0, "%s was not mended", path);
    }
}

Test(images, another_release_of_a_tool_has_entries_of_its_own)
{
    char *program = build_with(WHICH, "a100", "");
    setenv("SMSIM_CACHE", scratch_path("cache"), 1);
    unsetenv("SMSIM_CUDA");
    setenv("CUDA_HOME", scratch_path(""), 1);
    target_on("h100", program);
    static const char *const tools[] = {"ptxas", "nvdisasm"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        size_t before = cache_entries().gl_pathc;
        chmod(write_file(formatted("bin/%s", tools[i]), "#!/bin/sh\necho release 1.0\n"), 0700);
        cr_assert_str_eq(target_on("h100", program), "80\n");
        assert_equal(cache_entries().gl_pathc, before + 1);
    }
}
