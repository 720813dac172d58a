/* The files of configs/, embedded by cmake/EmbedConfigs.cmake. */
#ifndef SMSIM_CONFIG_BUILTIN_H
#define SMSIM_CONFIG_BUILTIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name; /* "volta", "gv100", "v100" */
    const char *path;
    bool is_product;
    const unsigned char *text;
} BuiltinConfig;

extern const BuiltinConfig builtin_configs[];
extern const size_t builtin_config_count;

#endif
