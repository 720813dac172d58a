/* The profiles here are written after the tools' formats; their figures are made up. */
#include "sim/studies/validate/comparison.h"
#include "tests/support/cuda.h"
#include "tests/support/profiles.h"
#include "tests/support/random.h"

#include <math.h>

#define SAXPY (SOURCE_DIR "/traces/samples/saxpy.smt")
#define KERNEL "\"saxpy(int, float, const float *, float *)\""

static const char details[] =
    "==PROF== Connected to process 7\nThe program says: hello, world\n"
    "\"ID\",\"Kernel Name\",\"Section Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\",\"Rule Name\"\n"
    "\"0\"," KERNEL ",\"Speed\",\"Elapsed Cycles\",\"cycle\",\"12,500\",\n"
    "\"0\"," KERNEL ",\"Speed\",\"Duration\",\"usecond\",\"12.50\",\n"
    "\"0\"," KERNEL ",\"Speed\",\"\",\"\",\"\",\"SOLBottleneck\"\n"
    "\"0\"," KERNEL ",\"Memory\",\"dram__bytes_read.sum\",\"Mbyte\",\"1.05\",\n"
    "\"0\"," KERNEL ",\"Memory\",\"L2 Hit Rate\",\"%\",\"n/a\",\n";

Test(profiles, nsight_computes_details_page_in_two_languages)
{
    const char *german =
        replaced(replaced(replaced(details, "12,500", "12.500"), "12.50\"", "12,50\""), "1.05", "1,05");
    for (int i = 0; i < 2; i++) {
        const ProfiledLaunch *launch = launches_of(i ? german : details, 1);
        assert_figure(launch, "gpc__cycles_elapsed.max", 12500);
        assert_figure(launch, "gpu__time_duration.sum", 12500);
        assert_figure(launch, "dram__bytes_read.sum", 1050000);
        cr_assert(isnan(launch->values[metric_index("lts__t_sector_hit_rate.pct")]));
    }
}

Test(profiles, a_mark_before_three_digits_of_a_count_groups_them)
{
    static const char *const counts[] = {"4.000", "4,000"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_figure(
            launches_of(formatted("ID;Kernel Name;gpc__cycles_elapsed.max\n0;k;%s\n", counts[i]), 1),
            "gpc__cycles_elapsed.max", 4000);
}

Test(profiles, nsight_computes_raw_page_has_a_row_of_units)
{
    const ProfiledLaunch *launches = launches_of(
        "\"ID\",\"Kernel Name\",\"gpu__time_duration.sum\",\"other\",\"smsp__inst_executed.sum\"\r\n"
        "\"\",\"\",\"ms\",\"\",\"inst\"\r\n\"0\",\"a\",\"1.500000\",\"x\",\"1,234,567\"\r\n\"1\",\"a\",\"0."
        "002\",\"y\",\"8\"\r\n",
        2);
    assert_figure(&launches[0], "gpu__time_duration.sum", 1.5e6);
    assert_figure(&launches[0], "smsp__inst_executed.sum", 1234567);
    assert_figure(&launches[1], "gpu__time_duration.sum", 2000);
    assert_figure(launches_of("ID\tKernel Name\tgpu__time_duration.sum\n\t\tus\n0\ta\t2.5\n", 1),
                  "gpu__time_duration.sum", 2500);
}

/* The columns and spellings are those of Nsight Compute 2026.1. */
Test(profiles, nsight_computes_other_ways_to_print)
{
    const char *dram = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
    const ProfiledLaunch *launch =
        launches_of("ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n"
                    "0,k,Duration (gpu__time_duration.sum),us,3.50\n"
                    "0,k,Compute (SM) Throughput (sm__throughput.avg.pct_of_peak_sustained_elapsed),%,9\n"
                    "0,k,gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed,%,60.25\n"
                    "0,k,smsp__inst_executed.sum,inst,30 (10; 20)\n",
                    1);
    assert_figure(launch, "gpu__time_duration.sum", 3500);
    assert_figure(launch, dram, 60.25);
    assert_figure(launch, "smsp__inst_executed.sum", 30);

    Profile summary;
    SmsimError error;
    const char *path =
        write_file("summary.csv",
                   "Process ID,Kernel Name,Device,Invocations,Section Name,Metric Name,Metric "
                   "Unit,Minimum,Maximum,Average\n"
                   "7,k,0,2,Speed,Elapsed Cycles,cycle,100,300,200\n7,k,0,2,Speed,DRAM Throughput,%,1,3,2\n");
    cr_assert(profile_read(&summary, path, &error), "%s", error.cause);
    cr_assert(summary.count == 1 && summary.launches->is_mean && !summary.is_nvprof);
    assert_figure(summary.launches, "gpc__cycles_elapsed.max", 200);
    assert_figure(summary.launches, dram, 2);
    profile_free(&summary);
}

Test(profiles, nvprofs_trace_and_summaries)
{
    const ProfiledLaunch *launch = launches_of(
        "==9== NVPROF is profiling process 9\n==9== Profiling "
        "result:\n\"Start\",\"Duration\",\"Device\",\"Name\"\n"
        "ms,us,,\n1.5,40.25,\"K40 (0)\",\"[CUDA memcpy HtoD]\"\n2.5,7.125,\"K40 (0)\",\"k(float*) [112]\"\n",
        1);
    assert_figure(launch, "gpu__time_duration.sum", 7125);
    launch = launches_of(
        "==9== Event result:\n\"Device\",\"Kernel\",\"Invocations\",\"Event "
        "Name\",\"Min\",\"Max\",\"Avg\",\"Total\"\n"
        "\"K40 (0)\",\"k(float*)\",2,\"elapsed_cycles_sm\",1,2,30000,60000\n\n==9== Metric result:\n"
        "\"Device\",\"Kernel\",\"Invocations\",\"Metric Name\",\"Metric "
        "Description\",\"Min\",\"Max\",\"Avg\"\n"
        "\"K40 (0)\",\"k(float*)\",2,\"achieved_occupancy\",\"Achieved Occupancy\",0.1,0.9,0.500000\n",
        1);
    cr_assert(launch->is_mean);
    assert_figure(launch, "sm__warps_active.avg.pct_of_peak_sustained_active", 50);
    assert_equal(profiled_cycles(launch, &(GpuConfig){.gpu_sms = 15}), 2000);
    launch = launches_of(
        "\"Type\",\"Time(%)\",\"Time\",\"Calls\",\"Avg\",\"Min\",\"Max\",\"Name\"\n,%,ms,,us,us,us,\n"
        "\"GPU activities\",100.0,1.0,4,250.5,1,2,\"k(float*)\"\n\"API "
        "calls\",90.0,9.0,1,9000,1,2,\"cudaMalloc\"\n",
        1);
    assert_figure(launch, "gpu__time_duration.sum", 250500);
}

Test(accuracy, groups_count_alike)
{
    const Pair pairs[] = {{0, 110, 100}, {0, 220, 200}, {0, 440, 400}, {1, 700, 1000}};
    Accuracy accuracy = accuracy_of(pairs, 4, 0, INFINITY);
    assert_between(accuracy.mean_error, 19.999, 20.001, "mean");
    assert_between(accuracy.median_error, 19.999, 20.001, "median");
    assert_between(accuracy.bias, -10.001, -9.999, "bias");
    assert_between(accuracy.worst_error, 29.999, 30.001, "worst");
    accuracy = accuracy_of(pairs, 4, 0, 1000);
    assert_equal(accuracy.pairs, 3);
    assert_between(accuracy.correlation, 0.999999, 1.000001, "of a line");
    const Pair crossed[] = {{0, 1, 1}, {1, 3, 2}, {2, 2, 3}};
    assert_between(accuracy_of(crossed, 3, 0, INFINITY).correlation, 0.499999, 0.500001,
                   "of 1 3 2 with 1 2 3");
}

Test(accuracy, repeating_a_groups_cases_changes_nothing)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        Random random = {seed};
        Pair pairs[40];
        size_t count = 20;
        for (size_t i = 0; i < 20; i++) {
            pairs[i] = (Pair){random_below(&random, 5), 1 + random_below(&random, 999),
                              1 + random_below(&random, 999)};
            if (pairs[i].group == 0)
                pairs[count++] = pairs[i];
        }
        Accuracy once = accuracy_of(pairs, 20, 0, INFINITY), twice = accuracy_of(pairs, count, 0, INFINITY);
        cr_assert_lt(fabs(once.mean_error - twice.mean_error) + fabs(once.median_error - twice.median_error) +
                         fabs(once.correlation - twice.correlation),
                     1e-6);
        cr_assert(fabs(once.bias) <= once.mean_error + 1e-9 && once.mean_error <= once.worst_error);
    }
}

static double number_at(const json_t *object, const char *first, const char *second)
{
    return json_number_value(json_object_get(json_object_get(object, first), second));
}

Test(validate, a_run_takes_the_profiles_conditions)
{
    char *page = scratch_path("page.html");
    Finished run = exits_with(0, SMSIM("validate", "--gpu", "a100", "--profile",
                                       write_file("ncu.csv", details), "--json", "-", "--html", page, SAXPY));
    json_t *kernel = json_array_get(json_object_get(keep(json_loads(run.out, 0, NULL)), "kernels"), 0);
    double cycles = (double)total_of(
        RESULT_OF("--gpu", "a100", "--cache", "cold", "--set", "gpu.clock_mhz=1000", SAXPY), "cycles");
    assert_equal(number_at(kernel, "cycles", "simulated"), cycles);
    assert_between(number_at(kernel, "cycles", "error_percent") - (cycles / 125 - 100), -1e-6, 1e-6, "error");
    assert_contains(run.err, "a100 at 1000 MHz (the profile's clock), cold caches");
    assert_contains(run.err, "1,050,000");
    assert_contains(read_file(page, NULL), "\"hardware\":12500");
    assert_contains(exits_with(0, SMSIM("validate", "--gpu", "a100", "--cache", "warm", "--set",
                                        "gpu.clock_mhz=900", "--profile", scratch_path("ncu.csv"), SAXPY))
                        .out,
                    "a100 at 900 MHz, warm caches");
}

Test(validate, mistakes_are_named_and_leave_no_file)
{
    const char *const cases[][2] = {
        {"a,b\n1,2\n", "no line is the header"},
        {replaced(details, "12,500", "12x"), "bad.csv:4: '12x' is not a number"},
        {replaced(details, "saxpy", "other"), "none of its kernels, such as other("}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(
            exits_with(2, SMSIM("validate", "--gpu", "a100", "--profile", write_file("bad.csv", cases[i][0]),
                                "--html", scratch_path("page.html"), SAXPY))
                .err,
            cases[i][1]);
        cr_assert(!path_exists(scratch_path("page.html")));
    }
    char *profile = write_file(
        "ncu.csv", replaced(details, "L2 Hit Rate\",\"%\",\"n/a", "Executed Instructions\",\"inst\",\"5"));
    assert_contains(exits_with(2, SMSIM("validate", "--profile", profile, SAXPY)).err, "--gpu");
    exits_with(2, SMSIM("validate", "--gpu", "a100", "--profile", profile, "--html", profile, SAXPY));
    assert_contains(exits_with(0, SMSIM("validate", "--gpu", "a100", "--profile", profile, SAXPY)).err,
                    "is not the profiled one");
}
