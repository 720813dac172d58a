/* base/text_source.h for the playground, whose page has decoded every text to UTF-8 already. */
#include "base/text_source.h"

#include <stdio.h>

TextSource *text_source_open(const char *path, SmsimError *error)
{
    FILE *file = fopen(path, "r");
    if (!file)
        error_set(error, SMSIM_BAD_INPUT, place_of(path), "Check the name.", "there is no such file");
    return (TextSource *)file;
}

bool text_source_read(TextSource *source, char *out, size_t capacity, size_t *count, SmsimError *error)
{
    (void)error;
    *count = fread(out, 1, capacity, (FILE *)source);
    return true;
}

void text_source_close(TextSource *source)
{
    if (source)
        fclose((FILE *)source);
}
