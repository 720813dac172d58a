/* Runs several inputs on one GPU at once, and each of them alone. */
#ifndef SMSIM_SHARE_SHARE_H
#define SMSIM_SHARE_SHARE_H

#include "sim/model/stats/result.h"
#include "traces/tenants.h"

typedef struct {
    const char *input;
    uint32_t first_sm;
    uint32_t sms;
    Cycle alone_cycles; /* on the whole GPU */
    Cycle shared_cycles;
    double alone_us; /* under a power limit, the two runs may differ in their clocks */
    double shared_us;
    double alone_joules;
} Sharer;

typedef struct {
    Sharer sharers[MOST_TENANTS];
    size_t count;
    SmsimResult *together;
} Sharing;

/* Free sharing->together whatever this returns. */
bool share(Sharing *sharing, const SmsimShare *request, const SmsimOptions *options, SmsimError *error);

static inline double sharer_slowdown(const Sharer *sharer)
{
    return ratio(sharer->shared_us, sharer->alone_us);
}

#endif
