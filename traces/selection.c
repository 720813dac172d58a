#include "traces/selection.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "traces/range_names.h"

#include <inttypes.h>

enum { NOT_TRIED, MATCHES, DIFFERS };

static bool read_list(Selection *selection, const char *list, SmsimError *error)
{
    char *copy = copy_string(list);
    bool is_valid = true;
    size_t capacity = 0;
    selection->last_listed = 0;
    for (char *rest = copy, *item; is_valid && (item = strsep(&rest, ","));) {
        WholeRange range = {0};
        is_valid = range_read_whole(item, 1, UINT64_MAX, &range);
        selection->listed =
            alloc_reserve(selection->listed, &capacity, selection->listed_count + 1, sizeof range);
        selection->listed[selection->listed_count++] = range;
        selection->last_listed = max_u64(selection->last_listed, range.last);
    }
    free(copy);
    return is_valid ||
           bad_input(error, place_of("--launch"), "Write numbers from 1 and ranges, as in 1,5..8 or 100.. .",
                     "'%.40s' is no list of launches", list);
}

static bool read_pattern(Selection *selection, SmsimError *error)
{
    regex_t *regex = alloc_zeroed(1, sizeof *regex);
    int status = regcomp(regex, selection->pattern, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        selection->regex = regex;
        return true;
    }
    char reason[128];
    regerror(status, regex, reason, sizeof reason);
    free(regex);
    return bad_input(error, place_of("--kernel"), "Write a POSIX extended regular expression.",
                     "'%s' is not valid: %s", selection->pattern, reason);
}

bool selection_init(Selection *selection, const SmsimOptions *options, SmsimError *error)
{
    *selection = (Selection){.pattern = options->kernel_regex,
                             .last_listed = UINT64_MAX,
                             .first = options->first,
                             .stop_after = options->stop_after};
    return (!options->launches || read_list(selection, options->launches, error)) &&
           (!selection->pattern || read_pattern(selection, error));
}

void selection_free(Selection *selection)
{
    if (selection->regex)
        regfree(selection->regex);
    free(selection->regex);
    free(selection->listed);
    map_free(&selection->verdicts);
    map_free(&selection->taken);
    *selection = (Selection){0};
}

static bool matches(const Selection *selection, const char *text)
{
    return regexec(selection->regex, text, 0, NULL, 0) == 0;
}

static bool name_matches(Selection *selection, const char *name)
{
    uint32_t *verdict = map_slot(&selection->verdicts, checksum_of(name));
    if (*verdict == NOT_TRIED) {
        char *readable = demangle(name);
        *verdict = matches(selection, name) || matches(selection, readable) ? MATCHES : DIFFERS;
        free(readable);
    }
    return *verdict == MATCHES;
}

/* `ranges` is a launch's nested NVTX ranges. Each is also tried alone, with and without its domain, so that ^
 * and $ match the ends of one range's name. */
static bool range_matches(const Selection *selection, const char *ranges)
{
    bool found = matches(selection, ranges);
    char *copy = copy_string(ranges);
    for (char *range = copy, *next; range && !found; range = next) {
        if ((next = strstr(range, RANGE_SEPARATOR))) {
            *next = '\0';
            next += strlen(RANGE_SEPARATOR);
        }
        const char *after_domain = strchr(range, '@');
        found = matches(selection, range) || (after_domain && matches(selection, after_domain + 1));
    }
    free(copy);
    return found;
}

static bool is_listed(const Selection *selection, uint64_t number)
{
    for (size_t i = 0; i < selection->listed_count; i++) {
        if (number >= selection->listed[i].first && number <= selection->listed[i].last)
            return true;
    }
    return selection->listed_count == 0;
}

static bool is_among_first(Selection *selection, const char *name)
{
    uint32_t *taken = map_slot(&selection->taken, checksum_of(name));
    bool has_room = *taken < selection->first;
    *taken += has_room;
    selection->repeats_left_out |= !has_room;
    return has_room;
}

bool selection_choose(Selection *selection, const Kernel *kernel)
{
    selection->offered++;
    if (!selection_may_choose_more(selection) ||
        (selection->regex && !name_matches(selection, kernel->name) &&
         !(kernel->range && range_matches(selection, kernel->range))))
        return false;
    bool is_chosen = is_listed(selection, ++selection->matching) &&
                     (!selection->first || is_among_first(selection, kernel->name));
    selection->chosen += is_chosen;
    return is_chosen;
}

bool selection_may_choose_more(const Selection *selection)
{
    return selection->matching < selection->last_listed &&
           (!selection->stop_after || selection->chosen < selection->stop_after);
}

bool selection_has_enough_of(const Selection *selection, const Kernel *kernel)
{
    return selection->first && map_get(&selection->taken, checksum_of(kernel->name)) >= selection->first;
}

bool selection_check_any(const Selection *selection, SmsimError *error)
{
    if (selection->chosen || !selection->offered)
        return true;
    if (selection->matching)
        return bad_input(error, place_of("--launch"),
                         "They are counted from 1, among the kernels that --kernel matches.",
                         "there are only %" PRIu64 " launches", selection->matching);
    return bad_input(error, place_of("--kernel"), "Run without --kernel to see the names.",
                     "no kernel's name matches '%s', nor does any NVTX range", selection->pattern);
}
