/* Jansson, on the whole document, is the reference for the stream. */
#include "base/json_stream.h"
#include "base/json_text.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

static json_t *random_value(Random *random, int depth)
{
    uint64_t kind = random_below(random, depth ? 6 : 4);
    if (kind == 0)
        return json_integer((json_int_t)random_below(random, 1000000));
    if (kind == 1)
        return json_real((double)random_below(random, 1000) / 8 + 0.0625);
    if (kind == 2)
        return json_string(repeated("\u20ac\"],\n{", random_below(random, 400)));
    if (kind == 3)
        return json_null();
    json_t *value = kind == 4 ? json_array() : json_object();
    for (uint64_t count = random_below(random, 5); count > 0; count--) {
        json_t *part = random_value(random, depth - 1);
        if (kind == 4)
            json_array_append_new(value, part);
        else
            json_object_set_new(value, count % 2 ? "items" : "other", part);
    }
    return value;
}

static bool collect(void *items, const JsonItem *item, SmsimError *error)
{
    (void)error;
    json_t *again = json_loadb(item->text, item->length, JSON_DECODE_ANY, NULL);
    cr_assert(json_equal(again, item->value));
    return json_array_append_new(items, again) == 0;
}

static char *written_as_a_stream(const json_t *items)
{
    SmsimError error;
    DraftFile file;
    cr_assert(draft_open(&file, scratch_path("stream.json"), &error));
    JsonWriter writer = json_writer_begin(&file, json_pack("{si}", "schema", 1), "items", &error);
    for (size_t i = 0; i < json_array_size(items); i++)
        json_writer_add(&writer, json_incref(json_array_get(items, i)));
    cr_assert(json_writer_end(&writer) && draft_commit(&file, &error));
    draft_discard(&file);
    return read_file(scratch_path("stream.json"), NULL);
}

Test(json_stream, writes_and_reads_what_jansson_does)
{
    static const size_t counts[] = {0, 1, 2, 3000};
    Random random = {3};
    for (size_t round = 0; round < COUNT_OF(counts); round++) {
        json_t *items = json_array(), *document = json_pack("{si so}", "schema", 1, "items", items);
        for (size_t i = 0; i < counts[round]; i++)
            json_array_append_new(items, random_value(&random, 3));
        const char *texts[] = {keep(json_finish(json_incref(document))),
                               keep(json_dumps(document, JSON_COMPACT | JSON_SORT_KEYS))};
        cr_assert(strcmp(written_as_a_stream(items), texts[0]) == 0);
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            SmsimError error;
            json_t *taken = json_array();
            json_t *rest =
                json_stream_read(write_file("in.json", texts[i]), "items", collect, taken, "", &error);
            cr_assert(rest, "%s: %s", error.place, error.cause);
            json_object_set_new(rest, "items", taken);
            cr_assert(json_equal(rest, document));
            json_decref(rest);
        }
        json_decref(document);
    }
}

static bool is_read(const char *text, size_t length, SmsimError *error)
{
    json_t *taken = json_array();
    json_t *rest = json_stream_read(write_bytes("in.json", text, length), "items", collect, taken, "", error);
    json_decref(taken);
    json_decref(rest);
    return rest != NULL;
}

Test(json_stream, refuses_each_cut_and_names_the_line_of_a_mistake)
{
    static const char whole[] = "{\"a\": 1,\n\"items\": [{\"b\":\n[2]},\n30],\n\"c\": true}";
    SmsimError error;
    for (size_t length = 0; length <= strlen(whole); length++)
        cr_assert_eq(is_read(whole, length, &error), length == strlen(whole), "%zu", length);
    static const char *const mistakes[][3] = {{"[2]", "[2,]", "in.json:3"},
                                              {"},\n30", "}\n30", "in.json:4"},
                                              {"\"c\":", "\"c\"", "in.json:5"},
                                              {"true}", "true}\n{}", "in.json:6"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const char *text = replaced(whole, mistakes[i][0], mistakes[i][1]);
        cr_assert_not(is_read(text, strlen(text), &error));
        assert_contains(error.place, mistakes[i][2]);
    }
}
