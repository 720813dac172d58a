#include "sim/studies/sweep/store.h"

#include "base/json_stream.h"
#include "base/json_text.h"

#include <errno.h>
#include <inttypes.h>
#include <lzma.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_bytes(Digest *digest, const void *data, size_t size)
{
    *digest = (Digest){lzma_crc64(data, size, digest->wide), lzma_crc32(data, size, digest->narrow)};
}

void digest_add_text(Digest *digest, const char *text)
{
    add_bytes(digest, text, strlen(text) + 1);
}

static void add_and_free(Digest *digest, char *text)
{
    digest_add_text(digest, text);
    free(text);
}

/* Data that is followed by its own CRC, as in a native trace, can change without changing the CRC of the
 * whole. So a multiplicative hash of each part goes in too. */
static void add_part(Digest *digest, const uint64_t *words, size_t size)
{
    uint64_t mixed = size;
    for (size_t i = 0; i < size / sizeof *words; i++) {
        mixed = (mixed ^ words[i]) * 0x9e3779b97f4a7c15ULL;
        mixed ^= mixed >> 29;
    }
    add_bytes(digest, words, size);
    add_bytes(digest, &mixed, sizeof mixed);
}

bool digest_add_file(Digest *digest, const char *path, SmsimError *error)
{
    uint64_t part[1 << 13];
    FILE *file = fopen(path, "rb");
    while (file && !feof(file) && !ferror(file)) {
        size_t size = fread(part, 1, sizeof part, file);
        add_part(digest, part, size);
    }
    bool whole = (file && !ferror(file)) || bad_input(error, place_of(path), "Check its permissions.",
                                                      "cannot read it: %s", strerror(errno));
    if (file)
        fclose(file);
    return whole;
}

static void add_launches(Digest *digest, const SmsimOptions *options)
{
    add_and_free(digest, text_format("%u %u %s", options->first, options->stop_after,
                                     options->launches ? options->launches : ""));
}

static void add_plugin(Digest *digest, const Plugin *plugin)
{
    add_and_free(digest, text_format("%s %s %" PRIx64 " %d", plugin->name, plugin->file, plugin->checksum,
                                     plugin->is_enabled));
    add_bytes(digest, plugin->values, plugin->parameter_count * sizeof *plugin->values);
}

void digest_add_conditions(Digest *digest, const Config *config, const SmsimOptions *options)
{
    for (const ConfigKey *key = config_keys; key < config_keys + CONFIG_KEY_COUNT; key++) {
        add_and_free(digest, config_key_format(key, &config->values));
        add_and_free(digest, config_key_format(key, &config->compiled_for));
    }
    add_and_free(digest,
                 text_format("%d %d %d %d %" PRIu64 " %u %u %u %s", options->cold_cache, options->serial,
                             options->unknown_opcodes_as_alu, options->per_instruction, options->max_cycles,
                             options->listing_warps, options->listing_blocks, options->listing_repeat,
                             options->kernel_regex ? options->kernel_regex : ""));
    add_launches(digest, options);
    add_and_free(digest,
                 text_format("%d %d %" PRIu64, options->sample, options->timing_only, options->seeds));
    for (uint32_t i = 0; i < config->values.plugins.count; i++)
        add_plugin(digest, &config->values.plugins.plugins[i]);
}

bool store_open(const char *folder, SmsimError *error)
{
    bool exists = mkdir(folder, 0777) == 0 || errno == EEXIST;
    if (exists && !path_is_folder(folder))
        errno = ENOTDIR;
    else if (exists && access(folder, W_OK | X_OK) == 0)
        return true;
    return bad_input(error, place_of(folder), "Name a folder that you can write to with --results.",
                     "cannot keep results here: %s", strerror(errno));
}

char *store_path(const char *folder, Digest digest)
{
    return text_format("%s/%016" PRIx64 "%08" PRIx32 ".json", folder, digest.wide, digest.narrow);
}

/* Each launch is cut down as it is read, as a result can have very many. */
typedef struct {
    json_t *(*summarise)(const json_t *kernel);
    json_t *kernels;
} Reading;

static bool take_kernel(void *context, const JsonItem *item, SmsimError *error)
{
    (void)error;
    const Reading *reading = context;
    if (reading->summarise)
        json_array_append_new(reading->kernels, reading->summarise(item->value));
    return true;
}

json_t *store_read(const char *folder, Digest digest, json_t *(*summarise)(const json_t *kernel))
{
    char *path = store_path(folder, digest);
    Reading reading = {summarise, json_array()};
    SmsimError ignored;
    json_t *result =
        path_exists(path) ? json_stream_read(path, "kernels", take_kernel, &reading, "", &ignored) : NULL;
    free(path);
    json_object_set_new(result, "kernels", reading.kernels);
    if (json_is_string(json_object_get(result, "status")))
        return result;
    json_decref(result);
    return NULL;
}

bool store_write(const char *folder, Digest digest, const SmsimResult *result, ResultWriter write,
                 SmsimError *error)
{
    char *path = store_path(folder, digest);
    DraftFile draft;
    bool written =
        draft_open(&draft, path, error) && write(result, &draft, error) && draft_commit(&draft, error);
    draft_discard(&draft);
    free(path);
    return written;
}

bool store_write_failure(const char *folder, Digest digest, const char *failure, SmsimError *error)
{
    char *path = store_path(folder, digest),
         *json = json_finish(json_pack("{ss ss}", "status", STATUS_FAILED, "error", failure));
    bool written = file_write_whole(path, json, strlen(json), error);
    free(json);
    free(path);
    return written;
}
