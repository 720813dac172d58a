#include "sim/model/config/builtin.h"
#include "sim/report/config_report.h"
#include "tests/support/simulate.h"

#include <regex.h>

static char *config_refusal(const char *gpu, const char *set)
{
    return refusal(write_file("nop.sass", "NOP\n"), (Run){.gpu = gpu, .set = set});
}

Test(config, every_product_says_where_each_value_comes_from)
{
    regex_t marked;
    cr_assert_eq(regcomp(&marked, "^(documented|measured|fitted|assumed): .", REG_EXTENDED | REG_NOSUB), 0);
    for (const BuiltinConfig *gpu = builtin_configs; gpu < builtin_configs + builtin_config_count; gpu++) {
        const Config *config = gpu->is_product ? load_config(gpu->name, "") : NULL;
        for (size_t key = 0; config && key < CONFIG_KEY_COUNT; key++)
            cr_assert(config_keys[key].type == KEY_TEXT ||
                          regexec(&marked, config->origins[key], 0, NULL, 0) == 0,
                      "%s: %s", gpu->name, config_keys[key].name);
    }
    regfree(&marked);
}

Test(config, peaks_are_those_of_the_data_sheets)
{
    static const struct {
        const char *gpu;
        double fp32_tflops;
        double fp64_tflops;
    } sheets[] = {{"v100", 15.7, 7.8},
                  {"a100", 19.5, 9.7},
                  {"h100", 66.9, 33.5},
                  {"t4", 8.1, 8.1 / 32},
                  {"rtx4090", 82.6, 1.29},
                  {"rtx3070", 20.3, 20.3 / 64},
                  {"orin-nano-4gb", 0.64, 0.01},
                  {"l4", 30.3, 30.3 / 64},
                  {"rtx4060", 15.1, 15.1 / 64},
                  {"rtx-a4000", 19.2, 19.2 / 64},
                  {"rtx2080-super", 11.15, 11.15 / 32}};
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        const GpuConfig *gpu = &load_config(sheets[i].gpu, "")->values;
        assert_between(config_peak_tflops(gpu, gpu->sm_fp32_lanes) / sheets[i].fp32_tflops, 0.99, 1.01,
                       sheets[i].gpu);
        assert_between(config_peak_tflops(gpu, gpu->sm_fp64_lanes) / sheets[i].fp64_tflops, 0.99, 1.01,
                       sheets[i].gpu);
    }
}

Test(config, files_inherit_and_settings_come_last)
{
    write_file("parent.ini", "inherit = A100\n[gpu]\nsms = 7\nclock_mhz = 1000\n");
    char *child =
        write_file("child.ini", "\xef\xbb\xbfinherit = parent.ini\r\n[L2]\r\n  Size_KiB=1024 ; small\r\n");
    const GpuConfig *gpu = &load_config(child, "gpu.clock_mhz=900")->values;
    assert_equal(gpu->gpu_sms, 7);
    assert_equal(gpu->l2_size_kib, 1024);
    assert_equal(gpu->gpu_clock_mhz, 900);
    assert_equal(gpu->shared_size_kib, 164);
}

Test(config, a_printed_configuration_loads_back_the_same)
{
    Config *original = load_config("h100", "gpu.sms=3 dram.latency_ns=0.125 sm.scheduler_policy=lrr");
    Config *copy = load_config(write_file("copy.ini", keep(config_report_ini(original))), "");
    for (const ConfigKey *key = config_keys; key < config_keys + CONFIG_KEY_COUNT; key++)
        cr_assert_str_eq(keep(config_key_format(key, &copy->values)),
                         keep(config_key_format(key, &original->values)));
}

Test(config, a_memory_standard_sets_the_timing_that_the_user_has_not)
{
    const GpuConfig *gpu = &load_config("t4", "dram.precharge_ns=9 dram.standard=hbm2")->values;
    cr_assert(gpu->dram_row_bytes == 1024 && gpu->dram_row_cycle_ns == 48 && gpu->dram_precharge_ns == 9);
    char *file = write_file("hbm.ini", "inherit = t4\n[dram]\nbanks = 4 # measured: here\nstandard = hbm2\n");
    gpu = &load_config(file, "")->values;
    cr_assert(gpu->dram_row_bytes == 1024 && gpu->dram_banks == 4);
}

Test(config, mistakes_are_named)
{
    assert_contains(config_refusal("a100", "dram.write_low_fraction=0.9"), "above dram.write_high_fraction");
    assert_contains(config_refusal("a100", "dram.bank_refresh_ns=3900"), "all of dram.refresh_interval_ns");
    assert_contains(config_refusal("a1000", ""), "'a1000' is neither");
    assert_contains(config_refusal("a100", "gpu.smss=3"), "gpu.smss");
    assert_contains(config_refusal("a100", "gpu.sms=0"), "gpu.sms");
    assert_contains(config_refusal(write_file("a.ini", "inherit = t4\n[gpu]\nsms = many\n"), ""), "a.ini:3");
    assert_contains(config_refusal(write_file("loop.ini", "inherit = loop.ini\n"), ""),
                    "inherit from each other");
    assert_contains(config_refusal(write_file("part.ini", "[gpu]\nsms = 3\n"), ""), "has no value");
}

Test(config, a_whole_file_without_the_optional_keys_takes_them_from_its_generation)
{
    const Config *kepler = load_config("k20", "");
    Text text = {0};
    for (const ConfigKey *key = config_keys; key < config_keys + CONFIG_KEY_COUNT; key++) {
        if (!(key->flags & OPTIONAL))
            text_append(&text, "%s = %s\n", key->name, (char *)keep(config_key_format(key, &kepler->values)));
    }
    const Config *loaded = load_config(write_file("whole.ini", keep(text_take(&text))), "");
    cr_assert(!loaded->values.managed_demand_paging && loaded->values.gpu_stream_priorities == 2);
    cr_assert_str_eq(loaded->origins[KEY_INDEX_copy_engines], "assumed: as on k40");
}
