#include "base/csv.h"
#include "base/workers.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"
#include "tests/whatif/reading.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The CSV is NAME/out.csv, with the store beside it. */
static char *csv_path(const char *name)
{
    mkdir(scratch_path(name), 0777);
    return scratch_path(formatted("%s/out.csv", name));
}

#define SWEEP(name, ...) SMSIM("sweep", "--csv", csv_path(name), __VA_ARGS__)
#define CSV_OF(name) read_file(csv_path(name), NULL)

/* Its cells, each followed by a space. */
static char *column(const char *name, const char *title)
{
    CsvReader csv;
    SmsimError error;
    Text cells = {0};
    const char *const titles[] = {title, NULL};
    cr_assert(csv_open(&csv, csv_path(name), name, titles, &error), "%s", error.cause);
    while (csv_next(&csv))
        text_append(&cells, "%s ", csv.cells[0]);
    cr_assert_not(csv.lines.failed);
    csv_close(&csv);
    return keep(text_take(&cells));
}

static size_t stored_results(const char *name)
{
    glob_t found = {0};
    glob(scratch_path(formatted("%s/smsim-results/*.json", name)), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static char *small_kernel(void)
{
    return write_file("in.traceg", random_trace((RandomTrace){.seed = 3, .length = 30}, NULL));
}

#define TWELVE_POINTS "--vary=gpu=t4,a100", "--vary=gpu.sms=1..3", "--vary=l2.latency_cycles=200..400:x2"

Test(sweep, each_row_is_the_run_of_its_point)
{
    exits_with(0, SWEEP("s", TWELVE_POINTS, "--set=dram.latency_ns=50", small_kernel()));
    cr_assert_str_eq(column("s", "gpu"), "t4 t4 t4 t4 t4 t4 a100 a100 a100 a100 a100 a100 ");
    cr_assert_str_eq(column("s", "gpu.sms"), repeated("1 1 2 2 3 3 ", 2));
    cr_assert_str_eq(column("s", "l2.latency_cycles"), repeated("200 400 ", 6));
    char *cycles = column("s", "cycles");
    for (int i = 0; i < 12; i++) {
        Run run = {i < 6 ? "t4" : "a100", formatted("dram.latency_ns=50 gpu.sms=%d l2.latency_cycles=%d",
                                                    1 + i / 2 % 3, 200 << i % 2)};
        uint64_t swept = strtoull(cycles, &cycles, 10);
        assert_equal(swept, smsim_result_cycles(simulate(small_kernel(), run)));
    }
}

Test(sweep, lists_and_ranges_give_their_values)
{
    static const char *const cases[][3] = {
        {"gpu.sms", " 5, 1..3 ,8..17:4,", "5 1 2 3 8 12 16 "},
        {"gpu.sms", "1..6:x1.3", "1 2 3 4 5 "},
        {"dram.overhead_fraction", "0.1..0.3:0.1", "0.1 0.2 0.3 "},
        {"sm.scheduler_policy", "gto,lrr", "gto lrr "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        exits_with(0, SWEEP("s", "--vary", formatted("%s=%s", cases[i][0], cases[i][1]),
                            write_file("in.sass", "NOP\n")));
        cr_assert_str_eq(column("s", cases[i][0]), cases[i][2]);
    }
}

Test(sweep, checks_every_point_before_it_runs_one)
{
    static const char *const cases[][2] = {
        {"gpu.smss=1,2", "Did you mean gpu.sms?"},
        {"gpu=t4,a1000", "Did you mean a100?"},
        {"gpu.sms=1,0", "gpu.sms cannot be '0'"},
        {"gpu.sms=8..4", "not a rising range"},
        {"gpu.sms=1..4:x1", "not a rising range"},
        {"gpu.sms=", "has no values"},
        {"l2.size_kib=2,048", "thousands separators"},
        {"l2.size_kib=1..2000000", "more than 1,000,000 points"},
        {"sm.max_blocks=4", "varied twice"},
        {"l2.latency_cycles=300,10",
         "point 2 (sm.max_blocks=8 l2.latency_cycles=10): l2.latency_cycles (10)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *err =
            exits_with(2, SWEEP("s", "--vary=sm.max_blocks=8,16", "--vary", cases[i][0], small_kernel())).err;
        assert_contains(err, cases[i][1]);
    }
    assert_contains(exits_with(2, SWEEP("s", small_kernel())).err, "nothing is varied");
    cr_assert_not(path_exists(csv_path("s")));
    assert_equal(stored_results("s"), 0);
}

Test(sweep, a_file_gives_what_the_same_options_give)
{
    exits_with(0, SWEEP("words", TWELVE_POINTS, "--set=dram.latency_ns=50", "--cache=cold", small_kernel()));
    const char *text =
        "[sweep]\r\ninput = in.traceg\r\nCache = cold\r\n[set]\r\ndram.latency_ns = 50 ; near\r\n"
        "[vary]\r\ngpu = t4, a100\r\ngpu.sms = 1..3\r\nl2.latency_cycles = 200, 400\r\n";
    exits_with(0, SWEEP("file", "--file", write_file("sweep.ini", text)));
    cr_assert_str_eq(CSV_OF("file"), CSV_OF("words"));

    exits_with(0, SWEEP("file", "--file", scratch_path("sweep.ini"), "--vary=gpu.sms=7"));
    cr_assert_str_eq(column("file", "gpu.sms"), "7 7 7 7 ");
    const char *typo = write_file("typo.ini", replaced(text, "gpu.sms", "gpu.sm"));
    assert_contains(exits_with(2, SWEEP("file", "--file", typo)).err, "typo.ini:8: unknown key 'gpu.sm'");
}

Test(sweep, a_failed_point_is_a_row_that_says_why)
{
    const char *input = write_file("in.traceg", TRACE((TraceLaunch){.shared_bytes = 40000}, "0 NOP 0 0 0\n"));
    const char *page = scratch_path("out.html");
    Finished finished = exits_with(1, SWEEP("s", "--vary=shared.size_kib=64,32,100", "--html", page, input));
    assert_contains(finished.err, "1 of 3 points failed");
    assert_contains(finished.out, "Point 2 failed");
    cr_assert_str_eq(column("s", "status"), "ok failed ok ");
    assert_contains(column("s", "error"), "a block needs 40000 bytes of shared memory");
    assert_contains(read_file(page, NULL), "a block needs 40000 bytes of shared memory");
}

Test(sweep, kernel_names_stay_text_in_a_spreadsheet_and_on_the_page)
{
    static const char *const names[] = {"=1+2", "1e5", "-x", "@y", "k<int, 2>", "say\"a;b\""};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        write_file(formatted("in/kernel-%zu.traceg", i + 1),
                   replaced(ONE_WARP("0 NOP 0 0 0\n"), "= test", formatted("= %s", names[i])));
    const char *page = scratch_path("out.html");
    exits_with(0, SWEEP("s", "--vary=gpu.sms=1", "--html", page, scratch_path("in")));
    cr_assert_str_eq(column("s", "kernel"), "'=1+2 '1e5 '-x '@y k<int, 2> say\"a;b\" ");
    cr_assert_str_eq(column("s", "launch"), "1 2 3 4 5 6 ");
    assert_contains(read_file(page, NULL), "k\\u003cint, 2>");
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

Test(sweep, a_key_that_the_compiler_builds_in_keeps_the_control_bits)
{
    const char *listing = SOURCE_DIR "/traces/samples/transpose.sass";
    exits_with(0, SWEEP("s", "--vary=latency.fp32_cycles=4,8", listing));
    cr_assert_str_eq(column("s", "dependences"), "control-bits control-bits ");
}

Test(sweep, executes_a_program_once_for_each_target)
{
    const char *program =
        build_with(SAMPLE_PROGRAM("saxpy.cu"), "rtx3070", "-gencode=arch=compute_75,code=sm_75");
    for (int round = 0; round < 2; round++) {
        Finished finished = exits_with(
            0, SWEEP("s", "--vary=gpu=rtx3070,t4,a10", "--vary=gpu.sms=1,2", "--", program, "4096"));
        assert_equal(occurrences(finished.err, "saxpy: 0 wrong"), 2);
        assert_equal(occurrences(finished.err, "6 of 6 points are in"), round);
    }
}

Test(sweep, reuses_a_result_only_if_nothing_that_it_depends_on_changed)
{
    const char *input = write_file("in.sass", "FADD R0, R0, R1\n");
    exits_with(0, SWEEP("s", "--vary=gpu.sms=1,2", input));
    assert_contains(exits_with(0, SWEEP("s", "--vary=gpu.sms=2,3", input)).err, "1 of 2 points are in");
    assert_equal(stored_results("s"), 3);
    static const char *const changes[] = {"--set=l2.ways=4", "--cache=cold", "--warps=2", "--repeat=2",
                                          "--gpu=t4"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        exits_with(0, SWEEP("s", "--vary=gpu.sms=1", changes[i], input));
        assert_equal(stored_results("s"), 4 + i);
    }
    exits_with(0, SWEEP("s", "--vary=gpu.sms=1", write_file("in.sass", "FADD R0, R0, R2\n")));
    assert_equal(stored_results("s"), 4 + COUNT_OF(changes));
}

#define LONG_SWEEP "--vary=gpu.sms=1..24", "--warps=32", "--repeat=200", scratch_path("in.sass")

/* Returns the wait status. */
static int signal_a_sweep(const char *name, int signal_number, size_t after_results)
{
    const char *const words[] = {SMSIM_PROGRAM,  "sweep",    "--threads=1", "--csv",
                                 csv_path(name), LONG_SWEEP, NULL};
    /* A shell has its background jobs ignore SIGINT, and smsim would inherit that. */
    signal(SIGINT, SIG_DFL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_path("signalled"), O_WRONLY | O_CREAT,
                                     0666);
    pid_t child = 0;
    cr_assert_eq(posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    /* It runs in short steps, so that it cannot end while this process waits for a core. */
    int status = 0;
    do {
        kill(child, SIGCONT);
        usleep(1000);
        kill(child, SIGSTOP);
        cr_assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status), "the sweep ended");
    } while (stored_results(name) < after_results);
    kill(child, signal_number);
    kill(child, SIGCONT);
    waitpid(child, &status, 0);
    return status;
}

Test(sweep, killed_and_resumed_gives_the_same_csv)
{
    write_file("in.sass", "LDG.E R0, [R2.64]\nFADD R4, R0, R4\nSTS [R5], R4\n");
    exits_with(0, SWEEP("plain", LONG_SWEEP));
    cr_assert_eq(WTERMSIG(signal_a_sweep("killed", SIGKILL, 3)), SIGKILL);
    cr_assert_eq(WEXITSTATUS(signal_a_sweep("killed", SIGINT, stored_results("killed") + 2)), 1);
    assert_contains(read_file(scratch_path("signalled"), NULL), "Run the same command again");
    cr_assert_not(path_exists(csv_path("killed")));

    /* A crash of the machine can leave a file without its content. */
    glob_t found;
    cr_assert_eq(glob(scratch_path("killed/smsim-results/*.json"), 0, NULL, &found), 0);
    cr_assert_eq(truncate(found.gl_pathv[0], 100), 0);
    const char *reused = formatted("%zu of 24 points are in", found.gl_pathc - 1);
    globfree(&found);
    const char *err = exits_with(0, SWEEP("killed", LONG_SWEEP)).err;
    assert_contains(err, reused);
    cr_assert_str_eq(CSV_OF("killed"), CSV_OF("plain"));
}

Test(sweep, any_number_of_shards_merge_in_any_order_into_the_same_csv)
{
    const char *input = small_kernel();
    exits_with(0, SWEEP("plain", TWELVE_POINTS, input));
    Random random = {1};
    static const uint32_t counts[] = {1, 5, 13};
    for (const uint32_t *shards = counts; shards < counts + COUNT_OF(counts); shards++) {
        const char *words[20] = {SMSIM_PROGRAM, "sweep", "--merge", "--csv", csv_path("merged")},
                   **files = words + 5;
        for (uint32_t i = 0; i < *shards; i++) {
            const char *path = scratch_path(formatted("%u.json", i));
            exits_with(0, SMSIM("sweep", TWELVE_POINTS, "--shard", formatted("%u/%u", i + 1, *shards),
                                "--json", path, input));
            uint32_t place = random_below(&random, i + 1);
            files[i] = files[place];
            files[place] = path;
        }
        exits_with(0, run_command(words));
        cr_assert_str_eq(CSV_OF("merged"), CSV_OF("plain"));
    }
}

Test(sweep, merging_names_a_missing_or_foreign_shard)
{
    const char *first = scratch_path("1.json"), *other = scratch_path("2.json");
    exits_with(0, SMSIM("sweep", "--vary=gpu.sms=1,2", "--shard=1/2", "--json", first, small_kernel()));
    exits_with(0, SMSIM("sweep", "--vary=gpu.sms=1,3", "--shard=2/2", "--json", other, small_kernel()));
    assert_contains(exits_with(2, SWEEP("s", "--merge", first)).err, "point 2 is in none of the files");
    assert_contains(exits_with(2, SWEEP("s", "--merge", first, other)).err, "in 'axes'");
    assert_contains(exits_with(2, SWEEP("s", "--merge", write_file("x.json", "{}"))).err,
                    "not the JSON of a sweep");
    assert_contains(exits_with(2, SWEEP("s", "--shard=0/2")).err, "is no shard");

    exits_with(0, SMSIM("sweep", "--vary=gpu.sms=1,2", "--shard=2/2", "--json", other,
                        write_file("in.traceg", ONE_WARP("0 NOP 0 0 0\n"))));
    assert_contains(exits_with(2, SWEEP("s", "--merge", first, other)).err, "another trace");
}

static void put_sbatch_in_path(const char *script)
{
    cr_assert_eq(chmod(write_file("bin/sbatch", script), 0777), 0);
    setenv("PATH", formatted("%s:%s", scratch_path("bin"), getenv("PATH")), 1);
}

/* As its manual says: with --quiet it prints nothing, and with --wait it fails if any task does. */
Test(sweep, a_signal_cancels_the_slurm_array)
{
    put_sbatch_in_path("#!/bin/sh\necho Submitted batch job 4711\nkill -s TERM $PPID\nexec sleep 600\n");
    cr_assert_eq(chmod(write_file("bin/scancel",
                                  formatted("#!/bin/sh\necho \"$@\" >'%s'\n", scratch_path("cancelled"))),
                       0777),
                 0);
    assert_contains(exits_with(1, SWEEP("s", "--vary=gpu.sms=1,2", "--slurm", small_kernel())).err,
                    "4711 is cancelled");
    cr_assert_str_eq(read_file(scratch_path("cancelled"), NULL), "4711\n");
}

Test(sweep, a_signal_ends_the_points_that_are_running)
{
    char *command =
        formatted("'%s' sweep --vary gpu.sms=1,2 --repeat 2000000000 --warps 32 --results '%s' '%s' & "
                  "until [ -d '%s' ]; do sleep 0.02; done; kill $!; wait $!",
                  SMSIM_PROGRAM, scratch_path("results"), write_file("long.sass", "FADD R0, R0, R1\n"),
                  scratch_path("results"));
    assert_contains(exits_with(1, COMMAND("sh", "-c", command)).err, "cut short, with 0 of 2 points done");
}

Test(sweep, a_quiet_sbatch_whose_task_dies_keeps_the_other_tasks_rows)
{
    put_sbatch_in_path("#!/bin/sh\n"
                       "while [ \"${1#--}\" != \"$1\" ]; do shift; done\n"
                       "SLURM_ARRAY_TASK_ID=1 sh \"$@\" >/dev/null 2>&1\n"
                       "exit 1\n");
    exits_with(1, SWEEP("half", "--vary=gpu.sms=1,2", "--slurm", "--sbatch=--quiet", small_kernel()));
    cr_assert_str_eq(column("half", "status"), "ok failed ");
}

Test(sweep, a_folder_that_slurm_would_misread_is_refused)
{
    put_sbatch_in_path("#!/bin/sh\n");
    assert_contains(exits_with(2, SWEEP("a\\b", "--vary=gpu.sms=1,2", "--slurm", small_kernel())).err,
                    "backslash");
}

Test(sweep, a_slurm_job_keeps_to_the_cores_that_it_was_given)
{
    unsetenv("SLURM_CPUS_ON_NODE");
    uint32_t cores = workers_available();
    setenv("SLURM_CPUS_ON_NODE", "1", 1);
    assert_equal(workers_available(), 1);
    setenv("SLURM_CPUS_ON_NODE", "100000", 1);
    assert_equal(workers_available(), cores);
}

Test(sweep, through_slurm_gives_the_same_csv)
{
    skip_if_sanitized();
    static const char *const session = "\"$@\" --sbatch=--partition=absent; \"$@\" && scontrol show jobs";
    const char *input = small_kernel();
    exits_with(0, SWEEP("plain", TWELVE_POINTS, input));
    Finished finished = COMMAND((SOURCE_DIR "/tests/whatif/one-node-slurm"), scratch_path("cluster"), "sh",
                                "-c", session, "sh", "timeout", "200", SMSIM_PROGRAM, "sweep", "--csv",
                                csv_path("100% slurm"), TWELVE_POINTS, "--slurm", "--tasks=3", input);
    if (finished.exit_code == 77 && !getenv("SMSIM_TESTS_NEED_CUDA"))
        cr_skip_test("%s", finished.err);
    exits_with(0, finished);
    assert_contains(finished.err, "invalid partition");
    assert_equal(occurrences(finished.out, "JobState=COMPLETED"), 3);
    cr_assert_str_eq(CSV_OF("100% slurm"), CSV_OF("plain"));
}
