#include "sim/report/share_report.h"

#include "base/json_text.h"
#include "sim/report/energy_report.h"
#include "sim/report/result_json.h"
#include "sim/report/table.h"

enum { SCHEMA = 1 };

/* The first three are Eyerman and Eeckhout's measures of a multiprogram run. */
typedef struct {
    double throughput;
    double mean_slowdown;
    double fairness;
    double in_turn_us;
    double in_turn_joules;
} Scores;

static Scores scores_of(const Sharing *sharing)
{
    Scores scores = {0};
    double least = INFINITY, most = 0;
    for (const Sharer *sharer = sharing->sharers; sharer < sharing->sharers + sharing->count; sharer++) {
        double slowdown = sharer_slowdown(sharer);
        scores.throughput += ratio(1, slowdown);
        scores.mean_slowdown += slowdown / (double)sharing->count;
        scores.in_turn_us += sharer->alone_us;
        scores.in_turn_joules += sharer->alone_joules;
        least = fmin(least, slowdown);
        most = fmax(most, slowdown);
    }
    scores.fairness = ratio(least, most);
    return scores;
}

char *sharing_text(const Sharing *sharing)
{
    const SmsimResult *together = sharing->together;
    Text text = {0};
    text_append(&text, "%zu inputs share %s, which has %u SMs\n\n", sharing->count, together->config.name,
                together->config.values.gpu_sms);
    Table table = {.columns = 5, .text_columns = 2};
    table_add(&table, "input\tSMs\talone (us)\tshared (us)\tslowdown");
    for (const Sharer *sharer = sharing->sharers; sharer < sharing->sharers + sharing->count; sharer++)
        table_add(&table, "%.*s\t%u..%u\t%.2f\t%.2f\t%.2f", (int)strcspn(sharer->input, "\t"), sharer->input,
                  sharer->first_sm, sharer->first_sm + sharer->sms - 1, sharer->alone_us, sharer->shared_us,
                  sharer_slowdown(sharer));
    table_write_text(&table, &text);
    Scores scores = scores_of(sharing);
    text_append(&text, "\nTogether they take %.2f us and %s; one after the other, %.2f us and %s.\n",
                result_time_us(together, smsim_result_cycles(together)),
                joules_text(result_joules(together, NULL)).text, scores.in_turn_us,
                joules_text(scores.in_turn_joules).text);
    text_append(&text, "System throughput %.2f, mean slowdown %.2f, fairness %.2f.\n", scores.throughput,
                scores.mean_slowdown, scores.fairness);
    char *whole = text_take(&text);
    text_make_printable(whole);
    return whole;
}

static json_t *sharer_json(const Sharing *sharing, uint32_t number)
{
    const Sharer *sharer = &sharing->sharers[number];
    const SmsimResult *together = sharing->together;
    json_t *kernels = json_array();
    for (const KernelResult *kernel = together->kernels; kernel < together->kernels + together->kernel_count;
         kernel++) {
        if (kernel->tenant == number)
            json_array_append_new(kernels, result_json_of_kernel(together, kernel));
    }
    return json_pack("{so si si sI sI sf sf sf sf so}", "input", json_printable(sharer->input), "first_sm",
                     (int)sharer->first_sm, "sms", (int)sharer->sms, "alone_cycles",
                     (json_int_t)sharer->alone_cycles, "shared_cycles", (json_int_t)sharer->shared_cycles,
                     "alone_us", sharer->alone_us, "shared_us", sharer->shared_us, "slowdown",
                     sharer_slowdown(sharer), "alone_energy_j", sharer->alone_joules, "kernels", kernels);
}

char *sharing_json(const Sharing *sharing)
{
    json_t *inputs = json_array(), *together = result_json_of_run(sharing->together);
    json_object_del(together, "host");
    for (uint32_t i = 0; i < sharing->count; i++)
        json_array_append_new(inputs, sharer_json(sharing, i));
    Scores scores = scores_of(sharing);
    return json_finish(json_pack("{si sf sf sf so so}", "schema", SCHEMA, "throughput", scores.throughput,
                                 "mean_slowdown", scores.mean_slowdown, "fairness", scores.fairness,
                                 "together", together, "inputs", inputs));
}
