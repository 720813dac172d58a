/* Runs with plug-ins, and kernels whose accesses can be counted on paper. */
#ifndef SMSIM_TESTS_POLICIES_PLUGGED_H
#define SMSIM_TESTS_POLICIES_PLUGGED_H

#include "sim/model/config/plugins.h"
#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"

#include <math.h>

#define EXAMPLE(name) (SOURCE_DIR "/examples/" name ".c")
#define DATA 0x40000000ULL

static inline const PluginSet *plugged(SmsimPlugin plugin)
{
    PluginSet *set = keep(alloc_zeroed(1, sizeof *set));
    SmsimError error;
    plugin.size = sizeof plugin;
    plugin.name = plugin.name ? plugin.name : "test";
    cr_assert(plugins_add(set, &plugin, &error), "%s", error.cause);
    return set;
}

#define WITH(...) .options.plugins = plugged((SmsimPlugin){__VA_ARGS__})

static inline const PluginSet *loaded(const char *path)
{
    SmsimError error;
    SmsimPlugins *plugins = keep(smsim_plugins_load(&path, 1, &error));
    cr_assert(plugins, "%s", error.cause);
    return plugins;
}

static inline double value_of(const SmsimResult *result, const char *name)
{
    double value = smsim_result_value(result, SMSIM_WHOLE_RUN, name);
    cr_assert(!isnan(value), "there is no %s", name);
    return value;
}

/* A load of a whole line, which waits for the load before it. */
static inline char *chained_load(uint32_t pc, uint64_t address)
{
    return formatted("%04x ffffffff 1 R0 LDG.E 1 R0 4 1 0x%llx 4 0\n", pc, (unsigned long long)address);
}

/* A kernel of one warp. Unlike ONE_WARP's, its lines come with their PCs, so that they can repeat. */
static inline char *warp_with_pcs(const char *lines)
{
    size_t count = 0;
    for (const char *c = lines; *c; c++)
        count += *c == '\n';
    return replaced(ONE_WARP(""), "insts = 0\n", formatted("insts = %zu\n%s", count, lines));
}

#endif
