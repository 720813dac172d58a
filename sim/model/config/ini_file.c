#include "sim/model/config/ini_file.h"

#include "base/alloc.h"
#include "base/line_reader.h"
#include "base/text.h"

#include <ini.h>

/* inih drops comments and takes an indented line for a continuation. So it gets each line trimmed, and the
 * comment, which says where a value comes from, is kept here. */
typedef struct {
    IniFile *file;
    LineReader lines;
    const char *text;
    char *line;
    const char *comment;
    bool line_understood;
} Feed;

static bool take_line(Feed *feed)
{
    free(feed->line);
    feed->line = NULL;
    if (feed->text && *feed->text) {
        size_t length = strcspn(feed->text, "\n");
        feed->line = copy_span(feed->text, length);
        feed->text += length + (feed->text[length] == '\n');
        feed->lines.place.line++;
    } else if (!feed->text && line_reader_next(&feed->lines) &&
               line_reader_check_limit(&feed->lines, MOST_SETTINGS_BYTES, feed->lines.bytes_read)) {
        line_reader_plain_punctuation(&feed->lines);
        feed->line = copy_string(feed->lines.line);
    }
    return feed->line != NULL;
}

static char *next_line(char *out, int size, void *context)
{
    Feed *feed = context;
    if (!feed->line_understood || !take_line(feed))
        return NULL;
    char *comment = feed->line + (starts_with(feed->line, "//") ? 0 : strcspn(feed->line, "#;"));
    feed->comment = *comment ? skip_blanks(comment + 1) : "";
    *comment = '\0';
    const char *code = text_trim(feed->line);
    bool fits = strlen(code) + 1 < (size_t)size;
    feed->line_understood = fits && (code[0] == '\0' || (code[0] == '[' && ends_with(code, "]")));
    snprintf(out, (size_t)size, "%s\n", fits ? code : "");
    return out;
}

static int add_entry(void *context, const char *section, const char *name, const char *value)
{
    Feed *feed = context;
    IniFile *file = feed->file;
    char *trimmed = copy_string(section);
    bool alone = !section[0] || strchr(name, '.');
    file->entries = alloc_reserve(file->entries, &file->capacity, file->count + 1, sizeof(IniEntry));
    file->entries[file->count++] = (IniEntry){
        .key = alone ? copy_string(name) : text_format("%s.%s", text_trim(trimmed), name),
        .section = copy_string(text_trim(trimmed)),
        .value = copy_string(value),
        .comment = copy_string(feed->comment),
        .line = feed->lines.place.line,
    };
    free(trimmed);
    feed->line_understood = true;
    return 1;
}

bool ini_file_read(IniFile *file, const char *path, const char *text, SmsimError *error)
{
    *file = (IniFile){0};
    Feed feed = {.file = file, .lines.place = place_of(path), .text = text, .line_understood = true};
    if (!text && !line_reader_open(&feed.lines, path, error))
        return false;
    ini_parse_stream(next_line, &feed, add_entry, &feed);
    if (!feed.line_understood)
        error_set(error, SMSIM_BAD_INPUT, feed.lines.place,
                  "Write '[section]' or 'key = value' in under 198 characters; comments start with '#'.",
                  "cannot read '%.60s'", feed.line);
    free(feed.line);
    line_reader_close(&feed.lines);
    return feed.line_understood && !feed.lines.failed;
}

void ini_file_free(IniFile *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->entries[i].key);
        free(file->entries[i].section);
        free(file->entries[i].value);
        free(file->entries[i].comment);
    }
    free(file->entries);
}
