#include "sim/cli/help.h"

#include "base/alloc.h"
#include "base/installation.h"
#include "base/text.h"
#include "sim/cli/options.h"
#include "sim/report/config_report.h"
#include "sim/report/reference_pages.h"

#include <strings.h>

void help_print_overview(FILE *stream)
{
    fputs("smsim: a cycle-approximate simulator of NVIDIA GPUs\n\n", stream);
    for (const CliCommand *command = cli_commands; command < cli_commands + cli_command_count; command++)
        fprintf(stream, "  smsim %s %s\n      %s\n", command->name, command->usage, command->purpose);
    fputs("  smsim -trace LIST -config FILE [-NAME VALUE ...]\n"
          "      Simulate with Accel-Sim's options, and print its statistics\n"
          "\n`smsim COMMAND --help` lists a command's options. `smsim help keys`, `smsim help metrics` and\n"
          "`smsim help opcodes` print the reference. `smsim --version` gives the release.\n",
          stream);
    char *sample = installation_file("traces/samples/sgemm.smt"), *manual = installation_file("README.md");
    if (sample && manual)
        fprintf(stream, "\nThe manual starts at %s. For a first run:\n  smsim run '%s'\n", manual, sample);
    free(sample);
    free(manual);
}

void help_print_command(const CliCommand *command)
{
    printf("Usage: smsim %s %s\n%s.\n\n", command->name, command->usage, command->purpose);
    for (const Option *option = cli_options; option < cli_options + cli_option_count; option++) {
        if (option_is_shown(option, command->id))
            printf("  %s %-*s %s\n", option->name, 28 - (int)strlen(option->name),
                   option->value ? option->value : "", option->help);
    }
}

static void append_roff(Text *page, const char *before, const char *text)
{
    text_append(page, "%s", before);
    for (; *text; text++) {
        const char *escaped = *text == '-' ? "\\-" : *text == '\\' ? "\\e" : *text == '`' ? "\"" : NULL;
        text_append(page, "%.*s", escaped ? (int)strlen(escaped) : 1, escaped ? escaped : text);
    }
}

/* The part of the man page that packaging/smsim.1.in leaves open. */
static char *commands_as_roff(void)
{
    Text page = {0};
    for (const CliCommand *command = cli_commands; command < cli_commands + cli_command_count; command++) {
        text_append(&page, ".SS %s\n\\fBsmsim %s\\fR", command->name, command->name);
        append_roff(&page, " ", command->usage);
        append_roff(&page, "\n.PP\n", command->purpose);
        text_append(&page, ".\n");
        for (const Option *option = cli_options; option < cli_options + cli_option_count; option++) {
            if (!option_is_shown(option, command->id))
                continue;
            append_roff(&page, ".TP\n\\fB", option->name);
            if (option->value)
                append_roff(&page, " \\fI", option->value);
            append_roff(&page, "\\fR\n\\&", option->help);
            text_append(&page, "\n");
        }
    }
    return text_take(&page);
}

const HelpTopic help_topics[] = {{"keys", config_report_keys},
                                 {"metrics", metrics_page},
                                 {"opcodes", opcodes_page},
                                 {"roff", commands_as_roff}};
const size_t help_topic_count = COUNT_OF(help_topics);

void help_print_subject(const char *subject, SmsimError *error)
{
    for (const HelpTopic *topic = help_topics; topic < help_topics + help_topic_count; topic++) {
        if (strcasecmp(topic->name, subject) == 0) {
            print_and_free(topic->text(), stdout);
            return;
        }
    }
    const CliCommand *command = cli_command_find(subject);
    if (command)
        help_print_command(command);
    else
        error_set(error, SMSIM_BAD_INPUT, place_of(subject), "Name a command, or keys, metrics or opcodes.",
                  "there is no help on this");
}
