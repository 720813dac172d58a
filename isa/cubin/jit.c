#include "isa/cubin/jit.h"

#include "base/files.h"
#include "base/numeric.h"
#include "isa/cubin/cache.h"
#include "isa/cubin/toolkit.h"
#include "isa/sass/opcodes.h"

#define TOOLS_REMEDY "Mend the code, or install the tools of the CUDA release that built it."
#define OUTPUT_FILE "module.cubin"
#define OPTIONS_FILE "options"
#define PTX_FILE "module.ptx"

enum { FERMI_THREAD_REGISTERS = 63, FERMI_SM_REGISTERS = 32768 };
enum { SOURCE_SM_OFFSET = 50 }; /* in the ELF header's flags */

typedef struct {
    char name[32];
    Bytes content;
} InputFile;

/* One run of a tool, in a temporary folder. */
typedef struct {
    const char *tool;
    Text options; /* one on each line */
    const InputFile *files;
    size_t file_count;
    CodeProblem problem; /* what to report if the tool fails */
} ToolRun;

static uint32_t target_of(const Jit *jit)
{
    return jit->rules.sm_version < SASS_MAXWELL ? KEPLER_TARGET : jit->rules.sm_version;
}

static bool write_into(const char *folder, const char *name, Bytes content, SmsimError *error)
{
    char *path = text_format("%s/%s", folder, name);
    bool done = temporary_file_write(path, &content, error);
    free(path);
    return done;
}

/* Runs the tool and makes a cache entry of its messages, followed by the cubin. */
static bool make_entry(Jit *jit, const ToolRun *run, const char *folder, Bytes *entry)
{
    Bytes options = {.data = (uint8_t *)run->options.data, .size = run->options.length}, cubin = {0};
    bool done = write_into(folder, OPTIONS_FILE, options, jit->error);
    for (size_t i = 0; done && i < run->file_count; i++)
        done = write_into(folder, run->files[i].name, run->files[i].content, jit->error);
    char *messages = NULL, *output = text_format("%s/" OUTPUT_FILE, folder);
    ToolJob job = {
        .tool = run->tool,
        .arguments = (const char *const[]){"-o", OUTPUT_FILE, "--options-file", OPTIONS_FILE, NULL},
        .folder = folder,
        .sm_version = target_of(jit),
        .input = jit->name,
        .remedy = target_of(jit) == KEPLER_TARGET ? "Leave out what came after Kepler, or choose a newer GPU."
                                                  : TOOLS_REMEDY,
        .messages = &messages};
    if (done && !toolkit_run(&job, jit->error)) {
        done = false;
        if (messages) {
            jit->problem = strstr(messages, TOOL_TOO_OLD_FOR_PTX) ? CODE_PTX_IS_TOO_NEW : run->problem;
            text_append(&jit->log, "%s\n", messages);
        }
    }
    /* Check for a full disk, or a truncated cubin would stay in the cache for good. */
    done =
        done && temporary_file_check_room(output, jit->error) && file_read_whole(output, &cubin, jit->error);
    if (done) {
        bytes_add_text(entry, messages);
        bytes_add(entry, cubin.data, cubin.size);
    }
    free(cubin.data);
    free(output);
    free(messages);
    return done;
}

static char *entry_path(const Jit *jit, const ToolRun *run)
{
    Bytes key = {0};
    bytes_add_text(&key, run->options.data);
    for (size_t i = 0; i < run->file_count; i++)
        bytes_add_text(&key, cache_key(&run->files[i].content).text);
    char *path = cache_path_by_tools(&key, run->tool, toolkit_fingerprint(run->tool, target_of(jit)));
    free(key.data);
    return path;
}

static bool run_tool(Jit *jit, const ToolRun *run, Bytes *cubin)
{
    char *cached = entry_path(jit, run);
    Bytes entry;
    bool done = cache_load(cached, &entry);
    if (!done) {
        char *folder = temporary_folder_make(jit->error);
        done = folder && make_entry(jit, run, folder, &entry);
        temporary_folder_remove(folder);
        if (done)
            cache_store(cached, &entry);
    }
    *cubin = (Bytes){0};
    if (done) {
        ByteCursor in = {entry.data, entry.data + entry.size, false};
        char *messages = take_text(&in);
        text_append(&jit->log, "%s%s", messages, messages[0] ? "\n" : "");
        bytes_add(cubin, in.next, (size_t)(in.end - in.next));
        free(messages);
    }
    free(entry.data);
    free(cached);
    return done;
}

/* The register limit that a kernel's launch bounds imply on Fermi. ptxas would work it out from Kepler's
 * larger register file. */
static uint32_t fermi_registers_for(const char *bounds)
{
    uint64_t threads = 1;
    for (char *end = NULL; bounds; bounds = strchr(end, ','))
        threads *= max_u64(strtoul(bounds + 1, &end, 10), 1);
    return (uint32_t)min_u64(FERMI_THREAD_REGISTERS, FERMI_SM_REGISTERS / max_u64(threads, 1) / 8 * 8);
}

/* Rewrites the PTX's directives so that ptxas assembles it for Kepler. This frees `ptx`, and the caller frees
 * the result. */
static char *relabel_for_kepler(char *ptx, bool for_fermi)
{
    Text text = {0};
    for (char *rest = ptx, *line; (line = strsep(&rest, "\n"));) {
        if (starts_with(line, ".target"))
            text_append(&text, ".target sm_%d%s\n", KEPLER_TARGET, line + strcspn(line, ","));
        else if (for_fermi && starts_with(line, ".maxntid "))
            text_append(&text, ".maxnreg %u\n", fermi_registers_for(strchr(line, ' ')));
        else if (!for_fermi || !starts_with(line, ".minnctapersm"))
            text_append(&text, "%s\n", starts_with(line, ".version") ? ".version 7.8" : line);
    }
    free(ptx);
    return text_take(&text);
}

/* The target of the PTX. Its sm_version is 0 if the text names none. */
static Image target_in(const char *ptx)
{
    for (const char *found = ptx; (found = strstr(found, ".target"));) {
        found = skip_blanks(found + strlen(".target"));
        if (starts_with(found, "sm_")) {
            char *end = NULL;
            uint32_t sm_version = (uint32_t)strtoul(found + strlen("sm_"), &end, 10);
            return (Image){sm_version, true, *end == 'a', *end == 'f'};
        }
    }
    return (Image){0};
}

static void add_options(Text *text, JitOptions options, uint32_t sm_version)
{
    text_append(text, "%s\n", options.for_debugging ? "-g" : "-lineinfo");
    /* Fermi gets Kepler's code, within its own limit on registers. */
    if (sm_version < SASS_KEPLER && options.max_registers - 1 >= FERMI_THREAD_REGISTERS)
        options.max_registers = FERMI_THREAD_REGISTERS;
    if (options.max_registers)
        text_append(text, "-maxrregcount=%u\n", options.max_registers);
    if (options.max_threads)
        text_append(text, "-maxntid=%u\n", options.max_threads);
    if (options.min_blocks)
        text_append(text, "-minnctapersm=%u\n", options.min_blocks);
    if (options.optimisation && !options.for_debugging)
        text_append(text, "-O%u\n", options.optimisation - 1);
    if (options.load_caching)
        text_append(text, "-dlcm=%s\n", options.load_caching == LOADS_USE_L1 ? "ca" : "cg");
    if (options.overrides_directives)
        text_append(text, "-override-directive-values\n");
    if (options.is_verbose)
        text_append(text, "-v\n");
}

bool jit_assemble(Jit *jit, Bytes ptx, bool is_relocatable, Bytes *cubin)
{
    uint32_t sm_version = jit->rules.sm_version;
    char *text = copy_span(ptx.size ? (const char *)ptx.data : "", ptx.size);
    Image source = target_in(text);
    if (sm_version < SASS_MAXWELL)
        text = relabel_for_kepler(text, sm_version < SASS_KEPLER);
    InputFile file = {PTX_FILE, {.data = (uint8_t *)text, .size = strlen(text)}};
    ToolRun run = {.tool = "ptxas", .files = &file, .file_count = 1, .problem = CODE_PTX_IS_WRONG};
    text_append(&run.options, "-arch=sm_%u%s\n%s" PTX_FILE "\n", target_of(jit),
                source.is_for_family || source.sm_version == sm_version ? image_suffix(source) : "",
                is_relocatable ? "-c\n" : "");
    add_options(&run.options, jit->options, sm_version);
    bool done = run_tool(jit, &run, cubin);
    /* Libraries such as CUB ask which PTX version a kernel was built from. Restore the version from before
     * the relabelling for Kepler. */
    if (done && sm_version < SASS_MAXWELL && cubin->size > SOURCE_SM_OFFSET)
        cubin->data[SOURCE_SM_OFFSET] = (uint8_t)source.sm_version;
    free(run.options.data);
    free(text);
    return done;
}

bool jit_link(Jit *jit, const LinkInput *inputs, size_t count, Bytes *cubin)
{
    static const char *const endings[] = {[LINK_CUBIN] = "cubin", [LINK_OBJECT] = "o", [LINK_ARCHIVE] = "a"};
    InputFile *files = alloc_zeroed(count, sizeof *files);
    ToolRun run = {.tool = "nvlink", .files = files, .file_count = count, .problem = CODE_DOES_NOT_LINK};
    /* A target such as sm_90a takes the objects of sm_90 too. */
    text_append(&run.options, "-arch=sm_%u%s\n%s%s", target_of(jit), sass_specific_suffix(target_of(jit)),
                jit->options.for_debugging ? "-g\n" : "", jit->options.is_verbose ? "-v\n" : "");
    for (size_t i = 0; i < count; i++) {
        snprintf(files[i].name, sizeof files[i].name, "input%u.%s", (unsigned)i, endings[inputs[i].kind]);
        files[i].content = inputs[i].content;
        text_append(&run.options, "%s\n", files[i].name);
    }
    bool done = run_tool(jit, &run, cubin);
    free(run.options.data);
    free(files);
    return done;
}
