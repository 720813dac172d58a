/* The command line: one table of options gives the parser and the help. */
#ifndef SMSIM_CLI_ARGUMENTS_H
#define SMSIM_CLI_ARGUMENTS_H

#include "sim/studies/detail/detail.h"

typedef enum {
    CLI_RUN = 1,
    CLI_GPUS = 2,
    CLI_CONFIG = 4,
    CLI_TRACE = 8,
    CLI_VALIDATE = 16,
    CLI_SWEEP = 32,
    CLI_EXPLAIN = 64,
    CLI_DIFF = 128,
    CLI_OCCUPANCY = 256,
    CLI_EXPORT = 512,
    CLI_SHARE = 1024
} CommandId;

/* The values of an option that may be repeated. */
typedef struct {
    const char **items;
    size_t count;
} WordList;

typedef struct Arguments {
    SmsimOptions options;
    char *const *words;
    const char *operand; /* the first */
    WordList operands;
    WordList settings;
    WordList cubins;
    WordList plugins;
    SmsimPlugins *loaded_plugins;
    uint32_t threads;
    bool names_cache;
    bool help;

    const char *output_path;
    const char *json_path; /* "-" is standard output */
    const char *html_path;
    const char *csv_path;
    const char *perfetto_path;

    /* If set, in place of a run's warnings and summary. It may clear the run's error. */
    void (*print_result)(const struct Arguments *arguments, const SmsimResult *result, SmsimError *error);
    bool timeline;
    WindowChoice window;
    const char *beside_path;
    WordList sources;

    const char *measurements;
    WordList accelsim_configs;
    bool keys;
    bool generations;

    const char *profile_path;
    const char *suite_path;
    const char *programs_path;
    const char *only;

    WordList axes;
    const char *sweep_path;
    const char *baseline;
    const char *normalised_path;
    const char *results_path;
    uint32_t shard; /* from 0 */
    uint32_t shards;
    bool merges;
    bool slurm;
    WordList sbatch_options;
    uint32_t tasks;
    const char *task_folder;

    WordList sms;

    Kernel launch;
} Arguments;

/* `words` are those after the command's name, and end with NULL. Free the arguments whatever this returns. */
bool arguments_parse(Arguments *arguments, CommandId command, int count, char **words, SmsimError *error);
void arguments_free(Arguments *arguments);

#endif
