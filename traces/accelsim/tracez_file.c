#include "traces/accelsim/tracez_file.h"

#include "base/bytes.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { MAX_HEADER_MIB = 1, MAX_DICTIONARY_MIB = 1, MAX_CHUNK_MIB = 128 };
enum { LINES, CHUNKS, OFFSET_LOW, OFFSET_HIGH, WARP_NUMBERS };
#define REMEDY "The file was cut short or damaged; copy it again, or post-process the raw trace again."

struct TracezFile {
    const char *path;
    SmsimError *error;
    FILE *stream; /* stays in the index; the warps' records are read by offset */
    ZSTD_DCtx *decoder;
    Bytes frame;
    uint64_t record_offset; /* of what the next chunk or warp starts with */
    uint64_t index_offset;
    uint64_t index_bytes_left;
    uint32_t blocks_left;
};

static bool damaged(const TracezFile *file, const char *what)
{
    return bad_input(file->error, place_of(file->path), REMEDY, "this is not a whole .tracez file: %s", what);
}

static bool too_large(const TracezFile *file, const char *what, int most_mib)
{
    return bad_input(file->error, place_of(file->path),
                     "Post-process the raw trace again, with the default settings or with --text.",
                     "%s is larger than %d MiB", what, most_mib);
}

static bool read_at(const TracezFile *file, uint64_t offset, void *data, size_t size)
{
    ssize_t count = pread(fileno(file->stream), data, size, (off_t)offset);
    if (count < 0)
        return bad_input(file->error, place_of(file->path), "Check the file and its disk.", "cannot read: %s",
                         strerror(errno));
    return (size_t)count == size || damaged(file, "it ends too soon");
}

static bool read_record(TracezFile *file, void *data, size_t size)
{
    if (size > file->index_offset - file->record_offset)
        return damaged(file, "the data runs into the index");
    file->record_offset += size;
    return read_at(file, file->record_offset - size, data, size);
}

static bool read_record_number(TracezFile *file, uint32_t *number)
{
    if (!read_record(file, number, sizeof *number))
        return false;
    *number = le32toh(*number);
    return true;
}

/* Reads into file->frame. */
static bool read_record_bytes(TracezFile *file, uint32_t size, const char *what, int most_mib)
{
    if (size > file->index_offset - file->record_offset)
        return damaged(file, "the data runs into the index");
    if (size > (uint32_t)most_mib << 20)
        return too_large(file, what, most_mib);
    return read_record(file, bytes_room(&file->frame, size), size);
}

static bool read_index(TracezFile *file, uint32_t *numbers, size_t count)
{
    if (count * sizeof *numbers > file->index_bytes_left ||
        fread(numbers, sizeof *numbers, count, file->stream) != count)
        return damaged(file, "the index ends too soon");
    file->index_bytes_left -= count * sizeof *numbers;
    for (size_t i = 0; i < count; i++)
        numbers[i] = le32toh(numbers[i]);
    return true;
}

static bool read_header(TracezFile *file, LineReader *lines)
{
    Bytes text = {0};
    int byte = 0;
    while (text.size <= MAX_HEADER_MIB << 20 && (byte = getc(file->stream)) > 0)
        bytes_add(&text, &(uint8_t){(uint8_t)byte}, 1);
    char *room = line_reader_take_text(lines, text.size);
    if (text.size)
        memcpy(room, text.data, text.size);
    free(text.data);
    file->record_offset = text.size + 1;
    if (byte > 0)
        return too_large(file, "the header", MAX_HEADER_MIB);
    return byte == 0 ||
           bad_input(file->error, place_of(file->path),
                     "If it is a text trace, give it the suffix .traceg; otherwise copy it again.",
                     "this is not a whole .tracez file: nothing follows its text");
}

static bool start_index(TracezFile *file, uint64_t end)
{
    file->index_bytes_left = end - file->index_offset;
    return (fseeko(file->stream, (off_t)file->index_offset, SEEK_SET) == 0 ||
            damaged(file, "it ends too soon")) &&
           read_index(file, &file->blocks_left, 1);
}

/* The format has no checksum, but an index that fills its place exactly shows that the file is all there. */
static bool check_index(TracezFile *file, uint64_t end)
{
    bool ok = start_index(file, end);
    for (BlockEntry block; ok && tracez_has_block(file);) {
        ok = tracez_next_block(file, &block);
        for (uint32_t warp = 0, entry[WARP_NUMBERS], lines; ok && warp < block.warps; warp++) {
            ok = read_index(file, entry, WARP_NUMBERS);
            while (ok && entry[CHUNKS]--)
                ok = read_index(file, &lines, 1);
        }
    }
    return ok && (file->index_bytes_left == 0 || damaged(file, "the index goes on after its last block"));
}

static bool find_index(TracezFile *file)
{
    struct stat status;
    uint64_t offset = 0;
    if (fstat(fileno(file->stream), &status) != 0 ||
        (uint64_t)status.st_size < file->record_offset + sizeof offset)
        return damaged(file, "it ends too soon");
    uint64_t end = (uint64_t)status.st_size - sizeof offset;
    if (!read_at(file, end, &offset, sizeof offset))
        return false;
    file->index_offset = le64toh(offset);
    if (file->index_offset < file->record_offset || file->index_offset > end)
        return damaged(file, "its last bytes do not point to an index");
    return check_index(file, end) && start_index(file, end);
}

static bool read_dictionary(TracezFile *file)
{
    uint32_t size = 0, lines_a_chunk = 0;
    if (!read_record_number(file, &size) || !read_record_number(file, &lines_a_chunk) ||
        !read_record_bytes(file, size, "the dictionary", MAX_DICTIONARY_MIB))
        return false;
    file->decoder = ZSTD_createDCtx();
    return (file->decoder &&
            !ZSTD_isError(ZSTD_DCtx_loadDictionary(file->decoder, file->frame.data, size))) ||
           damaged(file, "its dictionary cannot be loaded");
}

TracezFile *tracez_open(const char *path, LineReader *lines, SmsimError *error)
{
    *lines = (LineReader){.place = place_of(path), .error = error};
    TracezFile *file = alloc_zeroed(1, sizeof *file);
    *file = (TracezFile){.path = path, .error = error, .stream = fopen(path, "re")};
    if (!file->stream)
        error_set(error, SMSIM_BAD_INPUT, place_of(path), "Check the path and its permissions.",
                  "cannot open: %s", strerror(errno));
    else if (read_header(file, lines) && find_index(file) && read_dictionary(file))
        return file;
    tracez_close(file);
    return NULL;
}

void tracez_close(TracezFile *file)
{
    if (!file)
        return;
    if (file->stream)
        fclose(file->stream);
    ZSTD_freeDCtx(file->decoder);
    free(file->frame.data);
    free(file);
}

bool tracez_has_block(const TracezFile *file)
{
    return file->blocks_left > 0;
}

bool tracez_next_block(TracezFile *file, BlockEntry *entry)
{
    file->blocks_left--;
    return read_index(file, entry->id, 3) && read_index(file, entry->cluster, 3) &&
           read_index(file, entry->id_in_cluster, 3) && read_index(file, &entry->rank, 1) &&
           read_index(file, &entry->warps, 1);
}

bool tracez_next_warp(TracezFile *file, uint32_t *chunks)
{
    uint32_t entry[WARP_NUMBERS], lines = 0;
    if (!read_index(file, entry, WARP_NUMBERS))
        return false;
    /* Records that overlapped would let a small file stand for any amount of work. */
    uint64_t offset = (uint64_t)entry[OFFSET_HIGH] << 32 | entry[OFFSET_LOW];
    if (offset < file->record_offset || offset > file->index_offset)
        return damaged(file, "the index has a warp at a wrong place");
    file->record_offset = offset;
    if (!read_record_number(file, &lines) || !read_record_number(file, chunks))
        return false;
    return (lines == entry[LINES] && *chunks == entry[CHUNKS]) ||
           damaged(file, "the index and a warp's own record disagree");
}

bool tracez_next_chunk(TracezFile *file, LineReader *lines, uint32_t *promised_lines)
{
    uint32_t size = 0;
    if (!read_index(file, promised_lines, 1))
        return false;
    if (!lines)
        return true;
    if (!read_record_number(file, &size) || !read_record_bytes(file, size, "a chunk", MAX_CHUNK_MIB))
        return false;
    unsigned long long length = ZSTD_getFrameContentSize(file->frame.data, size);
    if (length == ZSTD_CONTENTSIZE_ERROR || length == ZSTD_CONTENTSIZE_UNKNOWN)
        return damaged(file, "a chunk is no zstd frame with a size");
    if (length > MAX_CHUNK_MIB << 20)
        return too_large(file, "a chunk", MAX_CHUNK_MIB);
    char *text = line_reader_take_text(lines, length);
    return ZSTD_decompressDCtx(file->decoder, text, length, file->frame.data, size) == length ||
           damaged(file, "a chunk cannot be unpacked");
}
