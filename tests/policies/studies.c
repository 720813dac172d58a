/* Plug-ins in results, sweeps and the other commands. */
#include "tests/policies/plugin_files.h"

#include <sys/stat.h>

static char *counting_plugin(void)
{
    return formatted("--plugin=%s", write_file("count.c", COUNTING_PLUGIN));
}

Test(plugin_studies, a_result_names_the_plugin_and_counts_for_each_launch)
{
    write_file("kernels/kernel-1.traceg", TRACE((TraceLaunch){.blocks = 2}, "0 EXIT 0 0 0\n"));
    write_file("kernels/kernel-2.traceg", TRACE((TraceLaunch){.blocks = 5}, "0 EXIT 0 0 0\n"));
    SmsimResult *result = simulate(
        scratch_path("kernels"),
        (Run){.set = "count.step=3", .options.plugins = loaded(write_file("count.c", COUNTING_PLUGIN))});
    assert_equal(smsim_result_value(result, 0, "count.blocks"), 6);
    assert_equal(smsim_result_value(result, 1, "count.blocks"), 15);
    cr_assert(isnan(smsim_result_value(result, 0, "count.step")));
    char *summary = keep(smsim_result_summary(result));
    assert_contains(summary, "Plug-in count (count.c): step=3\n");
    assert_contains(summary, " 21  blocks  That ended\n");
    json_t *document = parsed(keep(smsim_result_json(result))), *plugin = item_at(document, "plugins", 0);
    assert_equal(counted(document), 21);
    assert_equal(number_at(json_object_get(item_at(document, "kernels", 1), "counters"), "count.blocks"), 15);
    cr_assert_str_eq(text_at(plugin, "file"), "count.c");
    assert_equal(number_at(json_object_get(plugin, "parameters"), "step"), 3);
}

Test(plugin_studies, diff_explain_validate_and_config_name_it)
{
    char *plugin = counting_plugin(), *input = small_listing(), *a = scratch_path("a"),
         *b = scratch_path("b");
    exits_with(0, SMSIM("run", plugin, "--json", a, input));
    exits_with(0, SMSIM("run", plugin, "--json", b, "--set=count.step=4", input));
    char *difference = exits_with(0, SMSIM("diff", a, b)).out;
    assert_contains(difference, "count.step: 1 -> 4");
    assert_contains(strstr(difference, "count.blocks"), "+300.0%");
    assert_contains(exits_with(0, SMSIM("explain", plugin, "--set=count.step=2", "--json", a, input)).out,
                    "Plug-in count (count.c): step=2");
    cr_assert_str_eq(text_at(item_at(parsed(read_file(a, NULL)), "plugins", 0), "name"), "count");
    assert_contains(exits_with(2, SMSIM("validate", plugin, "--set=count.step=10")).err, "-1 to 9");
    assert_contains(exits_with(0, SMSIM("config", plugin)).out, "a whole number, -1 to 9  For each");
}

Test(plugin_studies, accel_sims_command_line_takes_it_too)
{
    char *trace = write_file("kernel-1.traceg", ONE_WARP("0 EXIT 0 0 0\n")), *json = scratch_path("out.json");
    exits_with(0, SMSIM("-trace", trace, counting_plugin(), "--set=count.step=6", "--json", json));
    assert_equal(counted(parsed(read_file(json, NULL))), 6);
}

/* The last cell of each row. */
static char *last_column(const char *csv)
{
    Text cells = {0};
    for (char *rest = keep(copy_string(csv)), *row; (row = strsep(&rest, "\n")) && row[0];)
        text_append(&cells, "%s ", strrchr(row, ',') + 1);
    return keep(text_take(&cells));
}

#define SWEEP(...) SMSIM("sweep", "--results", scratch_path("results"), "--csv=-", __VA_ARGS__)

Test(plugin_studies, a_sweep_varies_parameters_and_reuses_no_point_of_other_code)
{
    char *plugin = counting_plugin(), *input = small_listing();
#define STEPS plugin, "--vary=count.enabled=false,true", "--vary=count.step=2..3", "--blocks=2", input
    Finished first = exits_with(0, SWEEP(STEPS));
    cr_assert_str_eq(last_column(first.out), "count.blocks 0 0 4 6 ");
    assert_contains(first.err, "plug-in count.c");
    write_file("count.c", "/* Only a comment is new. */\n\n" COUNTING_PLUGIN);
    assert_contains(exits_with(0, SWEEP(STEPS)).err, "4 of 4 points are in");
    write_file("count.c", replaced(COUNTING_PLUGIN, "+= gpu", "+= 10 * gpu"));
    cr_assert_str_eq(last_column(exits_with(0, SWEEP(STEPS)).out), "count.blocks 0 0 40 60 ");
    assert_contains(exits_with(2, SWEEP(plugin, "--vary=count.step=8..10", input)).err, "cannot be '10'");
}

Test(plugin_studies, a_sweep_file_names_plugins_beside_it_and_can_set_one_against_another)
{
    write_file("study/count.c", COUNTING_PLUGIN);
    write_file("study/other.c", replaced(COUNTING_PLUGIN, "\"count\"", "\"other\""));
    char *file = write_file("study/sweep.ini", "[vary]\nother.enabled = false, true\n"
                                               "[set]\nother.step = 7\ncount.enabled = off\n"
                                               "[sweep]\nplugin = count.c\nplugin = other.c\n");
    char *input = small_listing();
    cr_assert_str_eq(last_column(exits_with(0, SWEEP("--file", file, input)).out), "other.blocks 0 7 ");
    assert_contains(exits_with(2, SWEEP("--file", file, "--set=count.enabled=on", input)).err,
                    "point 2 (other.enabled=true): the plug-ins count and other both take over");
}

Test(plugin_studies, a_plugin_that_crashes_fails_only_its_own_points)
{
    char *crashing = write_file("count.c", replaced(COUNTING_PLUGIN, "{ gpu",
                                                    "{ if (gpu->parameters[0] == 2) __builtin_abort(); gpu"));
    Finished sweep = exits_with(1, SWEEP("--plugin", crashing, "--vary=count.step=1..3", small_listing()));
    cr_assert_str_eq(last_column(sweep.out), "count.blocks 1  3 ");
    assert_contains(sweep.err, "perhaps in a plug-in");
}

Test(plugin_studies, slurm_tasks_run_the_code_that_was_submitted_without_a_compiler)
{
    char *plugin = counting_plugin();
    char *sbatch = write_file("bin/sbatch", formatted("#!/bin/sh\nrm '%s'\n"
                                                      "while [ \"${1#--}\" != \"$1\" ]; do shift; done\n"
                                                      "for task in 1 2; do\n"
                                                      "    CC=false SLURM_ARRAY_TASK_ID=$task sh \"$@\"\n"
                                                      "done\n",
                                                      scratch_path("count.c")));
    cr_assert_eq(chmod(sbatch, 0777), 0);
    setenv("PATH", formatted("%s:%s", scratch_path("bin"), getenv("PATH")), 1);
    cr_assert_str_eq(
        last_column(exits_with(0, SWEEP(plugin, "--vary=count.step=4,5", "--slurm", small_listing())).out),
        "count.blocks 4 5 ");
}

Test(plugin_studies, a_sampled_sweep_gives_each_runs_estimate_and_keeps_it_apart_from_full_runs)
{
    char *input = small_listing();
#define LARGE_GRID "--gpu=t4", "--set=gpu.sms=1", "--blocks=4000", "--repeat=1000", input
    json_t *run = JSON_OF("run", "--sample", "--set=sm.max_blocks=4", LARGE_GRID);
    cr_assert(json_object_get(json_object_get(run, "total"), "estimate"));
    Finished sampled = exits_with(0, SWEEP("--sample", "--vary=sm.max_blocks=4", LARGE_GRID));
    assert_contains(sampled.out, formatted(",%.0f,", number_at(json_object_get(run, "total"), "cycles")));
    assert_contains(sampled.out, ",uncertainty_cycles\n");
    assert_contains(sampled.err, "give or take");
    exits_with(0, SWEEP("--sample", "--vary=sm.max_blocks=4", input));
    Finished full = exits_with(0, SWEEP("--vary=sm.max_blocks=4", input));
    cr_assert(!strstr(full.err, "already") && !strstr(full.out, "uncertainty"));
}
