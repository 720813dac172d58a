/* Starting nvdisasm costs as much as disassembling some 300 KiB of code. So a function is disassembled in a
 * batch with its neighbours, up to about that size, and a small cubin all at once. Only the functions that
 * are asked for are parsed. */
#include "base/checksum.h"
#include "base/files.h"
#include "base/text.h"
#include "isa/cubin/cache.h"
#include "isa/cubin/cubin.h"
#include "isa/cubin/toolkit.h"

#include <zstd.h>

enum { BATCH_CODE_BYTES = 384 * 1024, FASTEST_COMPRESSION = 1 };

#define SECTION_HEADING "\n//--------------------- "

typedef struct {
    uint32_t batch; /* a batch is known by its first section's index */
    bool is_listed;
    Bytes packed_text;
    SassListing listing; /* of this section alone */
} SectionCode;

typedef struct Disassembly {
    CacheKey key;
    uint32_t tools;
    bool is_one_batch;
    SectionCode *sections;
} Disassembly;

/* Half of nvdisasm's output is padding. */
static void squeeze_blanks(Bytes *text)
{
    size_t kept = 0;
    for (size_t i = 0, quotes = 0; i < text->size; i++) {
        quotes = text->data[i] == '\n' ? 0 : quotes + (text->data[i] == '"');
        if (text->data[i] != ' ' || quotes % 2 || (kept && text->data[kept - 1] != ' '))
            text->data[kept++] = text->data[i];
    }
    text->size = kept;
}

/* `symbols` lists the numbers of the functions that are wanted; NULL stands for all. */
static bool run_nvdisasm(const Cubin *cubin, const char *symbols, const char *name, Bytes *text,
                         SmsimError *error)
{
    char *folder = temporary_folder_make(error);
    if (!folder)
        return false;
    char *input = text_format("%s/module.cubin", folder);
    ToolJob job = {
        .tool = "nvdisasm",
        .arguments =
            (const char *const[]){"-c", "-hex", "-gi", "-ndf", input, symbols ? "-fun" : NULL, symbols, NULL},
        .output = text, /* nvdisasm does not notice a full disk, so it is not left to write a file */
        .sm_version = cubin->sm_version,
        .preferred_release = cubin->release,
        .input = name,
        .remedy = "Install the nvdisasm of the CUDA release that built the program."};
    bool done = temporary_file_write(input, &cubin->image, error) && toolkit_run(&job, error);
    squeeze_blanks(text);
    free(input);
    temporary_folder_remove(folder);
    return done;
}

static bool parse(Cubin *cubin, const Bytes *text, SassListing *listing, SmsimError *error)
{
    char *folder = temporary_folder_make(error);
    if (!folder)
        return false;
    char *path = text_format("%s/module.sass", folder);
    bool done = temporary_file_write(path, text, error) &&
                sass_listing_read(listing, path, cubin->sm_version, &cubin->unknown, error);
    if (!done)
        sass_listing_free(listing);
    free(path);
    temporary_folder_remove(folder);
    return done;
}

static bool has_code(const CubinSection *section)
{
    return section->kind == SECTION_CODE && section->size && section->symbol;
}

/* The batches depend on the cubin alone, so that a later run finds them in the cache. */
static Disassembly *disassembly_new(const Cubin *cubin)
{
    Disassembly *all = alloc_uninitialised(1, sizeof *all);
    *all = (Disassembly){cache_key(&cubin->image), toolkit_fingerprint("nvdisasm", cubin->sm_version), true,
                         alloc_zeroed(cubin->section_count, sizeof(SectionCode))};
    uint64_t batch_bytes = 0;
    for (uint32_t i = 0, batch = 0; i < cubin->section_count; i++) {
        if (!has_code(&cubin->sections[i]))
            continue;
        if (!batch || batch_bytes + cubin->sections[i].size > BATCH_CODE_BYTES) {
            all->is_one_batch = !batch;
            batch = i;
            batch_bytes = 0;
        }
        batch_bytes += cubin->sections[i].size;
        all->sections[i].batch = batch;
    }
    return all;
}

static void add_packed(Bytes *entry, uint32_t section, const char *text, size_t length)
{
    size_t room = ZSTD_compressBound(length);
    uint8_t *packed = alloc_uninitialised(room, 1);
    size_t size = ZSTD_compress(packed, room, text, length, FASTEST_COMPRESSION);
    if (ZSTD_isError(size)) /* it can only have run out of memory */
        abort();
    bytes_add_numbers(entry, (const uint64_t[]){section, size}, 2);
    bytes_add(entry, packed, size);
    free(packed);
}

/* Disassembles a batch into a cache entry. For each function, the entry has its section's index, a size and
 * its compressed text. */
static bool make_entry(const Cubin *cubin, uint32_t batch, const char *name, Bytes *entry, SmsimError *error)
{
    const Disassembly *all = cubin->disassembly;
    Text symbols = {0};
    Map by_name = {0};
    for (uint32_t i = batch; i < cubin->section_count; i++) {
        if (all->sections[i].batch != batch)
            continue;
        text_append(&symbols, "%s%u", symbols.length ? "," : "", cubin->sections[i].symbol);
        *map_slot(&by_name, checksum_of(cubin->sections[i].name)) = i;
    }
    Bytes text = {0};
    bool done = run_nvdisasm(cubin, all->is_one_batch ? NULL : symbols.data, name, &text, error);
    bytes_add(&text, "", 1);
    for (const char *start = strstr((char *)text.data, SECTION_HEADING), *end; done && start; start = end) {
        const char *heading = start + strlen(SECTION_HEADING);
        uint32_t section = map_get(&by_name, checksum_add(0, heading, strcspn(heading, " \n")));
        end = strstr(heading, SECTION_HEADING);
        if (section)
            add_packed(entry, section, start, end ? (size_t)(end - start) : strlen(start));
    }
    map_free(&by_name);
    free(symbols.data);
    free(text.data);
    return done;
}

static void take_entry(const Cubin *cubin, uint32_t batch, const Bytes *entry)
{
    SectionCode *sections = cubin->disassembly->sections;
    for (ByteCursor in = {entry->data, entry->data + entry->size, false}; in.next < in.end && !in.failed;) {
        SectionCode *code = &sections[take_at_most(&in, cubin->section_count - 1)];
        uint32_t size = take_count(&in);
        bytes_add(&code->packed_text, in.next, size);
        in.next += size;
    }
    for (uint32_t i = batch; i < cubin->section_count; i++)
        sections[i].is_listed |= sections[i].batch == batch;
}

static bool list_batch(const Cubin *cubin, uint32_t batch, const char *name, SmsimError *error)
{
    char *kind = text_format("from-%u-%u.sass", batch, BATCH_CODE_BYTES);
    char *cached = cache_path_by_key(&cubin->disassembly->key, kind, cubin->disassembly->tools);
    Bytes entry;
    bool done = cache_load(cached, &entry);
    if (!done && make_entry(cubin, batch, name, &entry, error)) {
        cache_store(cached, &entry);
        done = true;
    }
    if (done)
        take_entry(cubin, batch, &entry);
    free(entry.data);
    free(cached);
    free(kind);
    return done;
}

void cubin_add_function_text(const Cubin *cubin, uint32_t section, Bytes *text)
{
    const Bytes *packed = &cubin->disassembly->sections[section].packed_text;
    unsigned long long room = ZSTD_getFrameContentSize(packed->data, packed->size);
    if (room > UINT32_MAX) /* it has none */
        return;
    size_t size = ZSTD_decompress(bytes_room(text, room), room, packed->data, packed->size);
    text->size += ZSTD_isError(size) ? 0 : size;
}

const SassFunction *cubin_function(Cubin *cubin, uint32_t section, const char *name, SmsimError *error)
{
    if (!has_code(&cubin->sections[section]))
        return NULL;
    const char *function_name = cubin->sections[section].name + strlen(".text.");
    if (cubin->listing.count)
        return sass_listing_find(&cubin->listing, function_name);
    cubin->disassembly = cubin->disassembly ? cubin->disassembly : disassembly_new(cubin);
    SectionCode *code = &cubin->disassembly->sections[section];
    if (!code->is_listed && !list_batch(cubin, code->batch, name, error))
        return NULL;
    if (!code->listing.count) {
        Bytes text = {0};
        cubin_add_function_text(cubin, section, &text);
        if (text.size)
            parse(cubin, &text, &code->listing, error);
        free(text.data);
    }
    return sass_listing_find(&code->listing, function_name);
}

void cubin_free_disassembly(Cubin *cubin)
{
    if (!cubin->disassembly)
        return;
    for (size_t i = 0; i < cubin->section_count; i++) {
        free(cubin->disassembly->sections[i].packed_text.data);
        sass_listing_free(&cubin->disassembly->sections[i].listing);
    }
    free(cubin->disassembly->sections);
    free(cubin->disassembly);
}

bool cubin_read_listing(Cubin *cubin, const Bytes *text, SmsimError *error)
{
    return parse(cubin, text, &cubin->listing, error);
}

bool cubin_read_file(Cubin *cubin, const char *path, SmsimError *error)
{
    Bytes image, text = {0};
    *cubin = (Cubin){0};
    if (!file_read_whole(path, &image, error) || !cubin_open(cubin, image, path, error))
        return false;
    char *cached =
        cache_path_by_tools(&cubin->image, "sass", toolkit_fingerprint("nvdisasm", cubin->sm_version));
    bool done = cache_load(cached, &text);
    if (!done && run_nvdisasm(cubin, NULL, path, &text, error)) {
        cache_store(cached, &text);
        done = true;
    }
    done = done && cubin_read_listing(cubin, &text, error);
    free(cached);
    free(text.data);
    return done;
}
