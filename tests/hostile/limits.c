/* Each input here is over one limit. smsim must refuse it with 1 GiB of address space. */
#include "base/input_limits.h"
#include "tests/support/command.h"
#include "tests/support/smt_frames.h"

#include <lzma.h>
#include <zlib.h>

enum { MIB = 1 << 20, LONG_LINE_BYTES = MIB - 100 };
#define LISTING (SOURCE_DIR "/traces/samples/dot-product.sass")
#define TRACE_HEADER "-grid dim = (1,1,1)\n-block dim = (32,1,1)\n-binary version = 80\n"
#define PROFILE_HEADER "ID,Kernel Name,Duration\n"

/* The limit on processor time only keeps a failure from hanging the tests. */
#define CAPPED(...) COMMAND("prlimit", "--as=1073741824", "--cpu=60", "--core=0", SMSIM_PROGRAM, __VA_ARGS__)
#define PROFILED(profile) CAPPED("validate", "--gpu", "t4", "--profile", profile, LISTING)

/* AddressSanitizer needs terabytes of address space. */
TestSuite(limits, .init = skip_if_sanitized);

static void assert_refused(Finished run, InputLimit limit)
{
    assert_contains(exits_with(2, run).err, (char *)keep(input_limit_describe(limit)));
}

static char *filled(char c, size_t length)
{
    return memset(keep(alloc_zeroed(length + 1, 1)), c, length);
}

static char *gzipped(const char *text, size_t *size)
{
    gzFile file = gzopen(scratch_path("member.gz"), "wb1");
    cr_assert(file && gzputs(file, text) >= 0 && gzclose(file) == Z_OK);
    return read_file(scratch_path("member.gz"), size);
}

/* A small gzip file that unpacks to the start and then many copies of the body. */
static char *bomb(const char *name, const char *start, const char *body, size_t copies)
{
    Bytes file = {0};
    size_t size = 0;
    char *member = gzipped(start, &size);
    bytes_add(&file, member, size);
    member = gzipped(body, &size);
    while (copies--)
        bytes_add(&file, member, size);
    return write_bytes(name, keep(file.data), file.size);
}

/* Lines that have a different number between two texts. */
static char *numbered(const char *before, uint32_t step, const char *after, uint32_t count)
{
    Text text = {0};
    for (uint32_t i = 0; i < count; i++)
        text_append(&text, "%s%08x%s", before, i * step, after);
    return keep(text_take(&text));
}

Test(limits, the_manual_states_each)
{
    char *manual = read_file(SOURCE_DIR "/docs/limits.md", NULL);
    for (InputLimit limit = 0; limit < INPUT_LIMIT_COUNT; limit++)
        assert_contains(manual, formatted("| %s |", (char *)keep(input_limit_describe(limit))));
}

Test(limits, endless_files)
{
    const Finished runs[] = {CAPPED("run", "/dev/zero"), CAPPED("config", "/dev/zero"),
                             CAPPED("sweep", "--file", "/dev/zero"), PROFILED("/dev/zero"),
                             CAPPED("run", bomb("line.gz", "", filled('x', MIB), 2000))};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_contains(exits_with(2, runs[i]).err, "longer than 1 MiB");
    assert_contains(exits_with(2, CAPPED("diff", "/dev/zero", "/dev/zero")).err, "this is not JSON");
    char *blank = bomb("blank.gz", "", filled('\n', MIB), 2000);
    assert_refused(CAPPED("run", blank), MOST_BLANK_BYTES);
    assert_refused(CAPPED("diff", blank, blank), MOST_BLANK_BYTES);
    assert_refused(CAPPED("run", "--beside", "/dev/zero", "--html", "/dev/null", LISTING),
                   MOST_WHOLE_FILE_BYTES);
}

Test(limits, an_xz_header_cannot_claim_the_memory)
{
    enum { BLOCK_HEADER = 12, DICTIONARY = BLOCK_HEADER + 4, CHECKSUM = BLOCK_HEADER + 8, FOUR_GIB = 40 };
    exits_with(0, COMMAND("xz", "--threads=1", "-0", write_file("k.sass", "NOP\n")));
    size_t size = 0;
    uint8_t *file = (uint8_t *)read_file(scratch_path("k.sass.xz"), &size);
    file[DICTIONARY] = FOUR_GIB;
    memcpy(file + CHECKSUM, &(uint32_t){lzma_crc32(file + BLOCK_HEADER, CHECKSUM - BLOCK_HEADER, 0)}, 4);
    assert_contains(exits_with(2, CAPPED("run", write_bytes("k.sass.xz", file, size))).err,
                    "limit of 256 MiB");
}

Test(limits, configurations_sweeps_and_tables)
{
    char *comments = bomb("comments.gz", "", repeated("#\n", 10000), 10000);
    assert_refused(CAPPED("config", comments), MOST_SETTINGS_BYTES);
    assert_refused(CAPPED("sweep", "--file", comments), MOST_SETTINGS_BYTES);
    assert_contains(exits_with(2, CAPPED("config", write_file("loop.ini", "inherit = loop.ini\n"))).err,
                    "more than 16 configurations");
    assert_contains(exits_with(2, CAPPED("sweep", "--vary", "gpu.clock_mhz=1..100000:0.00001", LISTING)).err,
                    "more than 1,000,000 points");
    assert_refused(
        CAPPED("config", "--from", bomb("device.csv", "key,value\n", repeated("a,b\n", 1000), 10000)),
        MOST_TABLE_LINES);
    assert_refused(
        CAPPED("config", "--from", bomb("device.csv", "", formatted("%s\n", filled('x', 60000)), 10000)),
        MOST_TABLE_BYTES);
}

Test(limits, a_name_that_doubles_with_each_part_is_left_mangled)
{
    /* Each parameter is a template with the one before it as both arguments. */
    Text name = {0};
    text_append(&name, "_Z1k1AIiiE");
    for (const char *earlier = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *earlier; earlier++)
        text_append(&name, "S_IS%c_S%c_E", *earlier, *earlier);
    char *listing = write_file("k.sass", formatted("Function : %s\nNOP\n", (char *)keep(name.data)));
    assert_contains(exits_with(0, CAPPED("run", listing)).out, "_Z1k1AIiiE");
    cr_assert_str_eq(keep(demangle("_Z1k1AIiiES_IS0_S0_E")), "k(A<int, int>, A<A<int, int>, A<int, int> >)");
}

enum { BLOCKS_FRAME, PROGRAM_FRAME, LAUNCH_FRAME, INDEX_FRAME };

/* A valid file in which one frame is `start`, and then `filler` over and over up to `size` bytes. */
static char *smt_with(size_t frame, const uint64_t *start, size_t start_count, const char *filler,
                      size_t filler_size, size_t size)
{
    size_t file_size = 0;
    char *valid = read_file(SOURCE_DIR "/tests/traces/version-1/flag.smt", &file_size);
    SmtFrames frames = smt_frames_split((const uint8_t *)valid, file_size);
    assert_equal(frames.count, INDEX_FRAME + 1);
    Bytes *content = &frames.contents[frame];
    content->size = 0;
    bytes_add_numbers(content, start, start_count);
    size_t first = content->size;
    bytes_add(content, filler, filler_size);
    bytes_room(content, 2 * size);
    while (content->size < size)
        bytes_add(content, content->data + first, content->size - first);
    Bytes file = smt_frames_seal(&frames);
    return write_bytes("bomb.smt", keep(file.data), file.size);
}

Test(limits, native_traces)
{
    assert_refused(CAPPED("run", smt_with(BLOCKS_FRAME, NULL, 0, "", 1, 17 * MIB)), MOST_LAUNCH_FRAME_BYTES);
    assert_refused(CAPPED("run", smt_with(LAUNCH_FRAME, NULL, 0, "", 1, 17 * MIB)), MOST_LAUNCH_FRAME_BYTES);
    assert_refused(
        CAPPED("run", smt_with(INDEX_FRAME, (const uint64_t[]){0, 0, 30000000}, 3, "", 1, 30 * MIB)),
        MOST_COMMANDS);
    assert_refused(
        CAPPED("run", smt_with(INDEX_FRAME, (const uint64_t[]){0, 0, 0, 30000000}, 4, "", 1, 30 * MIB)),
        MOST_COMMANDS);
}

/* These limits take a second or more to reach. */
static void skip_unless_large_inputs_are_wanted(void)
{
    skip_if_sanitized();
    skip_unless_slow_tests_are_wanted();
}

TestSuite(large_limits, .init = skip_unless_large_inputs_are_wanted);

Test(large_limits, instructions)
{
    char *nops = repeated("NOP\n", 100000);
    assert_refused(CAPPED("run", bomb("kernel.gz", "", nops, 1000)), MOST_KERNEL_INSTRUCTIONS);
    assert_refused(CAPPED("run", bomb("kernels.gz", "", formatted("Function : k\n%s", nops), 1000)),
                   MOST_LISTING_ITEMS);
    assert_refused(CAPPED("run", bomb("gdb.gz", "", repeated("0x0 <k+0>: NOP\n", 100000), 1000)),
                   MOST_LISTING_ITEMS);
    assert_refused(
        CAPPED("run", bomb("maxas.gz", "<REGISTER_MAPPING>\n", repeated("0-99 : r<0-99>\n", 1000), 1000)),
        MOST_MAXAS_NAME_BYTES);
    assert_refused(CAPPED("run", bomb("labels.gz", "NOP\n", repeated("a:\n", 100000), 1000)),
                   MOST_LISTING_ITEMS);
    assert_refused(CAPPED("run", bomb("small.gz", "", repeated("Function : k\nNOP\n", 10000), 1000)),
                   MOST_LISTING_KERNELS);
    char *lines = numbered("0 0 0 0 ", 16, " ffffffff 0 NOP 0 0\n", 1000001);
    assert_refused(CAPPED("run", write_file("k.trace", formatted(TRACE_HEADER "%s", lines))),
                   MOST_KERNEL_INSTRUCTIONS);
    static const char nop[] = "\x20\0\3NOP\0\0";
    assert_refused(CAPPED("run", smt_with(PROGRAM_FRAME, (const uint64_t[]){80, 0, 9000000}, 3, nop,
                                          sizeof nop, 90 * MIB)),
                   MOST_KERNEL_INSTRUCTIONS);
}

Test(large_limits, launches_and_figures)
{
    assert_refused(CAPPED("run", bomb("kernelslist.g", "", repeated("MemcpyHtoD,0,1\n", 10000), 10000)),
                   MOST_COMMANDS);
    char *result = bomb("result.json", "{\"kernels\": [", repeated("{},", 10000), 10000);
    assert_refused(CAPPED("diff", result, result), MOST_COMMANDS);
    assert_refused(PROFILED(bomb("launches.csv", PROFILE_HEADER, repeated(",k,1\n", 10000), 10000)),
                   MOST_PROFILED_LAUNCHES);
    char *header = formatted("ID,Kernel Name%s\n", repeated(",Duration", 1000));
    assert_refused(PROFILED(bomb("figures.csv", header, formatted("0,k%s\n", repeated(",1", 1000)), 100000)),
                   MOST_PROFILED_FIGURES);
}

Test(large_limits, text)
{
    char *name = filled('k', LONG_LINE_BYTES);
    assert_refused(CAPPED("run", bomb("names.gz", "", formatted("Function : %s\nNOP\n", name), 2000)),
                   MOST_KEPT_TEXT_BYTES);
    assert_refused(CAPPED("run", bomb("code.gz", "", formatted("BRA %s\n", name), 2000)),
                   MOST_KEPT_TEXT_BYTES);
    write_file("kernel-1.traceg", formatted("-kernel name = %s\n" TRACE_HEADER, name));
    assert_refused(CAPPED("run", write_file("kernelslist.g", repeated("kernel-1.traceg\n", 2000))),
                   MOST_KEPT_TEXT_BYTES);
    assert_refused(PROFILED(bomb("names.csv", PROFILE_HEADER, formatted(",%s,1\n", name), 2000)),
                   MOST_KEPT_TEXT_BYTES);
    char *json = bomb("result.json", "[", formatted("\"%s\",\n", name), 2000);
    assert_refused(CAPPED("diff", json, json), MOST_WHOLE_FILE_BYTES);
    assert_refused(CAPPED("run", smt_with(INDEX_FRAME, NULL, 0, "", 1, 257 * MIB)), MOST_WHOLE_FILE_BYTES);
}

Test(large_limits, counts_that_would_make_reading_slow)
{
    assert_refused(
        CAPPED("run", write_file("files.sass", numbered("//## File \"", 1, "\", line 1\n", 10001))),
        MOST_SOURCE_FILES);
    char *lines = numbered("0 0 0 0 0000 ffffffff 0 NOP.", 1, " 0 0\n", 10001);
    assert_refused(CAPPED("run", write_file("pc.trace", formatted(TRACE_HEADER "%s", lines))),
                   MOST_INSTRUCTIONS_AT_A_PC);
}
