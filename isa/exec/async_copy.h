#ifndef SMSIM_EXEC_ASYNC_COPY_H
#define SMSIM_EXEC_ASYNC_COPY_H

#include "isa/exec/program.h"

/* For a decoded program. Any instruction whose control bits wait for the counter of a group of copies is a
 * wait for those copies. */
void async_copy_add_waits(ExecProgram *program);
/* Does the waits that the control bits of that instruction ask for. Doing them twice does no harm. */
void async_copy_wait_before(ExecWarp *warp, uint32_t index);

#endif
