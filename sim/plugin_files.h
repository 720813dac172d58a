/* Loads plug-ins from .c and .so files. */
#ifndef SMSIM_PLUGIN_FILES_H
#define SMSIM_PLUGIN_FILES_H

#include "base/bytes.h"
#include "sim/model/config/plugins.h"

/* Zero-initialise it. */
typedef struct {
    PluginSet set; /* first, as the library hands it out for the whole */
    /* If set, the folder of an earlier plugin_files_keep, whose copies are loaded in place of the files. */
    const char *kept;
    Bytes *libraries; /* one for each file, in order */
    size_t count;
} PluginFiles;

/* Each takes the place of a plug-in of the same name from an earlier call. Within one call, that is an error.
 */
bool plugin_files_add(PluginFiles *files, const char *const *paths, size_t count, SmsimError *error);
/* Saves the code as it was loaded, for machines that have no compiler or that start after it was edited. */
bool plugin_files_keep(const PluginFiles *files, const char *folder, SmsimError *error);
/* The code stays loaded, as results point to its texts. */
void plugin_files_free(PluginFiles *files);

#endif
