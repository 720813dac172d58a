#include "isa/sass/listing.h"
#include "tests/support/simulate.h"

static SassInstr *parse(const char *text)
{
    UnknownOpcodes unknown = {0};
    SassStatementContext context = {.sm_version = 86, .unknown = &unknown};
    SassStatement *statement = keep(alloc_zeroed(1, sizeof *statement));
    SmsimError error;
    cr_assert(sass_parse_statement(text, &context, statement, &error), "%s: %s", text, error.cause);
    assert_equal(unknown.count, 0);
    return &statement->instr;
}

static char *operands_text(const SassOperand *operands, size_t count)
{
    Text text = {0};
    for (const SassOperand *operand = operands; operand < operands + count; operand++) {
        if (operand->reg < SASS_RZ)
            text_append(&text, "R%u:%u ", operand->reg, operand->count);
        else if (operand->reg >= SASS_P0 && operand->reg < SASS_PT)
            text_append(&text, "P%u ", operand->reg - SASS_P0);
    }
    return text_trim(keep(text_take(&text)));
}

Test(sass, operands_cover_all_their_registers)
{
    static const char *const cases[][3] = {
        {"LDG.E.128 R4, [R2.64+0x10]", "R4:4", "R2:2"},
        {"STS.64 [R0], R8", "", "R0:1 R8:2"},
        {"SULD.D.BA.2D.128.TRAP R8, [R2], R6", "R8:4", "R2:2 R6:1"},
        {"SUST.D.BA.2D_ARRAY.64 [R8], R6, R1", "", "R8:3 R6:2 R1:1"},
        {"SUST.P.1D.RG [R4], R6, 0x0, 0x58", "", "R4:1 R6:2"},
        {"VOTE.ALL P0, P1", "P0", "P1"},
        {"VOTE.ANY R0, P2, !P1", "R0:1 P2", "P1"},
        {"LDSM.16.M88.4 R8, [R1]", "R8:4", "R1:1"},
        {"IMAD.WIDE R2, R0, R1, R4", "R2:2", "R0:1 R1:1 R4:2"},
        {"DFMA R0, R2, -|R4|, R6", "R0:2", "R2:2 R4:2 R6:2"},
        {"F2F.F64.F32 R2, R0", "R2:2", "R0:1"},
        {"F2I.F64.TRUNC R0, R2", "R0:1", "R2:2"},
        {"HMMA.16816.F32 R0, R4, R8, R12", "R0:4", "R4:4 R8:2 R12:4"},
        {"IMMA.8816.S8.S8 R0, R4.ROW, R5.COL, R2", "R0:2", "R4:1 R5:1 R2:2"},
        {"IADD3 R0, P1, R2, R3, RZ", "R0:1 P1", "R2:1 R3:1"},
        {"ISETP.GE.AND P0, PT, R1, 0x3, !P2", "P0", "R1:1 P2"},
        {"SHFL.BFLY PT, R3, R2, 0x10, 0x1f", "R3:1", "R2:1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const SassInstr *instr = parse(cases[i][0]);
        cr_expect_str_eq(operands_text(instr->results, instr->result_count), cases[i][1], "%s", cases[i][0]);
        cr_expect_str_eq(operands_text(instr->sources, instr->source_count), cases[i][2], "%s", cases[i][0]);
    }
}

Test(sass, matrix_shapes_give_their_multiplies)
{
    assert_equal(sass_decode_mma("HMMA.16816.F32.BF16").multiplies, 16 * 8 * 16);
    assert_equal(sass_decode_mma("HMMA.1688.F32.TF32").multiplies, 16 * 8 * 8);
    assert_equal(sass_decode_mma("DMMA.884").multiplies, 8 * 8 * 4);
    assert_equal(sass_decode_mma("HGMMA.64x128x16.F32").multiplies, 64 * 128 * 16 / 4);
}

Test(sass, control_bits_decode_as_in_the_published_example)
{
    SassControl control = sass_control_from_high_word(0x040fe400078e0202);
    assert_equal(control.stall, 2);
    cr_assert_not(control.yield);
    assert_equal(control.write_counter, SASS_NO_COUNTER);
    assert_equal(control.read_counter, SASS_NO_COUNTER);
    assert_equal(control.wait_mask, 0);
    assert_equal(control.reuse_mask, 1);
}

Test(sass, every_row_of_the_table_can_be_found_and_timed)
{
    size_t count = 0;
    const SassOpcode *table = sass_opcode_table(&count);
    Text listing = {0};
    for (const SassOpcode *row = table; row < table + count; row++) {
        cr_assert_eq(sass_opcode_find(row->name, strlen(row->name), row->first_sm), row, "%s", row->name);
        cr_assert_eq(sass_opcode_find(row->name, strlen(row->name), row->last_sm), row, "%s", row->name);
        text_append(&listing, "%s\n", row->name);
    }
    keep(listing.data);
    assert_equal(smsim_result_warp_instructions(simulate_text(
                     listing.data,
                     (Run){"gtx1080ti", "gpu.compute_capability=10 tensor.cores=4 tcgen05.memory_columns=512 "
                                        "tensor.warpgroup_queue_entries=4 tma.queue_entries=4"})),
                 count);
    assert_equal(smsim_result_warp_instructions(
                     simulate_text(listing.data, (Run){"b200", "tensor.warpgroup_queue_entries=4"})),
                 count);
}

Test(sass, nvdisasm_output_brings_its_target_registers_and_control_bits)
{
    SmsimResult *result =
        simulate(SOURCE_DIR "/traces/samples/transpose.sass", (Run){.warps = 2, .repeat = 3});
    cr_assert_str_eq(result->config.name, "rtx3070");
    cr_assert_str_eq(result->kernels[0].demangled_name, "transpose(float*, float const*)");
    assert_equal(result->kernels[0].kernel.registers, 21);
    cr_assert(result->kernels[0].used_control_bits);
    assert_equal(smsim_result_warp_instructions(result), 35 * 2 * 3);
}

Test(sass, typed_listings_may_be_untidy)
{
    Run run = {.gpu = "a100", .repeat = 5};
    assert_equal(cycles_of_text("# title\r\nloop:  ldg.e r0,[r2] ;\r\n\r\n\tffma R1,R0,R0,R1; // sum", run),
                 cycles_of_text("LDG.E R0, [R2]\nFFMA R1, R0, R0, R1\n", run));
}

Test(sass, mistakes_name_their_line)
{
    assert_contains(refusal(write_file("a", "NOP\nFADD R0 R1, R2\n"), (Run){0}), "a:2: operand 1");
    assert_contains(refusal(write_file("a", "FADD R0, R256, R2\n"), (Run){0}), "a:1: operand 2");
    assert_contains(refusal(write_file("a", "LDG.E R0, [R2\n"), (Run){0}), "brackets");
    assert_contains(refusal(write_file("a", "LDS R0, [R2] // stride=x\n"), (Run){0}), "stride=x");
}
