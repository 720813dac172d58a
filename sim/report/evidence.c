#include "sim/report/evidence.h"

#include "base/alloc.h"

#include <string.h>

#define BROAD "HeCBench", true
#define SMALL "small", false

/* A test holds these figures to those of docs/validation.md. */
const Evidence evidence[] = {
    {"h100", 90, 90, 11.3, 50, BROAD},
    {"a100", 80, 80, 13.3, 49, BROAD},
    {"rtx3080", 86, 86, 9.1, 50, BROAD},
    {"a10", 86, 86, 7.9, 49, BROAD},
    {"orin-nano-super", 87, 87, 5.3, 9, SMALL},
    {"v100-pcie", 70, 72, 6.0, 13, SMALL},
    {"p100-pcie", 60, 62, 12.2, 2, SMALL},
    {"gtx980", 50, 53, 13.4, 5, SMALL},
    {"k40", 30, 37, 16.5, 5, SMALL},
};
const size_t evidence_count = COUNT_OF(evidence);

bool evidence_is_own(const Evidence *found, const Config *config)
{
    return strcmp(found->gpu, config->base) == 0;
}

const Evidence *evidence_for(const Config *config)
{
    uint32_t version = config_sm_version(&config->values);
    const Evidence *nearest = NULL;
    for (const Evidence *row = evidence; row < evidence + evidence_count; row++) {
        bool is_related = version >= row->first_sm_version && version <= row->last_sm_version;
        if (is_related && (!nearest || evidence_is_own(row, config)))
            nearest = row;
    }
    return nearest;
}
