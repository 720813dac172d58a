/* One warp's issues and waits, and which issue each wait is for. */
#ifndef SMSIM_DETAIL_WARP_RECORD_H
#define SMSIM_DETAIL_WARP_RECORD_H

#include "sim/studies/detail/detail.h"

/* Takes an ISSUE, RESULT or STATE event. Its `cycle` and `end_cycle` must count from the launch's origin. */
void warp_record_add(WarpRecord *warp, LaunchDetail *launch, const Event *event, const GpuConfig *config);
/* `rows` maps each instruction's address to its row. */
void warp_record_number_rows(WarpRecord *warp, const Map *rows);
void warp_record_free(WarpRecord *warp);

#endif
