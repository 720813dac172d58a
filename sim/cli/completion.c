#include "sim/cli/completion.h"

#include "base/alloc.h"
#include "sim/cli/help.h"
#include "sim/cli/options.h"
#include "sim/model/config/builtin.h"
#include "sim/model/config/keys.h"

#include <ctype.h>

/* The word so far. Its first `settled` characters, such as "--set=gpu.sms=", start every offer. */
typedef struct {
    const char *text;
    int settled;
} Typed;

static void offer(Typed typed, const char *candidate, const char *ending)
{
    if (starts_with(candidate, typed.text + typed.settled))
        printf("%.*s%s%s\n", typed.settled, typed.text, candidate, ending);
}

static Typed settled_through(Typed typed, const char *separator)
{
    return separator ? (Typed){typed.text, (int)(separator + 1 - typed.text)} : typed;
}

static void offer_choices(Typed typed, const char *choices)
{
    char *copy = copy_string(choices);
    for (char *rest = copy, *choice; (choice = strsep(&rest, "|"));)
        offer(typed, choice, "");
    free(copy);
}

static void offer_gpus(Typed typed)
{
    for (const BuiltinConfig *gpu = builtin_configs; gpu < builtin_configs + builtin_config_count; gpu++) {
        if (gpu->is_product)
            offer(typed, gpu->name, "");
    }
}

static void offer_setting(Typed typed, bool is_axis)
{
    const char *name = typed.text + typed.settled, *equals = strchr(name, '=');
    Typed value = settled_through(typed, strchr(name, ',') ? strrchr(name, ',') : equals);
    if (is_axis && !equals)
        offer(typed, "gpu", "=");
    else if (is_axis && starts_with(name, "gpu="))
        offer_gpus(value);
    for (const ConfigKey *key = config_keys; key < config_keys + CONFIG_KEY_COUNT; key++) {
        if (!equals)
            offer(typed, key->name, "=");
        else if (key->type == KEY_CHOICE && starts_with(name, key->name) &&
                 name + strlen(key->name) == equals)
            offer_choices(value, key->choices);
    }
}

/* An option's table row spells literal choices in lower case, and other values in capitals. */
static void offer_value(Typed typed, const Option *option)
{
    if (strcmp(option->name, "--gpu") == 0)
        offer_gpus(typed);
    else if (starts_with(option->value, "KEY="))
        offer_setting(typed, strchr(option->value, ',') != NULL);
    else if (islower((unsigned char)option->value[0]))
        offer_choices(typed, option->value);
}

static const Option *option_with_value(const char *word, size_t length, CommandId command)
{
    for (const Option *option = cli_options; option < cli_options + cli_option_count; option++) {
        if (option_is_shown(option, command) && option->value && strlen(option->name) == length &&
            starts_with(word, option->name))
            return option;
    }
    return NULL;
}

static void offer_arguments(Typed typed, const char *previous, CommandId command)
{
    const char *equals = strchr(typed.text, '=');
    const Option *before = option_with_value(previous, strlen(previous), command);
    const Option *joined =
        equals ? option_with_value(typed.text, (size_t)(equals - typed.text), command) : NULL;
    if (before) {
        offer_value(typed, before);
    } else if (joined) {
        offer_value(settled_through(typed, equals), joined);
    } else if (typed.text[0] == '-') {
        for (const Option *option = cli_options; option < cli_options + cli_option_count; option++) {
            if (option_is_shown(option, command))
                offer(typed, option->name, "");
        }
    } else if (command == CLI_CONFIG) {
        offer_gpus(typed);
    }
}

void completion_print(int count, char **words)
{
    Typed typed = {count ? words[count - 1] : "", 0};
    bool wants_subject = count == 2 && strcmp(words[0], "help") == 0;
    for (size_t i = 0; (count <= 1 || wants_subject) && i < cli_command_count; i++)
        offer(typed, cli_commands[i].name, "");
    for (size_t i = 0; wants_subject && i < help_topic_count; i++)
        offer(typed, help_topics[i].name, "");
    if (count <= 1)
        offer_choices(typed, "help|--help|--version");
    const CliCommand *command = count > 1 ? cli_command_find(words[0]) : NULL;
    for (int i = 1; i < count - 1; i++)
        command = strcmp(words[i], "--") == 0 ? NULL : command; /* the rest is the program's */
    if (command)
        offer_arguments(typed, words[count - 2], command->id);
}
