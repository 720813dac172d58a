/* How far smsim has been from hardware, for the summary and the JSON. docs/validation.md has the method. */
#ifndef SMSIM_REPORT_EVIDENCE_H
#define SMSIM_REPORT_EVIDENCE_H

#include "sim/model/config/config.h"

typedef struct {
    const char *gpu;
    uint32_t first_sm_version; /* of the GPUs that it stands for */
    uint32_t last_sm_version;
    double mean_error_percent; /* in cycles, on a test set */
    uint32_t programs;
    const char *suite;
    bool is_broad; /* enough to stand for other programs */
} Evidence;

extern const Evidence evidence[];
extern const size_t evidence_count;

/* That of the GPU itself, or else of the first with the same kind of SM. NULL if there is none. */
const Evidence *evidence_for(const Config *config);
/* Whether it was taken on this product, or on the one that this file inherits from. */
bool evidence_is_own(const Evidence *found, const Config *config);

typedef struct {
    uint32_t sm_version; /* of the one chip that has it */
    bool is_validated;   /* on whole kernels that were not fitted */
    const char *sentence;
} PowerEvidence;

const PowerEvidence *power_evidence_for(const Config *config);

#endif
