/* Checks what a plug-in says of itself. */
#include "sim/model/config/plugins.h"

#include <math.h>
#include <stdio.h>

enum { MAX_NAME_LENGTH = 40, MAX_STATE_MIB = 64 };
/* Later releases add fields after block_done, and take those as zero from an earlier plug-in. */
enum { FIRST_RELEASE_BYTES = offsetof(SmsimPlugin, block_done) + sizeof(SmsimBlockDoneHook) };

static uint32_t hooks_of(const SmsimPlugin *p)
{
    const bool has[HOOK_COUNT] = {[HOOK_WARP_SCHEDULER] = p->schedule_warp,
                                  [HOOK_REGISTER_CACHE] = p->read_registers,
                                  [HOOK_L1_INSERTION] = p->l1_insert,
                                  [HOOK_L2_INSERTION] = p->l2_insert,
                                  [HOOK_L1_PREFETCHER] = p->l1_prefetch,
                                  [HOOK_L2_PREFETCHER] = p->l2_prefetch,
                                  [HOOK_L1_REPLACEMENT] = p->l1_evict || p->l1_touch,
                                  [HOOK_L2_REPLACEMENT] = p->l2_evict || p->l2_touch,
                                  [HOOK_L2_MAPPING] = p->l2_map,
                                  [HOOK_DRAM_MAPPING] = p->dram_map,
                                  [HOOK_DRAM_SCHEDULER] = p->dram_schedule,
                                  [HOOK_BLOCK_THROTTLER] = p->throttle_blocks,
                                  [HOOK_BLOCK_PLACEMENT] = p->place_block,
                                  [HOOK_BLOCK_END] = p->block_note || p->block_done};
    uint32_t hooks = 0;
    for (uint32_t hook = 0; hook < HOOK_COUNT; hook++)
        hooks |= (uint32_t)has[hook] << hook;
    return hooks;
}

static bool copy_known_part(SmsimPlugin *copy, const SmsimPlugin *declared, Place place, SmsimError *error)
{
    enum { MAX_BYTES = 1 << 16 };
    if (declared->size < FIRST_RELEASE_BYTES || declared->size > MAX_BYTES)
        return bad_input(error, place, "Use SMSIM_PLUGIN, or set .size = sizeof(SmsimPlugin).",
                         "its size is %u, which no SmsimPlugin has", declared->size);
    bool is_later = declared->revision > SMSIM_POLICY_REVISION;
    for (size_t i = sizeof *copy; i < declared->size; i++)
        is_later |= ((const char *)declared)[i] != 0;
    if (is_later)
        return bad_input(error, place,
                         "Build it again from its source, or use the smsim that it was built for.",
                         "it was built for a later release than smsim " SMSIM_VERSION);
    memcpy(copy, declared, min_u64(declared->size, sizeof *copy));
    return true;
}

/* The names are typed in keys, and become the headings of columns. `taken` gains this one. */
static bool check_name(const char *name, const char *what, StringSet *taken, Place place, SmsimError *error)
{
    if (!name)
        return bad_input(error, place, "Give it one, as in .name = \"mine\", and leave no gap in a list.",
                         "%s has no name", what);
    size_t length = strlen(name), known = taken->count;
    if (name[0] < 'a' || name[0] > 'z' || length > MAX_NAME_LENGTH ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-")])
        return bad_input(error, place,
                         "Use up to 40 lower-case letters, digits, '_' and '-', and start with a letter.",
                         "%s cannot be named '%.80s'", what, name);
    return string_set_add(taken, name, length) == known ||
           bad_input(error, place, "Choose another name.", "%s cannot be named '%s', as that name is taken",
                     what, name);
}

static bool check_own_name(const char *name, Place place, SmsimError *error)
{
    StringSet sections = {0};
    for (const ConfigKey *key = config_keys; key < config_keys + CONFIG_KEY_COUNT; key++)
        string_set_add(&sections, key->name, strcspn(key->name, "."));
    bool valid = check_name(name, "the plug-in", &sections, place, error);
    string_set_free(&sections);
    return valid;
}

static bool check_range(const SmsimParameter *parameter, Place place, SmsimError *error)
{
    if (!(parameter->min <= parameter->value && parameter->value <= parameter->max) ||
        !isfinite(parameter->value))
        return bad_input(error, place, "Give it a .min and a .max on either side of its .value.",
                         "the default of %s, %g, is not from %g to %g", parameter->name, parameter->value,
                         parameter->min, parameter->max);
    return parameter->is_real || parameter->value == floor(parameter->value) ||
           bad_input(error, place, "Add .is_real = true.", "the default of %s, %g, is not a whole number",
                     parameter->name, parameter->value);
}

static bool read_parameters(Plugin *plugin, Place place, SmsimError *error)
{
    const SmsimParameter *parameters = plugin->declared.parameters;
    for (uint32_t i = 0; i < SMSIM_MAX_PARAMETERS; i++)
        plugin->parameter_count = parameters[i].name ? i + 1 : plugin->parameter_count;
    StringSet taken = {0};
    string_set_add(&taken, "enabled", strlen("enabled"));
    bool valid = true;
    for (uint32_t i = 0; valid && i < plugin->parameter_count; i++) {
        valid = check_name(parameters[i].name, "a parameter", &taken, place, error) &&
                check_range(&parameters[i], place, error);
        plugin->values[i] = parameters[i].value;
    }
    /* A sweep's table has a column for each parameter and each counter, so those must differ too. */
#define X(name, ...) string_set_add(&taken, name, strlen(name));
    HOOK_COUNTERS(X)
#undef X
    const SmsimCounter *counters = plugin->declared.counters;
    for (uint32_t i = 0; i < SMSIM_MAX_COUNTERS; i++)
        plugin->counter_count = counters[i].name ? i + 1 : plugin->counter_count;
    for (uint32_t i = 0; valid && i < plugin->counter_count; i++)
        valid = check_name(counters[i].name, "a counter", &taken, place, error);
    string_set_free(&taken);
    return valid;
}

bool plugin_init(Plugin *plugin, const SmsimPlugin *declared, Place place, SmsimError *error)
{
    *plugin = (Plugin){.is_enabled = true};
    if (!copy_known_part(&plugin->declared, declared, place, error) ||
        !check_own_name(declared->name, place, error) || !read_parameters(plugin, place, error))
        return false;
    snprintf(plugin->name, sizeof plugin->name, "%s", declared->name);
    if (declared->state_bytes > (size_t)MAX_STATE_MIB << 20)
        return bad_input(error, place, "Allocate what it needs in .start, and free it in .finish.",
                         "it asks for more than %d MiB of state in each unit", MAX_STATE_MIB);
    plugin->hooks = hooks_of(&plugin->declared);
    return plugin->hooks ||
           bad_input(error, place, "Name one in SMSIM_PLUGIN, as in .l1_prefetch = prefetch.",
                     "the plug-in %s has no hook", plugin->name);
}
