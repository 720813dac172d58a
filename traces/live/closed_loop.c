#include "traces/live/closed_loop.h"

#include "base/text.h"
#include "isa/exec/dataflow.h"

enum { MOST_INSTRUCTIONS = 512 };
/* Where a register's value comes from. Any other number is an instruction's place in the loop, plus
 * FIRST_PLACE. */
enum { VARIES, BEFORE_LOOP, FIRST_PLACE };

typedef struct {
    uint32_t index;
    bool is_due;
    uint16_t origins[SASS_REGISTER_COUNT];
} Visit;

typedef struct {
    const ExecProgram *program;
    const Edge *edges;
    size_t edge_count;
    Visit *visits;
    uint32_t count;
    Map places; /* by instruction, plus one */
} Search;

/* A register that two paths fill in different ways tells which was taken, so it varies. */
static bool reach(Search *search, uint32_t index, const uint16_t *origins)
{
    uint32_t *place = map_slot(&search->places, index);
    if (!*place) {
        if (search->count == MOST_INSTRUCTIONS || index >= search->program->sass.count)
            return false;
        search->visits[search->count] = (Visit){.index = index, .is_due = true};
        memcpy(search->visits[search->count].origins, origins, sizeof search->visits->origins);
        *place = ++search->count;
    }
    Visit *visit = &search->visits[*place - 1];
    for (size_t reg = 0; reg < SASS_REGISTER_COUNT; reg++) {
        bool differs = visit->origins[reg] != origins[reg] && visit->origins[reg] != VARIES;
        visit->is_due |= differs;
        visit->origins[reg] = differs ? VARIES : visit->origins[reg];
    }
    return true;
}

static bool inputs_vary(const SassInstr *sass, const Dataflow *flow, const uint16_t *origins)
{
    bool vary = origins[sass->guard] == VARIES;
    for (const SassOperand *source = flow->sources; source < flow->sources + flow->source_count; source++) {
        for (uint32_t part = 0; part < source->count; part++)
            vary |= origins[source->reg + part] == VARIES;
    }
    return vary;
}

static void write_results(const SassInstr *sass, const Dataflow *flow, uint16_t *origins, uint16_t origin)
{
    for (const SassOperand *result = flow->results; result < flow->results + flow->result_count; result++) {
        for (uint32_t reg = result->reg; reg < result->reg + result->count && !sass_is_constant_register(reg);
             reg++)
            origins[reg] = sass->guard != SASS_PT && origins[reg] == VARIES ? VARIES : origin;
    }
}

static bool only_falls_through(const SassInstr *sass)
{
    return sass->class == SASS_CONVERGENCE ||
           (sass->class == SASS_BRANCH &&
            (starts_with(sass->opcode->name, "BSYNC") || starts_with(sass->opcode->name, "WARPSYNC") ||
             starts_with(sass->opcode->name, "YIELD") || starts_with(sass->opcode->name, "BREAK")));
}

/* Returns false if the instruction may lead out of the loop. */
static bool visit_instruction(Search *search, uint32_t place)
{
    Visit after = search->visits[place];
    uint32_t index = after.index;
    const SassInstr *sass = search->program->sass.instrs[index];
    Dataflow flow = dataflow_of(search->program, index);
    bool varies =
        inputs_vary(sass, &flow, after.origins) || search->program->traits[index] & TRAIT_READS_CLOCK;
    write_results(sass, &flow, after.origins, varies ? VARIES : (uint16_t)(FIRST_PLACE + place));
    if (sass->class == SASS_ASYNC_COPY ||
        (sass->class == SASS_HOPPER_ASYNC && !sass_async_polls(sass->async)))
        return false;
    if (!closed_loop_follows(sass) || only_falls_through(sass))
        return reach(search, index + 1, after.origins);
    bool was_seen = false, stays = true;
    for (const Edge *edge = search->edges; edge < search->edges + search->edge_count && !varies; edge++) {
        was_seen |= edge->from == index;
        stays = stays && (edge->from != index || reach(search, edge->to, after.origins));
    }
    if (was_seen || strcmp(sass->opcode->name, "BRA") != 0)
        return was_seen && stays;
    bool always_jumps = sass->guard == SASS_PT && !sass->source_count && !search->program->code[index].steers;
    return reach(search, search->program->code[index].value, after.origins) &&
           (always_jumps || reach(search, index + 1, after.origins));
}

bool closed_loop_at(const ExecProgram *program, uint32_t head, const Edge *edges, size_t edge_count)
{
    Search search = {program, edges, edge_count, alloc_uninitialised(MOST_INSTRUCTIONS, sizeof(Visit)),
                     0,       {0}};
    uint16_t origins[SASS_REGISTER_COUNT];
    for (size_t reg = 0; reg < SASS_REGISTER_COUNT; reg++)
        origins[reg] = BEFORE_LOOP;
    bool is_closed = reach(&search, head, origins);
    for (bool visited = true; is_closed && visited;) {
        visited = false;
        for (uint32_t place = 0; is_closed && place < search.count; place++) {
            if (!search.visits[place].is_due)
                continue;
            search.visits[place].is_due = false;
            visited = true;
            is_closed = visit_instruction(&search, place);
        }
    }
    free(search.visits);
    map_free(&search.places);
    return is_closed;
}
