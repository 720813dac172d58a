/* Gathers a profile's launches and figures, whatever its layout. */
#ifndef SMSIM_VALIDATE_PROFILE_BUILDER_H
#define SMSIM_VALIDATE_PROFILE_BUILDER_H

#include "base/line_reader.h"
#include "base/map.h"
#include "sim/studies/validate/profile_names.h"

#define NO_PROFILED_LAUNCH SIZE_MAX

typedef struct Figure Figure;

/* Zero-initialise all but `profile`. */
typedef struct {
    Profile *profile;
    uint64_t line;
    bool has_layout;           /* a header or a page was found */
    Map launches_by_key;       /* plus one */
    Map sm_versions_by_device; /* plus one */
    Figure *figures;
    size_t figure_count;
    size_t figure_capacity;
    uint64_t kept_bytes;
} ProfileBuilder;

/* The launch that has this key, which is added if it is new. One with a key of 0 is always new. */
size_t profile_builder_launch(ProfileBuilder *builder, uint64_t key, const char *name, bool is_mean,
                              uint64_t order);
void profile_builder_rename(ProfileBuilder *builder, size_t launch, const char *name);
void profile_builder_add(ProfileBuilder *builder, size_t launch, FigureName name, const char *unit,
                         const char *text);
bool profile_builder_check_size(const ProfileBuilder *builder, LineReader *lines);
/* Reads the numbers, now that the whole file has shown how it writes them. */
bool profile_builder_finish(ProfileBuilder *builder, const char *path, SmsimError *error);
void profile_builder_free(ProfileBuilder *builder);

#endif
