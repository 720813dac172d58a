#include "sim/report/findings_report.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/json_text.h"
#include "sim/report/short_names.h"

enum { NAME_WIDTH = 60 };

static const struct {
    const char *name, *title, *remedy;
} kinds[FINDING_KINDS] = {
    [FINDING_SHARED_RACE] = {"shared_race", "A race in shared memory",
                             "Nothing orders the two. Put __syncthreads() between them, or use an atomic."},
    [FINDING_GLOBAL_RACE] =
        {"global_race", "A race in global memory",
         "Nothing orders the two. Use an atomic, a second kernel, or __threadfence() and a flag; "
         "within a block, __syncthreads()."},
    [FINDING_UNWRITTEN_SHARED] =
        {"unwritten_shared", "A read of shared memory that was never written",
         "On a GPU it holds whatever an earlier block left. Set it first, and then call __syncthreads()."},
    [FINDING_UNWRITTEN_GLOBAL] =
        {"unwritten_global", "A read of global memory that was never written",
         "cudaMalloc does not clear memory. Set it first, with cudaMemset or a copy."},
    [FINDING_UNFINISHED_COPY] =
        {"unfinished_copy", "A use of an asynchronous copy's data before its wait",
         "Wait for the copy's group or mbarrier first. Other warps then need a barrier too."},
    [FINDING_DIVERGENT_BARRIER] =
        {"divergent_barrier", "A barrier that not all threads reach",
         "All threads of a block must reach the same __syncthreads(). Move it out of the branch."},
    [FINDING_WRONG_LANES] = {"wrong_lanes", "A warp-wide call with the wrong lanes",
                             "The mask must name exactly the lanes that make the call, and a value from any "
                             "other lane is undefined."},
};

static void append_side(Text *text, const FindingSide *side)
{
    if (side->file)
        text_append(text, "  %s:%u", path_base_name(side->file), side->line);
    else
        text_append(text, "  PC 0x%04x (%.60s)", side->pc, side->instruction);
    text_append(text, ": thread (%u,%u,%u) of block (%u,%u,%u) %s\n", side->thread[0], side->thread[1],
                side->thread[2], side->block[0], side->block[1], side->block[2], side->action);
}

void findings_append(Text *text, const Findings *findings)
{
    bool lacks_lines = false;
    if (!findings->count)
        text_append(text, "\n--check found nothing.\n");
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->all[i];
        char *name = kernel_short_name(finding->kernel, NAME_WIDTH);
        text_append(text, "\n%s, in %.200s\n  %s time%s; first in launch %u%s%s\n",
                    kinds[finding->kind].title, name, grouped(finding->count).text, plural(finding->count),
                    finding->launch, finding->location ? ", at " : "",
                    finding->location ? finding->location : "");
        free(name);
        for (size_t side = 0; side < finding->side_count; side++)
            append_side(text, &finding->sides[side]);
        text_append(text, "  %s\n", kinds[finding->kind].remedy);
        lacks_lines |= !finding->sides->file;
    }
    if (findings->unlisted_cases)
        text_append(text, "\nOnly the first %d faults are listed.\n", MOST_FINDINGS);
    if (lacks_lines)
        text_append(text, "\nCompile with -lineinfo for the source lines.\n");
}

static json_t *id_json(const uint32_t id[3])
{
    return json_pack("[III]", (json_int_t)id[0], (json_int_t)id[1], (json_int_t)id[2]);
}

/* Names come from the program, and may be any bytes. */
static json_t *name_json(const char *name)
{
    return name ? json_printable(name) : json_null();
}

json_t *findings_json(const Findings *findings)
{
    json_t *all = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->all[i];
        json_t *sides = json_array();
        for (const FindingSide *side = finding->sides; side < finding->sides + finding->side_count; side++)
            json_array_append_new(sides, json_pack("{ss so sI sI so so so}", "action", side->action, "file",
                                                   name_json(side->file ? path_base_name(side->file) : NULL),
                                                   "line", (json_int_t)side->line, "pc", (json_int_t)side->pc,
                                                   "instruction", name_json(side->instruction), "block",
                                                   id_json(side->block), "thread", id_json(side->thread)));
        json_array_append_new(all,
                              json_pack("{ss so sI so sI so}", "kind", kinds[finding->kind].name, "kernel",
                                        name_json(finding->kernel), "launch", (json_int_t)finding->launch,
                                        "location", name_json(finding->location), "count",
                                        (json_int_t)finding->count, "sides", sides));
    }
    return all;
}
