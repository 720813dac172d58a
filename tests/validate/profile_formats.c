/* Profiles in each locale and layout. The files are written after the tools' formats; their figures are made
 * up.
 */
#include "sim/studies/validate/comparison.h"
#include "tests/support/profiles.h"
#include "tests/support/random.h"
#include "tests/whatif/reading.h"

#define SGEMM (SOURCE_DIR "/traces/samples/sgemm.smt")

typedef struct {
    const char *point;
    const char *mark;
    size_t first_group; /* from the right */
    size_t later_groups;
} Locale;

/* As `ncu` writes C, en_US, de_DE, fr_FR in UTF-8 and in Latin-1, de_CH, en_IN and ps_AF; and as cmn_TW
 * groups. */
static const Locale locales[] = {{".", "", 3, 3},       {".", ",", 3, 3},    {",", ".", 3, 3},
                                 {",", "\u202f", 3, 3}, {",", "\xa0", 3, 3}, {".", "'", 3, 3},
                                 {".", ",", 3, 2},      {"\xd9", "'", 3, 3}, {".", ",", 4, 4}};

static char *localised(uint64_t whole, const char *fraction, Locale locale)
{
    char *digits = formatted("%llu", (unsigned long long)whole);
    Text text = {0};
    for (size_t left = strlen(digits); left-- > 0; digits++) {
        bool has_mark = left >= locale.first_group && (left - locale.first_group) % locale.later_groups == 0;
        text_append(&text, "%c%s", *digits, has_mark ? locale.mark : "");
    }
    text_append(&text, "%s%s", fraction[0] ? locale.point : "", fraction);
    return keep(text.data);
}

static uint64_t random_size(Random *random)
{
    uint64_t below = 10;
    for (uint64_t digits = random_below(random, 10); digits > 0; digits--)
        below *= 10;
    return 1 + random_below(random, below);
}

/* The raw page keeps the point in its fractions, and groups only its whole numbers by the locale. */
Test(profile_formats, random_figures_come_back_from_every_locale)
{
    Random random = {11};
    for (size_t round = 0; round < 40 * COUNT_OF(locales); round++) {
        Locale locale = locales[round % COUNT_OF(locales)];
        uint64_t cycles = random_size(&random), count = random_size(&random),
                 us = 1 + random_below(&random, 999);
        const char *details =
            formatted("ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,k,Elapsed Cycles,cycle,\"%s\"\n"
                      "0,k,Duration,us,\"%s\"\n0,k,Executed Instructions,inst,\"%s\"\n",
                      localised(cycles, round % 2 ? "00" : "", locale), localised(us, "25", locale),
                      localised(count, "", locale));
        const char *raw = formatted(
            "ID,Kernel Name,gpc__cycles_elapsed.max,gpu__time_duration.sum,smsp__inst_executed.sum\n"
            ",,cycle,us,inst\n0,k,%f,%f,\"%s\"\n",
            (double)cycles, (double)us + 0.25, localised(count, "", locale));
        const char *page = formatted(
            "  k() (1, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 8.6\n"
            "    Elapsed Cycles    cycle %s\n    Duration     us    %s\n    Executed Instructions inst %s\n",
            localised(cycles, "", locale), localised(us, "25", locale), localised(count, "", locale));
        const char *const files[] = {details, raw, page};
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            const double *values = launches_of(files[i], 1)->values;
            cr_assert(values[metric_index(PROFILE_CYCLES)] == (double)cycles &&
                          values[metric_index(PROFILE_DURATION)] == (double)us * 1000 + 250 &&
                          values[metric_index("smsp__inst_executed.sum")] == (double)count,
                      "%s", files[i]);
        }
    }
}

static const char *one_duration(const char *unit, const char *value)
{
    return formatted("ID,Kernel Name,gpu__time_duration.sum\n,,%s\n0,k,%s\n", unit, value);
}

Test(profile_formats, a_duration_is_in_its_unit_or_refused)
{
    static const char *const microseconds[] = {"us",      "usecond", "\u00b5s",
                                               "\u03bcs", "\xb5s",   "\u00c2\u00b5s"};
    for (size_t i = 0; i < COUNT_OF(microseconds); i++)
        assert_figure(launches_of(one_duration(microseconds[i], "7.25"), 1), PROFILE_DURATION, 7250);
    assert_figure(launches_of(one_duration("", "7.25 ms"), 1), PROFILE_DURATION, 7.25e6);
    assert_figure(launches_of(one_duration("nsecond", "7.25E+03"), 1), PROFILE_DURATION, 7250);
    const char *const refused[][2] = {
        {one_duration("", "7.25"), "bad.csv:3: gpu__time_duration.sum is 7.25 with no unit"},
        {"ID,Kernel Name,Duration\n0,k,7\n", "with no unit"},
        {one_duration("tick", "7"), "in the unknown unit tick"},
        {"ID,Kernel Name,dram__bytes_read.sum\n0,k,1.05\n", "with no unit"},
        {one_duration("us", "1.2.3"), "'1.2.3' is not a number"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_contains(exits_with(2, SMSIM("validate", "--gpu=a100", "--profile",
                                            write_file("bad.csv", refused[i][0]), SGEMM))
                            .err,
                        refused[i][1]);
}

Test(profile_formats, the_first_releases_list_a_count_for_each_instruction)
{
    const ProfiledLaunch *launch =
        launches_of("\"ID\",\"Kernel Name\",\"gpu__time_duration\",\"inst_executed\"\n"
                    "\"\",\"\",\"nsecond\",\"inst\"\n\"0\",\"k\",\"2,720.00\",\"32.00; 32.00; 4.00\"\n",
                    1);
    assert_figure(launch, PROFILE_DURATION, 2720);
    assert_figure(launch, "smsp__inst_executed.sum", 68);
}

Test(profile_formats, other_tables_between_the_rows_are_no_launches)
{
    for (int padded = 0; padded < 2; padded++) {
        const char *numa =
            formatted("GPU ID,GPU Name,NUMA ID,CPU Affinity,NUMA ID by Memory%s\n0,GPU A,0,0-15,0%s\n"
                      "    The system does not have any NVLink connections.\n",
                      padded ? ",,," : "", padded ? ",,," : "");
        const ProfiledLaunch *launches = launches_of(
            formatted(
                "ID,Process ID,Process Name,Host Name,Kernel Name,Metric Name,Metric Unit,Metric Value\n"
                "0,1,a,h,k(int),Elapsed Cycles,cycle,100\n%s0,1,a,h,k(int),Achieved Occupancy,%%,2.5\n"
                "1,1,a,h,k(int),Elapsed Cycles,cycle,200\n%s",
                numa, numa),
            2);
        assert_figure(&launches[0], "sm__warps_active.avg.pct_of_peak_sustained_active", 2.5);
        assert_figure(&launches[1], PROFILE_CYCLES, 200);
    }
}

Test(profile_formats, each_layout_gives_the_same_launches)
{
    static const char *const files[] = {
        /* The window's, sorted by duration, and turned over. */
        "ID,Function Name,Duration [us],Cycles [cycle],Grid Size,Block Size [block]\n"
        "1,b,4,\"4,000\",\"1,024,    2,    1\",\"  32,    1,    1\"\n0,a,2,\"2,000 {46}\",\"8, 1, 1\",\"64, "
        "1, 1\"\n",
        "ID;0;1\nFunction Name;a;b\nGrid Size;8;2048\ngpu__time_duration.sum "
        "[usecond];2;4\nsm__cycles_elapsed.max [cycle];2.000;4.000\n",
        /* Sorted by metric, and two exports joined. */
        "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,a,Duration,us,2\n1,b,Duration,us,4\n"
        "0,a,Elapsed Cycles,cycle,2000\n1,b,Elapsed Cycles,cycle,4000\n1,b,Grid Size,,2048\n",
        "ID,Kernel Name,Duration,Elapsed Cycles\n,,us,cycle\n0,a,2,2000\n"
        "ID,Kernel Name,Duration,Elapsed Cycles,Grid Size\n,,ms,cycle,\n0,b,0.004,4000,\"(1024, 2, 1)\"\n",
        /* Pages of text: an old one, and a summary. */
        "[7] app@127.0.0.1\n  a, 2020-May-29 12:02:46, Context 1, Stream 7\n    Duration   usecond   2\n"
        "    Elapsed Cycles   cycle   2,000\n    OPT   Look at Duration and at 3 more\n"
        "  b (1024, 2, 1)x(32, 1, 1), Device 0, CC 8.6, Invocations 3\n    Metric Name Metric Unit Minimum "
        "Maximum Average\n"
        "    Duration   us 1.00 9.00 4.00\n    Elapsed Cycles  cycle 1,000.00 9,000.00 4,000.00\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const ProfiledLaunch *launches = launches_of(files[i], 2);
        for (int launch = 0; launch < 2; launch++) {
            cr_assert_str_eq(launches[launch].name, launch ? "b" : "a", "%s", files[i]);
            assert_figure(&launches[launch], PROFILE_DURATION, 2000 << launch);
            assert_figure(&launches[launch], PROFILE_CYCLES, 2000 << launch);
        }
        const double *facts = launches[1].facts;
        cr_assert(facts[FACT_BLOCKS] == 2048 || (facts[FACT_GRID_X] == 1024 && facts[FACT_GRID_Y] == 2), "%s",
                  files[i]);
    }
}

/* A listing of these kernels, with one warp each. */
static Finished validated(const char *gpu, const char *listing, const char *profile)
{
    return SMSIM("validate", "--gpu", gpu, "--json=-", "--profile", write_file("p.csv", profile),
                 write_file("k.sass", listing));
}

Test(profile_formats, another_gpu_or_size_gets_no_score)
{
    static const char *const cases[][3] = {
        {"CC", "9.0", "another GPU, with compute capability 9.0; rtx3070 has 8.6 and 46 SMs"},
        {"CC", "8", "compute capability 8.0"},
        {"CC", "\"8,6\"", NULL},
        {"launch__sm_count", "68", "another GPU, with 68 SMs"},
        {"device__attribute_multiprocessor_count", "46", NULL},
        {"Device", "Tesla K40c (0)", "compute capability 3.5"},
        {"Device", "GeForce RTX 3070 (0)", NULL},
        {"Device", "RTX A1000 (0)", NULL},
        {"Grid Size", "\"(64, 64, 1)\"",
         "k has a grid of 64 x 64 x 1 blocks of some threads in the profile, and 1 x 1 x 1"},
        {"Grid Size", "\"(1, 1, 1)\"", NULL},
        {"launch__block_size", "128", "blocks of 128 threads"},
        {"Grid X,Grid Y,Grid Z", "4,2,1", "4 x 2 x 1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Finished run =
            validated("rtx3070", "k:\nEXIT\n",
                      formatted("ID,Kernel Name,Elapsed Cycles,%s\n0,k,3000,%s\n", cases[i][0], cases[i][1]));
        assert_contains(exits_with(cases[i][2] ? 2 : 0, run).err,
                        cases[i][2] ? cases[i][2] : "Error in cycles");
        cr_assert_eq(!run.out[0], cases[i][2] != NULL);
    }
    Finished mixed = exits_with(
        0,
        validated(
            "rtx3070", "k:\nEXIT\n",
            "ID,Kernel Name,Elapsed Cycles,CC,Grid Size\n0,k,1000,9.0,1\n1,k,2000,8.6,5\n2,k,3000,8.6,1\n"));
    assert_equal(number_at(json_object_get(item_at(parsed(mixed.out), "kernels", 0), "cycles"), "hardware"),
                 3000);
    assert_contains(mixed.err, "left out that ran on another GPU");
    assert_contains(mixed.err, "so that launch is left out");
}

Test(profile_formats, a_recorded_grid_must_have_the_same_shape)
{
    const json_t *launch = item_at(JSON_OF("run", SGEMM), "kernels", 0);
    long long x = json_integer_value(item_at(launch, "grid", 0)),
              y = json_integer_value(item_at(launch, "grid", 1));
    for (int is_flat = 0; is_flat < 2; is_flat++) {
        const char *profile =
            formatted("ID,Kernel Name,Grid Size,Elapsed Cycles\n0,sgemm,\"(%lld, %lld, 1)\",9000\n",
                      is_flat ? x * y : x, is_flat ? 1 : y);
        exits_with(is_flat ? 2 : 0,
                   SMSIM("validate", "--gpu=rtx3070", "--profile", write_file("p.csv", profile), SGEMM));
    }
}

Test(profile_formats, a_summary_has_a_mean_for_each_instance_and_size)
{
    const char *listing = "_Z1kIfLi4EEvPT_:\nEXIT\n_Z1kIdLi4EEvPT_:\nEXIT\n_Z1kIfLi4EEvPT_:\nEXIT\n";
    const json_t *comparison = parsed(
        exits_with(0,
                   validated("a100", listing,
                             "Kernel Name,Grid Size,Invocations,Metric Name,Metric Unit,Average\n"
                             "\"void k<double, (int)4>(T1 *)\",\"(1, 1, 1)\",1,Elapsed Cycles,cycle,5000\n"
                             "\"void k<float, (int)4>(T1 *)\",\"(1, 1, 1)\",2,Elapsed Cycles,cycle,3000\n"
                             "\"void k<float, (int)4>(T1 *)\",\"(8, 1, 1)\",2,Elapsed Cycles,cycle,7000\n"))
            .out);
    for (size_t i = 0; i < 2; i++) {
        const json_t *kernel = item_at(comparison, "kernels", i);
        assert_contains(text_at(kernel, "name"), i ? "float" : "double");
        assert_equal(number_at(kernel, "launches"), i + 1);
        assert_equal(number_at(json_object_get(kernel, "cycles"), "hardware"), i ? 3000 : 5000);
    }
}

Test(profile_formats, a_launch_without_a_figure_leaves_the_mean_to_the_others)
{
    const char *profile = "ID,Kernel Name,Elapsed Cycles\n0,k,n/a\n1,k,3000\n2,k,5000\n3,k,\"7,0";
    const json_t *comparison =
        parsed(exits_with(0, validated("a100", repeated("k:\nEXIT\n", 4), profile)).out);
    assert_equal(number_at(json_object_get(item_at(comparison, "kernels", 0), "cycles"), "hardware"), 4000);
}

Test(profile_formats, a_spreadsheet_quotes_and_pads_nvprofs_headings)
{
    const ProfiledLaunch *launch =
        launches_of("Calls,Avg,Name,,\n,us,,,\n2,7.5,k,,\n\"==9== Metric result:\",,,,\n"
                    "Kernel,Invocations,Metric Name,Avg,\nk,2,ipc,1.5,\n",
                    1);
    assert_figure(launch, PROFILE_DURATION, 7500);
    assert_figure(launch, "sm__inst_executed.avg.per_cycle_active", 1.5);
}

Test(profile_formats, a_run_that_is_cut_short_scores_its_finished_launches)
{
    const char *listing =
        write_file("k.sass", formatted("k:\nEXIT\nk:\n%s", repeated("MUFU.RCP R0, R0\n", 1000)));
    const char *profile = write_file("p.csv", "ID,Kernel Name,Elapsed Cycles\n0,k,3000\n1,k,50000\n");
    Comparison comparison;
    SmsimError error;
    cr_assert(comparison_make(&comparison, listing, &(SmsimOptions){.gpu = "a100", .max_cycles = 8000}, false,
                              profile, &error));
    cr_assert(error.status != SMSIM_OK && comparison.launch_count == 1);
    assert_equal(comparison.kernels->cycles.hardware, 3000);
    comparison_free(&comparison);
}
