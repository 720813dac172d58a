#include "sim/report/plugin_text.h"

#include "sim/report/table.h"

#include <stdlib.h>

static void append_title(Text *text, const Plugin *plugin)
{
    text_append(text, "Plug-in %s", plugin->name);
    if (plugin->file[0])
        text_append(text, " (%s)", plugin->file);
}

/* On one line, and harmless in a terminal. The caller frees it. */
static char *one_line(const char *meaning)
{
    char *line = text_format("%s", meaning);
    for (char *c = strpbrk(line, "\t\n"); c; c = strpbrk(c, "\t\n"))
        *c = ' ';
    text_make_printable(line);
    return line;
}

static void append_counts(Text *text, const Plugin *plugin, const Counters *counters)
{
    PluginCount counts[MAX_PLUGIN_COUNTS];
    size_t count = plugin_counts(plugin, counters, counts), width = 0;
    for (size_t i = 0; i < count; i++)
        width = max_u64(width, strlen(counts[i].short_name));
    for (size_t i = 0; i < count; i++) {
        char *meaning = one_line(counts[i].meaning);
        text_append(text, "  %13s  %-*s%s%s\n", grouped(counts[i].value).text, meaning[0] ? (int)width : 0,
                    counts[i].short_name, meaning[0] ? "  " : "", meaning);
        free(meaning);
    }
}

void plugins_append_summary(Text *text, const PluginSet *set, const Counters *counters)
{
    for (const Plugin *plugin = set->plugins; plugin < set->plugins + set->count; plugin++) {
        text_append(text, "%s", counters || plugin == set->plugins ? "\n" : "");
        append_title(text, plugin);
        if (!plugin->is_enabled)
            text_append(text, " is not enabled");
        for (uint32_t i = 0; plugin->is_enabled && i < plugin->parameter_count; i++)
            text_append(text, "%s %s=%.15g", i ? "," : ":", plugin->declared.parameters[i].name,
                        plugin->values[i]);
        text_append(text, "\n");
        if (counters && plugin->is_enabled)
            append_counts(text, plugin, counters);
    }
}

static void append_keys(Text *text, const PluginSet *set, uint32_t plugin)
{
    Table table = {.columns = 4, .text_columns = 4};
    table_add(&table, "Key\tDefault\tValues\tMeaning");
    for (uint32_t number = 0; number <= set->plugins[plugin].parameter_count; number++) {
        PluginKey key;
        plugin_key_init(&key, set, plugin, number);
        char *value = plugin_key_format(&key, set), *allowed = config_key_allowed_values(&key.key),
             *meaning = one_line(key.key.help);
        table_add(&table, "%s\t%s\t%s\t%s", key.name, value, allowed, meaning);
        free(meaning);
        free(allowed);
        free(value);
    }
    table_write_text(&table, text);
}

static void append_counter_meanings(Text *text, const Plugin *plugin)
{
    PluginCount counts[MAX_PLUGIN_COUNTS];
    size_t count = plugin_counts(plugin, NULL, counts);
    if (!count)
        return;
    Table table = {.columns = 2, .text_columns = 2};
    table_add(&table, "Counter\tMeaning");
    for (size_t i = 0; i < count; i++) {
        char *meaning = one_line(counts[i].meaning);
        table_add(&table, "%s\t%s", counts[i].name, meaning);
        free(meaning);
    }
    text_append(text, "\n");
    table_write_text(&table, text);
}

char *plugins_reference(const PluginSet *set)
{
    Text text = {0};
    for (uint32_t i = 0; i < set->count; i++) {
        const Plugin *plugin = &set->plugins[i];
        text_append(&text, "%s", i ? "\n" : "");
        append_title(&text, plugin);
        const char *before = " takes over ";
        for (uint64_t hooks = plugin->hooks; hooks; before = ", ")
            text_append(&text, "%s%s", before, hook_name((Hook)take_lowest_bit(&hooks)));
        text_append(&text, ".\n\n");
        append_keys(&text, set, i);
        append_counter_meanings(&text, plugin);
    }
    return text_take(&text);
}
