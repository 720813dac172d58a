#include "sim/model/config/accelsim_options.h"

#include "base/alloc.h"
#include "base/line_reader.h"

#include <ctype.h>
#include <strings.h>

enum { MAX_OPTIONS = 4096, MAX_WORD_BYTES = 4096, MAX_FILES = 64, MAX_FILE_MIB = 1 };
#define FORM_REMEDY "Write each option as '-name value', with no spaces in the value unless it is in quotes."

typedef struct {
    AccelsimOptions *options;
    LineReader lines;
    char *rest; /* of the current line */
    size_t bytes_read;
    Text word;
    bool is_quoted;
    Place word_place;
} OptionFile;

bool accelsim_is_option_name(const char *word)
{
    return word[0] == '-' && isalpha((unsigned char)word[1]);
}

static const char *essence(const char *name)
{
    return name + (starts_with_any_case(name, "-gpgpu_") ? strlen("-gpgpu_") : 1);
}

AccelsimOption *accelsim_options_find(const AccelsimOptions *options, const char *name)
{
    for (size_t i = 0; i < options->count; i++) {
        if (strcasecmp(essence(options->items[i].name), essence(name)) == 0)
            return &options->items[i];
    }
    return NULL;
}

static bool next_line(OptionFile *file)
{
    LineReader *lines = &file->lines;
    if (!line_reader_next(lines))
        return false;
    file->bytes_read += lines->length + 1;
    if (file->bytes_read > MAX_FILE_MIB << 20 || strlen(lines->line) < lines->length) {
        lines->failed = true;
        return bad_input(lines->error, lines->place,
                         "Check that this is a gpgpusim.config or a trace.config.",
                         "the file is binary, or larger than %d MiB", MAX_FILE_MIB);
    }
    line_reader_plain_punctuation(lines);
    file->rest = lines->line;
    file->rest[strcspn(file->rest, "#")] = '\0';
    return true;
}

static bool refuse_word(OptionFile *file, const char *problem)
{
    if (file->lines.failed)
        return false;
    file->lines.failed = true;
    return bad_input(file->lines.error, file->word_place, FORM_REMEDY, "%s", problem);
}

/* A word in quotes may go on over several lines. Returns false at the end, or on an error. */
static bool next_word(OptionFile *file)
{
    while (!file->rest || !*skip_blanks(file->rest)) {
        if (!next_line(file))
            return false;
    }
    file->rest += strspn(file->rest, " \t");
    file->word_place = file->lines.place;
    file->word.length = 0;
    file->is_quoted = *file->rest == '"';
    for (file->rest += file->is_quoted;;) {
        size_t length = strcspn(file->rest, file->is_quoted ? "\"" : " \t");
        if (file->word.length + length > MAX_WORD_BYTES)
            return refuse_word(file, "a name or a value is longer than 4096 bytes");
        text_append(&file->word, "%.*s", (int)length, file->rest);
        file->rest += length;
        if (!file->is_quoted || *file->rest) {
            file->rest += file->is_quoted;
            return true;
        }
        if (!next_line(file))
            return refuse_word(file, "the quotes are never closed");
    }
}

static bool add_at(AccelsimOptions *options, const char *name, const char *value, Place place,
                   SmsimError *error);

static bool is_name(const OptionFile *file)
{
    return !file->is_quoted && accelsim_is_option_name(file->word.data);
}

static bool read_options(OptionFile *file, SmsimError *error)
{
    for (bool has_word = next_word(file); has_word;) {
        if (!is_name(file))
            return bad_input(error, file->word_place, FORM_REMEDY, "expected an option, found '%.60s'",
                             file->word.data);
        char *name = copy_string(file->word.data);
        Place place = file->word_place;
        has_word = next_word(file);
        bool has_value = has_word && !is_name(file);
        bool added = !file->lines.failed &&
                     add_at(file->options, name, has_value ? file->word.data : "", place, error);
        free(name);
        if (!added)
            return false;
        has_word = has_value ? next_word(file) : has_word;
    }
    return !file->lines.failed;
}

static bool read_file(AccelsimOptions *options, const char *path, Place named_at, SmsimError *error)
{
    if (!path[0])
        return bad_input(error, named_at, "Write the file's name after it.", "-config has no file");
    if (++options->files_read > MAX_FILES)
        return bad_input(error, named_at, "Check that no file names itself after -config.",
                         "there are more than %d configuration files", MAX_FILES);
    size_t index = string_set_add(&options->paths, path, strlen(path));
    OptionFile file = {.options = options};
    bool ok =
        line_reader_open(&file.lines, options->paths.strings[index], error) && read_options(&file, error);
    line_reader_close(&file.lines);
    free(file.word.data);
    return ok;
}

static bool add_at(AccelsimOptions *options, const char *name, const char *value, Place place,
                   SmsimError *error)
{
    if (strcasecmp(name, "-config") == 0)
        return read_file(options, value, place, error);
    if (strchr(name, '='))
        return bad_input(error, place, FORM_REMEDY, "'%.60s' has an = sign", name);
    AccelsimOption *option = accelsim_options_find(options, name);
    if (!option && options->count == MAX_OPTIONS)
        return bad_input(error, place, "Check that this is a gpgpusim.config or a trace.config.",
                         "there are more than %d different options", MAX_OPTIONS);
    if (!option) {
        options->items =
            alloc_reserve(options->items, &options->capacity, options->count + 1, sizeof *option);
        option = &options->items[options->count++];
        *option = (AccelsimOption){.name = copy_string(name)};
        text_to_lower(option->name);
    }
    free(option->value);
    option->value = copy_string(value);
    option->place = place;
    return true;
}

bool accelsim_options_add(AccelsimOptions *options, const char *name, const char *value, SmsimError *error)
{
    return add_at(options, name, value, place_of(NULL), error);
}

void accelsim_options_free(AccelsimOptions *options)
{
    for (size_t i = 0; i < options->count; i++) {
        free(options->items[i].name);
        free(options->items[i].value);
    }
    free(options->items);
    string_set_free(&options->paths);
}
