#include "isa/cubin/cache.h"

#include "base/checksum.h"
#include "base/files.h"
#include "base/text.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>

static char *cache_folder(void)
{
    static const char *const choices[][2] = {
        {"SMSIM_CACHE", ""}, {"XDG_CACHE_HOME", "/smsim"}, {"HOME", "/.cache/smsim"}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *base = getenv(choices[i][0]);
        if (base && base[0])
            return text_format("%s%s/", base, choices[i][1]);
    }
    return NULL;
}

CacheKey cache_key(const Bytes *input)
{
    CacheKey key;
    snprintf(key.text, sizeof key.text, "%016" PRIx64 "%08" PRIx32 "-%zx",
             checksum_add(0, input->data, input->size), lzma_crc32(input->data, input->size, 0), input->size);
    return key;
}

static char *stem_of(const CacheKey *key, const char *kind)
{
    char *folder = cache_folder();
    if (!folder)
        return NULL;
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, 0700);
        *slash = '/';
    }
    char *path = text_format("%s%s.%s", folder, key->text, kind);
    free(folder);
    return path;
}

char *cache_path(const Bytes *input, const char *kind)
{
    CacheKey key = cache_key(input);
    return stem_of(&key, kind);
}

char *cache_path_by_tools(const Bytes *input, const char *kind, uint32_t tools)
{
    CacheKey key = cache_key(input);
    return cache_path_by_key(&key, kind, tools);
}

char *cache_path_by_key(const CacheKey *key, const char *kind, uint32_t tools)
{
    char *stem = stem_of(key, kind);
    if (!stem)
        return NULL;
    char *path = NULL, *folder = path_beside(stem, ".");
    DIR *entries = tools ? NULL : opendir(folder);
    for (const struct dirent *entry; entries && !path && (entry = readdir(entries));) {
        if (starts_with(entry->d_name, path_base_name(stem)) &&
            strlen(entry->d_name) == strlen(path_base_name(stem)) + strlen(".01234567"))
            path = path_beside(stem, entry->d_name);
    }
    if (entries)
        closedir(entries);
    path = path ? path : text_format("%s.%08" PRIx32, stem, tools);
    free(folder);
    free(stem);
    return path;
}

/* The checksum that ends a cache entry. It covers the file's name too, so content that was copied from
 * another entry fails the check. */
static uint64_t checksum_for(const char *path, const Bytes *content)
{
    return checksum_add(checksum_of(path_base_name(path)), content->data, content->size);
}

bool cache_load(const char *path, Bytes *content)
{
    SmsimError absent;
    uint64_t checksum = 0;
    *content = (Bytes){0};
    if (path && file_read_whole(path, content, &absent) && content->size > sizeof checksum) {
        content->size -= sizeof checksum;
        memcpy(&checksum, content->data + content->size, sizeof checksum);
        if (checksum == checksum_for(path, content))
            return true;
    }
    free(content->data);
    *content = (Bytes){0};
    return false;
}

void cache_store(const char *path, const Bytes *content)
{
    if (!path)
        return;
    SmsimError ignored;
    DraftFile draft;
    uint64_t checksum = checksum_for(path, content);
    if (draft_open(&draft, path, &ignored) && draft_write(&draft, content->data, content->size, &ignored) &&
        draft_write(&draft, &checksum, sizeof checksum, &ignored))
        draft_commit(&draft, &ignored);
    draft_discard(&draft);
}
