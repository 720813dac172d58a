#include "sim/model/config/config.h"

#include "base/alloc.h"
#include "base/files.h"
#include "sim/model/config/builtin.h"
#include "sim/model/config/combinations.h"
#include "sim/model/config/ini_file.h"
#include "sim/model/config/plugins.h"
#include "sim/model/config/retired_keys.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_INHERITANCE_DEPTH = 16 };

typedef struct {
    char *path;
    const BuiltinConfig *builtin;
    IniFile file;
} Layer;

/* A configuration and its ancestors, the child first. */
typedef struct {
    Layer layers[MAX_INHERITANCE_DEPTH];
    size_t count;
} Chain;

static const BuiltinConfig *find_builtin(const char *name)
{
    for (size_t i = 0; i < builtin_config_count; i++) {
        if (strcasecmp(builtin_configs[i].name, name) == 0)
            return &builtin_configs[i];
    }
    return NULL;
}

static bool unknown_gpu(const char *name, Place place, SmsimError *error)
{
    NearestName nearest = {.typed = name};
    for (size_t i = 0; i < builtin_config_count; i++) {
        if (builtin_configs[i].is_product)
            nearest_name_offer(&nearest, builtin_configs[i].name);
    }
    char remedy[200];
    snprintf(remedy, sizeof remedy, "Did you mean %s? `smsim gpus` lists the built-in GPUs.", nearest.best);
    return bad_input(error, place, remedy, "'%.200s' is neither a built-in GPU nor a file", name);
}

static void free_chain(Chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        free(chain->layers[i].path);
        ini_file_free(&chain->layers[i].file);
    }
}

static bool is_inherit(const IniEntry *entry)
{
    return strcasecmp(entry->key, "inherit") == 0 || strcasecmp(entry->key, "gpu.inherit") == 0;
}

static bool read_chain(Chain *chain, const char *name, SmsimError *error)
{
    Place named_at = place_of("--gpu");
    while (name) {
        if (chain->count == MAX_INHERITANCE_DEPTH)
            return bad_input(error, named_at, "Check that no file inherits from itself.",
                             "more than %d configurations inherit from each other", MAX_INHERITANCE_DEPTH);
        Layer *layer = &chain->layers[chain->count];
        layer->builtin = find_builtin(name);
        layer->path = layer->builtin ? copy_string(layer->builtin->path)
                                     : path_beside(chain->count ? named_at.name : "", name);
        chain->count++;
        if (!layer->builtin && !path_exists(layer->path))
            return unknown_gpu(name, named_at, error);
        if (!ini_file_read(&layer->file, layer->path,
                           layer->builtin ? (const char *)layer->builtin->text : NULL, error))
            return false;
        name = NULL;
        for (size_t i = 0; i < layer->file.count; i++) {
            IniEntry *entry = &layer->file.entries[i];
            if (!is_inherit(entry))
                continue;
            named_at = (Place){layer->path, entry->line};
            if (name)
                return bad_input(error, named_at, "Keep one of them.", "the file has a second 'inherit'");
            name = text_unquote(entry->value);
        }
    }
    return true;
}

static bool is_marked(const char *comment)
{
    return starts_with(comment, "documented:") || starts_with(comment, "measured:") ||
           starts_with(comment, "fitted:") || starts_with(comment, "assumed:") ||
           starts_with(comment, "set:");
}

static void set_origin(Config *config, const ConfigKey *key, const char *prefix, const char *origin)
{
    char *slot = config->origins[key - config_keys];
    snprintf(slot, MAX_ORIGIN_BYTES, "%s%.190s", prefix, origin);
    text_make_printable(slot);
}

/* dram.standard names a file in configs/memory. Its values replace all but those that the user has set. */
static void apply_standard(Config *config)
{
    char *name = config_key_format(&config_keys[KEY_INDEX_dram_standard], &config->values);
    const BuiltinConfig *standard = find_builtin(name);
    free(name);
    IniFile file;
    SmsimError unused;
    ini_file_read(&file, standard->path, (const char *)standard->text, &unused);
    for (const IniEntry *entry = file.entries; entry < file.entries + file.count; entry++) {
        const ConfigKey *key = config_key_find(entry->key, place_of(NULL), &unused);
        if (starts_with(config->origins[key - config_keys], "set:"))
            continue;
        config_key_parse(key, entry->value, &config->values, place_of(NULL), &unused);
        set_origin(config, key, "", entry->comment);
    }
    ini_file_free(&file);
}

/* Follows every change of a key's value. */
static void note_change(Config *config, const ConfigKey *key, const char *prefix, const char *origin)
{
    if (key->flags & RETIRED)
        retired_key_note(config, key);
    else
        set_origin(config, key, prefix, origin);
    if (key == &config_keys[KEY_INDEX_dram_standard])
        apply_standard(config);
}

static bool is_standard(const IniEntry *entry)
{
    return strcasecmp(entry->key, "dram.standard") == 0;
}

static bool apply_entry(Config *config, const Layer *layer, const IniEntry *entry, uint64_t *first_lines,
                        SmsimError *error)
{
    Place place = {layer->path, entry->line};
    const ConfigKey *key = config_key_find(entry->key, place, error);
    if (!key || !config_key_parse(key, entry->value, &config->values, place, error))
        return false;
    uint64_t first_of_retired = 0;
    uint64_t *first_line = key->flags & RETIRED ? &first_of_retired : &first_lines[key - config_keys];
    if (*first_line)
        return bad_input(error, place, "Keep one of the two lines.", "%s is already set on line %" PRIu64,
                         key->name, *first_line);
    *first_line = entry->line;
    if (is_marked(entry->comment))
        note_change(config, key, "", entry->comment);
    else
        note_change(config, key, "set: ", path_base_name(layer->path));
    return true;
}

/* A memory standard goes first, so that the file's own values win wherever they stand. */
static bool apply_layer(Config *config, const Layer *layer, SmsimError *error)
{
    uint64_t first_lines[CONFIG_KEY_COUNT] = {0};
    const IniFile *file = &layer->file;
    bool ok = true;
    for (size_t i = 0; ok && i < file->count; i++)
        ok = !is_standard(&file->entries[i]) ||
             apply_entry(config, layer, &file->entries[i], first_lines, error);
    for (size_t i = 0; ok && i < file->count; i++) {
        const IniEntry *entry = &file->entries[i];
        ok = is_inherit(entry) || is_standard(entry) || apply_entry(config, layer, entry, first_lines, error);
    }
    return ok;
}

static bool apply_setting(Config *config, const char *setting, SmsimError *error)
{
    Place place = place_of("--set");
    const char *equals = strchr(setting, '=');
    if (!equals)
        return bad_input(error, place, "Write it as KEY=VALUE, such as gpu.sms=40.", "'%.80s' has no value",
                         setting);
    char *name = copy_span(setting, (size_t)(equals - setting));
    if (plugins_own_key(&config->values.plugins, text_trim(name))) {
        bool is_set = plugins_set(&config->values.plugins, text_trim(name), equals + 1, place, error);
        free(name);
        return is_set;
    }
    const ConfigKey *key = config_key_find(text_trim(name), place, error);
    free(name);
    if (!key || !config_key_parse(key, equals + 1, &config->values, place, error))
        return false;
    note_change(config, key, "set: ", "command line");
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): a built-in GPU leaves out no key */
static void complete_optional_keys(Config *config)
{
    Config *usual = NULL;
    SmsimError unused;
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const ConfigKey *key = &config_keys[i];
        if (config->origins[i][0] || !(key->flags & OPTIONAL))
            continue;
        if (!usual) {
            usual = alloc_uninitialised(1, sizeof *usual);
            config_load(usual, config_gpu_for_sm(config_sm_version(&config->values)), NULL, 0, &unused);
        }
        char *value = config_key_format(key, &usual->values);
        config_key_parse(key, value, &config->values, place_of(key->name), &unused);
        set_origin(config, key, "assumed: as on ", usual->name);
        free(value);
    }
    free(usual);
}

static bool check_complete(const Config *config, const char *gpu, SmsimError *error)
{
    Place place = place_of(gpu);
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (!config->origins[i][0] && config_keys[i].type != KEY_TEXT)
            return bad_input(
                error, place,
                "Start from a product, with 'inherit = a100' or another of `smsim gpus`, or set every key.",
                "%s has no value", config_keys[i].name);
    }
    return true;
}

bool config_differs_in_compiled_key(const GpuConfig *a, const GpuConfig *b)
{
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const ConfigKey *key = &config_keys[i];
        size_t size = key->type == KEY_REAL   ? sizeof(double)
                      : key->type == KEY_FLAG ? sizeof(bool)
                                              : sizeof(uint32_t);
        if (key->flags & COMPILED &&
            memcmp((const char *)a + key->offset, (const char *)b + key->offset, size) != 0)
            return true;
    }
    return false;
}

bool config_set(Config *config, const ConfigKey *key, const char *value, const char *origin,
                SmsimError *error)
{
    GpuConfig values = config->values;
    if (!config_key_parse(key, value, &values, place_of(key->name), error))
        return false;
    config->values = values;
    note_change(config, key, "", origin);
    return true;
}

bool config_set_named(Config *config, const char *name, const char *value, const char *origin, Place place,
                      SmsimError *error)
{
    if (plugins_own_key(&config->values.plugins, name))
        return plugins_set(&config->values.plugins, name, value, place, error);
    const ConfigKey *key = config_key_find(name, place, error);
    return key && config_set(config, key, value, origin, error);
}

bool config_finish(Config *config, const char *const *settings, size_t setting_count, const char *source,
                   SmsimError *error)
{
    for (size_t i = 0; i < setting_count; i++) {
        if (!apply_setting(config, settings[i], error))
            return false;
    }
    complete_optional_keys(config);
    if (!check_complete(config, source, error))
        return false;
    retired_keys_carry_over(config);
    return plugins_check(&config->values.plugins, place_of(source), error) &&
           config_check_combinations(&config->values, place_of(source), error);
}

static void name_after(Config *config, const Layer *layer)
{
    const char *name = layer->builtin ? layer->builtin->name : path_base_name(layer->path);
    snprintf(config->name, sizeof config->name, "%.*s", (int)strlen(name) - (ends_with(name, ".ini") ? 4 : 0),
             name);
    text_make_printable(config->name);
}

/* The stall counts of real code suit a built-in GPU. A file that asks for control bits says that they suit it
 * too, as that of a measured card does. */
static bool is_compiler_target(const Config *config, const Layer *layer, uint32_t inherited_dependences)
{
    return layer->builtin || !config->base[0] ||
           (config->values.sm_dependences == DEPENDENCES_CONTROL_BITS &&
            inherited_dependences != DEPENDENCES_CONTROL_BITS);
}

static bool read_files(Config *config, const char *gpu, SmsimError *error)
{
    memset(config, 0, sizeof *config);
    Chain chain = {0};

    bool ok = read_chain(&chain, gpu, error);
    for (size_t i = chain.count; ok && i-- > 0;) {
        uint32_t inherited_dependences = config->values.sm_dependences;
        ok = apply_layer(config, &chain.layers[i], error);
        name_after(config, &chain.layers[i]);
        if (chain.layers[i].builtin)
            memcpy(config->base, config->name, sizeof config->base);
        if (is_compiler_target(config, &chain.layers[i], inherited_dependences))
            config->compiled_for = config->values;
    }
    free_chain(&chain);
    return ok;
}

bool config_load(Config *config, const char *gpu, const char *const *settings, size_t setting_count,
                 SmsimError *error)
{
    return read_files(config, gpu, error) && config_finish(config, settings, setting_count, gpu, error);
}

bool config_of_options(Config *config, const SmsimOptions *options, const char *fallback, SmsimError *error)
{
    const char *gpu = options->config ? options->config->name : options->gpu ? options->gpu : fallback;
    if (options->config)
        *config = *options->config;
    return (options->config || read_files(config, gpu, error)) &&
           plugins_merge(&config->values.plugins, options->plugins, error) &&
           config_finish(config, options->settings, options->setting_count, gpu, error);
}

const char *config_gpu_for_sm(uint32_t sm_version)
{
    static const struct {
        uint32_t last_sm;
        const char *gpu;
    } defaults[] = {{20, "gtx480"},        {29, "gtx560ti"}, {49, "k40"},     {59, "gtx980"}, {60, "p100"},
                    {69, "gtx1080ti"},     {74, "v100"},     {79, "rtx2060"}, {85, "a100"},   {86, "rtx3070"},
                    {88, "orin-nano-4gb"}, {89, "rtx4090"},  {99, "h100"},    {119, "b200"}};
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (sm_version <= defaults[i].last_sm)
            return defaults[i].gpu;
    }
    return "rtx5090";
}
