/* Nsight Compute's pages as text:
 *
 *     scale(float *) (256, 1, 1)x(32, 8, 1), Context 1, Stream 7, Device 0, CC 8.6
 *       Elapsed Cycles                cycle    1,491,586
 *
 * A summary's heading has ", Invocations 2" at its end, and its rows have a minimum, a maximum and a mean.
 * Older releases have a date in place of the sizes. */
#include "sim/studies/validate/profile_layouts.h"

#include "base/text.h"

static void add(ProfileBuilder *builder, size_t launch, const char *name, const char *text)
{
    profile_builder_add(builder, launch, profile_name_find(name), "", text);
}

/* Ends `text` at the last `mark`, and returns what follows that; NULL if there is none. */
static char *cut_at_last(char *text, const char *mark)
{
    char *last = NULL;
    for (char *found = strstr(text, mark); found; found = strstr(found + 1, mark))
        last = found;
    if (!last)
        return NULL;
    *last = '\0';
    return last + strlen(mark);
}

static bool is_heading(const char *line)
{
    return line[0] != '"' && line[0] != '=' &&
           ((strstr(line, ", Context ") && strstr(line, ", Stream ")) ||
            (strstr(line, ", Invocations ") && strstr(line, ")x(")));
}

static size_t read_heading(ProfileBuilder *builder, char *line)
{
    bool is_mean = cut_at_last(line, ", Invocations ") != NULL;
    const char *capability = cut_at_last(line, ", CC ");
    cut_at_last(line, ", Device ");
    cut_at_last(line, ", Context ");
    const char *block = cut_at_last(line, ")x("), *grid = block ? cut_at_last(line, " (") : NULL;
    if (!block)
        cut_at_last(line, ", 20"); /* the year */
    size_t launch = profile_builder_launch(builder, 0, line, is_mean, 0);
    add(builder, launch, "CC", capability ? capability : "");
    add(builder, launch, "Grid Size", grid ? grid : "");
    add(builder, launch, "Block Size", block ? block : "");
    builder->has_layout = true;
    return launch;
}

static char *take_last_word(char *line)
{
    char *blank = strrchr(line, ' ');
    if (!blank)
        return NULL;
    *blank = '\0';
    text_trim(line);
    return blank + 1;
}

/* A row is a name of some words, perhaps a unit, and its numbers. */
static void read_row(ProfileBuilder *builder, size_t launch, char *line)
{
    enum { MOST_WORDS_BETWEEN = 3 }; /* a unit, a minimum and a maximum */
    char *instances = ends_with(line, ")") ? strrchr(line, '(') : NULL;
    if (instances)
        *instances = '\0';
    const char *value = take_last_word(text_trim(line)), *word = "";
    for (int taken = 0; value && is_digit(value[0]) && word && taken <= MOST_WORDS_BETWEEN; taken++) {
        FigureName name = profile_name_find(line);
        if (name.kind != NAMES_NOTHING) {
            profile_builder_add(builder, launch, name, is_digit(word[0]) ? "" : word, value);
            return;
        }
        word = !word[0] || is_digit(word[0]) ? take_last_word(line) : NULL;
    }
}

bool profile_page_read_line(ProfileBuilder *builder, char *line, size_t *launch)
{
    if (is_heading(line))
        *launch = read_heading(builder, line);
    else if (*launch != NO_PROFILED_LAUNCH)
        read_row(builder, *launch, line);
    return *launch != NO_PROFILED_LAUNCH;
}
