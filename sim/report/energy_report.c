#include "sim/report/energy_report.h"

#include "base/json_text.h"
#include "sim/report/evidence.h"

#include <stdio.h>

enum { PARTS_SHOWN = 5 };

Grouped joules_text(double joules)
{
    static const char *const prefixes[] = {"", "m", "u", "n"};
    size_t prefix = 0;
    for (; joules > 0 && joules < 1 && prefix < 3; prefix++)
        joules *= 1000;
    Grouped out;
    snprintf(out.text, sizeof out.text, "%.4g %sJ", joules, prefixes[prefix]);
    return out;
}

static void append_largest_parts(Text *text, Energy energy)
{
    double whole = energy_sum(&energy);
    for (int shown = 0; shown < PARTS_SHOWN; shown++) {
        int largest = 0;
        for (int part = 1; part < ENERGY_PARTS; part++)
            largest = energy.joules[part] > energy.joules[largest] ? part : largest;
        if (energy.joules[largest] > 0)
            text_append(text, "%s %s %.0f%%", shown ? "," : ":", energy_part_name((EnergyPart)largest),
                        100 * energy.joules[largest] / whole);
        energy.joules[largest] = 0;
    }
}

void energy_append_summary(Text *text, const SmsimResult *result, int label_width)
{
    const GpuConfig *config = &result->config.values;
    double watts = result_watts(result, NULL);
    text_append(text, "%-*s%s at %.1f W", label_width, "Energy",
                joules_text(result_joules(result, NULL)).text, watts);
    append_largest_parts(text, result_energy(result, NULL));
    text_append(text, "\n");
    if (result->unlimited_clock_mhz > 0)
        text_append(text, "%*sthe limit of %g W has lowered the clock from %g to %g MHz\n", label_width, "",
                    config->gpu_power_limit_w, result->unlimited_clock_mhz, config->gpu_clock_mhz);
    else if (config->gpu_power_limit_w == 0 && config->power_board_w > 0 && watts > config->power_board_w)
        text_append(text, "%*sover the board's %g W; to slow down as it would, --set gpu.power_limit_w=%g\n",
                    label_width, "", config->power_board_w, config->power_board_w);
}

void energy_add_json(json_t *object, const SmsimResult *result, const KernelResult *kernel)
{
    Energy energy = result_energy(result, kernel);
    Cycle cycles = kernel ? kernel_cycles(kernel) : smsim_result_cycles(result);
    json_t *parts = json_object();
    for (int part = 0; part < ENERGY_PARTS; part++)
        json_object_set_new(parts, energy_part_name((EnergyPart)part), json_real(energy.joules[part]));
    double joules = energy_sum(&energy);
    json_object_set_new(object, "energy_j", json_real(joules));
    json_object_set_new(object, "power_w", json_real(energy_watts(&result->config.values, joules, cycles)));
    json_object_set_new(object, "energy_parts_j", parts);
}

json_t *energy_conditions_json(const SmsimResult *result)
{
    const GpuConfig *config = &result->config.values;
    const PowerEvidence *found = power_evidence_for(&result->config);
    double unlimited_mhz =
        result->unlimited_clock_mhz > 0 ? result->unlimited_clock_mhz : config->gpu_clock_mhz;
    return json_pack("{so so sf so so sb ss}", "clock_mhz", json_number_of(config->gpu_clock_mhz),
                     "unlimited_clock_mhz", json_number_of(unlimited_mhz), "volts", energy_volts(config),
                     "limit_w", json_number_of(config->gpu_power_limit_w), "board_w",
                     json_number_of(config->power_board_w), "is_validated", found->is_validated, "evidence",
                     found->sentence);
}
