/* Reports that ncu reads, and the counter that departs most. */
#include "sim/studies/validate/departure.h"
#include "tests/support/command.h"
#include "tests/support/profiles.h"

#include <math.h>
#include <sys/stat.h>

typedef struct {
    const char *metric;
    double simulated, hardware;
} Row;

static const char *departure_among(const Row *rows, size_t count)
{
    Pair *counters = keep(calloc(metric_count, sizeof *counters));
    for (size_t i = 0; i < metric_count; i++)
        counters[i].hardware = NAN;
    for (size_t i = 0; i < count; i++)
        counters[metric_index(rows[i].metric)] =
            (Pair){.simulated = rows[i].simulated, .hardware = rows[i].hardware};
    size_t found = largest_departure(&(ComparedKernel){.counters = counters});
    return found < metric_count ? metrics[found].name : "none";
}

Test(departure, is_weighed_by_what_a_counter_can_matter)
{
    const Row rows[] = {
        {"smsp__inst_executed.sum", 1e6, 1e6},
        {"gpu__time_duration.sum", 100, 900},                         /* only the error again */
        {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 0, 7}, /* 7 of at least 10,000 */
        {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", 0, 65536}, /* not counted alike */
        {"lts__t_sector_hit_rate.pct", 1, 11},                        /* 0.1 */
        {"dram__bytes_read.sum", 8e6, 10e6},                          /* 0.2 */
        {STALL_METRIC_PREFIX "wait_per_issue_active.ratio", 6, 6},
        {STALL_METRIC_PREFIX "barrier_per_issue_active.ratio", 1, 4}}; /* 3 of 10 */
    cr_assert_str_eq(departure_among(rows, 4), "none");
    cr_assert_str_eq(departure_among(rows, 5), rows[4].metric);
    cr_assert_str_eq(departure_among(rows, 7), rows[5].metric);
    cr_assert_str_eq(departure_among(rows, 8), rows[7].metric);
}

/* This ncu prints the file that it is told to import. */
Test(departure, a_report_is_read_through_ncu_and_its_errors_name_the_report)
{
    char *report = write_file("-odd name.ncu-rep", "\"ID\",\"Kernel Name\",\"gpc__cycles_elapsed.max\"\n"
                                                   "\"\",\"\",\"cycle\"\n\"0\",\"_Z4workv\",\"4321\"\n");
    Profile profile;
    SmsimError error;
    setenv("PATH", scratch_path("bin"), 1);
    setenv("SMSIM_CUDA", scratch_path("none"), 1);
    cr_assert(!profile_read(&profile, report, &error));
    assert_contains(error.remedy, "ncu --import FILE --csv");
    chmod(write_file("bin/ncu", "#!/bin/sh\n[ \"$1\" = --import ] && [ -s \"$2\" ] && exec /bin/cat \"$2\"\n"
                                "echo '==ERROR== too new'; exit 1\n"),
          0700);
    cr_assert(profile_read(&profile, report, &error), "%s", error.cause);
    assert_figure(profile.launches, "gpc__cycles_elapsed.max", 4321);
    profile_free(&profile);
    cr_assert(!profile_read(&profile, write_file("empty.ncu-rep", ""), &error));
    assert_contains(error.cause, "too new");
    cr_assert(!profile_read(&profile, write_file("other.ncu-rep", "a,b\n"), &error));
    cr_assert(ends_with(error.place, "other.ncu-rep"));
    profile_free(&profile);
}
