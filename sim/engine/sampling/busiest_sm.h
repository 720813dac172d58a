/* Which units the SM that ends last would get, by playing the block scheduler with their surveyed costs. With
 * clusters, an "SM" here is as many SMs as a cluster has blocks. */
#ifndef SMSIM_SAMPLING_BUSIEST_SM_H
#define SMSIM_SAMPLING_BUSIEST_SM_H

#include "sim/engine/sampling/survey.h"

typedef struct {
    uint64_t
        *units; /* in order; the caller frees them. Of a very long grid, only the last few dozen waves' */
    size_t count;
    double cost;  /* of all that it gets */
    double doubt; /* the share by which its end depends on how an SM divides its time among its blocks */
} BusiestSm;

BusiestSm busiest_sm(const Survey *survey, uint32_t sms, uint32_t units_per_sm);

#endif
