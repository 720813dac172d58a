#include "sim/model/config/retired_keys.h"

#include "base/alloc.h"
#include "sim/model/config/dram_values.h"

#include <stdio.h>
#include <strings.h>

#define CARRIED "set: carried over from "

typedef struct RetiredKey RetiredKey;

struct RetiredKey {
    ConfigKey key; /* first, so that it leads back here; its help says what took its place */
    size_t successor;
    void (*carry_over)(Config *config, const RetiredKey *retired, double value);
};

/* A value that the user gave to the new key itself stays. */
static void carry(Config *config, const RetiredKey *from, size_t to, double value)
{
    const ConfigKey *key = &config_keys[to];
    if (starts_with(config->origins[to], "set:") && !starts_with(config->origins[to], CARRIED))
        return;
    value = fmin(fmax(key->type == KEY_WHOLE ? round(value) : value, key->least), key->most);
    char text[32], origin[MAX_ORIGIN_BYTES];
    snprintf(text, sizeof text, "%.6g", value);
    snprintf(origin, sizeof origin, CARRIED "%s", from->key.name);
    SmsimError unused;
    config_set(config, key, text, origin, &unused);
}

/* The old key also stood for what inline ECC adds to a write. */
static void carry_turnaround(Config *config, const RetiredKey *retired, double ns)
{
    const GpuConfig *values = &config->values;
    double within_group = values->dram_group_write_to_read_ns - values->dram_write_to_read_ns;
    carry(config, retired, retired->successor,
          values->dram_write_to_read_ns + ns - config_dram_turnaround_ns(values));
    carry(config, retired, KEY_INDEX_dram_group_write_to_read_ns,
          values->dram_write_to_read_ns + within_group);
    if (values->dram_ecc_write_bursts)
        carry(config, retired, KEY_INDEX_dram_ecc_write_bursts, 0);
}

static void carry_write_queue(Config *config, const RetiredKey *retired, double ns)
{
    carry(config, retired, retired->successor, ns / config_dram_line_write_ns(&config->values));
}

static void carry_write_burst(Config *config, const RetiredKey *retired, double ns)
{
    const GpuConfig *values = &config->values;
    double share = ns / config_dram_line_write_ns(values) / values->dram_write_queue_entries;
    carry(config, retired, retired->successor, values->dram_write_low_fraction + share);
    if (values->dram_write_high_fraction - share < values->dram_write_low_fraction)
        carry(config, retired, KEY_INDEX_dram_write_low_fraction, values->dram_write_high_fraction - share);
}

#define RETIRED_REAL(slot, name, least, most, help)                                                          \
    {                                                                                                        \
        name, KEY_REAL, RETIRED, offsetof(GpuConfig, retired[slot]), least, most, NULL, help                 \
    }

/* Each conversion may use the results of those above it. */
static const RetiredKey retired_keys[RETIRED_KEY_COUNT] = {
    {RETIRED_REAL(0, "dram.turnaround_ns", 0, 100000, "The memory standard's timing now turns the bus"),
     KEY_INDEX_dram_write_to_read_ns, carry_turnaround},
    {RETIRED_REAL(1, "dram.write_queue_ns", 0, 10000000, "Writes now wait in a queue"),
     KEY_INDEX_dram_write_queue_entries, carry_write_queue},
    {RETIRED_REAL(2, "dram.write_burst_ns", 1, 100000, "The write queue's two watermarks now gather writes"),
     KEY_INDEX_dram_write_high_fraction, carry_write_burst},
};

const ConfigKey *retired_key_find(const char *name)
{
    for (size_t i = 0; i < RETIRED_KEY_COUNT; i++) {
        if (strcasecmp(retired_keys[i].key.name, name) == 0)
            return &retired_keys[i].key;
    }
    return NULL;
}

void retired_key_note(Config *config, const ConfigKey *key)
{
    config->retired[(const RetiredKey *)key - retired_keys] = RETIRED_GIVEN;
}

void retired_keys_carry_over(Config *config)
{
    for (size_t i = 0; i < RETIRED_KEY_COUNT; i++) {
        if (config->retired[i] != RETIRED_GIVEN)
            continue;
        retired_keys[i].carry_over(config, &retired_keys[i], config->values.retired[i]);
        config->retired[i] = RETIRED_CARRIED;
    }
}

void retired_keys_warn(const Config *config, Warnings *warnings)
{
    for (size_t i = 0; i < RETIRED_KEY_COUNT; i++) {
        if (config->retired[i] == RETIRED_UNUSED)
            continue;
        const RetiredKey *retired = &retired_keys[i];
        const ConfigKey *successor = &config_keys[retired->successor];
        char *value = config_key_format(successor, &config->values);
        bool is_carried = starts_with(config->origins[retired->successor], CARRIED);
        warnings_add(warnings, place_of(retired->key.name), "this key is retired. %s, so %.15g %s %s=%s",
                     retired->key.help, config->values.retired[i],
                     is_carried ? "is taken as" : "gives way to your", successor->name, value);
        free(value);
    }
}

char *retired_keys_rows(void)
{
    Text text = {0};
    for (const RetiredKey *retired = retired_keys; retired < retired_keys + RETIRED_KEY_COUNT; retired++)
        text_append(&text, "| `%s` | %s | `%s` |\n", retired->key.name, retired->key.help,
                    config_keys[retired->successor].name);
    return text_take(&text);
}
