#include "isa/exec/peeks.h"

#include "base/numeric.h"
#include "isa/exec/dataflow.h"

enum { MOST_INSTRUCTIONS_AHEAD = 256 };

static bool reads(const ExecProgram *program, uint32_t index, uint16_t predicate)
{
    Dataflow flow = dataflow_of(program, index);
    bool is_read = program->sass.instrs[index]->guard == predicate;
    for (uint32_t i = 0; i < flow.source_count; i++)
        is_read |= flow.sources[i].reg == predicate;
    return is_read;
}

/* Whether a copy or a product starts before the predicate is needed. */
static bool is_peek(const ExecProgram *program, uint32_t index)
{
    Dataflow flow = dataflow_of(program, index);
    uint32_t end = flow.result_count ? min_u32(program->sass.count, index + MOST_INSTRUCTIONS_AHEAD) : 0;
    for (uint32_t next = index + 1; next < end && !reads(program, next, flow.results[0].reg); next++) {
        const SassInstr *sass = program->sass.instrs[next];
        if (sass_async_is_bulk(sass->async) || sass_async_is_queued(sass->async) || sass->class == SASS_MMA)
            return true;
        if (sass->class == SASS_BRANCH && sass->guard == SASS_PT && !sass->source_count)
            break;
    }
    return false;
}

void peeks_make_tests(ExecProgram *program)
{
    for (uint32_t i = 0; i < program->sass.count; i++) {
        if (program->sass.instrs[i]->async == ASYNC_TRY_WAIT && is_peek(program, i))
            program->sass.instrs[i]->async = ASYNC_TEST;
    }
}
