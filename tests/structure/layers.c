/* The table of folders in docs/architecture.md is the rule: a file may include from its own folder and from
 * those that come before it there. */
#include "tests/support/files.h"

#include <glob.h>

static StringSet folders;

/* They are the names in backquotes in the first column. */
static void read_table(void)
{
    char *rest = strstr(read_file(SOURCE_DIR "/docs/architecture.md", NULL), "| Folder |");
    cr_assert(rest);
    for (char *row; (row = strsep(&rest, "\n")) && row[0] == '|';) {
        row[1 + strcspn(row + 1, "|")] = '\0';
        while (strsep(&row, "`") && row) {
            const char *name = strsep(&row, "`");
            string_set_add(&folders, name, strlen(name));
        }
    }
}

/* folders.count if the table lacks the file's folder. */
static size_t layer_of(const char *file)
{
    const char *folder = keep(copy_span(file, (size_t)(path_base_name(file) - file)));
    size_t layer = 0;
    while (layer < folders.count && strcmp(folders.strings[layer], folder) != 0)
        layer++;
    return layer;
}

/* NULL if the include is allowed. */
static const char *objection(const char *file, const char *header)
{
    if (layer_of(file) == folders.count || layer_of(header) == folders.count)
        return "the table in docs/architecture.md lacks one of the folders";
    if (layer_of(header) > layer_of(file))
        return "that folder comes later in docs/architecture.md";
    if (!starts_with(file, "sim/") && starts_with(header, "sim/") &&
        layer_of(header) > layer_of("sim/include/"))
        return "isa/ and traces/ know nothing of timing";
    return starts_with(file, "isa/") && starts_with(header, "traces/") ? "isa/ knows nothing of traces"
                                                                       : NULL;
}

Test(layers, every_include_points_to_an_earlier_folder, .init = read_table)
{
    static const char directive[] = "#include \"";
    glob_t sources;
    size_t includes = 0;
    cr_assert_eq(
        glob(SOURCE_DIR "/{base,isa,sim,traces}/{,*/,*/*/,*/*/*/}*.{c,h,def}", GLOB_BRACE, NULL, &sources),
        0);
    for (size_t i = 0; i < sources.gl_pathc; i++) {
        const char *file = sources.gl_pathv[i] + strlen(SOURCE_DIR "/");
        for (const char *at = read_file(sources.gl_pathv[i], NULL); (at = strstr(at, directive));
             includes++) {
            at += strlen(directive);
            const char *header = keep(copy_span(at, strcspn(at, "\"")));
            /* The public headers are installed side by side, so they name each other without a folder. */
            header = strchr(header, '/') ? header : keep(path_beside(file, header));
            const char *why = objection(file, header);
            cr_expect_null(why, "%s includes %s: %s", file, header, why);
        }
    }
    cr_assert_gt(includes, sources.gl_pathc);
    globfree(&sources);
}

Test(layers, the_order_keeps_the_model_and_its_sources_apart, .init = read_table)
{
    cr_assert_null(objection("sim/model/sm/warp.c", "traces/stream.h"));
    static const char *const model[] = {"sim/model/sm/warp.c", "sim/model/memory/l2.c",
                                        "sim/model/gpu/gpu.c"};
    static const char *const others[] = {"isa/exec/executor.h",       "traces/native/format.h",
                                         "sim/cuda/device/session.h", "traces/accelsim/accelsim.h",
                                         "sim/report/table.h",        "sim/new/file.h"};
    for (size_t i = 0; i < COUNT_OF(model); i++) {
        for (size_t j = 0; j < COUNT_OF(others); j++)
            cr_assert(objection(model[i], others[j]) && objection(others[j % 2], model[i]), "%s", others[j]);
    }
}
