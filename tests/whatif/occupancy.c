#include "sim/model/config/builtin.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"
#include "tests/whatif/reading.h"

enum { LAUNCHES_A_GPU = 2000 };

static Kernel random_launch(Random *random, const GpuConfig *gpu)
{
    static const uint32_t units[] = {1, 1, 128, 1024};
    uint32_t most_shared = gpu->shared_size_kib * 1024 - gpu->shared_reserved_bytes;
    uint32_t unit = random_item(random, units);
    Kernel kernel = {.block = {1 + random_below(random, 1056 >> random_below(random, 4)), 1, 1},
                     .registers = random_below(random, 260 >> random_below(random, 4)),
                     .shared_bytes =
                         random_below(random, (most_shared >> random_below(random, 8)) / unit + 1) * unit};
    if (config_sm_version(gpu) >= SASS_VOLTA && random_below(random, 2))
        kernel.choices.carveout = 1 + random_below(random, 101);
    kernel.barriers = random_below(random, SASS_BARRIERS + 1);
    return kernel;
}

/* The toolkit no longer knows Fermi. */
Test(occupancy, agrees_with_the_toolkits_calculator_on_every_gpu_since_kepler)
{
    const char *oracle =
        build_with(SOURCE_DIR "/tests/whatif/occupancy_oracle.cu", "a100", "-x=c++ -cudart=none");
    size_t limiters[LIMIT_COUNT] = {0};
    for (size_t i = 0; i < builtin_config_count; i++) {
        const char *name = builtin_configs[i].name;
        const GpuConfig *gpu = builtin_configs[i].is_product ? &load_config(name, "")->values : NULL;
        if (!gpu || config_sm_version(gpu) < SASS_KEPLER)
            continue;
        Text launches = {0};
        Random random = {i}, again = random;
        for (int j = 0; j < LAUNCHES_A_GPU; j++) {
            Kernel kernel = random_launch(&random, gpu);
            text_append(&launches, "%u %u %u %u %d %u\n", config_sm_version(gpu), kernel.block[0],
                        kernel.registers, kernel.shared_bytes, (int)kernel.choices.carveout - 1,
                        kernel.barriers);
        }
        char *answers =
            exits_with(0, COMMAND(oracle, write_file("launches", keep(text_take(&launches))))).out;
        for (int j = 0; j < LAUNCHES_A_GPU; j++) {
            Kernel kernel = random_launch(&again, gpu);
            Occupancy ours = occupancy_of_launch(&kernel, gpu);
            long blocks = strtol(answers, &answers, 10), factors = strtol(answers, &answers, 10);
            /* The calculator's bits are in the order of our limits. */
            if (ours.blocks_per_sm != blocks || !(factors >> ours.limiter & 1))
                cr_assert_fail(
                    "%s, %u threads, %u registers, %u bytes, carve-out %d: %u by %s, not %ld by %#lx", name,
                    kernel.block[0], kernel.registers, kernel.shared_bytes, (int)kernel.choices.carveout - 1,
                    ours.blocks_per_sm, limit_name(ours.limiter), blocks, factors);
            limiters[ours.limiter]++;
        }
    }
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        cr_assert_gt(limiters[limit], limit == LIMIT_BARRIERS ? 10 : LAUNCHES_A_GPU, "%s", limit_name(limit));
}

/* Fermi has 48 warps, 8 blocks, 32,768 registers and 48 KiB, and a thread has at most 63 registers. */
Test(occupancy, follows_the_programming_guide_on_fermi)
{
    static const struct {
        const char *threads, *registers, *shared, *limiter;
        int blocks;
    } cases[] = {{"512", "16", "0", "warps", 3},
                 {"512", "32", "0", "registers", 2},
                 {"64", "16", "0", "block slots", 8},
                 {"64", "16", "16384", "shared memory", 3},
                 {"64", "64", "0", "registers", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *answer = JSON_OF("occupancy", "--gpu=gtx480", "--threads", cases[i].threads, "--registers",
                                 cases[i].registers, "--shared", cases[i].shared);
        assert_equal(number_at(answer, "blocks_per_sm"), cases[i].blocks);
        cr_assert_str_eq(text_at(answer, "limiter"), cases[i].limiter);
    }
}

/* 65,536 registers hold three blocks of 256 x 72, and four of 256 x 64. */
Test(occupancy, says_what_would_let_another_block_in)
{
    const char *out = exits_with(0, SMSIM("occupancy", "--gpu=a100", "--threads=256", "--registers=72")).out;
    assert_contains(out, "3 blocks an SM, limited by registers. That is 24 of 64 warps");
    assert_contains(out, "With 64 registers a thread, an SM holds 4.");
}

/* The sample has 256 threads and a tile of 4 KiB; a T4 holds 1,024 threads. */
Test(occupancy, reads_the_launches_of_an_input)
{
    const json_t *kernel = item_at(JSON_OF("occupancy", "--gpu=t4", TRANSPOSE), "kernels", 0);
    assert_equal(number_at(kernel, "shared_bytes"), 4096);
    assert_equal(number_at(kernel, "blocks_per_sm"), 4);
}

Test(occupancy, mistakes_are_named)
{
    assert_contains(exits_with(2, SMSIM("occupancy", "--threads=64")).err, "--gpu and --threads");
    assert_contains(exits_with(2, SMSIM("occupancy", "--threads=64", TRANSPOSE)).err, "its own launches");
    assert_contains(exits_with(2, SMSIM("occupancy", "--gpu=t4", "--threads=64", "--carveout=101")).err,
                    "0 to 100");
}
