/* The table of keys, and their values as text. */
#ifndef SMSIM_CONFIG_KEYS_H
#define SMSIM_CONFIG_KEYS_H

#include "base/text.h"
#include "sim/model/config/gpu_config.h"

typedef enum { KEY_WHOLE, KEY_REAL, KEY_FLAG, KEY_CHOICE, KEY_LIST, KEY_TEXT } KeyType;
enum { COMPILED = 1, POWER_OF_TWO = 2, OPTIONAL = 4, RETIRED = 8 };

typedef struct {
    const char *name; /* "section.key" */
    KeyType type;
    unsigned flags;
    size_t offset;
    double least;
    double most;
    const char *choices;
    const char *help;
} ConfigKey;

enum {
#define WHOLE(section, name, ...) KEY_INDEX_##section##_##name,
#define REAL WHOLE
#define FLAG WHOLE
#define CHOICE WHOLE
#define LIST WHOLE
#define TEXT WHOLE
#include "sim/model/config/keys.def"
#undef WHOLE
#undef REAL
#undef FLAG
#undef CHOICE
#undef LIST
#undef TEXT
    CONFIG_KEY_COUNT
};

extern const ConfigKey config_keys[CONFIG_KEY_COUNT];

/* Any letter case; it may be a retired key. An unknown name is an error that offers the nearest. */
const ConfigKey *config_key_find(const char *name, Place place, SmsimError *error);
bool config_key_parse(const ConfigKey *key, const char *text, GpuConfig *config, Place place,
                      SmsimError *error);
/* The caller frees these two. */
char *config_key_format(const ConfigKey *key, const GpuConfig *config);
char *config_key_allowed_values(const ConfigKey *key);

#endif
