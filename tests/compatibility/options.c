/* A program that was compiled with the first release's smsim.h has a shorter SmsimOptions. */
#include "sim/include/smsim_policy.h"
#include "tests/support/files.h"

#include <sys/mman.h>
#include <unistd.h>

#define TRACE (SOURCE_DIR "/kernels/lessons/coalescing.smt")
#define LISTING (SOURCE_DIR "/traces/samples/dot-product.sass")

Test(options, the_first_releases_calls_read_only_the_first_releases_fields)
{
    SmsimError error;
    SmsimOptions options = {.stop_after = 1};
    SmsimResult *now = smsim_run(TRACE, &options, &error), *then = (smsim_run)(TRACE, &options, &error);
    assert_equal(smsim_result_kernels(now), 1);
    cr_assert_gt(smsim_result_kernels(then), 1);
    smsim_result_free(now);
    smsim_result_free(then);
}

/* As 1.0.0 laid them out. */
Test(options, those_fields_stay_where_they_were)
{
    assert_equal(offsetof(SmsimOptions, launches), 40);
    assert_equal(offsetof(SmsimOptions, max_cycles), 56);
    assert_equal(offsetof(SmsimOptions, arguments), 104);
    assert_equal(offsetof(SmsimOptions, progress_context), 136);
    assert_equal(offsetof(SmsimOptions, first), 144);
}

/* The structure ends at a page that cannot be read, so reading a field that it lacks would crash. */
Test(options, a_shorter_structure_is_not_read_past_its_end)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    const size_t sizes[] = {offsetof(SmsimOptions, first), offsetof(SmsimOptions, plugins)};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        SmsimError error;
        const SmsimOptions *options = (const SmsimOptions *)(pages + page - sizes[i]);
        SmsimTrace *trace = smsim_trace_open_sized(sizes[i], LISTING, options, &error);
        cr_assert(trace && keep(smsim_replay_sized(sizes[i], trace, options, &error)) &&
                  keep(smsim_run_sized(sizes[i], LISTING, options, &error)));
        smsim_trace_close(trace);
    }
}

Test(options, a_later_releases_option_is_refused_only_if_it_is_set)
{
    SmsimError error;
    struct {
        SmsimOptions known;
        uint64_t later;
    } options = {0};
    cr_assert(keep(smsim_run_sized(sizeof options, LISTING, &options.known, &error)));
    options.later = 1;
    cr_assert_null(smsim_run_sized(sizeof options, LISTING, &options.known, &error));
    assert_contains(error.cause, "does not have");
}

static void ignore_block(SmsimUnit *gpu, const SmsimFinishedBlock *block)
{
    (void)gpu, (void)block;
}

Test(options, a_later_releases_plugin_is_refused_too)
{
    SmsimError error;
    SmsimConfig *config = keep(smsim_config_load("t4", &error));
    struct {
        SmsimPlugin known;
        SmsimBlockDoneHook later;
    } plugin = {.known = {.size = sizeof plugin, .name = "a", .block_done = ignore_block}};
    cr_assert(smsim_config_use_plugin(config, &plugin.known, &error));
    plugin.known.revision = SMSIM_POLICY_REVISION + 1;
    cr_assert_not(smsim_config_use_plugin(config, &plugin.known, &error));
    plugin.known.revision = 0;
    plugin.later = ignore_block;
    cr_assert_not(smsim_config_use_plugin(config, &plugin.known, &error));
}

/* Compiled policies depend on these. Structures that come in arrays can never grow. */
Test(options, what_policies_read_stays_where_it_was)
{
    assert_equal(sizeof(SmsimWarp), 48);
    assert_equal(sizeof(SmsimLine), 16);
    assert_equal(sizeof(SmsimParameter), 48);
    assert_equal(sizeof(SmsimCounter), 16);
    assert_equal(offsetof(SmsimPrefetches, count), 32 * 12);
    assert_equal(sizeof(SmsimReplacement), 32);
    assert_equal(offsetof(SmsimIssue, count), 24);
    assert_equal(offsetof(SmsimPlugin, state_bytes), 16 + 16 * 48 + 16 * 16);
    assert_equal(offsetof(SmsimPlugin, block_done), offsetof(SmsimPlugin, state_bytes) + 21 * 8);
    assert_equal(offsetof(SmsimUnit, key), 40);
}
