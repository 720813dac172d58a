/* Chooses the launches to time. --kernel, --launch, --first and --stop-after apply in that order, each to the
 * launches that the earlier options kept. */
#ifndef SMSIM_TRACES_SELECTION_H
#define SMSIM_TRACES_SELECTION_H

#include "base/map.h"
#include "base/range.h"
#include "traces/stream.h"

#include <regex.h>

typedef struct {
    const char *pattern; /* NULL if every kernel matches */
    regex_t *regex;
    Map verdicts; /* cached results of the regex, by a name's checksum */
    WholeRange *listed;
    size_t listed_count; /* 0 if every launch is listed */
    uint64_t last_listed;
    uint32_t first;
    Map taken; /* launches of each kernel, by its name's checksum */
    bool repeats_left_out;
    uint64_t stop_after;
    uint64_t offered;
    uint64_t matching;
    uint64_t chosen;
    uint64_t finished;
} Selection;

/* Free the selection whatever this returns. */
bool selection_init(Selection *selection, const SmsimOptions *options, SmsimError *error);
void selection_free(Selection *selection);

/* Call this once for each launch, in order. */
bool selection_choose(Selection *selection, const Kernel *kernel);
/* Whether a launch that is still to come could be chosen. */
bool selection_may_choose_more(const Selection *selection);
/* Whether --first has taken all that it will of this kernel. */
bool selection_has_enough_of(const Selection *selection, const Kernel *kernel);
/* Fails, with the option to blame, if there were launches and none was chosen. */
bool selection_check_any(const Selection *selection, SmsimError *error);

/* A running program calls this as each chosen launch finishes. */
static inline void selection_note_finished(Selection *selection)
{
    selection->finished++;
}

/* Whether --stop-after now ends the program. */
static inline bool selection_is_done(const Selection *selection)
{
    return selection->stop_after && selection->finished >= selection->stop_after;
}

#endif
