/* In Perfetto's terms, a launch is a process and a warp slot is a thread. Each unit's instructions in flight
 * are an asynchronous track. */
#include "sim/report/perfetto.h"

#include "base/json_file.h"
#include "base/json_text.h"
#include "sim/studies/detail/code_rows.h"

typedef struct {
    Text out;
    const LaunchDetail *launch;
    const GpuConfig *config;
    size_t events;
} Writer;

/* Frees the event. */
static void add_event(Writer *writer, json_t *event)
{
    json_set_count(event, "pid", writer->launch->number + 1);
    text_append(&writer->out, "%s\n", writer->events++ ? "," : "");
    json_append_compact(&writer->out, event);
    json_decref(event);
}

static double microseconds(Cycle cycles)
{
    return (double)cycles / 1000;
}

static const char *text_of_row(const Writer *writer, uint32_t row)
{
    return text_at(detail_row(writer->launch, row), "text");
}

/* Frees the name. */
static void name_track(Writer *writer, const char *kind, uint32_t thread, char *name)
{
    add_event(writer, json_pack("{ss ss si s{so}}", "ph", "M", "name", kind, "tid", thread, "args", "name",
                                json_printable(name)));
    free(name);
}

static void add_slice(Writer *writer, const WarpRecord *warp, const char *name, Cycle from, Cycle until,
                      json_t *arguments)
{
    const LaunchDetail *launch = writer->launch;
    from = max_u64(from, launch->first);
    json_set_count(arguments, "block", warp->block);
    json_set_count(arguments, "warp", warp->index);
    add_event(writer, json_pack("{ss ss ss si sf sf so}", "ph", "X", "cat", "state", "name", name, "tid",
                                detail_warp_slot(warp, writer->config) + 1, "ts", microseconds(from), "dur",
                                microseconds(min_u64(until, launch->end) - from), "args", arguments));
}

static void add_issue(Writer *writer, const WarpRecord *warp, const IssueRecord *issue)
{
    const char *text = text_of_row(writer, issue->row);
    add_slice(writer, warp, text, issue->cycle, issue->cycle + 1,
              json_pack("{sI si}", "pc", (json_int_t)number_at(detail_row(writer->launch, issue->row), "pc"),
                        "lanes", bit_count(issue->lanes)));
    if (issue->gate == GATE_NONE)
        return;
    json_int_t id = (json_int_t)writer->events;
    char *unit = text_format("%s of sub-core %u", gate_name(issue->gate), warp->subcore);
    add_event(writer, json_pack("{ss ss ss sI sf s{ss}}", "ph", "b", "cat", "unit", "name", unit, "id", id,
                                "ts", microseconds(issue->cycle), "args", "instruction", text));
    add_event(writer, json_pack("{ss ss ss sI sf}", "ph", "e", "cat", "unit", "name", unit, "id", id, "ts",
                                microseconds(min_u64(issue->ready, writer->launch->end))));
    free(unit);
}

static void add_warp(Writer *writer, const WarpRecord *warp)
{
    const LaunchDetail *launch = writer->launch;
    uint32_t slot = detail_warp_slot(warp, writer->config);
    name_track(writer, "thread_name", slot + 1, text_format("W%u, scheduler %u", slot, warp->subcore));
    for (size_t i = 0; i < warp->issue_count; i++) {
        if (warp->issues[i].cycle >= launch->first && warp->issues[i].cycle < launch->end)
            add_issue(writer, warp, &warp->issues[i]);
    }
    for (size_t i = 0; i < warp->wait_count && warp->waits[i].from < launch->end; i++) {
        const WaitRecord *wait = &warp->waits[i];
        const char *producer =
            wait->producer == NO_RECORD ? NULL : text_of_row(writer, warp->issues[wait->producer].row);
        add_slice(writer, warp, stall_name(wait->stall), wait->from, wait->until,
                  json_pack("{ss ss*}", "next", text_of_row(writer, wait->row), "waits_for", producer));
    }
}

char *perfetto_trace(const SmsimResult *result, const Detail *detail)
{
    Writer writer = {.config = &result->config.values};
    text_append(&writer.out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (size_t i = 0; i < detail->count; i++) {
        const LaunchDetail *launch = writer.launch = &detail->launches[i];
        if (launch->warp_count)
            name_track(&writer, "process_name", 0,
                       text_format("%.200s on SM %u (1 ns is a cycle)",
                                   result->kernels[launch->number].demangled_name, launch->sm));
        for (size_t warp = 0; warp < launch->warp_count; warp++)
            add_warp(&writer, launch->warps[warp]);
    }
    text_append(&writer.out, "\n]}\n");
    return text_take(&writer.out);
}
