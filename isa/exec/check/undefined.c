/* Follows undefined values through a warp's registers, lane by lane, until one decides a branch, becomes an
 * address or goes to global memory. */
#include "isa/exec/check/check_state.h"
#include "isa/exec/dataflow.h"

struct UndefinedValues {
    uint32_t register_count; /* with any such lane */
    uint32_t lanes[SASS_REGISTER_COUNT];
    Origin origins[SASS_REGISTER_COUNT];
};

void undefined_note_result(Step *step, size_t lane, Origin origin)
{
    step->origin = step->undefined_lanes ? step->origin : origin;
    step->undefined_lanes |= lane_bit(lane);
}

static uint32_t lanes_in(const Step *step, SassOperand operand, uint32_t lanes, Origin *origin)
{
    const UndefinedValues *values = step->warp->undefined;
    uint32_t found = 0;
    for (uint32_t reg = operand.reg;
         values && reg < min_u32(operand.reg + operand.count, SASS_REGISTER_COUNT); reg++) {
        if (values->lanes[reg] & lanes)
            *origin = values->origins[reg];
        found |= values->lanes[reg] & lanes;
    }
    return found;
}

uint32_t undefined_data(const Step *step, Origin *origin)
{
    uint32_t found = 0;
    for (const SassOperand *operand = step->sass->sources;
         operand < step->sass->sources + step->sass->source_count; operand++)
        found |= operand->is_address ? 0 : lanes_in(step, *operand, step->lanes, origin);
    return found;
}

/* As the PTX manual defines shfl.sync. A lane whose source is out of range reads itself. */
static uint32_t source_lane(const Step *step, uint32_t lane)
{
    uint32_t operand = source(step->exec, step->in, 1)->u[lane] % WARP_LANES,
             limits = source(step->exec, step->in, 2)->u[lane];
    uint32_t segment = (limits >> 8) % WARP_LANES,
             bound = (lane & segment) | (limits % WARP_LANES & ~segment);
    char mode = strstr(step->sass->text, "SHFL.")[strlen("SHFL.")];
    if (mode == 'U')
        return lane >= bound + operand ? lane - operand : lane;
    uint32_t from = mode == 'D'   ? lane + operand
                    : mode == 'B' ? lane ^ operand
                                  : (lane & segment) | (operand & ~segment);
    return from <= bound ? from : lane;
}

void undefined_follow_shuffle(Step *step)
{
    Origin origin = {0};
    const SassOperand *data = step->sass->sources;
    uint32_t undefined =
        step->sass->source_count && !data->slot ? lanes_in(step, *data, step->lanes, &origin) : 0;
    EACH_OF (lane, undefined || step->lanes != UINT32_MAX ? step->lanes : 0) {
        uint32_t from = source_lane(step, (uint32_t)lane);
        if (!has_lane(step->lanes, from))
            undefined_note_result(step, lane,
                                  (Origin){FINDING_WRONG_LANES, touch_of(step, lane, TOUCH_READ), from});
        else if (has_lane(undefined, from))
            undefined_note_result(step, lane, origin);
    }
}

static void report_use(Step *step, uint32_t lanes, Origin origin, const char *use)
{
    uint32_t own_lane = origin.touch.thread % WARP_LANES;
    if (lanes)
        report_finding(
            step, origin.kind, origin.address,
            (Party){origin.touch, origin.kind == FINDING_WRONG_LANES ? "reads that lane" : "reads it"},
            (Party){touch_of(step, has_lane(lanes, own_lane) ? own_lane : lowest_bit(lanes), TOUCH_READ),
                    use});
}

static void set(UndefinedValues *values, uint32_t reg, uint32_t written, uint32_t undefined, Origin origin)
{
    bool is_uniform = (reg >= SASS_UR0 && reg <= SASS_URZ) || reg >= SASS_UP0;
    if (is_uniform || sass_is_constant_register(reg))
        return;
    values->register_count -= values->lanes[reg] != 0;
    values->lanes[reg] = (values->lanes[reg] & ~written) | undefined;
    values->register_count += values->lanes[reg] != 0;
    values->origins[reg] = undefined ? origin : values->origins[reg];
}

/* The lanes in which the operand matters: a select drops one of its two. */
static uint32_t lanes_using(const Step *step, SassOperand operand)
{
    const char *name = step->sass->opcode->name;
    if (operand.reg >= SASS_UR0 || (strcmp(name, "SEL") != 0 && strcmp(name, "FSEL") != 0))
        return step->lanes;
    return step->lanes & (read_predicate(step->exec, step->in->predicates[0]) ^ all_if(operand.slot != 0));
}

/* Returns the lanes in which its result depends on an undefined source. A matrix product mixes its lanes, and
 * may rightly be given a tile's unused rows, so it is not followed. */
static uint32_t check_sources(Step *step, const Dataflow *flow, Origin *origin)
{
    const SassInstr *sass = step->sass;
    bool is_output =
        sass->class >= SASS_STORE && sass->class <= SASS_REDUCTION && sass->memory.space == SPACE_GLOBAL;
    uint32_t undefined = 0;
    for (const SassOperand *operand = flow->sources; operand < flow->sources + flow->source_count;
         operand++) {
        uint32_t lanes = lanes_in(step, *operand, lanes_using(step, *operand), origin);
        if (sass->class == SASS_BRANCH)
            report_use(step, lanes, *origin, "branches on the value");
        else if (operand->is_address && sass->class != SASS_CONSTANT_LOAD)
            report_use(step, lanes, *origin, "makes an address of the value");
        else if (is_output)
            report_use(step, lanes, *origin, "stores the value, or one that depends on it");
        undefined |= lanes;
    }
    uint32_t guard = lanes_in(step, (SassOperand){.reg = sass->guard, .count = 1}, step->lanes, origin);
    if (is_output || sass->class == SASS_BRANCH)
        report_use(step, guard, *origin, "branches on the value");
    return sass->class == SASS_MMA || sass->class > SASS_UNIFORM ? 0 : undefined | guard;
}

void undefined_follow(Step *step)
{
    CheckedWarp *warp = step->warp;
    if (!warp->undefined)
        warp->undefined = alloc_zeroed(1, sizeof(UndefinedValues));
    Dataflow flow = dataflow_of(step->exec->launch->program, step->index);
    Origin origin = {0};
    uint32_t undefined = check_sources(step, &flow, &origin) | step->undefined_lanes;
    for (const SassOperand *result = flow.results; result < flow.results + flow.result_count; result++) {
        /* A shuffle's predicate tells only whether its source was in range. */
        bool is_defined = step->sass->class == SASS_SHUFFLE && result->reg >= SASS_P0;
        for (uint32_t reg = result->reg; reg < min_u32(result->reg + result->count, SASS_REGISTER_COUNT);
             reg++)
            set(warp->undefined, reg, step->lanes, is_defined ? 0 : undefined,
                step->undefined_lanes ? step->origin : origin);
    }
    if (warp->undefined->register_count)
        return;
    free(warp->undefined);
    warp->undefined = NULL;
}
