#include "sim/engine/sampling/survey.h"

#include "sim/model/gpu/placeholders.h"

#include <math.h>

enum { MOST_CELLS = 1 << 14, LEAST_PROBES = 3, MOST_LINES = 1 << 20, LINES_OF_A_PART = 1 << 12 };
/* A launch of more effort than this is too long for the caches' first contents to matter much. */
#define MOST_EFFORT_WITH_LINES 48e6
/* Probes that differ get this many times the effort of probes that are all alike. */
#define EFFORT_FOR_UNLIKE_PROBES 4
#define LIKE_PROBES 0.01

typedef struct {
    Survey *survey;
    Site site;
    KernelReader *reader;
    uint32_t blocks_per_sm;
    Footprint footprint;
    size_t line_capacity;
    uint64_t units_seen;
    bool has_failed;
} Surveyor;

static void take_work(void *context, const BlockWork *block)
{
    Surveyor *surveyor = context;
    Survey *survey = surveyor->survey;
    Work work = work_of_block(block, surveyor->blocks_per_sm);
    Cell *cell = &survey->cells[block->first_block / survey->unit_blocks / survey->cell_units];
    work_add(&cell->work, &work, 1);
    cell->heaviest_cost = fmax(cell->heaviest_cost, work_cost(&work));
    cell->units_seen++;
    surveyor->units_seen++;
    surveyor->has_failed |= block->is_partial;
    survey->effort += work_effort(&work);
}

static void take_lines(void *context, const TouchedLine *lines, size_t count)
{
    Surveyor *surveyor = context;
    Outline *outline = &surveyor->survey->outline;
    size_t kept = min_u64(count, MOST_LINES - outline->line_count);
    outline->has_all_lines &= kept == count;
    outline->lines =
        alloc_reserve(outline->lines, &surveyor->line_capacity, outline->line_count + kept, sizeof *lines);
    memcpy(outline->lines + outline->line_count, lines, kept * sizeof *lines);
    outline->line_count += kept;
}

static bool has_not_failed(void *context, const UntimedProgress *progress)
{
    return !((const Surveyor *)context)->has_failed &&
           progress->longest_warp_instructions < MOST_DRY_INSTRUCTIONS;
}

static bool look_at(Surveyor *surveyor, uint64_t first, uint64_t units, bool takes_lines)
{
    uint64_t expected = surveyor->units_seen + units, blocks = surveyor->survey->unit_blocks;
    untimed_scan(surveyor->site, surveyor->reader,
                 (UntimedBlocks){.first_block = first * blocks,
                                 .count = units * blocks,
                                 .is_dry_run = surveyor->reader == surveyor->site.run->reader,
                                 .most_instructions = MOST_DRY_INSTRUCTIONS,
                                 .footprint = takes_lines ? &surveyor->footprint : NULL,
                                 .report = take_work,
                                 .keep_going = has_not_failed,
                                 .context = surveyor});
    surveyor->has_failed |= surveyor->units_seen != expected;
    return !surveyor->has_failed;
}

static double effort_of_all(const Surveyor *surveyor)
{
    return ratio(surveyor->survey->effort, (double)surveyor->units_seen) * (double)surveyor->survey->units;
}

/* In growing pieces, so that a large launch soon stops collecting lines. */
static void look_at_all(Surveyor *surveyor)
{
    Survey *survey = surveyor->survey;
    survey->outline.has_all_lines = true;
    for (uint64_t first = 0, units = 2; first < survey->units; first += units, units *= 8) {
        survey->outline.has_all_lines &= effort_of_all(surveyor) <= MOST_EFFORT_WITH_LINES;
        if (!look_at(surveyor, first, min_u64(units, survey->units - first), survey->outline.has_all_lines))
            return;
    }
}

/* The ends of the grid, and then multiples of the golden ratio: any number of those is spread evenly, and in
 * step with no period of the grid. */
static uint64_t unit_to_probe(const Survey *survey, uint64_t number)
{
    double place = number == 1 ? 1 : fmod((double)(number - (number > 1)) * 0.6180339887498949, 1);
    return min_u64((uint64_t)(place * (double)survey->units), survey->units - 1);
}

/* Returns false if it is better to look at all the units. */
static bool probe(Surveyor *surveyor, double most_effort)
{
    Survey *survey = surveyor->survey;
    double budget = most_effort / 2;
    for (uint64_t number = 0; number < 2 * survey->cell_count + LEAST_PROBES; number++) {
        uint64_t unit = unit_to_probe(survey, number);
        const Cell *cell = survey_cell(survey, unit);
        if (cell->units_seen)
            continue;
        if (!look_at(surveyor, unit, 1, surveyor->units_seen < LEAST_PROBES))
            return true;
        if (work_distance(&cell->work, &survey->cells[0].work) > LIKE_PROBES)
            budget = EFFORT_FOR_UNLIKE_PROBES * most_effort / 2;
        if (surveyor->units_seen >= LEAST_PROBES && effort_of_all(surveyor) <= most_effort)
            return false;
        if (surveyor->units_seen >= LEAST_PROBES && survey->effort >= budget)
            return true;
    }
    return survey->cell_units > 1;
}

static void forget_probes(Surveyor *surveyor)
{
    Survey *survey = surveyor->survey;
    footprint_drain(&surveyor->footprint);
    memset(survey->cells, 0, survey->cell_count * sizeof(Cell));
    survey->effort = 0;
    survey->outline.line_count = 0;
    surveyor->units_seen = 0;
}

/* Turns the cells' sums into means, and fills the gaps between them. Returns the variance that the units
 * which were not seen leave in the total cost. It comes from the steps between neighbouring probes, as a
 * trend across the grid is followed and causes no error. */
static double fill_gaps(Survey *survey)
{
    double variance = 0;
    for (size_t i = 0, previous = 0; i < survey->cell_count; i++) {
        Cell *cell = &survey->cells[i];
        if (!cell->units_seen)
            continue;
        Work sum = cell->work;
        cell->work = (Work){0};
        work_add(&cell->work, &sum, 1 / (double)cell->units_seen);
        double unseen = fmax((double)((i - previous) * survey->cell_units) - (double)cell->units_seen, 0);
        if (cell->units_seen == 1)
            variance += unseen * (unseen + 1) *
                        pow(work_cost(&cell->work) - work_cost(&survey->cells[previous].work), 2) / 2;
        for (size_t gap = previous + 1; gap < i; gap++) {
            survey->cells[gap] = survey->cells[gap - previous <= i - gap ? previous : i];
            survey->cells[gap].units_seen = 0;
        }
        previous = i;
    }
    return variance;
}

static void sum_up(Survey *survey)
{
    double variance = fill_gaps(survey), latest_end = 0;
    Work *total = &survey->outline.work;
    for (uint64_t first = 0; first < survey->units; first += survey->cell_units) {
        const Cell *cell = survey_cell(survey, first);
        double start = first < survey->wave_units ? 0 : work_cost(total);
        latest_end = fmax(latest_end,
                          start + cell->heaviest_cost * (double)min_u64(survey->wave_units, survey->units));
        work_add(total, &cell->work, (double)min_u64(survey->cell_units, survey->units - first));
    }
    survey->outline.unseen_share = ratio(2 * sqrt(variance), work_cost(total));
    total->of[WORK_OVERHANG] = fmax(latest_end - work_cost(total), 0);
}

static void thin_out(Outline *outline)
{
    size_t count =
        outline->has_all_lines ? outline->line_count : min_u64(outline->line_count, LINES_OF_A_PART);
    for (size_t i = 0; i < count && count < outline->line_count; i++)
        outline->lines[i] = outline->lines[i * outline->line_count / count];
    outline->line_count = count;
    outline->lines = alloc_resize(outline->lines, count + 1, sizeof(TouchedLine));
}

/* Dropping stores is quickest, but where memory steers the blocks they must see each other's, in a copy. */
static void look_at_whole_launch(Surveyor *surveyor)
{
    KernelReader *own = surveyor->reader;
    bool is_live = site_is_live(surveyor->site);
    KernelReader *copy = is_live && own->steps_key(own) ? NULL : untimed_open_copy(surveyor->site);
    surveyor->has_failed = !copy && !is_live;
    surveyor->reader = copy ? copy : own;
    if (!surveyor->has_failed)
        look_at_all(surveyor);
    if (copy)
        copy->close(copy);
}

bool survey_launch(Survey *survey, Site site, double most_effort)
{
    const Occupancy *occupancy = &site.run->result.occupancy;
    uint32_t unit_blocks = max_u32(site.run->launch.cluster_blocks, 1);
    uint64_t blocks = kernel_grid_blocks(site.run->kernel), units = blocks / unit_blocks;
    *survey = (Survey){.units = units,
                       .unit_blocks = unit_blocks,
                       .wave_units = wave_blocks(occupancy, site.gpu->config) / unit_blocks,
                       .cell_units = (units - 1) / MOST_CELLS + 1};
    if (!units || blocks % unit_blocks)
        return false;
    survey->cell_count = (units - 1) / survey->cell_units + 1;
    survey->cells = alloc_zeroed(survey->cell_count, sizeof(Cell));
    Surveyor surveyor = {.survey = survey,
                         .site = site,
                         .reader = site.run->reader,
                         .blocks_per_sm = (uint32_t)min_u64(occupancy->blocks_per_sm,
                                                            (blocks - 1) / site.gpu->config->gpu_sms + 1),
                         .footprint.sink = {take_lines, &surveyor}};
    if (!site_is_live(site) || isinf(most_effort) || units <= LEAST_PROBES ||
        !probe(&surveyor, most_effort)) {
        forget_probes(&surveyor);
        look_at_whole_launch(&surveyor);
    }
    footprint_drain(&surveyor.footprint);
    footprint_free(&surveyor.footprint);
    thin_out(&survey->outline);
    sum_up(survey);
    return !surveyor.has_failed && site_goes_on(site) &&
           (!site.gpu->workload->unknown.count || site.gpu->options->unknown_opcodes_as_alu);
}

void survey_free(Survey *survey)
{
    free(survey->cells);
    free(survey->outline.lines);
    *survey = (Survey){0};
}

Work survey_work(const Survey *survey, uint64_t first, uint64_t end, double *heaviest_cost)
{
    Work sum = {0};
    *heaviest_cost = 0;
    for (uint64_t next = 0; first < end; first = next) {
        const Cell *cell = survey_cell(survey, first);
        next = min_u64(end, (first / survey->cell_units + 1) * survey->cell_units);
        work_add(&sum, &cell->work, (double)(next - first));
        *heaviest_cost = fmax(*heaviest_cost, cell->heaviest_cost);
    }
    return sum;
}
