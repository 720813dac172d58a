/* base/team.h for the playground, whose worker is one thread. */
#include "base/alloc.h"
#include "base/team.h"

struct Team {
    TeamWork work;
    void *context;
};

Team *team_start(uint32_t members, TeamWork work, void *context)
{
    (void)members;
    Team *team = alloc_uninitialised(1, sizeof *team);
    *team = (Team){work, context};
    return team;
}

void team_run_round(Team *team)
{
    team->work(team->context, 0);
}

void team_stop(Team *team)
{
    free(team);
}

void team_relax(uint32_t spins)
{
    (void)spins;
}
