#include "base/json_stream.h"

#include "base/json_text.h"

static void write_text(JsonWriter *writer, const char *text, size_t length)
{
    writer->failed = writer->failed || !draft_write(writer->file, text, length, writer->error);
}

static void write_string(JsonWriter *writer, const char *text)
{
    write_text(writer, text, strlen(text));
}

JsonWriter json_writer_begin(DraftFile *file, json_t *head, const char *list, SmsimError *error)
{
    JsonWriter writer = {.file = file, .error = error};
    char *text = json_finish(head);
    write_text(&writer, text, strlen(text) - strlen("\n}\n"));
    write_string(&writer, ",\n  \"");
    write_string(&writer, list);
    write_string(&writer, "\": [");
    free(text);
    return writer;
}

void json_writer_add(JsonWriter *writer, json_t *item)
{
    /* Wrapping the item in two arrays makes Jansson indent it as it would in the whole document. */
    static const char opening[] = "[\n  [", closing[] = "\n  ]\n]\n";
    char *text = json_finish(json_pack("[[o]]", item));
    write_string(writer, writer->items++ ? "," : "");
    write_text(writer, text + strlen(opening), strlen(text) - strlen(opening) - strlen(closing));
    free(text);
}

bool json_writer_end(JsonWriter *writer)
{
    write_string(writer, writer->items ? "\n  ]\n}\n" : "]\n}\n");
    return !writer->failed;
}
