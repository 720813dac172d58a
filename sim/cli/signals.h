/* A signal that would end smsim asks it to stop instead, so that what has finished is kept. */
#ifndef SMSIM_CLI_SIGNALS_H
#define SMSIM_CLI_SIGNALS_H

#include <stdbool.h>

/* At the start. A write past `ulimit -f` then fails as any other does. */
void signals_init(void);
/* From now on, until smsim exits. A signal that was ignored, as under nohup, stays ignored. A second
 * Ctrl-C, a while after the first, kills smsim at once. */
void signals_catch(void);
bool signals_ask_to_stop(void);
/* After such a signal, kills every process that smsim or its program has left behind. */
void signals_end_descendants(void);

#endif
