/* This build, installed and then moved. `make test-install` goes further: other compilers, and the package.
 */
#include "tests/support/cuda.h"

#include <unistd.h>

static void install_and_move(void)
{
    skip_if_sanitized();
    exits_with(0, COMMAND("cmake", "--install", BUILD_DIR, "--prefix", scratch_path("first")));
    cr_assert_eq(rename(scratch_path("first"), scratch_path("new place")), 0);
    cr_assert_eq(chdir(scratch_path("new place")), 0);
}

#define INSTALLED(...) COMMAND("bin/smsim", __VA_ARGS__)
#define TRACE "share/smsim/traces/samples/transpose.smt"
#define SOURCE "share/smsim/kernels/samples/saxpy.cu"
#define EXAMPLES "share/smsim/examples"

Test(installed, it_runs_a_trace_and_points_only_to_its_own_files)
{
    install_and_move();
    cr_assert_str_eq(exits_with(0, INSTALLED("run", TRACE)).out, exits_with(0, SMSIM("run", TRACE)).out);
    assert_contains(exits_with(0, INSTALLED("run", "--plugin", (EXAMPLES "/throttle.c"), TRACE)).out,
                    "blocks_done");
    cr_assert(path_exists("include/smsim_policy.h"));
    assert_contains(INSTALLED("--help").out, "new place/share/smsim/README.md");
    assert_contains(exits_with(2, INSTALLED("validate", "--only", "no such case")).err, "--only");
    assert_contains(read_file("share/man/man1/smsim.1", NULL), "\\-\\-per\\-instruction");
    cr_assert(path_exists("share/bash-completion/completions/smsim") &&
              path_exists("share/doc/smsim/copyright"));
    exits_with(1, COMMAND("grep", "-rIl", "-e", SOURCE_DIR, "-e", BUILD_DIR, "."));

    setenv("SMSIM_CUDA", scratch_path("nowhere"), 1);
    char *advice = exits_with(2, INSTALLED("run", SOURCE)).err;
    assert_contains(advice, "Install NVIDIA's CUDA 12 toolkit");
    cr_assert_null(strstr(advice, "make cuda"));
}

Test(installed, the_example_builds_through_pkg_config_and_cmake)
{
    install_and_move();
    char *expected = exits_with(0, COMMAND(EXAMPLE_SCHEDULER, "t4", TRACE)).out;
    setenv("PKG_CONFIG_PATH", scratch_path("new place/" INSTALL_LIBDIR "/pkgconfig"), 1);
    exits_with(
        0, COMMAND("sh", "-c", ("eval cc " EXAMPLES "/scheduler.c \"$(pkg-config --cflags --libs smsim)\"")));
    cr_assert_str_eq(exits_with(0, COMMAND("./a.out", "t4", TRACE)).out, expected);

    setenv("CMAKE_PREFIX_PATH", scratch_path("new place"), 1);
    exits_with(0, COMMAND("cmake", "-S", EXAMPLES, "-B", "example"));
    exits_with(0, COMMAND("cmake", "--build", "example"));
    cr_assert_str_eq(exits_with(0, COMMAND("example/scheduler", "t4", TRACE)).out, expected);

    /* The library finds the stand-ins from its own place. */
    cr_assert_null(strstr(COMMAND("example/scheduler", "t4", "/bin/true").err, "stand-ins"));
    cr_assert_eq(rename(INSTALL_LIBDIR "/smsim", "elsewhere"), 0);
    assert_contains(COMMAND("example/scheduler", "t4", "/bin/true").err, "cannot find the stand-ins");

    char *names = exits_with(0, COMMAND("nm", "-Dj", "--defined-only", (INSTALL_LIBDIR "/libsmsim.so"))).out;
    for (char *name; (name = strsep(&names, "\n")) && name[0];)
        cr_assert(starts_with(name, "smsim_"), "%s", name);
}

Test(installed, it_runs_a_cu_file)
{
    need_tools(87);
    install_and_move();
    /* The loader takes a program's own RPATH first, and NVIDIA's runtime may be there. */
    setenv("NVCC_APPEND_FLAGS", "-Xlinker=--disable-new-dtags,-rpath,/usr/local/cuda/lib64", 1);
    Finished run = exits_with(0, INSTALLED("run", "--gpu", "orin-nano-4gb", SOURCE, "--", "1000"));
    cr_assert_str_eq(run.out, "saxpy: 0 wrong\n");
    cr_assert(starts_with(run.err, "GPU"), "%s", run.err);
}
