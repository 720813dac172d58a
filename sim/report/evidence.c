#include "sim/report/evidence.h"

#include "base/alloc.h"

#include <string.h>

#define BROAD "HeCBench", true
#define SMALL "small", false

/* A test holds these figures to those of docs/validation.md. */
const Evidence evidence[] = {
    {"rtx5090", 120, 121, 4.6, 4, "Triton and CUDA", false},
    {"b200", 100, 110, 24.0, 1, "GEMM", false},
    {"h100", 90, 90, 8.1, 71, BROAD},
    {"a100", 80, 80, 8.9, 69, BROAD},
    {"rtx3080", 86, 86, 7.6, 71, BROAD},
    {"a10", 86, 86, 5.9, 71, BROAD},
    {"rtx4060", 89, 89, 8.0, 3, "GEMM and attention", false},
    {"t4", 75, 75, 11.4, 2, "PyTorch", false},
    {"orin-nano-super", 87, 87, 4.4, 9, SMALL},
    {"v100-pcie", 70, 72, 7.0, 5, SMALL},
    {"p100-pcie", 60, 62, 14.7, 2, "PyTorch", false},
    {"gtx980", 50, 53, 16.0, 4, SMALL},
    {"k40", 30, 37, 18.9, 4, SMALL},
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

const PowerEvidence *power_evidence_for(const Config *config)
{
    static const PowerEvidence rows[] = {
        {70, true, "power was 13.1% from a Quadro GV100's on average, over 12 kernels"},
        {80, false, "power is not validated, but for one FP32 loop at ten clocks"},
        {0, false, "power is not validated: its values are scaled from other chips"},
    };
    const PowerEvidence *row = rows;
    while (row->sm_version && row->sm_version != config_sm_version(&config->values))
        row++;
    return row;
}
