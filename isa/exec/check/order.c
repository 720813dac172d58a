/* Which accesses come before which. */
#include "isa/exec/check/check_state.h"

static void join(uint32_t *times, const uint32_t *more)
{
    for (size_t i = 0; i < MAX_EXEC_WARPS; i++)
        times[i] = max_u32(times[i], more[i]);
}

bool order_comes_first(const Step *step, const Touch *earlier)
{
    uint32_t warp = earlier->thread / WARP_LANES;
    if (earlier->block == step->block->number)
        return warp == step->exec->number || earlier->time <= step->warp->knows.of_warps[warp];
    if (earlier->time >= step->warp->knows.horizon)
        return false;
    const Published *published = sparse_find(&step->launch->published, earlier->block, sizeof *published);
    return published &&
           earlier->time <= (earlier->kind == TOUCH_READ ? published->reads : published->writes)[warp];
}

static const Knowledge *knowledge_until_now(Step *step)
{
    step->warp->knows.of_warps[step->exec->number] = step->launch->now++;
    return &step->warp->knows;
}

void order_release(Step *step, Knowledge *to)
{
    const Knowledge *own = knowledge_until_now(step);
    join(to->of_warps, own->of_warps);
    to->horizon = max_u32(to->horizon, own->horizon);
}

void order_acquire(Step *step, const Knowledge *from)
{
    join(step->warp->knows.of_warps, from->of_warps);
    step->warp->knows.horizon = max_u32(step->warp->knows.horizon, from->horizon);
}

void order_publish(Step *step, bool with_writes)
{
    Published *published = sparse_make(&step->launch->published, step->block->number, sizeof *published);
    const Knowledge *own = knowledge_until_now(step);
    join(published->reads, own->of_warps);
    if (with_writes)
        join(published->writes, own->of_warps);
}

void order_acquire_from_flags(Step *step)
{
    order_acquire(step, &step->block->fenced);
    step->warp->knows.horizon = step->launch->now;
}
