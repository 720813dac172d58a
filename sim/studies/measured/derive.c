#include "sim/studies/measured/derive.h"

#include "base/alloc.h"
#include "sim/model/config/builtin.h"
#include "sim/studies/measured/derivation.h"

#include <stdio.h>

enum { NEWEST_MODELLED_SM = 121 };

void derive_key(Derivation *d, const char *name, double value, const char *mark, const char *how)
{
    if (isnan(value)) {
        text_append(&d->unsettled, "%s%s", d->unsettled.length ? ", " : "", name);
        return;
    }
    SmsimError refusal;
    const ConfigKey *key = config_key_find(name, place_of(name), &refusal);
    char *text = key->type == KEY_FLAG ? copy_string(value != 0 ? "true" : "false")
                                       : text_format(key->type == KEY_REAL ? "%.4g" : "%.0f", value);
    char *origin = d->measurements->simulated ? text_format("assumed: from a simulated device, %s", how)
                                              : text_format("%s: %s", mark, how);
    if (!config_set(d->config, key, text, origin, &refusal))
        warnings_add(d->warnings, place_of(name),
                     "%s gives %s, which is out of range; it keeps the value of %s", how, text,
                     d->config->base);
    free(text);
    free(origin);
}

void derive_directly(Derivation *d, const char *name, const char *figure_name)
{
    derive_key(d, name, figure(d, figure_name),
               starts_with(figure_name, "device.") ? "documented" : "measured", figure_name);
}

double nearest_unit_count(double rate)
{
    double power = exp2(floor(log2(rate))), share = rate / power;
    return power * (share < 1.2 ? 1 : share < 1.6 ? 1.5 : 2);
}

/* Of the products of that generation, the nearest in SMs and clock. A MIG slice is a model only for another.
 */
static const char *nearest_product(const Derivation *d, uint32_t sm_version)
{
    const char *best = config_gpu_for_sm(sm_version);
    bool is_slice = strstr(d->measurements->device_name, " MIG ") != NULL;
    double least = INFINITY;
    Config *config = alloc_uninitialised(1, sizeof *config);
    for (const BuiltinConfig *builtin = builtin_configs; builtin < builtin_configs + builtin_config_count;
         builtin++) {
        if (!builtin->is_product || !config_load(config, builtin->name, NULL, 0, &(SmsimError){0}) ||
            config_sm_version(&config->values) != sm_version ||
            (strstr(config->values.gpu_description, " MIG ") != NULL) != is_slice)
            continue;
        double distance = fabs(log(config->values.gpu_sms / figure(d, "device.sms"))) +
                          fmax(0, fabs(log(config->values.gpu_clock_mhz / figure(d, "device.clock"))));
        best = distance < least ? builtin->name : best;
        least = fmin(distance, least);
    }
    free(config);
    return best;
}

static void derive_chip(Derivation *d)
{
    double clock = figure(d, "device.clock"), rated = figure(d, "device.rated_clock") / 1000,
           sms = figure(d, "device.sms");
    derive_directly(d, "gpu.compute_capability", "device.compute_capability");
    derive_directly(d, "gpu.sms", "device.sms");
    derive_key(d, "gpu.clock_mhz", round(fabs(clock / rated - 1) < 0.005 ? rated : clock), "measured",
               "device.clock");
    if (sms != d->base.gpu_sms)
        derive_key(d, "gpu.gpcs",
                   fmax(ceil(sms / divide_up(d->base.gpu_sms, d->base.gpu_gpcs)), d->base.gpu_dies),
                   "assumed", "GPCs as full as the inherited GPU's");
    derive_key(d, "host.link_gbs", figure(d, "device.host_link"), "measured", "device.host_link");
    derive_directly(d, "host.integrated", "device.integrated");
    const GpuConfig *values = &d->config->values;
    bool waits_for_l2 = !values->icache_launch_prefetch_kib || values->constant_parameters_from_l2;
    derive_key(d, "gpu.launch_cycles",
               figure(d, "launches.empty_kernel") - (waits_for_l2 ? figure(d, "memory_latency.l2") : 0) -
                   values->constant_miss_cycles,
               "fitted", "launches.empty_kernel, less the misses of its code and constants");
}

/* The model distrusts stall counts once a key that they depend on changes; here the hardware vouches for
 * them. */
static void keep_control_bits(Derivation *d)
{
    SmsimError unused;
    if (!d->measurements->simulated && config_differs_in_compiled_key(&d->config->values, &d->base))
        config_set(d->config, config_key_find("sm.dependences", place_of(""), &unused), "control-bits",
                   "assumed: the compiler knows this GPU; set auto before changing a key marked *", &unused);
}

static bool derive(Derivation *d, const char *path, const SmsimOptions *options, SmsimError *error)
{
    const Measurements *measurements = d->measurements;
    double version = round(figure(d, "device.compute_capability") * 10);
    if (!(version > 0 && figure(d, "device.sms") >= 1))
        return bad_input(error, place_of(path),
                         "Measure again, with the program `device` among those that run.",
                         "the device's generation and SM count are missing");
    if (version > NEWEST_MODELLED_SM)
        return bad_input(error, place_of(path), "Keep the measurements for a later smsim.",
                         "the GPU is sm_%.0f, and smsim models up to sm_%d", version, NEWEST_MODELLED_SM);
    if (!config_load(d->config, options->gpu ? options->gpu : nearest_product(d, (uint32_t)version), NULL, 0,
                     error))
        return false;
    d->base = d->config->values;
    snprintf(d->config->name, sizeof d->config->name, "%s", measurements->device_name);
    text_make_printable(d->config->name);
    memcpy(d->config->values.gpu_description, d->config->name, sizeof d->config->name);
    snprintf(d->config->values.gpu_validation, sizeof d->config->values.gpu_validation, "none");
    derive_chip(d);
    derive_sm(d);
    derive_memory(d);
    keep_control_bits(d);

    if (measurements->simulated)
        warnings_add(d->warnings, place_of(path),
                     "these results are from a simulated device, not from hardware");
    for (size_t i = 0; i < measurements->failed_benchmarks.count; i++)
        warnings_add(d->warnings, place_of(path), "%s failed its checks, so its figures are not used",
                     measurements->failed_benchmarks.strings[i]);
    if (d->unsettled.length)
        warnings_add(d->warnings, place_of(path), "with no figures for them, these keep the values of %s: %s",
                     d->config->base, d->unsettled.data);
    return config_finish(d->config, options->settings, options->setting_count, path, error);
}

bool config_from_measurements(Config *config, const char *path, const SmsimOptions *options,
                              Warnings *warnings, SmsimError *error)
{
    Measurements measurements;
    Derivation derivation = {.config = config, .measurements = &measurements, .warnings = warnings};
    bool ok = measurements_read(&measurements, path, error) && derive(&derivation, path, options, error);
    free(derivation.unsettled.data);
    measurements_free(&measurements);
    return ok;
}
