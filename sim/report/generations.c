#include "sim/report/config_report.h"

#include "base/alloc.h"
#include "isa/sass/opcodes.h"

static const char *const gpus[] = {"gtx480",        "gtx560ti", "k40",  "gtx980", "p100",
                                   "gtx1080ti",     "v100",     "t4",   "a100",   "rtx3090",
                                   "orin-nano-4gb", "rtx4090",  "h100", "b200",   "rtx5090"};

static const char *const keys[] = {
    "gpu.compute_capability",
    "sm.max_threads",
    "sm.max_blocks",
    "sm.registers",
    "sm.schedulers",
    "sm.dispatch_units",
    "sm.issue_cycles",
    "sm.register_banks",
    "sm.operand_collectors",
    "sm.fp32_lanes",
    "sm.int32_lanes",
    "sm.int32_pipe",
    "sm.light_alu_lanes",
    "sm.fp64_lanes",
    "sm.sfu_lanes",
    "sm.uniform_lanes",
    "tensor.cores",
    "tcgen05.memory_columns",
    "latency.fp32_cycles",
    "latency.fp64_cycles",
    "shared.size_kib",
    "shared.bank_bytes",
    "shared.pass_cycles",
    "shared.latency_cycles",
    "l1.size_kib",
    "l1.unified",
    "l1.caches_global",
    "l1.read_only_kib",
    "l1.fetch_bytes",
    "l1.latency_cycles",
    "l2.latency_cycles",
    "l2.partitions",
};

static void add_row(Text *text, const Config *configs, const char *name, SmsimError *error)
{
    const ConfigKey *key = config_key_find(name, place_of(name), error);
    text_append(text, "\n| `%s` |", name);
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        char *value = config_key_format(key, &configs[i].values);
        text_append(text, starts_with(configs[i].origins[key - config_keys], "assumed") ? " *%s* |" : " %s |",
                    value);
        free(value);
    }
}

char *config_report_generations(SmsimError *error)
{
    Config *configs = alloc_uninitialised(COUNT_OF(gpus), sizeof *configs);
    Text text = {0};
    text_append(&text, "# The generations' SMs\n\nThis page is the output of `smsim gpus --generations`. "
                       "Values in italics are assumed. "
                       "[The keys](keys.md) are explained\napart, and [the model](model.md#generations) says "
                       "what else differs. Little is published on Blackwell: most of its values are\nAda's "
                       "or Hopper's, and [the evidence](validation.md#blackwell) is thin.\n\n| |");
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(gpus); i++) {
        ok = config_load(&configs[i], gpus[i], NULL, 0, error);
        text_append(&text, " %s, `%s` |", sass_generation_name(config_sm_version(&configs[i].values)),
                    gpus[i]);
    }
    text_append(&text, "\n|---|");
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        text_append(&text, "---|");
    for (size_t i = 0; ok && i < COUNT_OF(keys); i++)
        add_row(&text, configs, keys[i], error);
    text_append(&text, "\n");
    free(configs);
    if (ok)
        return text_take(&text);
    free(text.data);
    return NULL;
}
