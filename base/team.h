/* Threads that share many short rounds of work. A helper that is late for a round just misses it, so a busy
 * host slows the team down no further than to the caller's own speed. */
#ifndef SMSIM_BASE_TEAM_H
#define SMSIM_BASE_TEAM_H

#include <stdint.h>

typedef struct Team Team;

/* Takes tasks until none is left. The caller is member 0, and must be able to do them all. */
typedef void (*TeamWork)(void *context, uint32_t member);

Team *team_start(uint32_t members, TeamWork work, void *context);
/* Returns when every member that joined the round has left it. */
void team_run_round(Team *team);
void team_stop(Team *team);

/* For a thread that waits for another, and has looked `spins` times. The longer it waits, the more it gives
 * way. */
void team_relax(uint32_t spins);

#endif
