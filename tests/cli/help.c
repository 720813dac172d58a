#include "tests/support/command.h"

Test(help, the_version_is_the_headers_and_the_builds)
{
    cr_assert_str_eq(exits_with(0, SMSIM("--version")).out, "smsim " SMSIM_VERSION "\n");
    assert_contains(read_file(BUILD_DIR "/smsim.pc", NULL), "\nVersion: " SMSIM_VERSION "\n");
    assert_contains(read_file(BUILD_DIR "/smsim.1", NULL), "\"smsim " SMSIM_VERSION "\"");
}

Test(help, a_newcomer_is_told_what_to_type)
{
    cr_assert_str_eq(exits_with(0, SMSIM("help", "sweep")).out, exits_with(0, SMSIM("sweep", "--help")).out);
    assert_contains(exits_with(2, SMSIM("help", "me")).err, "metrics");
    char *listing = write_file("code.sass", "NOP\n");
    assert_contains(exits_with(2, SMSIM(listing)).err, formatted("Try `smsim run %s`", listing));
}

/* What Bash would put in place of the end of the line. */
static char *completions(const char *line)
{
    static const char script[] = "source \"$0\"; COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=' ='; _smsim;"
                                 "echo -n \"${COMPREPLY[*]}\"";
    return exits_with(0, COMMAND("bash", "-c", script, (SOURCE_DIR "/packaging/smsim.bash"),
                                 formatted("%s %s", SMSIM_PROGRAM, line)))
        .out;
}

Test(help, bash_completes_commands_options_gpus_keys_and_choices)
{
    static const char *const cases[][2] = {
        {"expl", "explain"},
        {"help op", "opcodes"},
        {"run --window-", "--window-sm --window-launch"},
        {"explain --pl", "--plugin"},
        {"sweep --sam", "--sample"},
        {"diff --", "--json --help"},
        {"sweep --ta", "--tasks"},
        {"run --gpu h2", "h200"},
        {"run --gpu=h2", "h200"},
        {"config t40", "t400"},
        {"run --cache ", "cold warm"},
        {"run --set gpu.cl", "gpu.clock_mhz="},
        {"run --set sm.scheduler_policy=l", "lrr"},
        {"sweep --vary gpu=a100,h2", "a100,h200"},
        {"run --json ", ""},
        {"run -- ./app --s", ""},
        {"walk --", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_eq(completions(cases[i][0]), cases[i][1], "after '%s'", cases[i][0]);
}
