#include "sim/report/occupancy_report.h"

#include "base/json_text.h"
#include "sim/model/gpu/occupancy.h"
#include "sim/report/table.h"

static uint32_t blocks_of(const Kernel *kernel, const GpuConfig *config)
{
    return occupancy_of_launch(kernel, config).blocks_per_sm;
}

/* Searches for the largest value of *use, a field of `kernel`, at which one more block fits on an SM. */
static bool lower_until_more_fit(Kernel *kernel, uint32_t *use, uint32_t least, const GpuConfig *config)
{
    uint32_t now = blocks_of(kernel, config), too_much = *use, enough = least;
    *use = least;
    if (blocks_of(kernel, config) <= now)
        return false;
    while (enough + 1 < too_much) {
        *use = enough + (too_much - enough) / 2;
        *(blocks_of(kernel, config) > now ? &enough : &too_much) = *use;
    }
    *use = enough;
    return true;
}

static void append_advice(Text *text, const Kernel *kernel, const GpuConfig *config)
{
    Kernel other = *kernel;
    if (lower_until_more_fit(&other, &other.registers, 1, config))
        text_append(text, "With %u registers a thread, an SM holds %u.\n", other.registers,
                    blocks_of(&other, config));
    other = *kernel;
    if (lower_until_more_fit(&other, &other.shared_bytes, 0, config))
        text_append(text, "With %s bytes of shared memory, an SM holds %u.\n",
                    grouped(other.shared_bytes).text, blocks_of(&other, config));
    Occupancy now = occupancy_of_launch(kernel, config);
    double best = occupancy_percent(&now, config);
    uint32_t best_threads = 0;
    other = *kernel;
    other.block[1] = other.block[2] = 1;
    for (other.block[0] = WARP_LANES; other.block[0] <= MAX_LAUNCH_THREADS; other.block[0] += WARP_LANES) {
        Occupancy occupancy = occupancy_of_launch(&other, config);
        if (occupancy_percent(&occupancy, config) > best) {
            best = occupancy_percent(&occupancy, config);
            best_threads = other.block[0];
        }
    }
    if (best_threads)
        text_append(text, "Blocks of %u threads, with the same registers and shared memory, reach %.0f%%.\n",
                    best_threads, best);
}

void occupancy_append_text(Text *text, const Kernel *kernel, const Config *config)
{
    const GpuConfig *gpu = &config->values;
    Occupancy occupancy = occupancy_of_launch(kernel, gpu);
    if (kernel->name) {
        char *name = demangle(kernel->name);
        text_append(text, "%.100s\n", name);
        free(name);
    }
    text_append(text, "%u threads a block, %u registers a thread and %s bytes of shared memory, on %s:\n",
                kernel_block_threads(kernel), kernel->registers, grouped(kernel->shared_bytes).text,
                config->name);
    text_append(text, "%u block%s an SM, limited by %s. That is %u of %u warps, or %.0f%% occupancy.\n\n",
                occupancy.blocks_per_sm, plural(occupancy.blocks_per_sm), limit_name(occupancy.limiter),
                occupancy.blocks_per_sm * kernel_block_warps(kernel), config_max_warps(gpu),
                occupancy_percent(&occupancy, gpu));
    const uint32_t room[LIMIT_COUNT] = {config_max_warps(gpu), gpu->sm_registers,
                                        kernel->choices.carveout ? occupancy.carveout_bytes
                                                                 : gpu->shared_size_kib * 1024,
                                        gpu->sm_max_blocks, occupancy_barriers(gpu)};
    Table table = {.columns = 4, .text_columns = 1};
    table_add(&table, "  Resource\ta block takes\tan SM has\tblocks");
    for (int limit = 0; limit < (occupancy.block_needs[LIMIT_BARRIERS] ? LIMIT_COUNT : LIMIT_BARRIERS);
         limit++)
        table_add(&table, "  %s\t%s\t%s\t%s", limit_name((Limit)limit),
                  grouped(occupancy.block_needs[limit]).text, grouped(room[limit]).text,
                  occupancy.limits[limit] == NO_LIMIT ? "any" : grouped(occupancy.limits[limit]).text);
    table_write_text(&table, text);
    if (!occupancy.blocks_per_sm)
        text_append(text, "It cannot be launched: one block needs more than a block may have.\n");
    append_advice(text, kernel, gpu);
}

json_t *occupancy_json(const Kernel *kernel, const Config *config)
{
    Occupancy occupancy = occupancy_of_launch(kernel, &config->values);
    json_t *limits = json_object();
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        json_object_set_new(
            limits, limit_name((Limit)limit),
            json_number_or_null(occupancy.limits[limit] == NO_LIMIT ? NAN : (double)occupancy.limits[limit]));
    return json_pack("{ss* ss sI sI sI sI ss sI so so}", "name", kernel->name, "gpu", config->name, "threads",
                     (json_int_t)kernel_block_threads(kernel), "registers", (json_int_t)kernel->registers,
                     "shared_bytes", (json_int_t)kernel->shared_bytes, "blocks_per_sm",
                     (json_int_t)occupancy.blocks_per_sm, "limiter", limit_name(occupancy.limiter),
                     "warps_per_sm", (json_int_t)occupancy.blocks_per_sm * kernel_block_warps(kernel),
                     "occupancy_percent", json_number_of(occupancy_percent(&occupancy, &config->values)),
                     "limits", limits);
}
