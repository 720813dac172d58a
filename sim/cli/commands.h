/* The commands, and what they share. Each returns the exit code for the case that it sets no error. */
#ifndef SMSIM_CLI_COMMANDS_H
#define SMSIM_CLI_COMMANDS_H

#include "sim/cli/arguments.h"

#include <stdio.h>

typedef struct {
    const char *name;
    CommandId id;
    const char *usage;
    const char *purpose;
    int (*execute)(Arguments *arguments, SmsimError *error);
} CliCommand;

extern const CliCommand cli_commands[];
extern const size_t cli_command_count;
/* NULL if there is none of that name. */
const CliCommand *cli_command_find(const char *name);

int command_run(Arguments *arguments, SmsimError *error);
int command_explain(Arguments *arguments, SmsimError *error);
int command_sweep(Arguments *arguments, SmsimError *error);
int command_share(Arguments *arguments, SmsimError *error);
int command_trace(Arguments *arguments, SmsimError *error);
int command_diff(Arguments *arguments, SmsimError *error);
int command_occupancy(Arguments *arguments, SmsimError *error);
int command_validate(Arguments *arguments, SmsimError *error);
int command_export(Arguments *arguments, SmsimError *error);

/* `smsim -trace LIST -config FILE`, which has no command. `words` are all after the program's name. */
bool is_accelsim_command_line(const char *first_word);
int run_accelsim_command_line(int count, char **words, SmsimError *error);
void print_imported_config(const Arguments *arguments, SmsimError *error);

bool has_input(const Arguments *arguments, const char *command, SmsimError *error);
uint32_t threads_of_a_run(const Arguments *arguments);
bool is_stdout(const char *path);
/* Finds, before a long run, whether the files that the options name can be written. */
bool can_write_outputs(const Arguments *arguments, SmsimError *error);
/* Where the text for people goes: standard output, unless a file goes there. */
FILE *summary_stream(const Arguments *arguments);
void print_and_free(char *text, FILE *stream);
void write_and_free(char *text, const char *path, SmsimError *error);
/* These two add the plug-ins to a study's text and to its JSON. */
void print_with_plugins(char *text, const PluginSet *plugins, FILE *stream);
void write_with_plugins(char *json, const PluginSet *plugins, const char *path, SmsimError *error);
void print_and_free_warnings(Warnings *warnings);
void print_warnings(const SmsimResult *result);

#endif
