/* validate/measure's own logic, with mock tools in place of a GPU. */
#include "tests/support/cuda.h"

#include <glob.h>

static Finished measure(int exit_code, const char *only, const char *seconds)
{
    setenv("PATH", formatted(SOURCE_DIR "/tests/validate/mock:/usr/bin:/bin"), 1);
    setenv("NVCC", "nvcc", 1);
    setenv("MOCK_CALLS", scratch_path("calls"), 1);
    return exits_with(exit_code, COMMAND(MEASURE, "--only", only, "--seconds", seconds, "-o",
                                         scratch_path("my kit.tar.gz")));
}

static char *member(const char *name)
{
    return exits_with(0,
                      COMMAND("tar", "-xOf", scratch_path("my kit.tar.gz"), formatted("mock-9000/%s", name)))
        .out;
}

Test(kit, profiles_become_a_row_for_each_launch_and_no_setting_is_touched)
{
    measure(0, "saxpy", "300");
    assert_contains(member("profile-cycles.csv"),
                    "hardware,saxpy,medium,0,_Z8next_runv,1x1x1,1x1x1,cold,3,2000,1000,2000,2000\n"
                    "hardware,saxpy,medium,1,_Z1kv,2x1x1,32x8x1,cold,3,10000.50,5000,9000,11000\n");
    assert_contains(member("profile-counters.csv"), "gpu__time_duration.sum,lts__t_sectors.sum,low,high\n");
    assert_contains(member("profile-counters.csv"), ",large,1,_Z1kv,3x1x1,32x8x1,cold,1,9000,5000,77,");
    assert_contains(member("device.csv"), "driver_version,\"1500\"");
    size_t profiles = 0;
    for (char *rest = read_file(scratch_path("calls"), NULL), *call; *(call = strsep(&rest, "\n"));) {
        profiles += strstr(call, "--profile") != NULL;
        if (strstr(call, "--profile"))
            assert_contains(call, "--clock-control none");
        else if (starts_with(call, "nvidia-smi"))
            cr_assert(starts_with(call, "nvidia-smi -i 0 --query-gpu="), "%s", call);
    }
    assert_equal(profiles, 2);
}

Test(kit, keeps_the_rest_when_a_build_a_program_or_the_profiler_fails)
{
    setenv("MOCK_UNBUILDABLE", "bfs", 1);
    setenv("MOCK_FAILING", "fft", 1);
    setenv("MOCK_NO_PERMISSION", "1", 1);
    assert_contains(measure(1, "^(bfs|fft|gemv|merge|nbody|scan)$", "300").out, "workload fft: failed");
    assert_contains(member("micro.csv"), "source,benchmark,value\nhardware,fft,4\nhardware,gemv,4\n");
    assert_contains(member("status.csv"), "workload,bfs,not built");
    assert_contains(member("status.csv"), "cycles,all,unavailable");
    assert_contains(member("logs/workload-fft.txt"), "broken");
    assert_contains(member("logs/cycles-gemv.txt"), "ERR_NVGPUCTRPERM");
}

Test(kit, keeps_what_it_has_when_time_runs_out)
{
    skip_if_sanitized();
    setenv("MOCK_HANGING", "gemv", 1);
    measure(1, "^(fft|gemv|scan)$", "8");
    assert_contains(member("status.csv"), "workload,fft,ok");
    assert_contains(member("status.csv"), "workload,scan,out of time");
    assert_contains(member("micro.csv"), "hardware,gemv,4");
}

Test(kit, bad_options_are_refused_before_any_work)
{
    assert_contains(measure(2, "nothing", "300").err, "no program matches");
    assert_contains(measure(2, "fft", "soon").err, "--seconds");
    setenv("MOCK_UNBUILDABLE", "identify", 1);
    assert_contains(measure(2, "fft", "300").err, "cannot use a GPU");
    cr_assert_not(path_exists(scratch_path("my kit.tar.gz")));
}

Test(kit, only_tables_that_are_all_from_hardware_are_stored)
{
    measure(0, "fft", "300");
    char *store = write_file("validate/store", read_file(SOURCE_DIR "/validate/store", NULL));
    exits_with(0, COMMAND("bash", store, scratch_path("my kit.tar.gz"), "mock"));
    char *table = read_file(scratch_path("validate/measurements/mock/micro.csv"), NULL);
    write_file("validate/measurements/mock/micro.csv", formatted("%ssimulated,pipes,4\n", table));
    assert_contains(
        exits_with(2, COMMAND("bash", store, "--check", scratch_path("validate/measurements/mock"))).err,
        "line 3 of micro.csv");

    glob_t stored = {0};
    glob(SOURCE_DIR "/validate/measurements/*/", 0, NULL, &stored);
    for (size_t i = 0; i < stored.gl_pathc; i++)
        exits_with(0, COMMAND("bash", store, "--check", stored.gl_pathv[i]));
    globfree(&stored);
}

Test(kit, the_sass_check_finds_a_benchmark_that_measures_something_else)
{
    const char *listing =
        formatted("code for sm_86\nFunction : _Z4racePjPfjf\n/*0000*/ CS2R.32 R0, SR_CLOCKLO ;\n%s"
                  "/*0020*/ CS2R.32 R0, SR_CLOCKLO ;\n",
                  repeated("/*0010*/ FADD R1, R1, R2 ;\n", 256));
    const char *listings[] = {listing, replaced(listing, "FADD", "FMUL"),
                              replaced(listing, "R2 ;\n", "R2 ;\n/*0010*/ MOV R3, R1 ;\n"),
                              replaced(listing, "race", "else")};
    for (size_t i = 0; i < COUNT_OF(listings); i++)
        exits_with(i > 0,
                   COMMAND("awk", "-v", "program=scheduler", "-f", SOURCE_DIR "/validate/kit/check_sass.awk",
                           SOURCE_DIR "/kernels/micro/expected-sass.txt",
                           write_file("listing", listings[i])));
}
