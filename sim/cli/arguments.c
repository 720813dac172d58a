#include "sim/cli/arguments.h"

#include "base/alloc.h"
#include "base/text.h"
#include "sim/cli/options.h"

#include <stdio.h>

static const Option *find_option(const char *word, CommandId command, SmsimError *error)
{
    char *name = strcmp(word, "-h") == 0 ? copy_string("--help") : copy_span(word, strcspn(word, "="));
    NearestName nearest = {.typed = name};
    const Option *found = NULL;
    for (const Option *option = cli_options; option < cli_options + cli_option_count; option++) {
        if (!(option->commands & command))
            continue;
        found = strcmp(option->name, name) == 0 ? option : found;
        if (option->help)
            nearest_name_offer(&nearest, option->name);
    }
    if (!found) {
        char remedy[128];
        snprintf(remedy, sizeof remedy, "The nearest is %s; --help lists them all.", nearest.best);
        error_set(error, SMSIM_BAD_INPUT, place_of(name), remedy, "unknown option");
    }
    free(name);
    return found;
}

/* What follows "--" is a program and its arguments or, after an input, just the arguments. */
static bool take_program(Arguments *arguments, char **words, SmsimError *error)
{
    if (!arguments->operand) {
        arguments->operand = *words++;
        arguments->options.is_program = true;
    }
    arguments->options.arguments = (const char *const *)words;
    return arguments->operand ||
           bad_input(error, place_of("--"), "Write the program and its arguments after it.",
                     "there is no program");
}

static bool parse_words(Arguments *arguments, CommandId command, int count, char **words, SmsimError *error)
{
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        if (strcmp(word, "--") == 0 && command & CLI_WITH_INPUT)
            return take_program(arguments, words + i + 1, error);
        if (word[0] != '-') {
            word_list_add(&arguments->operands, word);
            arguments->operand = arguments->operands.items[0];
            continue;
        }
        const Option *option = find_option(word, command, error);
        if (!option)
            return false;
        const char *equals = strchr(word, '=');
        if (equals && !option->value)
            return bad_input(error, place_of(option->name), "Leave the value out.",
                             "this option takes no value");
        const char *value = equals ? equals + 1 : "";
        if (!equals && option->value && i + 1 < count && !starts_with(words[i + 1], "--"))
            value = words[++i];
        if (option->value && !value[0])
            return bad_input(error, place_of(option->name), "Write it after the option.", "%s is missing",
                             option->value);
        if (!option->read(option, value, (char *)arguments + option->offset, error))
            return false;
    }
    return true;
}

bool arguments_parse(Arguments *arguments, CommandId command, int count, char **words, SmsimError *error)
{
    *arguments = (Arguments){.words = words};
    if (!parse_words(arguments, command, count, words, error))
        return false;
    arguments->options.settings = arguments->settings.items;
    arguments->options.setting_count = arguments->settings.count;
    arguments->options.cubins = arguments->cubins.items;
    arguments->options.cubin_count = arguments->cubins.count;
    arguments->options.sample |= arguments->options.timing_only;
    size_t most = command == CLI_GPUS                                        ? 0
                  : command & (CLI_DIFF | CLI_SWEEP | CLI_TRACE | CLI_SHARE) ? SIZE_MAX
                                                                             : 1;
    if (arguments->operands.count > most)
        return bad_input(error, place_of(arguments->operands.items[most]),
                         "Quote a path that has spaces. A program's arguments go after `--`.",
                         "one argument too many");
    /* A sweep loads its own plug-ins, as its file may name more. */
    if (!arguments->plugins.count || arguments->help || command == CLI_SWEEP)
        return true;
    arguments->loaded_plugins = smsim_plugins_load(arguments->plugins.items, arguments->plugins.count, error);
    arguments->options.plugins = arguments->loaded_plugins;
    return arguments->loaded_plugins != NULL;
}

void arguments_free(Arguments *arguments)
{
    const WordList *lists[] = {&arguments->operands,
                               &arguments->settings,
                               &arguments->cubins,
                               &arguments->axes,
                               &arguments->sbatch_options,
                               &arguments->sources,
                               &arguments->accelsim_configs,
                               &arguments->plugins,
                               &arguments->sms};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]->items);
    smsim_plugins_free(arguments->loaded_plugins);
}
