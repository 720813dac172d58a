/* --plugin: building, caching, and what is refused. */
#include "tests/policies/plugin_files.h"

#include <sys/stat.h>

static char *refused(const char *path)
{
    return exits_with(2, SMSIM("run", "--plugin", path, small_listing())).err;
}

Test(plugin_loading, a_file_that_is_no_plugin_says_why)
{
    assert_contains(refused(scratch_path("absent.c")), "absent.c: cannot read it: No such file");
    assert_contains(refused(scratch_path("")), "this is not a file");
    assert_contains(refused(write_file("a.cpp", "int x;\n")), "a .c file or a shared library");
    assert_contains(refused(write_file("b.c", "int x;\nint y = ;\n")), "b.c:2:");
    assert_contains(refused(write_file("c.c", "#include \"absent.h\"\n")), "absent.h");
    assert_contains(refused(write_file("d.c", "")), "the symbol smsim_plugin is missing");
    assert_contains(refused(write_file("e.c", "int absent(void);\nint f(void) { return absent(); }\n")),
                    "absent");
    assert_contains(refused(write_file("f.c", replaced(COUNTING_PLUGIN, ".block_done", ".l1_insert"))),
                    "incompatible");
    setenv("CC", "absent-cc -O0", 1);
    assert_contains(refused(write_file("g.c", COUNTING_PLUGIN)),
                    "there is no 'absent-cc' to compile it with");
}

static char *built(const char *name, const char *source)
{
    exits_with(0, COMMAND("cc", "-shared", "-fPIC", ("-I" SOURCE_DIR "/sim/include"), "-o",
                          scratch_path(name), write_file("source.c", source)));
    return scratch_path(name);
}

Test(plugin_loading, a_shared_library_needs_no_compiler_and_must_be_whole)
{
    char *library = built("count.so", COUNTING_PLUGIN);
    char *lacking = built("lacking.so", "int absent(void);\nint f(void) { return absent(); }\n");
    setenv("CC", "false", 1);
    cr_assert_eq(chdir(scratch_path("")), 0);
    assert_equal(counted(JSON_OF("run", "--plugin=count.so", "--blocks=3", small_listing())), 3);
    assert_contains(refused(lacking), "undefined symbol: absent");
    assert_contains(refused(write_bytes("half.so", read_file(library, NULL), 3000)), "cut short");
}

Test(plugin_loading, a_program_that_loads_a_rebuilt_library_gets_the_new_code)
{
    SmsimError error;
    SmsimConfig *config = load_config("t4", NULL);
    for (int step = 1; step <= 2; step++) {
        char *library =
            built("count.so", replaced(COUNTING_PLUGIN, ".value = 1", formatted(".value = %d", step)));
        cr_assert(smsim_config_load_plugin(config, library, &error), "%s", error.cause);
        assert_equal(value_of(simulate(small_listing(), (Run){.options.config = config}), "count.blocks"),
                     step);
    }
}

Test(plugin_loading, any_file_name_works)
{
    cr_assert_eq(chdir(scratch_path("")), 0);
    write_file("list.c", "--no-such-option\n");
    const char *names[] = {"-o.c", "@list.c", "a b;$(touch ran) 'é\"\\\xff.c"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_file(names[i], COUNTING_PLUGIN);
        assert_equal(counted(JSON_OF("run", formatted("--plugin=%s", names[i]), small_listing())), 1);
    }
    cr_assert_not(path_exists("ran"));
}

Test(plugin_loading, a_build_is_kept_until_the_source_or_a_header_changes)
{
    char *log = write_file("log", "");
    char *compiler =
        write_file("logging-cc", formatted("#!/bin/sh\ncase $* in *-shared*) printf x >>'%s';; esac\n"
                                           "exec cc \"$@\"\n",
                                           log));
    cr_assert_eq(chmod(compiler, 0777), 0);
    setenv("CC", compiler, 1);
    setenv("SMSIM_CACHE", scratch_path("cache"), 1);
    char *source =
        write_file("count.c", formatted("#include \"step.h\"\n%s",
                                        replaced(COUNTING_PLUGIN, ".value = 1", ".value = FIRST")));
    const int steps[] = {2, 2, 3};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        write_file("step.h", formatted("#define FIRST %d\n", steps[i]));
        assert_equal(counted(JSON_OF("run", "--plugin", source, small_listing())), steps[i]);
    }
    cr_assert_str_eq(read_file(log, NULL), "xx");
    setenv("SMSIM_CACHE", formatted("%s/not a folder", log), 1);
    assert_equal(counted(JSON_OF("run", "--plugin", source, small_listing())), 3);
}

Test(plugin_loading, two_plugins_may_not_share_a_name_or_a_hook)
{
    char *first = write_file("a.c", COUNTING_PLUGIN), *input = small_listing();
    char *twin = write_file("b.c", replaced(COUNTING_PLUGIN, ".max = 9", ".max = 8"));
    char *rival = write_file("c.c", replaced(COUNTING_PLUGIN, "\"count\"", "\"other\""));
    assert_contains(exits_with(2, SMSIM("run", "--plugin", first, "--plugin", twin, input)).err,
                    "b.c: a.c is a plug-in named count too");
    assert_contains(exits_with(2, SMSIM("run", "--plugin", first, "--plugin", rival, input)).err,
                    "the plug-ins count and other both take over block.end");
    assert_equal(
        counted(JSON_OF("run", "--plugin", first, "--plugin", rival, "--set=other.enabled=no", input)), 1);
    assert_contains(exits_with(2, SMSIM("run", "--plugin", first, "--json", first, input)).err, "a.c");
    cr_assert_str_eq(read_file(first, NULL), COUNTING_PLUGIN);
}

static void ignore_block(SmsimUnit *gpu, const SmsimFinishedBlock *block)
{
    (void)gpu, (void)block;
}

#define DECLARED(...)                                                                                        \
    {                                                                                                        \
        .size = sizeof(SmsimPlugin), .block_done = ignore_block, __VA_ARGS__                                 \
    }

Test(plugin_loading, a_mistake_in_the_declaration_is_named_and_changes_nothing)
{
    static const struct {
        SmsimPlugin plugin;
        const char *cause;
    } cases[] = {
        {{.name = "a"}, "its size is 0"},
        {{.size = sizeof(SmsimPlugin), .name = "a"}, "has no hook"},
        {DECLARED(), "the plug-in has no name"},
        {DECLARED(.name = "My plug-in"), "cannot be named 'My plug-in'"},
        {DECLARED(.name = "dram"), "that name is taken"},
        {DECLARED(.name = "a", .parameters = {{"n", 2}}), "the default of n, 2, is not from 0 to 0"},
        {DECLARED(.name = "a", .parameters = {{"n", 0.5, 0, 1}}), "not a whole number"},
        {DECLARED(.name = "a", .parameters = {{"n", NAN, 0, 1}}), "is not from 0 to 1"},
        {DECLARED(.name = "a", .parameters = {{"enabled"}}), "that name is taken"},
        {DECLARED(.name = "a", .parameters = {[1] = {"n"}}), "a parameter has no name"},
        {DECLARED(.name = "a", .parameters = {{"n"}}, .counters = {{"n"}}), "that name is taken"},
        {DECLARED(.name = "a", .counters = {{"l1_prefetches"}}), "that name is taken"},
        {DECLARED(.name = "a", .state_bytes = SIZE_MAX), "MiB of state"},
    };
    SmsimConfig *config = load_config("t4", NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SmsimError error;
        cr_assert_not(smsim_config_use_plugin(config, &cases[i].plugin, &error), "%s", cases[i].cause);
        assert_contains(error.cause, cases[i].cause);
    }
    assert_equal(config->values.plugins.count, 0);
}

Test(plugin_loading, a_program_reaches_parameters_as_keys)
{
    SmsimError error;
    SmsimConfig *config = load_config("t4", NULL);
    SmsimPlugin plugin =
        DECLARED(.name = "a", .parameters = {{"n", 2, -4, 4}, {"x", 0, 0, 1, .is_real = true}});
    cr_assert(smsim_config_use_plugin(config, &plugin, &error));
    cr_assert(smsim_config_set(config, "A.n", "-3", &error) &&
              smsim_config_set(config, "a.x", "0.25", &error));
    const char *const wrong[][3] = {{"a.n", "5", "a whole number, -4 to 4"},
                                    {"a.n", "1.5", "a whole number"},
                                    {"a.enabled", "maybe", "false, true"},
                                    {"a.m", "1", "a.enabled, a.n, a.x"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        cr_assert_not(smsim_config_set(config, wrong[i][0], wrong[i][1], &error));
        assert_contains(error.remedy, wrong[i][2]);
    }
    cr_assert_str_eq(keep(smsim_config_get(config, "a.n")), "-3");
    cr_assert_str_eq(keep(smsim_config_get(config, "a.x")), "0.25");
    cr_assert_null(smsim_config_get(config, "a.m"));
    for (int i = 1; i <= MAX_PLUGINS; i++) {
        plugin.name = formatted("a%d", i);
        assert_equal(smsim_config_use_plugin(config, &plugin, &error), i < MAX_PLUGINS);
    }
    assert_contains(error.cause, "more than 8 plug-ins");
}
