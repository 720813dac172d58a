#include "sim/cuda/driver/ranges.h"

#include "traces/range_names.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct Range {
    struct Range *outer;
    uint64_t id; /* rises, so it also gives the order of opening */
    const char *domain;
    const void *owner; /* of a framework's scope, which NVTX's calls do not see; otherwise NULL */
    int depth;
    char name[];
} Range;

static _Thread_local Range *pushed;
static _Atomic(Range *) started;
static pthread_mutex_t started_mutex = PTHREAD_MUTEX_INITIALIZER;

static Range *range_new(const char *domain, const char *name, Range *outer)
{
    static _Atomic uint64_t last_id;
    size_t room = strnlen(name, MAX_RANGE_NAME_BYTES) + 1;
    Range *range = malloc(sizeof *range + room);
    if (range) {
        *range = (Range){.outer = outer, .id = ++last_id, .domain = domain};
        for (size_t i = 0; i + 1 < room; i++)
            range->name[i] = (char)((unsigned char)name[i] < ' ' ? ' ' : name[i]);
        range->name[room - 1] = '\0';
    }
    return range;
}

static Range **innermost_pushed(const char *domain)
{
    Range **link = &pushed;
    while (*link && ((*link)->domain != domain || (*link)->owner))
        link = &(*link)->outer;
    return link;
}

int smsim_range_push(const char *domain, const char *name)
{
    const Range *around = *innermost_pushed(domain);
    Range *range = range_new(domain, name, pushed);
    if (!range)
        return -1;
    pushed = range;
    return range->depth = around ? around->depth + 1 : 0;
}

int smsim_range_pop(const char *domain)
{
    Range **link = innermost_pushed(domain), *range = *link;
    if (!range)
        return -1;
    int depth = range->depth;
    *link = range->outer;
    free(range);
    return depth;
}

void ranges_enter_scope(const void *owner, const char *name)
{
    Range *range = range_new(NULL, name, pushed);
    if (!range)
        return;
    range->owner = owner;
    pushed = range;
}

void ranges_leave_scope(const void *owner)
{
    Range **link = &pushed;
    while (*link && (*link)->owner != owner)
        link = &(*link)->outer;
    Range *range = *link;
    if (range)
        *link = range->outer;
    free(range);
}

const char *ranges_innermost_scope(void)
{
    return pushed && pushed->owner ? pushed->name : "";
}

uint64_t smsim_range_start(const char *domain, const char *name)
{
    pthread_mutex_lock(&started_mutex);
    Range *range = range_new(domain, name, started);
    uint64_t id = range ? range->id : 0;
    if (range)
        started = range;
    pthread_mutex_unlock(&started_mutex);
    return id;
}

void smsim_range_end(uint64_t id)
{
    pthread_mutex_lock(&started_mutex);
    Range *all = started, **link = &all;
    while (*link && (*link)->id != id)
        link = &(*link)->outer;
    Range *range = *link;
    if (range)
        *link = range->outer;
    started = all;
    pthread_mutex_unlock(&started_mutex);
    free(range);
}

static bool prepend(char *text, size_t *start, const char *part)
{
    size_t length = strlen(part);
    if (length > *start)
        return false;
    *start -= length;
    memcpy(text + *start, part, length); /* NOLINT(bugprone-not-null-terminated-result): more follows it */
    return true;
}

/* The text is built backwards from the innermost range, so the outermost ranges are dropped if there is no
 * room. */
size_t ranges_describe(char text[MAX_RANGE_BYTES])
{
    const size_t end = MAX_RANGE_BYTES - 1;
    size_t start = end;
    bool has_started = started != NULL;
    if (has_started)
        pthread_mutex_lock(&started_mutex);
    for (const Range *own = pushed, *shared = has_started ? started : NULL; own || shared;) {
        const Range **list = !shared || (own && own->id > shared->id) ? &own : &shared, *range = *list;
        *list = range->outer;
        size_t at = start;
        if (!range->name[0])
            continue;
        if (!prepend(text, &at, start < end ? RANGE_SEPARATOR : "") || !prepend(text, &at, range->name) ||
            (range->domain && !(prepend(text, &at, "@") && prepend(text, &at, range->domain))))
            break;
        start = at;
    }
    if (has_started)
        pthread_mutex_unlock(&started_mutex);
    memmove(text, text + start, end - start);
    text[end - start] = '\0';
    return end - start;
}
