#include "base/findings.h"

#include <stdlib.h>

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        Finding *finding = &findings->all[i];
        for (size_t side = 0; side < finding->side_count; side++) {
            free(finding->sides[side].file);
            free(finding->sides[side].instruction);
        }
        free(finding->kernel);
        free(finding->location);
    }
    free(findings->all);
    *findings = (Findings){0};
}
