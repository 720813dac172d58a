/* `diff` finds a line again after its file has been edited. */
#include "sim/model/stats/line_pairs.h"
#include "tests/support/random.h"
#include "tests/whatif/reading.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *source;
    const char *sass; /* NULL for a line without code */
} SourceLine;

static const SourceLine comment = {"// A new comment.", NULL}, load = {"a = in[i];", "LDG.E R4, [R2.64]"},
                        gather = {"b = in[32 * i];", "LDG.E R5, [R6.64] // stride=128"},
                        square = {"a *= a;", "FMUL R4, R4, R4"}, sum = {"a += b;", "FADD R4, R4, R5"},
                        root = {"a = rsqrtf(a);", "MUFU.RSQ R4, R4"},
                        store = {"out[i] = a;", "STG.E [R8.64], R4"};

typedef enum { SOURCE_IS_THERE, SOURCE_IS_GONE, SOURCE_IS_NEWER, SOURCE_IS_ANOTHER } SourceState;

/* Overwrites k.cu, and runs a listing with its line numbers. `lines` ends with an empty one. */
static char *result_of(const char *name, SourceState state, const SourceLine *lines)
{
    Text source = {0}, listing = {0};
    text_append(&listing, "Function : k\n");
    for (size_t i = 0; lines[i].source; i++) {
        text_append(&source, "%s\n", lines[i].source);
        if (lines[i].sass)
            text_append(&listing, "//## File \"k.cu\", line %zu\n%s\n", i + 1, lines[i].sass);
    }
    keep(source.data);
    char *path =
        write_file("k.cu", state == SOURCE_IS_ANOTHER ? formatted("a;\nb;\n%s", source.data) : source.data);
    char *input = write_file("k.sass", keep(listing.data)), *result = scratch_path(name);
    if (state == SOURCE_IS_GONE)
        unlink(path);
    if (state == SOURCE_IS_NEWER)
        cr_assert(utimensat(AT_FDCWD, input, (struct timespec[2]){{.tv_sec = 1}, {.tv_sec = 1}}, 0) == 0);
    exits_with(0, SMSIM("run", "--gpu=a100", "--json", result, input));
    cr_assert_null(strstr(read_file(result, NULL), "in[i]"), "a result holds no source");
    return result;
}

#define RESULT_FOR(name, state, ...) result_of(name, state, (const SourceLine[]){__VA_ARGS__, {0}})

/* Such as "1>2 >3 4> ", by line number. */
static char *pairs_of(const char *before, const char *after)
{
    Text text = {0};
    const char *name;
    json_t *lines = json_object_get(item_at(JSON_OF("diff", before, after), "kernels", 0), "lines"), *row;
    json_object_foreach(lines, name, row)
    {
        const char *old = json_object_get(row, "was") ? text_at(row, "was") : name;
        text_append(&text, "%s>%s ", json_is_null(json_object_get(row, "before")) ? "" : old,
                    json_is_null(json_object_get(row, "after")) ? "" : name);
    }
    char *pairs = keep(text_take(&text));
    return strstr(pairs, "k.cu:") ? replaced(pairs, "k.cu:", "") : pairs;
}

Test(diff_lines, a_comment_on_top_changes_nothing_whatever_became_of_the_source)
{
    for (SourceState state = SOURCE_IS_THERE; state <= SOURCE_IS_ANOTHER; state++) {
        const char *before = RESULT_FOR("before.json", state, load, gather, square, sum, store);
        const char *after =
            RESULT_FOR("after.json", SOURCE_IS_THERE, comment, load, gather, square, sum, store);
        cr_assert_str_eq(pairs_of(before, after), "1>2 2>3 3>4 4>5 5>6 ");
        assert_contains(exits_with(0, SMSIM("diff", before, after)).out, "Nothing differs.");
        cr_assert_eq(strstr(read_file(before, NULL), "\"k.cu\": {") != NULL,
                     state == SOURCE_IS_THERE || state == SOURCE_IS_ANOTHER);

        /* The first release wrote no checksums. */
        const char *old = write_file("old.json", replaced(read_file(before, NULL), "_checksum", "_unknown"));
        assert_contains(exits_with(0, SMSIM("diff", old, after)).out, "Nothing differs.");
    }
}

Test(diff_lines, lines_are_added_removed_rewritten_and_moved)
{
    for (SourceState state = SOURCE_IS_THERE; state <= SOURCE_IS_GONE; state++) {
        const char *before = RESULT_FOR("before.json", state, load, gather, square, sum, store);
        const char *added = RESULT_FOR("added.json", state, load, gather, root, square, sum, store);
        cr_assert_str_eq(pairs_of(before, added), "1>1 2>2 >3 3>4 4>5 5>6 ");
        cr_assert_str_eq(pairs_of(added, before), "1>1 2>2 4>3 5>4 6>5 3 (removed)> ");
        cr_assert_str_eq(
            pairs_of(before, RESULT_FOR("edit.json", state, comment, load, gather, root, sum, store)),
            "1>2 2>3 3>4 4>5 5>6 ");
    }
    /* These two have one opcode, so only their texts tell them apart. */
    const char *before = RESULT_FOR("before.json", SOURCE_IS_THERE, load, gather, sum, store);
    const char *swapped = RESULT_FOR("swapped.json", SOURCE_IS_THERE, gather, load, sum, store);
    cr_assert_str_eq(pairs_of(before, swapped), "2>1 1>2 3>3 4>4 ");
    assert_contains(exits_with(0, SMSIM("diff", before, swapped)).out, "k.cu:2 (was k.cu:1)");
}

Test(diff_lines, instructions_are_found_after_their_addresses_move)
{
    const char *paths[] = {scratch_path("before.json"), scratch_path("after.json")};
    for (int i = 0; i < 2; i++)
        exits_with(0, SMSIM("run", "--gpu=a100", "--per-instruction", "--json", paths[i],
                            write_file("k.sass", i ? "NOP\nMOV R1, R0\nEXIT\n" : "MOV R2, R0\nEXIT\n")));
    cr_assert_str_eq(pairs_of(paths[0], paths[1]),
                     ">0000 NOP 0000 MOV R2, R0>0010 MOV R1, R0 0010 EXIT>0020 EXIT ");
}

Test(diff_lines, a_program_with_a_comment_line_on_top)
{
    skip_if_sanitized();
    need_tools(86);
    const char *paths[] = {scratch_path("before.json"), scratch_path("after.json")};
    const char *source =
        "__global__ void k(float *o)\n{\n    float a = o[threadIdx.x];\n    a = sinf(a);\n"
        "    o[threadIdx.x] = a;\n}\nint main()\n{\n    float *o;\n    cudaMalloc(&o, 128);\n"
        "    k<<<1, 32>>>(o);\n    return cudaDeviceSynchronize();\n}\n";
    for (int i = 0; i < 2; i++)
        exits_with(0, SMSIM("run", "--gpu=rtx3070", "--json", paths[i],
                            write_file("k.cu", formatted("%s%s", i ? "// More.\n" : "", source))));
    unlink(scratch_path("k.cu"));
    assert_contains(read_file(paths[0], NULL), "\"k.cu\": {");
    assert_contains(pairs_of(paths[0], paths[1]), "3>4 4>5 5>6 ");
    assert_contains(exits_with(0, SMSIM("diff", paths[0], paths[1])).out, "Nothing differs.");
}

/* Few texts, so that they repeat, and lists that are longer than a stretch of the alignment. */
Test(diff_lines, every_old_line_finds_its_text_among_new_ones)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = {seed};
        size_t count = 1 + random_below(&random, seed % 5 ? 50 : 3000);
        LineList before = {keep(alloc_zeroed(count, sizeof(PairedLine))), count};
        LineList after = {keep(alloc_zeroed(2 * count, sizeof(PairedLine))), 0};
        for (size_t i = 0; i < count; i++) {
            if (random_below(&random, 4) == 0)
                after.lines[after.count++].text = 1000 + random_below(&random, 5);
            after.lines[after.count++].text = before.lines[i].text = 1 + random_below(&random, 30);
        }
        lines_pair(before, after, true);
        for (size_t i = 0; i < count; i++) {
            size_t partner = before.lines[i].partner;
            cr_assert(partner < after.count && after.lines[partner].partner == i);
            assert_equal(after.lines[partner].text, before.lines[i].text);
        }
    }
}
