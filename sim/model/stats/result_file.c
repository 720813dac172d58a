#include "sim/model/stats/result_file.h"

#include "base/checksum.h"
#include "base/input_limits.h"
#include "base/json_stream.h"

#include <zstd.h>

enum { SCHEMA = 1, MOST_BYTES_IN_MEMORY = 8 << 20, QUICKEST_PACKING = 1 };
#define REMEDY "Give two files that `smsim run --json FILE` wrote."

static bool store_launch(void *context, const JsonItem *item, SmsimError *error)
{
    ResultFile *file = context;
    Bytes *latest = &file->latest;
    if (latest->size > MOST_BYTES_IN_MEMORY) {
        if (!scratch_write(&file->scratch, file->scratch_bytes, latest->data, latest->size, error))
            return false;
        file->scratch_bytes += latest->size;
        latest->size = 0;
    }
    size_t room = ZSTD_compressBound(item->length);
    size_t packed = ZSTD_compress(bytes_room(latest, room), room, item->text, item->length, QUICKEST_PACKING);
    if (ZSTD_isError(packed))
        abort(); /* only for lack of memory */
    file->launches = alloc_reserve(file->launches, &file->capacity, file->count + 1, sizeof(StoredLaunch));
    file->launches[file->count++] = (StoredLaunch){.name_checksum = checksum_of(text_at(item->value, "name")),
                                                   .cycles = number_at(item->value, "cycles"),
                                                   .offset = file->scratch_bytes + latest->size,
                                                   .packed_bytes = (uint32_t)packed,
                                                   .text_bytes = (uint32_t)item->length};
    latest->size += packed;
    return input_limit_check(MOST_COMMANDS, file->count, item->place, error);
}

bool result_file_open(ResultFile *file, const char *path, SmsimError *error)
{
    *file = (ResultFile){0};
    const json_t *run = file->run = json_stream_read(path, "kernels", store_launch, file, REMEDY, error);
    if (!run)
        return false;
    if (number_at(run, "schema") > SCHEMA)
        return bad_input(error, place_of(path), "Use the smsim that wrote it.",
                         "its schema is newer than this smsim's");
    return (number_at(run, "schema") == SCHEMA &&
            json_is_number(json_object_get(json_object_get(run, "total"), "cycles"))) ||
           bad_input(error, place_of(path), REMEDY, "this is not the result of a run");
}

static json_t *unpack(const StoredLaunch *launch, const void *packed, SmsimError *error)
{
    char *text = alloc_uninitialised(launch->text_bytes, 1);
    bool is_whole =
        ZSTD_decompress(text, launch->text_bytes, packed, launch->packed_bytes) == launch->text_bytes;
    json_t *value = is_whole ? json_loadb(text, launch->text_bytes, JSON_DECODE_ANY, NULL) : NULL;
    if (!value)
        error_set(error, SMSIM_FAILED, place_of("TMPDIR"), "Set TMPDIR to another folder.",
                  "a temporary file did not give back what was written to it");
    free(text);
    return value;
}

json_t *result_file_launch(const ResultFile *file, size_t index, SmsimError *error)
{
    const StoredLaunch *launch = &file->launches[index];
    if (launch->offset >= file->scratch_bytes)
        return unpack(launch, file->latest.data + (launch->offset - file->scratch_bytes), error);
    void *packed = alloc_uninitialised(launch->packed_bytes, 1);
    json_t *value = scratch_read(&file->scratch, launch->offset, packed, launch->packed_bytes, error)
                        ? unpack(launch, packed, error)
                        : NULL;
    free(packed);
    return value;
}

void result_file_close(ResultFile *file)
{
    json_decref(file->run);
    free(file->launches);
    free(file->latest.data);
    scratch_close(&file->scratch);
}
