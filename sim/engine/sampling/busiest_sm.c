#include "sim/engine/sampling/busiest_sm.h"

#include <math.h>

enum { MOST_WAVES = 48, MOST_RESIDENT = 64 };

typedef struct {
    double left[MOST_RESIDENT]; /* of each resident unit's cost, oldest first */
    uint32_t count;
    double now;
    double next_end;
    uint32_t next_to_end;
} FluidSm;

typedef struct {
    const Survey *survey;
    uint64_t first_unit;
    uint32_t sms;
    uint32_t units_per_sm;
    /* Warp schedulers favour old blocks. Each goes this much slower than the one before it. */
    double youth;
} Game;

/* Of the oldest unit. A full SM does a cost of 1 in a time of 1, and one that is not hides less latency. */
static double first_speed(const Game *game, uint32_t count)
{
    double full = game->units_per_sm, latency = full / 4;
    return count / (count + latency) * (full + latency) / full * (1 - game->youth) /
           (1 - pow(game->youth, count));
}

static void plan_next_end(const Game *game, FluidSm *sm)
{
    sm->next_end = INFINITY;
    double speed = sm->count ? first_speed(game, sm->count) : 0;
    for (uint32_t i = 0; i < sm->count; i++, speed *= game->youth) {
        if (sm->now + sm->left[i] / speed < sm->next_end) {
            sm->next_end = sm->now + sm->left[i] / speed;
            sm->next_to_end = i;
        }
    }
}

static void end_next(const Game *game, FluidSm *sm)
{
    double done = (sm->next_end - sm->now) * first_speed(game, sm->count);
    for (uint32_t i = 0; i < sm->count; i++, done *= game->youth)
        sm->left[i] = fmax(sm->left[i] - done, 0);
    sm->now = sm->next_end;
    memmove(&sm->left[sm->next_to_end], &sm->left[sm->next_to_end + 1],
            (--sm->count - sm->next_to_end) * sizeof(double));
}

static double cost_of(const Survey *survey, uint64_t unit)
{
    return work_cost(&survey_cell(survey, unit)->work);
}

/* Gives each unit its SM in `places`. Returns the SM that ends last, and when. */
static uint32_t play(const Game *game, uint32_t *places, double *end)
{
    FluidSm *sms = alloc_zeroed(game->sms, sizeof *sms);
    for (uint64_t i = 0; game->first_unit + i < game->survey->units; i++) {
        uint32_t place = (uint32_t)(i % max_u32(game->sms, 1));
        if (i >= (uint64_t)game->sms * game->units_per_sm) {
            for (uint32_t other = 0; other < game->sms; other++)
                place = sms[other].next_end < sms[place].next_end ? other : place;
            end_next(game, &sms[place]);
        }
        places[i] = place;
        sms[place].left[sms[place].count++] = cost_of(game->survey, game->first_unit + i);
        plan_next_end(game, &sms[place]);
    }
    uint32_t last = 0;
    for (uint32_t place = 0; place < game->sms; place++) {
        for (; sms[place].count; plan_next_end(game, &sms[place]))
            end_next(game, &sms[place]);
        last = sms[place].now > sms[last].now ? place : last;
    }
    *end = sms[last].now;
    free(sms);
    return last;
}

BusiestSm busiest_sm(const Survey *survey, uint32_t sms, uint32_t units_per_sm)
{
    /* The last is the one that is used. */
    static const double youths[] = {0.95, 0.6, 0.8};
    uint64_t wave = (uint64_t)sms * units_per_sm, waves = survey->units / wave;
    Game game = {survey, (waves - min_u64(waves, MOST_WAVES)) * wave, sms,
                 min_u32(units_per_sm, MOST_RESIDENT), 0};
    uint64_t played = survey->units - game.first_unit;
    uint32_t *places = alloc_uninitialised(played, sizeof *places), last = 0;
    double earliest = INFINITY, latest = 0, unused = 0;
    for (size_t i = 0; i < COUNT_OF(youths); i++) {
        double end = 0;
        game.youth = youths[i];
        last = play(&game, places, &end);
        earliest = fmin(earliest, end);
        latest = fmax(latest, end);
    }
    Work before = survey_work(survey, 0, game.first_unit, &unused);
    BusiestSm busiest = {.units = alloc_uninitialised(played, sizeof(uint64_t)),
                         .cost = work_cost(&before) / sms};
    for (uint64_t i = 0; i < played; i++) {
        if (places[i] != last)
            continue;
        busiest.units[busiest.count++] = game.first_unit + i;
        busiest.cost += cost_of(survey, game.first_unit + i);
    }
    busiest.doubt = ratio(latest - earliest, busiest.cost) / 2;
    /* Blocks that share an SM end in no fixed order, so it may get one more than it does here. */
    if (units_per_sm > 1 && survey->units > wave)
        busiest.doubt = hypot(busiest.doubt, 0.7 * ratio(cost_of(survey, survey->units - 1), busiest.cost));
    free(places);
    return busiest;
}
