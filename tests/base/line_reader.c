#include "base/line_reader.h"
#include "tests/support/command.h"
#include "tests/support/random.h"

static char *numbered_lines(const char *path)
{
    SmsimError error = {0};
    LineReader lines;
    Text text = {0};
    bool opened = line_reader_open(&lines, path, &error);
    while (opened && line_reader_next(&lines))
        text_append(&text, "%u:%s|", (unsigned)lines.place.line, lines.line);
    if (!opened || lines.failed)
        text_append(&text, "error: %s", error.cause);
    line_reader_close(&lines);
    return keep(text_take(&text));
}

Test(line_reader, reads_text_as_people_save_it)
{
    static const char *const forms[] = {"a b\n\nc\n",           "a b\r\n\r\nc\r\n", "a b\r\rc\r",
                                        "a b\r\n\rc\r",         "a b\n\nc",         "\357\273\277a b\n\nc\n",
                                        " a b\t\n  \n\tc  \n\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        cr_assert_str_eq(numbered_lines(write_file("text", forms[i])), "1:a b|3:c|");
    static const char utf16[] = "\xff\xfex\0\r\0\n\0y\0";
    cr_assert_str_eq(numbered_lines(write_bytes("text", utf16, sizeof utf16 - 1)), "1:x|2:y|");
}

/* The C library's iconv is the independent encoder. The text is long, so characters straddle the buffers. */
Test(line_reader, a_byte_order_mark_names_the_encoding)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"};
    static const char *const pieces[] = {"a", "\u00b5", "\u20ac", "\U0001f600"}, *const ends[] = {
                                                                                     "\n", "\r\n", "\r"};
    Random random = {2};
    Text text = {0}, expected = {0};
    text_append(&text, "\ufeff");
    for (unsigned line = 1; line <= 20000; line++) {
        const char *first = pieces[random_below(&random, 4)], *second = pieces[random_below(&random, 4)];
        text_append(&text, "%s%s%s", first, second, ends[random_below(&random, 3)]);
        text_append(&expected, "%u:%s%s|", line, first, second);
    }
    char *plain = write_file("plain", keep(text.data)), *encoded = scratch_path("encoded");
    keep(expected.data);
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        exits_with(0, COMMAND("iconv", "-f", "UTF-8", "-t", encodings[i], "-o", encoded, plain));
        cr_assert(strcmp(numbered_lines(encoded), expected.data) == 0, "%s", encodings[i]);
    }
}

Test(line_reader, gives_back_random_lines_plain_or_compressed)
{
    Random random = {1};
    Text text = {0};
    Text expected = {0};
    for (unsigned line = 1; line <= 400; line++) {
        int width = 1 + (int)random_below(&random, 3000);
        text_append(&text, "%0*u\n", width, line);
        text_append(&expected, "%u:%0*u|", line, width, line);
    }
    keep(expected.data);
    char *path = write_file("text", keep(text.data));
    exits_with(0, COMMAND("gzip", "-k", path));
    exits_with(0, COMMAND("xz", "-k", path));
    cr_assert_str_eq(numbered_lines(path), expected.data);
    for (int i = 0; i < 2; i++) {
        char *packed = formatted("%s.%s", path, i ? "xz" : "gz");
        cr_assert_str_eq(numbered_lines(packed), expected.data);
        size_t size = 0;
        char *bytes = read_file(packed, &size);
        assert_contains(numbered_lines(write_bytes("cut", bytes, size - 10)), "error: ");
    }
}
