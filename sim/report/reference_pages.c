#include "sim/report/reference_pages.h"

#include "base/text.h"
#include "isa/exec/decoder.h"
#include "sim/model/stats/metrics.h"

char *metrics_page(void)
{
    Text page = {0};
    text_append(
        &page,
        "# Metrics\n\nThis page is the output of `smsim help metrics`. [A result](results.md#json) has each "
        "of these, for every kernel\nand for the whole run. The names are Nsight Compute's; see [where "
        "they differ](profiles.md#where-the-metrics-differ).\n\n| Metric | Meaning |\n|---|---|\n");
    for (const Metric *metric = metrics; metric < metrics + metric_count; metric++)
        text_append(&page, "| `%s` | %s |\n", metric->name, metric->meaning);
    return text_take(&page);
}

static const char *class_description(SassClass class)
{
    switch (class) {
    case SASS_INT: return "integer add, logic or move";
    case SASS_COMPARE: return "compare or select";
    case SASS_SHIFT: return "shift or bit field";
    case SASS_IMAD: return "integer multiply";
    case SASS_FP32: return "FP32";
    case SASS_FP16: return "FP16";
    case SASS_FP64: return "FP64";
    case SASS_SFU: return "special function";
    case SASS_CONVERT64: return "64-bit conversion";
    case SASS_MMA: return "matrix product";
    case SASS_UNIFORM: return "uniform datapath";
    case SASS_BRANCH: return "branch";
    case SASS_CONVERGENCE: return "reconvergence state";
    case SASS_SPECIAL: return "special register or other slow path";
    case SASS_SHUFFLE: return "shuffle";
    case SASS_LOAD: return "load";
    case SASS_STORE: return "store";
    case SASS_ATOMIC: return "atomic";
    case SASS_REDUCTION: return "atomic with no result";
    case SASS_ASYNC_COPY: return "asynchronous copy";
    case SASS_ASYNC_COMMIT: return "end of a group of copies";
    case SASS_COUNTER_WAIT: return "wait for a counter";
    case SASS_CONSTANT_LOAD: return "constant load";
    case SASS_TEXTURE: return "texture or surface";
    case SASS_BARRIER: return "barrier";
    case SASS_FENCE: return "memory fence";
    case SASS_CACHE_CONTROL: return "cache control";
    case SASS_SLEEP: return "sleep";
    case SASS_TENSOR_MEMORY: return "load or store of tensor memory";
    case SASS_NOP: return "no operation";
    case SASS_HOPPER_ASYNC: return "mbarrier, bulk copy or cluster operation";
    case SASS_CLASS_COUNT: break;
    }
    return "";
}

static const char *class_detail(uint32_t flags)
{
    return flags & SASS_IN_SHARED   ? ", shared memory"
           : flags & SASS_IN_LOCAL  ? ", local memory"
           : flags & SASS_IN_GLOBAL ? ", global memory"
           : flags & SASS_CONVERTS  ? ", conversion"
                                    : "";
}

static const char *execution_of(const SassOpcode *opcode)
{
    bool in_first = decoder_knows(opcode->name, opcode->first_sm);
    if (in_first == decoder_knows(opcode->name, opcode->last_sm))
        return in_first ? "yes" : "no";
    return in_first ? "before Volta" : "from Volta";
}

char *opcodes_page(void)
{
    Text page = {0};
    text_append(
        &page,
        "# Opcodes\n\nThis page is the output of `smsim help opcodes`. Each of these opcodes is timed, in "
        "traces, listings and\nprograms. Its kind of work and [the GPU's keys](keys.md) decide its pipe, "
        "rate and latency.\n\nA program can run only the opcodes that are executed, and it faults on a "
        "modifier that is not implemented;\nsee [what is covered](programs.md#what-is-covered).\n\n"
        "| Opcode | SM versions | Kind of work | Executed |\n|---|---|---|---|\n");
    size_t count = 0;
    const SassOpcode *table = sass_opcode_table(&count);
    for (const SassOpcode *opcode = table; opcode < table + count; opcode++) {
        text_append(&page, "| `%s` | %u", opcode->name, opcode->first_sm);
        if (opcode->last_sm != opcode->first_sm)
            text_append(&page, " to %u", opcode->last_sm);
        text_append(&page, " | %s%s | %s |\n", class_description(opcode->class), class_detail(opcode->flags),
                    execution_of(opcode));
    }
    return text_take(&page);
}
