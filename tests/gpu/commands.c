/* Commands with dependencies, priorities and graphs. Each list goes through an .smt file to the model. */
#include "sim/model/gpu/stand_in_timer.h"
#include "tests/support/command.h"
#include "tests/support/simulate.h"
#include "tests/support/smt_frames.h"
#include "traces/input/open.h"
#include "traces/native/writer.h"

#define SMALL_GPU "gpu.sms=2 gpu.clock_mhz=1000 graph.launch_ns=10000 graph.conditional_ns=40000"
#define NAP "NANOSLEEP 0x4e20\nNOP\n"
#define ON(number, kind) .dependencies = &(Dependency){number, kind}, .dependency_count = 1
#define MARKER .kind = COMMAND_MARKER, .ordering = ORDER_NONE
#define FILE_OF(...)                                                                                         \
    file_of((const Command[]){__VA_ARGS__}, sizeof((const Command[]){__VA_ARGS__}) / sizeof(Command))

enum { NAP_CYCLES = 0x4e20 };

static void free_workload_at_exit(int status, void *workload)
{
    (void)status;
    workload_free(workload);
    free(workload);
}

/* Two blocks fill an SM. */
static Kernel kernel_of(const char *listing, uint32_t blocks, uint64_t stream)
{
    Workload *source = alloc_zeroed(1, sizeof *source);
    SmsimError error;
    SmsimOptions options = {.listing_warps = 32, .listing_blocks = blocks};
    cr_assert(workload_open(source, write_file("kernel.sass", listing), &options, SASS_HOPPER, &error), "%s",
              error.cause);
    on_exit(free_workload_at_exit, source);
    Kernel kernel = source->commands[0]->kernel;
    kernel.name = copy_string(kernel.name);
    kernel.path = NULL;
    kernel.stream = stream;
    return kernel;
}

static char *file_of(const Command *commands, size_t count)
{
    Workload workload;
    SmsimError error = {0};
    char *path = scratch_path("commands.smt");
    cr_assert(workload_init(&workload, &(SmsimOptions){0}, &error));
    for (size_t i = 0; i < count; i++)
        workload_add(&workload, commands[i]);
    TraceWriter *writer = trace_writer_open(path, &error);
    cr_assert(trace_writer_convert(writer, &workload, &(SmsimOptions){0}, &error) &&
                  trace_writer_commit(writer, &workload, &(SmsimRecording){0}),
              "%s", error.cause);
    trace_writer_free(writer);
    workload_free(&workload);
    return path;
}

static const KernelResult *kernels_of(const char *file)
{
    return simulate(file, (Run){"h100", SMALL_GPU})->kernels;
}

Test(commands, a_kernel_waits_for_all_of_its_list_and_markers_are_no_kernel_cycles)
{
    char *file = FILE_OF({MARKER, .tests_condition = true}, {MARKER, .starts_graph = true},
                         {MARKER, .tests_condition = true, ON(2, DEPENDS_ON_FINISH)},
                         {.kernel = kernel_of(NAP, 1, 0),
                          .dependencies = (Dependency[]){{1, DEPENDS_ON_FINISH}, {3, DEPENDS_ON_FINISH}},
                          .dependency_count = 2});
    const SmsimResult *result = simulate(file, (Run){"h100", SMALL_GPU});
    assert_equal(result->kernels[0].start_cycle, 10000 + 40000);
    assert_equal(smsim_result_cycles(result), kernel_cycles(&result->kernels[0]));
    simulate(file, (Run){"h100", SMALL_GPU, .options.max_cycles = 2 * NAP_CYCLES});
    SmsimError error;
    assert_equal(
        smsim_result_cycles(try_simulate(file, (Run){"h100", SMALL_GPU, .options.max_cycles = 777}, &error)),
        777);
    assert_contains(error.remedy, "--max-cycles");
}

Test(commands, a_file_may_wait_for_later_commands_but_not_in_a_circle)
{
    assert_equal(kernels_of(FILE_OF({.kernel = kernel_of(NAP, 1, 0), ON(2, DEPENDS_ON_FINISH)},
                                    {MARKER, .starts_graph = true}))
                     ->start_cycle,
                 10000);
    /* The marker follows the kernel in its stream. */
    assert_contains(
        refusal(FILE_OF({.kernel = kernel_of(NAP, 1, 0), ON(2, DEPENDS_ON_FINISH)}, {.kind = COMMAND_MARKER}),
                (Run){.gpu = "h100"}),
        "in a circle");
    assert_contains(
        refusal(FILE_OF({.kernel = kernel_of(NAP, 1, 0), ON(2, DEPENDS_ON_FINISH)}), (Run){.gpu = "h100"}),
        "damaged");
}

Test(commands, a_file_has_a_limit_on_dependencies)
{
    enum { MANY = 9000000 };
    size_t size = 0;
    char *valid = read_file(FILE_OF({.kernel = kernel_of(NAP, 1, 0)}), &size);
    SmtFrames frames = smt_frames_split((const uint8_t *)valid, size);
    Bytes *index = &frames.contents[frames.count - 1];
    /* One marker, whose list follows its kind, ordering, flags, stream and priority. */
    const uint64_t start[] = {0, 0, 0, 1, 2, 3, 0, 0, 0, MANY};
    index->size = 0;
    bytes_add_numbers(index, start, COUNT_OF(start));
    bytes_add(index, keep(alloc_zeroed(MANY, 2)), 2 * (size_t)MANY);
    Bytes file = smt_frames_seal(&frames);
    assert_contains(refusal(write_bytes("many.smt", keep(file.data), file.size), (Run){0}),
                    "8,000,000 dependencies");
}

Test(commands, a_free_stream_is_seen_behind_any_number_of_waiting_commands)
{
    enum { WAITING = 50000 };
    Command *commands = keep(alloc_zeroed(WAITING + 1, sizeof *commands));
    for (size_t i = 0; i < WAITING; i++)
        commands[i] = (Command){.kind = COMMAND_MARKER, .stream = 1, .starts_graph = true};
    commands[WAITING] = (Command){.kernel = kernel_of(NAP, 1, 2)};
    assert_equal(kernels_of(file_of(commands, WAITING + 1))->start_cycle, 0);
}

Test(commands, a_kernel_in_a_graph_pays_the_graphs_launch_cost)
{
    const KernelResult *kernels =
        simulate(
            FILE_OF({.kernel = kernel_of(NAP, 1, 0)}, {.kernel = kernel_of(NAP, 1, 0), .in_graph = true}),
            (Run){"h100", SMALL_GPU " gpu.launch_cycles=5000 graph.kernel_ns=1500"})
            ->kernels;
    assert_equal(kernels[0].launch_cycles, 5000);
    assert_equal(kernels[1].launch_cycles, 1500);
}

/* The GPU holds 4 blocks. The second kernel comes during the first of 4 waves. */
static double naps_until_second_ends(int32_t priority)
{
    const KernelResult *kernels =
        kernels_of(FILE_OF({.kernel = kernel_of(NAP, 16, 1)}, {MARKER, .starts_graph = true},
                           {.kernel = kernel_of(NAP, 4, 2), .priority = priority, ON(2, DEPENDS_ON_FINISH)}));
    assert_equal(max_u64(kernels[0].end_cycle, kernels[1].end_cycle) / NAP_CYCLES, 5);
    return (double)kernels[1].end_cycle / NAP_CYCLES;
}

Test(commands, urgent_blocks_take_the_next_free_places_and_preempt_none)
{
    assert_between(naps_until_second_ends(-1), 2, 2.5, "an urgent kernel's end");
    assert_between(naps_until_second_ends(0), 5, 5.9, "an equal kernel's end");
}

static char *dependent_pair(const char *first, uint32_t blocks, const char *second)
{
    return FILE_OF({.kernel = kernel_of(first, blocks, 1)},
                   {.kernel = kernel_of(second, 1, 1), .is_programmatic = true},
                   {.kernel = kernel_of(NAP, 1, 1)});
}

Test(commands, a_dependent_kernel_starts_on_the_trigger_and_waits_where_it_says)
{
    const KernelResult *k = kernels_of(dependent_pair("PREEXIT\n" NAP NAP, 1, NAP "ACQBULK\n" NAP));
    cr_assert_lt(k[1].start_cycle, k[0].launch_cycles + NAP_CYCLES / 10);
    assert_between((double)(k[1].end_cycle - k[0].end_cycle) / NAP_CYCLES, 1, 1.1, "the work after the wait");
    assert_equal(k[2].start_cycle, k[1].end_cycle);

    k = kernels_of(dependent_pair("PREEXIT\n" NAP NAP, 1, NAP));
    cr_assert_lt(k[1].end_cycle, k[0].end_cycle);
    assert_equal(k[2].start_cycle, k[0].end_cycle);
}

Test(commands, the_trigger_needs_every_block)
{
    /* The fifth block starts after one nap. */
    const KernelResult *k = kernels_of(dependent_pair("PREEXIT\n" NAP, 5, "ACQBULK\n" NAP));
    assert_equal(k[1].start_cycle / NAP_CYCLES, 1);
    k = kernels_of(dependent_pair(NAP, 5, "ACQBULK\n" NAP));
    assert_equal(k[1].start_cycle, k[0].end_cycle);
    char *file = dependent_pair("PREEXIT\n" NAP, 1, "ACQBULK\n" NAP);
    k = simulate(file, (Run){"h100", SMALL_GPU, .options.serial = true})->kernels;
    assert_equal(k[1].start_cycle, k[0].end_cycle);
}

Test(commands, an_event_passes_a_trigger_on_and_started_blocks_order_nothing_else)
{
    const KernelResult *k =
        kernels_of(FILE_OF({.kernel = kernel_of("PREEXIT\n" NAP NAP, 1, 1)},
                           {.kind = COMMAND_MARKER, .stream = 2, ON(1, DEPENDS_ON_TRIGGER)},
                           {.kernel = kernel_of("ACQBULK\nNOP\n", 1, 2)},
                           {.kernel = kernel_of("ACQBULK\nNOP\n", 1, 3), ON(1, DEPENDS_ON_BLOCKS_STARTED)}));
    cr_assert_lt(k[1].start_cycle, NAP_CYCLES);
    cr_assert_gt(k[1].end_cycle, k[0].end_cycle);
    cr_assert_gt(k[2].start_cycle, 0);
    cr_assert_lt(k[2].end_cycle, NAP_CYCLES);
}

Test(commands, dependent_launches_give_one_result_with_any_window_and_any_threads)
{
    Command chain[6];
    char *work = repeated("FFMA R8, R1, R2, R3\nLDG.E R12, [R4.64]\nIADD3 R16, R1, R2, R3\n", 8);
    for (size_t i = 0; i < COUNT_OF(chain); i++)
        chain[i] = (Command){
            .kernel = kernel_of(formatted("%sPREEXIT\nACQBULK\n%sNANOSLEEP 0x2000\n%s", work, work, work),
                                5 + (uint32_t)i % 3, 1),
            .is_programmatic = true};
    char *file = file_of(chain, COUNT_OF(chain));
    const SmsimResult *plain = simulate(file, (Run){"h100", "gpu.sms=8"});
    cr_assert(plain->kernels_overlapped);
    cr_assert_str_eq(outcome_text(simulate(file, (Run){"h100", "gpu.sms=8", .probe.window_cycles = 3})),
                     outcome_text(plain));
    cr_assert_str_eq(outcome_text(simulate(file, (Run){"h100", "gpu.sms=8", .options.threads = 2})),
                     outcome_text(plain));
}

/* On two SMs, its first word's blocks take 30,000 cycles. Each fills an SM. */
static const KernelResult *time_stand_in(StandInTimer *timer, const Kernel *stand_in, SmsimError *error)
{
    static KernelResult alone;
    (void)timer;
    (void)error;
    alone = (KernelResult){
        .kernel = {.grid = {(uint32_t)stand_in->problem[0], 1, 1}, .block = {1024, 1, 1}, .registers = 64},
        .end_cycle = 30000};
    alone.occupancy = occupancy_of(&alone.kernel, &load_config("h100", SMALL_GPU)->values);
    return &alone;
}

static uint64_t cycles_of_two_stand_ins(uint64_t blocks)
{
    Workload workload;
    cr_assert(workload_init(&workload, &(SmsimOptions){0}, &(SmsimError){0}));
    workload.stand_in_timer = &(StandInTimer){time_stand_in};
    for (uint64_t stream = 1; stream <= 2; stream++)
        workload_add(&workload, (Command){.kernel = {.name = copy_string("gemm"),
                                                     .grid = {1, 1, 1},
                                                     .block = {1, 1, 1},
                                                     .sm_version = SASS_HOPPER,
                                                     .stream = stream,
                                                     .stand_in = true,
                                                     .problem = {blocks}}});
    SmsimResult *result = alloc_zeroed(1, sizeof *result);
    result->config = *load_config("h100", SMALL_GPU);
    cr_assert(gpu_run(&workload, &(SmsimOptions){0}, (Probe){0}, result, &(SmsimError){0}));
    uint64_t cycles = smsim_result_cycles(result) - result->kernels->launch_cycles;
    smsim_result_free(result);
    workload_free(&workload);
    return cycles;
}

Test(commands, stand_ins_share_the_sms_as_their_blocks_would)
{
    assert_equal(cycles_of_two_stand_ins(1), 30000);
    assert_equal(cycles_of_two_stand_ins(14), 2 * 30000);
    /* The second's first block runs beside the first's last. */
    assert_equal(cycles_of_two_stand_ins(3), 3 * 15000);
}

Test(commands, a_file_keeps_what_a_launch_asked_for)
{
    Kernel kernel = kernel_of(NAP, 1, 0);
    kernel.range = copy_string("layer 3");
    kernel.choices = (LaunchChoices){
        .carveout = 51, .window = {1ULL << 45, 4096, 0.25F, PROPERTY_PERSISTING, PROPERTY_STREAMING}};
    Kernel stand_in = {.name = copy_string("gemm"),
                       .grid = {1, 1, 1},
                       .block = {1, 1, 1},
                       .stand_in = true,
                       .problem = {1, 2, 3, 4, 5, UINT64_MAX}};
    Transfer transfer = {.kind = TRANSFER_COPY,
                         .to = 64,
                         .from = 4096,
                         .width = 8,
                         .rows = 3,
                         .to_pitch = 16,
                         .from_pitch = 32};
    char *file = FILE_OF({.kernel = kernel, .priority = -5}, {.kernel = stand_in},
                         {.kind = COMMAND_TRANSFER, .transfer = transfer});
    Workload read;
    SmsimError error;
    cr_assert(workload_open(&read, file, &(SmsimOptions){0}, SASS_HOPPER, &error), "%s", error.cause);
    const L2Window *window = &read.commands[0]->kernel.choices.window;
    cr_assert_str_eq(read.commands[0]->kernel.range, "layer 3");
    cr_assert_eq(read.commands[0]->priority, -5);
    assert_equal(read.commands[0]->kernel.choices.carveout, 51);
    cr_assert(window->start == 1ULL << 45 && window->bytes == 4096 && window->hit_ratio == 0.25F &&
              window->hit == PROPERTY_PERSISTING && window->miss == PROPERTY_STREAMING);
    cr_assert(read.commands[1]->kernel.stand_in);
    cr_assert_arr_eq(read.commands[1]->kernel.problem, stand_in.problem, sizeof stand_in.problem);
    cr_assert_arr_eq(read.commands[2]->transfer.numbers, transfer.numbers, sizeof transfer.numbers);
    workload_free(&read);
}

Test(commands, an_export_lists_the_transfers_that_write_the_devices_memory)
{
#define TRANSFER(...)                                                                                        \
    {                                                                                                        \
        .kind = COMMAND_TRANSFER, .transfer = { {__VA_ARGS__} }                                              \
    }
    char *file = FILE_OF(
        TRANSFER(.kind = TRANSFER_NOTE_PINNED, .to = 0x1000, .width = 0x1000),
        TRANSFER(.kind = TRANSFER_COPY, .to = 0x1800, .from = 0x8000, .width = 1, .rows = 1),
        TRANSFER(.kind = TRANSFER_COPY, .from = 0x8000, .width = 2, .rows = 1, .detail = TRANSFER_TO_HOST),
        TRANSFER(.kind = TRANSFER_COPY, .to = 0x8000, .from = 0x1000, .width = 3, .rows = 2, .to_pitch = 10),
        TRANSFER(.kind = TRANSFER_NOTE_FREED, .to = 0x1000, .width = 0x1000),
        TRANSFER(.kind = TRANSFER_FILL, .to = 0x1800, .width = 4, .rows = 1),
        {.kernel = kernel_of(NAP, 1, 0)});
#undef TRANSFER
    exits_with(0, SMSIM("export", "-o", scratch_path("export"), file));
    cr_assert_str_eq(read_file(scratch_path("export/kernelslist.g"), NULL),
                     "MemcpyHtoD,0x0000000000008000,13\nMemcpyHtoD,0x0000000000001800,4\nkernel-1.traceg\n");
}

/* Recorded in version 2 from streams.cu beside it. */
Test(commands, version_2_files_keep_their_events_copies_and_choices)
{
    const KernelResult *k =
        simulate(SOURCE_DIR "/tests/traces/version-2/streams.smt", (Run){.gpu = "h100"})->kernels;
    assert_equal(k[1].start_cycle, k[0].end_cycle);
    assert_equal(k[2].start_cycle, 0);
    assert_equal(k[2].kernel.choices.cluster[0], 2);
    assert_equal(k[3].start_cycle, k[1].end_cycle);
    for (int i = 0; i < 4; i++)
        assert_equal(k[i].counters.dram_read_bytes, 0);
}
