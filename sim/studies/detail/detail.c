/* Sorts the event stream into launches and their windows. */
#include "sim/studies/detail/detail.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "sim/model/gpu/code_profile.h"
#include "sim/studies/detail/block_history.h"
#include "sim/studies/detail/code_rows.h"
#include "sim/studies/detail/warp_record.h"

static LaunchDetail *find_launch(Detail *detail, uint32_t number)
{
    for (size_t i = 0; i < detail->count; i++) {
        if (detail->launches[i].number == number)
            return &detail->launches[i];
    }
    return NULL;
}

static bool is_wanted(const Detail *detail, const Event *start)
{
    const WindowChoice *choice = &detail->choice;
    for (uint32_t i = 0; i < choice->launch_count; i++) {
        if (choice->launches[i] == start->kernel)
            return true;
    }
    return !choice->launch_count && detail->count < COUNT_OF(detail->launches) &&
           !map_get(&detail->seen_kernels, checksum_of(start->launch->name));
}

static void begin_launch(Detail *detail, const Event *start)
{
    const WindowChoice *choice = &detail->choice;
    LaunchDetail *launch = &detail->launches[detail->count++];
    detail->config = start->config;
    *map_slot(&detail->seen_kernels, checksum_of(start->launch->name)) = 1;
    *launch = (LaunchDetail){
        .number = start->kernel,
        .name = copy_string(start->launch->name),
        .origin = start->end_cycle,
        .wide_banks = start->launch->choices.wide_banks,
        .sm = NO_RECORD,
        .first = choice->first_cycle,
        .end = choice->first_cycle + (choice->cycles ? choice->cycles : DEFAULT_WINDOW_CYCLES),
    };
    block_history_init(&launch->blocks, kernel_grid_blocks(start->launch));
}

/* Trims the window to its last warp's end. The launch's instructions are about to be freed, so the records
 * get row numbers in place of pointers. */
static void end_launch(LaunchDetail *launch, const TimedProgram *program)
{
    Map rows = {0};
    for (uint32_t row = 0; row < program->count; row++)
        *map_slot(&rows, (uintptr_t)program->instrs[row]) = row;
    Cycle last_end = launch->first;
    size_t kept = 0;
    for (size_t i = 0; i < launch->warp_count; i++) {
        WarpRecord *warp = launch->warps[i];
        if (!warp)
            continue;
        warp_record_number_rows(warp, &rows);
        last_end = max_u64(last_end, warp->end);
        launch->warps[kept++] = warp;
    }
    map_free(&rows);
    launch->warp_count = kept;
    launch->is_full &= last_end > launch->end;
    launch->end = min_u64(launch->end, last_end);
    launch->code = code_rows(program, &launch->source_paths);
    code_profile_keep(&launch->profile, program, true);
}

static Cycle since_origin(const LaunchDetail *launch, Cycle cycle)
{
    return cycle == NEVER ? NEVER : cycle - min_u64(cycle, launch->origin);
}

static void start_warp(LaunchDetail *launch, const Event *event, uint32_t *resident)
{
    *resident = 0;
    if (event->cycle >= launch->end)
        return;
    WarpRecord *warp = alloc_uninitialised(1, sizeof *warp);
    *warp = (WarpRecord){.block = event->block,
                         .index = event->warp,
                         .subcore = event->subcore,
                         .place = event->place,
                         .start = event->cycle,
                         .end = NEVER};
    launch->warps =
        alloc_reserve(launch->warps, &launch->warp_capacity, launch->warp_count + 1, sizeof(WarpRecord *));
    launch->warps[launch->warp_count++] = warp;
    *resident = (uint32_t)launch->warp_count;
}

static void end_warp(LaunchDetail *launch, Cycle end, uint32_t *resident)
{
    WarpRecord **warp = &launch->warps[*resident - 1];
    *resident = 0;
    (*warp)->end = end;
    if (end > launch->first)
        return;
    warp_record_free(*warp);
    *warp = NULL;
}

static void receive_of_warp(const Detail *detail, LaunchDetail *launch, Event event)
{
    event.cycle = since_origin(launch, event.cycle);
    event.end_cycle = since_origin(launch, event.end_cycle);
    uint32_t *resident = map_slot(&launch->resident, (uint64_t)event.subcore << 32 | event.place);
    WarpRecord *warp = *resident ? launch->warps[*resident - 1] : NULL;
    if (event.kind == EVENT_WARP_START)
        start_warp(launch, &event, resident);
    else if (warp && event.kind == EVENT_WARP_END)
        end_warp(launch, event.cycle, resident);
    else if (warp)
        warp_record_add(warp, launch, &event, detail->config);
    if (!launch->is_full && (launch->issues >= MAX_WINDOW_ISSUES || launch->waits >= MAX_WINDOW_WAITS)) {
        launch->is_full = true;
        launch->end = max_u64(launch->latest_issue, launch->first) + 1;
    }
}

static void launch_free(LaunchDetail *launch)
{
    for (size_t i = 0; i < launch->warp_count; i++)
        warp_record_free(launch->warps[i]);
    free(launch->warps);
    free(launch->name);
    free(launch->patterns);
    map_free(&launch->resident);
    map_free(&launch->pattern_by_hash);
    block_history_free(&launch->blocks);
    json_decref(launch->code);
    kernel_result_free(&launch->profile);
    string_set_free(&launch->source_paths);
}

/* Of launches that are equally long, the later one goes. */
static void drop_shortest_if_full(Detail *detail)
{
    LaunchDetail *shortest = NULL, *end = detail->launches + detail->count;
    size_t ended = 0;
    for (LaunchDetail *launch = detail->launches; launch < end; launch++) {
        ended += launch->code != NULL;
        if (launch->code && (!shortest || launch->length <= shortest->length))
            shortest = launch;
    }
    if (ended <= MAX_DETAILED_LAUNCHES)
        return;
    launch_free(shortest);
    memmove(shortest, shortest + 1, (size_t)(end - shortest - 1) * sizeof *shortest);
    detail->count--;
}

static void receive(void *context, const Event *event)
{
    Detail *detail = context;
    LaunchDetail *launch = find_launch(detail, event->kernel);
    if (event->kind == EVENT_LAUNCH_START && is_wanted(detail, event))
        begin_launch(detail, event);
    if (!launch)
        return;
    if (event->kind == EVENT_LAUNCH_END) {
        launch->length = since_origin(launch, event->cycle);
        end_launch(launch, event->program);
        drop_shortest_if_full(detail);
    } else if (event->kind == EVENT_BLOCK) {
        block_history_add(&launch->blocks, event->sm, since_origin(launch, event->cycle),
                          since_origin(launch, event->end_cycle));
    } else if (event->sm == launch->sm) {
        receive_of_warp(detail, launch, *event);
    }
}

static bool needs_events(const LaunchDetail *launch)
{
    bool has_open_warp = false;
    for (size_t i = launch->warp_count; !has_open_warp && i--;)
        has_open_warp = launch->warps[i] && launch->warps[i]->end == NEVER;
    return !launch->code && (has_open_warp || launch->latest_issue < launch->end);
}

static bool follows(void *context, uint32_t kernel, uint32_t sm)
{
    Detail *detail = context;
    LaunchDetail *placed = find_launch(detail, kernel);
    if (placed && placed->sm == NO_RECORD && (!detail->choice.names_sm || detail->choice.sm == sm))
        placed->sm = sm;
    for (const LaunchDetail *launch = detail->launches; launch < detail->launches + detail->count; launch++) {
        if (launch->sm == sm && needs_events(launch))
            return true;
    }
    return false;
}

void detail_init(Detail *detail, const WindowChoice *choice)
{
    *detail = (Detail){.choice = *choice, .observer = {receive, detail, follows}};
}

void detail_free(Detail *detail)
{
    for (size_t i = 0; i < detail->count; i++)
        launch_free(&detail->launches[i]);
    map_free(&detail->seen_kernels);
}
