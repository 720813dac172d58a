#include "sim/model/config/ini_file.h"

#include "base/alloc.h"
#include "base/line_reader.h"
#include "base/text.h"

enum { LONGEST_CODE = 198 };

typedef struct {
    IniFile *file;
    LineReader lines;
    const char *text;
    char *line;
    char *section;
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

static void add_entry(const Feed *feed, const char *name, const char *value, const char *comment)
{
    IniFile *file = feed->file;
    bool alone = !feed->section[0] || strchr(name, '.');
    file->entries = alloc_reserve(file->entries, &file->capacity, file->count + 1, sizeof(IniEntry));
    file->entries[file->count++] = (IniEntry){
        .key = alone ? copy_string(name) : text_format("%s.%s", feed->section, name),
        .section = copy_string(feed->section),
        .value = copy_string(value),
        .comment = copy_string(comment),
        .line = feed->lines.place.line,
    };
}

/* The comment is kept, as it says where a value comes from. */
static bool read_line(Feed *feed)
{
    char *mark = feed->line + (starts_with(feed->line, "//") ? 0 : strcspn(feed->line, "#;"));
    const char *comment = *mark ? skip_blanks(mark + 1) : "";
    *mark = '\0';
    char *code = text_trim(feed->line), *separator = code + strcspn(code, "=:");
    if (strlen(code) > LONGEST_CODE)
        return false;
    if (code[0] == '[' && ends_with(code, "]")) {
        *strchr(code, ']') = '\0';
        free(feed->section);
        feed->section = copy_string(text_trim(code + 1));
        return true;
    }
    if (code[0] == '[' || !*separator)
        return !code[0];
    *separator = '\0';
    add_entry(feed, text_trim(code), text_trim(separator + 1), comment);
    return true;
}

bool ini_file_read(IniFile *file, const char *path, const char *text, SmsimError *error)
{
    *file = (IniFile){0};
    Feed feed = {.file = file, .lines.place = place_of(path), .text = text};
    if (!text && !line_reader_open(&feed.lines, path, error))
        return false;
    feed.section = copy_string("");
    bool is_understood = true;
    while (is_understood && take_line(&feed))
        is_understood = read_line(&feed);
    if (!is_understood)
        error_set(error, SMSIM_BAD_INPUT, feed.lines.place,
                  "Write '[section]' or 'key = value' in under 198 characters; comments start with '#'.",
                  "cannot read '%.60s'", feed.line);
    free(feed.line);
    free(feed.section);
    line_reader_close(&feed.lines);
    return is_understood && !feed.lines.failed;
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
