#include "tests/support/cuda.h"

#include "isa/cubin/cache.h"
#include "isa/cubin/toolkit.h"
#include "tests/support/simulate.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum { MAX_WORDS = 30 };
#define KERNEL_HEADERS (SOURCE_DIR "/kernels/common")

void need_tools(uint32_t sm_version)
{
    static const char *const tools[] = {"nvdisasm", "nvcc", "cuobjdump"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        SmsimError error;
        if (toolkit_run(&(ToolJob){tools[i], (const char *const[]){"--version", NULL},
                                   .sm_version = i == 0 ? sm_version : max_u32(sm_version, 50), .remedy = ""},
                        &error))
            continue;
        cr_assert_null(getenv("SMSIM_TESTS_NEED_CUDA"), "%s", error.cause);
        cr_skip_test("%s; run `make cuda`", error.cause);
    }
}

char *build_with(const char *source, const char *gpu, const char *flags)
{
    uint32_t sm_version = config_sm_version(&load_config(gpu, "")->values);
    need_tools(sm_version);
    const char *target = sm_version < 50 ? "-arch=compute_50"
                         : sm_version >= 90
                             ? formatted("-gencode=arch=compute_%ua,code=sm_%ua", sm_version, sm_version)
                             : formatted("-arch=sm_%u", sm_version);
    sm_version = max_u32(sm_version, 50);
    char *all_flags =
        formatted("-std=c++17 --extended-lambda -w -Wno-deprecated-gpu-targets -cudart=shared %s "
                  "-DSM_VERSION=%u -Xcompiler=-frounding-math,-ffp-contract=off %s",
                  target, sm_version, flags);
    const char *text = read_file(source, NULL);
    char *key =
        formatted("%x %s %s%s%s%s", toolkit_fingerprint("ptxas", sm_version), all_flags, text,
                  read_file(TEST_PROGRAM("check.cuh"), NULL), read_file(TEST_PROGRAM("compare.cuh"), NULL),
                  read_file(TEST_PROGRAM("differential.cuh"), NULL));
    if (strstr(text, "/common/"))
        key = formatted("%s%s", key, COMMAND("sh", "-c", "cat \"$0\"/*", KERNEL_HEADERS).out);
    char *program = keep(cache_path(&(Bytes){(uint8_t *)key, strlen(key)}, "program"));
    /* Tests of one suite start together and need the same program, so only one of them builds it. */
    int lock = open(formatted("%s.lock", program), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX);
    if (path_exists(program)) {
        close(lock);
        return program;
    }
    char *draft = formatted("%s.%d", program, getpid());
    const char *words[MAX_WORDS] = {"-I" TEST_PROGRAM(""), "-o", draft, source};
    for (size_t count = 4; all_flags && *all_flags; count++)
        words[count] = strsep(&all_flags, " ");
    SmsimError error;
    cr_assert(
        toolkit_run(&(ToolJob){"nvcc", words, .sm_version = sm_version, .only_first = true, .remedy = ""},
                    &error),
        "%s", error.cause);
    cr_assert_eq(rename(draft, program), 0);
    close(lock);
    return program;
}

char *build_for(const char *source, const char *gpu)
{
    return build_with(source, gpu, "-lineinfo");
}

uint64_t test_seed(void)
{
    const char *seed = getenv("SMSIM_TEST_SEED");
    return seed ? strtoull(seed, NULL, 10) : 0;
}

void assert_passes(const char *program, const char *gpu)
{
    cr_assert_str_eq(exits_with(0, SMSIM("run", "--gpu", gpu, "--", program)).out, "passed\n");
}

json_t *run_for_json(int exit_code, const char *const *words)
{
    const char *command[MAX_WORDS] = {SMSIM_PROGRAM, "run", "--json", "-"};
    for (size_t i = 0; words[i]; i++)
        command[4 + i] = words[i];
    json_t *result = keep(json_loads(exits_with(exit_code, run_command(command)).out, 0, NULL));
    cr_assert(result);
    return result;
}

uint64_t total_of(const json_t *result, const char *field)
{
    json_t *value = json_object_get(json_object_get(result, "total"), field);
    cr_assert(value, "no total.%s", field);
    return (uint64_t)json_integer_value(value);
}
