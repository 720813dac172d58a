/* The ways in which profilers lay their figures out. */
#ifndef SMSIM_VALIDATE_PROFILE_LAYOUTS_H
#define SMSIM_VALIDATE_PROFILE_LAYOUTS_H

#include "sim/studies/validate/profile_builder.h"

/* CSV, between lines of other output. */
typedef struct ProfileTable ProfileTable;
ProfileTable *profile_table_new(ProfileBuilder *builder);
void profile_table_read_line(ProfileTable *table, LineReader *lines);
void profile_table_free(ProfileTable *table);

/* What `ncu` prints without --csv. *launch is the one whose page this is, or NO_PROFILED_LAUNCH. Returns
 * false until a page has begun. */
bool profile_page_read_line(ProfileBuilder *builder, char *line, size_t *launch);

#endif
