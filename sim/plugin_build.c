#include "sim/plugin_build.h"

#include "base/checksum.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "isa/cubin/cache.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Fused multiply-adds would make results depend on the host. */
#define CODE_FLAGS "-O2 -fPIC -ffp-contract=off -fvisibility=hidden"
#define PREPROCESS CODE_FLAGS " -E -I."
/* These warnings mean a hook of the wrong type or a misspelt name, which would crash later. */
#define COMPILE                                                                                              \
    CODE_FLAGS " -g -shared -Wl,-z,defs -Werror=implicit-function-declaration -Werror=return-type "          \
               "-Werror=incompatible-pointer-types -Werror=int-conversion -o plugin.so plugin.i -lm"

typedef struct {
    const char *path;
    const char *compiler; /* may have arguments, as $CC does for make */
    char *folder;
    SmsimError *error;
} Build;

/* Runs the compiler in the build's folder. `last` may be NULL. */
static bool run_compiler(const Build *build, const char *flags, const char *last, Bytes *output)
{
    char *line = text_format("%s %s", build->compiler, flags), *messages = NULL;
    const char **words = alloc_zeroed(strlen(line) + 2, sizeof *words);
    char *rest = NULL;
    size_t count = 1;
    words[0] = strtok_r(line, " \t", &rest);
    while ((words[count] = strtok_r(NULL, " \t", &rest)))
        count++;
    words[count] = last;
    char *program = strchr(words[0], '/') ? realpath(words[0], NULL) : process_find_in_path(words[0], 0);
    bool built = program || bad_input(build->error, place_of(build->path),
                                      "Install a C compiler, name one in $CC, or give --plugin a .so file.",
                                      "there is no '%.200s' to compile it with", words[0]);
    if (built && words[0][0] != '/')
        words[0] = program;
    if (built && !process_run(words, build->folder, output, &messages))
        built = bad_input(build->error, place_of(build->path), "Mend what the compiler reports.",
                          "it does not compile:\n%s", messages);
    free(messages);
    free(program);
    free(words);
    free(line);
    return built;
}

static bool write_in_folder(const Build *build, const char *name, const void *data, size_t size)
{
    char *path = text_format("%s/%s", build->folder, name);
    bool written = temporary_file_write(path, &(Bytes){(uint8_t *)data, size, 0}, build->error);
    free(path);
    return written;
}

static bool preprocess(const Build *build, Bytes *source)
{
    for (const PublicHeader *header = public_headers; header->name; header++) {
        if (!write_in_folder(build, header->name, header->text, strlen((const char *)header->text)))
            return false;
    }
    /* An absolute path cannot be taken for an option. Links stay, so its includes are found beside them. */
    char *here = build->path[0] == '/' ? NULL : getcwd(NULL, 0),
         *path = text_format("%s%s%s", here ? here : "", here ? "/" : "", build->path);
    bool done = run_compiler(build, PREPROCESS, path, source);
    free(path);
    free(here);
    return done;
}

/* Leaves out empty lines and the marks of file and line, which change with a comment or with the folder. */
static uint64_t checksum_of_code(const Bytes *source)
{
    uint64_t checksum = 0;
    for (const uint8_t *line = source->data, *end = line + source->size, *next; line < end; line = next) {
        next = memchr(line, '\n', (size_t)(end - line));
        next = next ? next + 1 : end;
        bool is_mark = next - line > 2 && line[0] == '#' && line[1] == ' ';
        if (!is_mark && line[0] != '\n')
            checksum = checksum_add(checksum, line, (size_t)(next - line));
    }
    return checksum;
}

static bool compile(const Build *build, const Bytes *source, Bytes *library)
{
    char *path = text_format("%s/plugin.so", build->folder);
    bool built = write_in_folder(build, "plugin.i", source->data, source->size) &&
                 run_compiler(build, COMPILE, NULL, NULL) && file_read_whole(path, library, build->error);
    free(path);
    return built;
}

static bool compile_or_load(const Build *build, Bytes *source, Bytes *library)
{
    /* A cluster's nodes may share a home folder without sharing an instruction set. */
    struct utsname host = {0};
    uname(&host);
    char *ending = text_format("\n__attribute__((visibility(\"default\"))) const unsigned long long "
                               "" SOURCE_CHECKSUM_SYMBOL " = %#" PRIx64 "ULL;\n",
                               checksum_of_code(source)),
         *tools = text_format("%s %s " COMPILE, host.machine, build->compiler);
    bytes_add(source, ending, strlen(ending));
    char *entry = cache_path_by_tools(source, "plugin", (uint32_t)checksum_of(tools) | 1);
    bool built = cache_load(entry, library);
    if (!built && (built = compile(build, source, library)))
        cache_store(entry, library);
    free(entry);
    free(tools);
    free(ending);
    return built;
}

bool plugin_build(const char *path, Bytes *library, SmsimError *error)
{
    const char *named = getenv("CC");
    Build build = {path, named && *skip_blanks(named) ? named : "cc", temporary_folder_make(error), error};
    Bytes source = {0};
    *library = (Bytes){0};
    bool built = build.folder && preprocess(&build, &source) && compile_or_load(&build, &source, library);
    free(source.data);
    temporary_folder_remove(build.folder);
    return built;
}
