/* The source lines around those that a launch's instructions come from. */
#ifndef SMSIM_DETAIL_SOURCE_TEXT_H
#define SMSIM_DETAIL_SOURCE_TEXT_H

#include "sim/studies/detail/detail.h"
#include "sim/studies/detail/source_files.h"

/* For each of launch->source_paths: {"name", "lines": {NUMBER: TEXT}}, with no lines where it is not found.
 */
json_t *source_text(const LaunchDetail *launch, const SourcePlaces *places);

#endif
