/* A folder of results, each named by a hash of all that it depends on. Files appear whole or not at all, so
 * any number of sweeps can share the folder, and be killed at any time. */
#ifndef SMSIM_SWEEP_STORE_H
#define SMSIM_SWEEP_STORE_H

#include "base/files.h"
#include "sim/model/config/config.h"

#include <jansson.h>

typedef struct {
    uint64_t wide;
    uint32_t narrow;
} Digest;

bool digest_add_file(Digest *digest, const char *path, SmsimError *error);
void digest_add_text(Digest *digest, const char *text);
void digest_add_conditions(Digest *digest, const Config *config, const SmsimOptions *options);

bool store_open(const char *folder, SmsimError *error);
/* The caller frees the path. */
char *store_path(const char *folder, Digest digest);
/* Returns NULL if there is no such result, or it is damaged. Its `kernels` has what `summarise` makes of
 * each, or nothing if that is NULL. */
json_t *store_read(const char *folder, Digest digest, json_t *(*summarise)(const json_t *kernel));

typedef bool (*ResultWriter)(const SmsimResult *result, DraftFile *file, SmsimError *error);
bool store_write(const char *folder, Digest digest, const SmsimResult *result, ResultWriter write,
                 SmsimError *error);

/* A point that failed is stored with this status, and tried again by the next sweep. */
#define STATUS_FAILED "failed"
bool store_write_failure(const char *folder, Digest digest, const char *failure, SmsimError *error);

#endif
