#include "traces/live/spin_watch.h"

#include "base/checksum.h"
#include "base/files.h"
#include "isa/exec/next_writes.h"
#include "isa/exec/write_buffer.h"
#include "traces/live/closed_loop.h"

#include <inttypes.h>

/* A loop too tangled for closed_loop.h, as in code built with -G, is still closed if the warp's whole state
 * recurs. */
enum { MOST_EDGES = 96, FIRST_COMPARED_TURN = 4, LAST_COMPARED_TURN = 48, MOST_GROUPS_SHOWN = 3 };
/* Watching is slow, so it ends as soon as a warp is seen to be in a loop that it can leave. */
enum { STEPS_BEFORE_FIRST_VERDICT = 1 << 12 };

typedef struct {
    Edge edges[MOST_EDGES];
    uint32_t edge_count;
    uint32_t came_from[WARP_LANES];
    uint32_t have_left; /* the lanes for which that holds */
    uint32_t looped_once;
    uint32_t looped_twice;
    uint32_t turns;
    uint32_t steps;
    uint32_t head;
    uint64_t state;        /* a hash, from an earlier turn */
    uint32_t looped_since; /* that turn */
    bool state_recurs;
    bool has_run;
    bool was_judged;
    bool reads_clock;
    bool changes_stack;
    uint32_t poll; /* its latest read of memory that others can write, plus one */
    uint64_t polled_address;
    MemorySpace polled_space;
} WarpSpin;

struct SpinWatch {
    ExecBlock *block;
    bool has_moved;
    bool polls_host_memory;
    /* From before the present step. */
    uint32_t alive;
    uint64_t external_calls;
    NextWrites writes;
    uint8_t old_bytes[WARP_LANES][WIDEST_LANE_WRITE_BYTES];
    WarpSpin warps[];
};

SpinWatch *spin_watch_new(ExecBlock *block)
{
    SpinWatch *watch = alloc_zeroed(1, sizeof *watch + block->warp_count * sizeof(WarpSpin));
    watch->block = block;
    /* With timing, copies land whether or not a warp waits. */
    watch->has_moved = block->is_timed && block->update_count;
    for (uint32_t i = 0; i < block->warp_count; i++)
        watch->has_moved |= block->is_timed && block->warps[i].copies.first;
    return watch;
}

void spin_watch_free(SpinWatch *watch)
{
    free(watch);
}

/* Lanes at a BSYNC count, since they go on in the end without those that they wait for. */
static uint32_t lanes_set_aside(const ExecWarp *warp)
{
    uint32_t lanes = 0;
    for (const Split *split = warp->splits; split < warp->splits + warp->split_count; split++)
        lanes |= split->state == SPLIT_READY || split->state == SPLIT_AT_BSYNC ? split->lanes : 0;
    return lanes;
}

static uint64_t state_of(const ExecWarp *warp)
{
    const uint32_t *sizes = warp->launch->program->file_sizes;
    const uint32_t place[] = {warp->index, warp->active, warp->split_count, warp->stack_depth};
    uint64_t hash = checksum_add(0, place, sizeof place);
    hash = checksum_add(hash, warp->predicates, PREDICATE_SINK * sizeof *warp->predicates);
    hash = checksum_add(hash, warp->splits, warp->split_count * sizeof(Split));
    hash = checksum_add(hash, warp->flags, sizeof warp->flags);
    for (int file = FILE_REGISTERS; file <= FILE_UNIFORM; file++)
        hash = checksum_add(hash, warp->files[file], sizes[file] * sizeof(Lanes));
    return warp->stacks ? checksum_add(hash, warp->stacks, (size_t)WARP_LANES * warp->launch->stack_bytes)
                        : hash;
}

static void note_turn(WarpSpin *spin, const ExecWarp *warp, uint32_t lanes)
{
    spin->looped_twice |= spin->looped_once & lanes;
    spin->looped_once |= lanes;
    spin->looped_since |= lanes;
    if (++spin->turns == FIRST_COMPARED_TURN) {
        spin->head = warp->index;
        spin->looped_since = 0;
        spin->state = state_of(warp);
    } else if (spin->turns > FIRST_COMPARED_TURN && spin->turns <= LAST_COMPARED_TURN &&
               warp->index == spin->head && !spin->state_recurs) {
        spin->state_recurs = !(lanes_set_aside(warp) & ~spin->looped_since) && state_of(warp) == spin->state;
    }
}

/* Returns false if there is no room. */
static bool add_edge(WarpSpin *spin, Edge edge)
{
    for (uint32_t i = 0; i < spin->edge_count; i++) {
        if (spin->edges[i].from == edge.from && spin->edges[i].to == edge.to)
            return true;
    }
    if (spin->edge_count < MOST_EDGES)
        spin->edges[spin->edge_count++] = edge;
    return spin->edge_count < MOST_EDGES;
}

/* A warp can switch between its paths at any step, so edges are found lane by lane. */
static void follow_lanes(SpinWatch *watch, WarpSpin *spin, const ExecWarp *warp, const SassInstr *sass)
{
    uint32_t gone_back = 0, previous = NO_INSTRUCTION;
    for (uint64_t lanes = spin->have_left & warp->active; lanes;) {
        uint32_t lane = take_lowest_bit(&lanes), from = spin->came_from[lane];
        watch->has_moved |= from != previous && !add_edge(spin, (Edge){from, warp->index});
        gone_back |= warp->index <= from ? 1U << lane : 0;
        previous = from;
    }
    if (gone_back)
        note_turn(spin, warp, gone_back);
    spin->have_left &= ~warp->active;
    for (uint64_t lanes = closed_loop_follows(sass) ? warp->active : 0; lanes;)
        spin->came_from[take_lowest_bit(&lanes)] = warp->index;
    spin->have_left |= closed_loop_follows(sass) ? warp->active : 0;
}

static void read_written_place(const SpinWatch *watch, const ExecWarp *warp, uint32_t number, uint8_t *bytes)
{
    const uint8_t *place = watch->writes.places[number];
    global_read_done(warp, place, memcpy(bytes, place, watch->writes.bytes), watch->writes.bytes);
}

void spin_watch_before(SpinWatch *watch, ExecWarp *warp)
{
    const ExecProgram *program = warp->launch->program;
    WarpSpin *spin = &watch->warps[warp->number];
    spin->has_run = true;
    spin->reads_clock |= program->traits[warp->index] & TRAIT_READS_CLOCK;
    follow_lanes(watch, spin, warp, program->sass.instrs[warp->index]);
    watch->alive = warp->alive;
    watch->external_calls = warp->launch->device->external_calls;
    next_writes_find(warp, &watch->writes);
    for (uint32_t i = 0; i < watch->writes.count; i++)
        read_written_place(watch, warp, i, watch->old_bytes[i]);
}

static void note_poll(SpinWatch *watch, WarpSpin *spin, const DeviceMemory *memory, const uint64_t *words)
{
    WarpStep step = step_view(words);
    spin->poll = step_index(*words) + 1;
    spin->polled_space = step.space;
    for (uint32_t i = 0; i < bit_count(step.lanes); i++) {
        spin->polled_address = address_without_marks(step_address(&step, i));
        const Allocation *found =
            step.space == SPACE_GLOBAL ? device_memory_below(memory, spin->polled_address) : NULL;
        watch->polls_host_memory |= found && (found->kind == MEMORY_PINNED || found->kind == MEMORY_MANAGED);
    }
}

static bool all_loops_are_closed(const WarpSpin *spin, const ExecProgram *program)
{
    for (const Edge *edge = spin->edges; edge < spin->edges + spin->edge_count; edge++) {
        if (edge->to <= edge->from && !closed_loop_at(program, edge->to, spin->edges, spin->edge_count))
            return false;
    }
    return true;
}

static bool cannot_leave_loop(const WarpSpin *spin, const ExecProgram *program)
{
    return (spin->state_recurs && !spin->reads_clock) ||
           (spin->poll && !spin->changes_stack && all_loops_are_closed(spin, program));
}

bool spin_watch_after(SpinWatch *watch, const ExecWarp *warp, const uint64_t *step)
{
    const ExecDevice *device = warp->launch->device;
    const SassInstr *sass = warp->launch->program->sass.instrs[step_index(*step)];
    WarpSpin *spin = &watch->warps[warp->number];
    bool wrote = false;
    for (uint32_t i = 0; i < watch->writes.count; i++) {
        uint8_t bytes[WIDEST_LANE_WRITE_BYTES];
        read_written_place(watch, warp, i, bytes);
        wrote |= memcmp(watch->old_bytes[i], bytes, watch->writes.bytes) != 0;
    }
    spin->changes_stack |= wrote && watch->writes.is_local;
    bool polls = sass->class == SASS_LOAD || sass->class == SASS_ATOMIC || sass_async_polls(sass->async);
    watch->has_moved |= (wrote && !watch->writes.is_local) || warp->alive != watch->alive ||
                        device->external_calls != watch->external_calls ||
                        (step_lanes(*step) &&
                         (sass->class == SASS_ASYNC_COPY || (sass->class == SASS_HOPPER_ASYNC && !polls)));
    if (polls && step_form(*step) != ADDRESSES_NONE && step_view(step).space != SPACE_LOCAL)
        note_poll(watch, spin, &device->memory, step);
    if (++spin->steps >= STEPS_BEFORE_FIRST_VERDICT && spin->turns >= LAST_COMPARED_TURN &&
        !spin->was_judged) {
        spin->was_judged = true;
        watch->has_moved = watch->has_moved || !cannot_leave_loop(spin, warp->launch->program);
    }
    return !watch->has_moved;
}

static Headway judge_warp(const WarpSpin *spin, const ExecWarp *warp, bool is_held)
{
    if (!spin->has_run)
        return warp->at_barrier || is_held ? HEADWAY_NONE : HEADWAY_UNKNOWN;
    if ((warp->active | lanes_set_aside(warp)) & ~spin->looped_twice)
        return (warp->at_barrier && !spin->turns) || is_held ? HEADWAY_MADE : HEADWAY_UNKNOWN;
    if (cannot_leave_loop(spin, warp->launch->program))
        return HEADWAY_NONE;
    return spin->turns < LAST_COMPARED_TURN && !warp->at_barrier ? HEADWAY_UNKNOWN : HEADWAY_MADE;
}

Headway spin_watch_judge(const SpinWatch *watch, uint64_t held_warps)
{
    const ExecBlock *block = watch->block;
    const ExecDevice *device = block->warps->launch->device;
    /* A block whose warps have all exited waits only for memory, which always answers. */
    if (watch->has_moved || !block->running ||
        (watch->polls_host_memory && device->host_may_write && device->host_may_write(device->host)))
        return HEADWAY_MADE;
    Headway verdict = HEADWAY_NONE;
    for (uint64_t running = block->running; running && verdict != HEADWAY_MADE;) {
        uint32_t i = take_lowest_bit(&running);
        Headway own = judge_warp(&watch->warps[i], &block->warps[i], held_warps & bit(i));
        verdict = own == HEADWAY_NONE ? verdict : own;
    }
    return verdict;
}

static char *wait_of(const WarpSpin *spin, const ExecWarp *warp)
{
    uint32_t index = spin->poll ? spin->poll - 1 : warp->index - (warp->at_barrier && warp->index);
    const SassInstr *sass = warp->launch->program->sass.instrs[index];
    Text text = {0};
    if (!spin->poll)
        text_append(&text, spin->has_run      ? "in a loop that reads nothing"
                           : warp->at_barrier ? "at a barrier"
                                              : "for registers");
    else
        text_append(&text, "for %s at %#" PRIx64,
                    sass_async_polls(sass->async)        ? "the mbarrier"
                    : spin->polled_space == SPACE_SHARED ? "shared memory"
                                                         : "global memory",
                    spin->polled_address);
    if (sass->source_file)
        text_append(&text, ", %.40s:%u", path_base_name(sass->source_file), sass->source_line);
    text_append(&text, ", PC %#06x", sass->pc);
    return text_take(&text);
}

void spin_watch_describe(const SpinWatch *watch, Text *text)
{
    const ExecBlock *block = watch->block;
    char *name = demangle(block->warps->launch->program->kernel->name), *waits[MAX_EXEC_WARPS] = {0};
    text_append(text, "\n  %.60s, block (%u,%u,%u):", name, block->id[0], block->id[1], block->id[2]);
    for (uint32_t i = 0; i < block->warp_count; i++)
        waits[i] = block->running & bit(i) ? wait_of(&watch->warps[i], &block->warps[i]) : NULL;
    for (uint32_t first = 0, end = 0, shown = 0; first < block->warp_count && shown < MOST_GROUPS_SHOWN;
         first = end) {
        for (end = first + 1;
             end < block->warp_count && waits[first] && waits[end] && strcmp(waits[first], waits[end]) == 0;)
            end++;
        if (waits[first] && end == first + 1)
            text_append(text, "%s warp %u waits %s", shown++ ? ";" : "", first, waits[first]);
        else if (waits[first])
            text_append(text, "%s warps %u to %u wait %s", shown++ ? ";" : "", first, end - 1, waits[first]);
    }
    for (uint32_t i = 0; i < block->warp_count; i++)
        free(waits[i]);
    free(name);
}
