/* NVTX, both as the library libnvToolsExt and as the tool that NVTX 3's headers load through
 * NVTX_INJECTION64_PATH. Only ranges have an effect. Types and numbers are those of nvToolsExt.h and
 * nvtxTypes.h. The handle of a domain or a registered string is a pointer to its text. */
#include "sim/cuda/driver/ranges.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MESSAGE_ASCII = 1, MESSAGE_WIDE = 2, MESSAGE_REGISTERED = 3 };

typedef struct {
    uint16_t version;
    uint16_t size;
    uint32_t category, color_type, color, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
} Attributes;

typedef struct {
    char text[MAX_RANGE_NAME_BYTES + 1];
} Name;

static Name name_of_text(const char *text)
{
    Name name = {""};
    memcpy(name.text, text ? text : "", strnlen(text ? text : "", MAX_RANGE_NAME_BYTES));
    return name;
}

/* As UTF-8, whatever the program's locale is. */
static Name name_of_wide(const wchar_t *wide)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    Name name = {""};
    for (size_t length = 0; wide && *wide && length + sizeof leads <= MAX_RANGE_NAME_BYTES; wide++) {
        uint32_t point = (uint32_t)*wide <= 0x10ffff ? (uint32_t)*wide : '?';
        unsigned more = (unsigned)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        name.text[length++] = (char)(leads[more] | point >> 6 * more);
        while (more--)
            name.text[length++] = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    return name;
}

static Name name_of(const Attributes *attributes)
{
    int32_t type = attributes && attributes->size >= sizeof *attributes ? attributes->message_type : 0;
    if (type == MESSAGE_WIDE)
        return name_of_wide(attributes->message);
    return name_of_text(type == MESSAGE_ASCII || type == MESSAGE_REGISTERED ? attributes->message : NULL);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* The same text always gives the same handle. */
static const char *handle_of(Name name)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static void *texts;
    char *copy = strdup(name.text);
    pthread_mutex_lock(&mutex);
    char **known = copy ? tsearch(copy, &texts, by_text) : NULL, *handle = known ? *known : NULL;
    pthread_mutex_unlock(&mutex);
    if (handle != copy)
        free(copy);
    return handle;
}

const char *nvtxDomainCreateA(const char *name)
{
    return handle_of(name_of_text(name));
}

const char *nvtxDomainCreateW(const wchar_t *name)
{
    return handle_of(name_of_wide(name));
}

const char *nvtxDomainRegisterStringA(const char *domain, const char *text)
{
    (void)domain;
    return nvtxDomainCreateA(text);
}

const char *nvtxDomainRegisterStringW(const char *domain, const wchar_t *text)
{
    (void)domain;
    return nvtxDomainCreateW(text);
}

int nvtxDomainRangePushEx(const char *domain, const Attributes *attributes)
{
    return smsim_range_push(domain, name_of(attributes).text);
}

int nvtxRangePushEx(const Attributes *attributes)
{
    return nvtxDomainRangePushEx(NULL, attributes);
}

int nvtxRangePushA(const char *name)
{
    return smsim_range_push(NULL, name ? name : "");
}

int nvtxRangePushW(const wchar_t *name)
{
    return smsim_range_push(NULL, name_of_wide(name).text);
}

int nvtxDomainRangePop(const char *domain)
{
    return smsim_range_pop(domain);
}

int nvtxRangePop(void)
{
    return smsim_range_pop(NULL);
}

uint64_t nvtxDomainRangeStartEx(const char *domain, const Attributes *attributes)
{
    return smsim_range_start(domain, name_of(attributes).text);
}

uint64_t nvtxRangeStartEx(const Attributes *attributes)
{
    return nvtxDomainRangeStartEx(NULL, attributes);
}

uint64_t nvtxRangeStartA(const char *name)
{
    return smsim_range_start(NULL, name ? name : "");
}

uint64_t nvtxRangeStartW(const wchar_t *name)
{
    return smsim_range_start(NULL, name_of_wide(name).text);
}

void nvtxRangeEnd(uint64_t id)
{
    smsim_range_end(id);
}

void nvtxDomainRangeEnd(const char *domain, uint64_t id)
{
    (void)domain;
    smsim_range_end(id);
}

/* Marks and resource names are ignored. Calls that create a handle return NULL, as they do when no tool is
 * attached. */
#define IGNORED(name)                                                                                        \
    void *nvtx##name(void)                                                                                   \
    {                                                                                                        \
        return NULL;                                                                                         \
    }
#define IGNORED_TEXT(name) IGNORED(name##A) IGNORED(name##W)
/* clang-format off */
IGNORED(Initialize) IGNORED(MarkEx) IGNORED_TEXT(Mark) IGNORED(DomainMarkEx) IGNORED(DomainDestroy)
IGNORED(DomainResourceCreate) IGNORED(DomainResourceDestroy) IGNORED_TEXT(DomainNameCategory)
IGNORED_TEXT(NameCategory) IGNORED_TEXT(NameOsThread)
IGNORED_TEXT(NameCuDevice) IGNORED_TEXT(NameCuContext) IGNORED_TEXT(NameCuStream) IGNORED_TEXT(NameCuEvent)
IGNORED_TEXT(NameCudaDevice) IGNORED_TEXT(NameCudaStream) IGNORED_TEXT(NameCudaEvent)
IGNORED_TEXT(NameClDevice) IGNORED_TEXT(NameClContext) IGNORED_TEXT(NameClCommandQueue)
IGNORED_TEXT(NameClMemObject) IGNORED_TEXT(NameClSampler) IGNORED_TEXT(NameClProgram) IGNORED_TEXT(NameClEvent)
IGNORED(DomainSyncUserCreate) IGNORED(DomainSyncUserDestroy) IGNORED(DomainSyncUserAcquireStart)
IGNORED(DomainSyncUserAcquireFailed) IGNORED(DomainSyncUserAcquireSuccess) IGNORED(DomainSyncUserReleasing)

typedef void (*Callback)(void);
/* clang-format on */

typedef struct {
    size_t size;
    int (*table_of)(int module, Callback ***table, unsigned *count);
} CallbackTables;

int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t id))
{
    enum { CALLBACK_TABLES = 1, CORE = 1, CORE_2 = 5 };
    static const struct {
        int module;
        unsigned id;
        Callback function;
    } callbacks[] = {
        {CORE, 4, (Callback)nvtxRangeStartEx},
        {CORE, 5, (Callback)nvtxRangeStartA},
        {CORE, 6, (Callback)nvtxRangeStartW},
        {CORE, 7, (Callback)nvtxRangeEnd},
        {CORE, 8, (Callback)nvtxRangePushEx},
        {CORE, 9, (Callback)nvtxRangePushA},
        {CORE, 10, (Callback)nvtxRangePushW},
        {CORE, 11, (Callback)nvtxRangePop},
        {CORE_2, 2, (Callback)nvtxDomainRangeStartEx},
        {CORE_2, 3, (Callback)nvtxDomainRangeEnd},
        {CORE_2, 4, (Callback)nvtxDomainRangePushEx},
        {CORE_2, 5, (Callback)nvtxDomainRangePop},
        {CORE_2, 10, (Callback)nvtxDomainRegisterStringA},
        {CORE_2, 11, (Callback)nvtxDomainRegisterStringW},
        {CORE_2, 12, (Callback)nvtxDomainCreateA},
        {CORE_2, 13, (Callback)nvtxDomainCreateW},
    };
    const CallbackTables *tables = export_table(CALLBACK_TABLES);
    for (size_t i = 0; tables && i < sizeof callbacks / sizeof callbacks[0]; i++) {
        Callback **table = NULL;
        unsigned count = 0;
        if (tables->table_of(callbacks[i].module, &table, &count) && callbacks[i].id < count &&
            table[callbacks[i].id])
            *table[callbacks[i].id] = callbacks[i].function;
    }
    return tables != NULL;
}
