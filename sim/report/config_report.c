#include "sim/report/config_report.h"

#include "base/alloc.h"
#include "base/json_text.h"
#include "isa/sass/opcodes.h"
#include "sim/model/config/builtin.h"
#include "sim/model/config/retired_keys.h"

enum { ORIGIN_COLUMN = 36 };

static int section_length(size_t key)
{
    return (int)strcspn(config_keys[key].name, ".");
}

static bool starts_section(size_t key)
{
    return key == 0 ||
           strncmp(config_keys[key].name, config_keys[key - 1].name, (size_t)section_length(key) + 1) != 0;
}

char *config_report_ini(const Config *config)
{
    Text text = {0};
    text_append(&text,
                "# %s. Save this, edit it and pass it to --gpu; lines that you do not change can go.\n",
                config->name);
    if (config->base[0])
        text_append(&text, "inherit = %s\n", config->base);
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const ConfigKey *key = &config_keys[i];
        if (starts_section(i))
            text_append(&text, "\n[%.*s]\n", section_length(i), key->name);
        char *value = config_key_format(key, &config->values);
        char *entry = text_format("%s = %s", key->name + section_length(i) + 1, value);
        if (key->type == KEY_TEXT)
            text_append(&text, "%s\n", entry);
        else
            text_append(&text, "%-*s # %s\n", ORIGIN_COLUMN, entry, config->origins[i]);
        free(entry);
        free(value);
    }
    return text_take(&text);
}

static json_t *value_json(const ConfigKey *key, const GpuConfig *values)
{
    char *text = config_key_format(key, values);
    char *literal = text_format(key->type == KEY_LIST ? "[%s]" : "%s", text);
    json_t *value = key->type == KEY_CHOICE || key->type == KEY_TEXT
                        ? json_string(text)
                        : json_loads(literal, JSON_DECODE_ANY, NULL);
    free(literal);
    free(text);
    return value;
}

json_t *config_report_values(const GpuConfig *config)
{
    json_t *values = json_object();
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++)
        json_object_set_new(values, config_keys[i].name, value_json(&config_keys[i], config));
    return values;
}

char *config_report_json(const Config *config)
{
    json_t *origins = json_object();
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        if (config_keys[i].type != KEY_TEXT)
            json_object_set_new(origins, config_keys[i].name, json_string(config->origins[i]));
    }
    return json_finish(json_pack("{s:s, s:o, s:o}", "name", config->name, "values",
                                 config_report_values(&config->values), "origins", origins));
}

char *config_report_keys(void)
{
    Text text = {0};
    text_append(&text, "# Configuration keys\n\nThis page is the output of `smsim config --keys`. Rates and "
                       "sizes are for one SM unless a key says otherwise.\n"
                       "A key marked * is one that the compiler builds into stall counts: changing it "
                       "[moves those waits](configuration.md#keys-that-the-compiler-builds-in).\n");
    for (size_t i = 0; i < CONFIG_KEY_COUNT; i++) {
        const ConfigKey *key = &config_keys[i];
        if (starts_section(i))
            text_append(&text, "\n## %.*s\n\n| Key | Meaning | Values |\n|---|---|---|\n", section_length(i),
                        key->name);
        char *allowed = config_key_allowed_values(key);
        text_append(&text, "| `%s`%s | %s | %s |\n", key->name, key->flags & COMPILED ? " *" : "", key->help,
                    allowed);
        free(allowed);
    }
    char *retired = retired_keys_rows();
    text_append(
        &text,
        "\n## Retired keys\n\nThese still load. The value is converted, and a warning gives the result.\n\n"
        "| Key | Why | Converted to |\n|---|---|---|\n%s",
        retired);
    free(retired);
    return text_take(&text);
}

static int by_generation(const void *left, const void *right)
{
    const Config *a = left;
    const Config *b = right;
    int order = (int)config_sm_version(&a->values) - (int)config_sm_version(&b->values);
    return order ? order : strcmp(a->name, b->name);
}

static double tensor_tflops(const GpuConfig *gpu)
{
    return config_peak_tflops(gpu, (double)gpu->tensor_cores * gpu->tensor_fp16_fma_per_core);
}

static char *gpus_json(const Config *configs, size_t count)
{
    json_t *array = json_array();
    for (const Config *config = configs; config < configs + count; config++) {
        const GpuConfig *gpu = &config->values;
        json_array_append_new(
            array, json_pack("{s:s, s:s, s:s, s:f, s:i, s:o, s:f, s:f, s:f, s:i, s:o, s:s}", "name",
                             config->name, "description", gpu->gpu_description, "generation",
                             sass_generation_name(config_sm_version(gpu)), "compute_capability",
                             gpu->gpu_compute_capability, "sms", (int)gpu->gpu_sms, "clock_mhz",
                             json_number_of(gpu->gpu_clock_mhz), "fp32_tflops",
                             config_peak_tflops(gpu, gpu->sm_fp32_lanes), "fp64_tflops",
                             config_peak_tflops(gpu, gpu->sm_fp64_lanes), "tensor_fp16_tflops",
                             tensor_tflops(gpu), "l2_kib", (int)gpu->l2_size_kib, "dram_gbs",
                             json_number_of(gpu->dram_bandwidth_gbs), "validation", gpu->gpu_validation));
    }
    return json_finish(array);
}

static char *gpus_table(const Config *configs, size_t count)
{
    Text text = {0};
    text_append(&text, "%-20s %-11s %4s %5s %8s %8s %8s %7s %6s  %s\n", "name", "generation", "SMs", "MHz",
                "FP32", "FP64", "tensor", "L2 MiB", "GB/s", "validation");
    for (const Config *config = configs; config < configs + count; config++) {
        const GpuConfig *gpu = &config->values;
        text_append(&text, "%-20s %-7s %.1f %4u %5g %8.2f %8.3f %8.1f %7.2f %6g  %s\n", config->name,
                    sass_generation_name(config_sm_version(gpu)), gpu->gpu_compute_capability, gpu->gpu_sms,
                    gpu->gpu_clock_mhz, config_peak_tflops(gpu, gpu->sm_fp32_lanes),
                    config_peak_tflops(gpu, gpu->sm_fp64_lanes), tensor_tflops(gpu),
                    gpu->l2_size_kib / 1024.0, gpu->dram_bandwidth_gbs, gpu->gpu_validation);
    }
    text_append(&text, "\nFP32, FP64 and tensor (dense FP16) peaks are in TFLOPS, from lanes and clock.\n");
    return text_take(&text);
}

char *config_report_gpus(bool as_json, SmsimError *error)
{
    Config *configs = alloc_uninitialised(builtin_config_count, sizeof *configs);
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < builtin_config_count; i++) {
        if (builtin_configs[i].is_product)
            ok = config_load(&configs[count++], builtin_configs[i].name, NULL, 0, error);
    }
    char *text = NULL;
    if (ok) {
        qsort(configs, count, sizeof *configs, by_generation);
        text = as_json ? gpus_json(configs, count) : gpus_table(configs, count);
    }
    free(configs);
    return text;
}
