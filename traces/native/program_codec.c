#include "traces/native/program_codec.h"

#include "base/files.h"
#include "base/input_limits.h"
#include "isa/sass/statement.h"
#include "traces/accelsim/static_fields.h"

#include <limits.h>

enum { HAS_CONTROL_BITS = 1, HAS_REUSE_FLAGS = 2, HAS_ISSUE_HINTS = 4 };

void program_write(Bytes *out, const SassProgram *program, uint32_t sm_version)
{
    bytes_add_number(out, sm_version);
    bytes_add_number(out, (program->has_control_bits ? HAS_CONTROL_BITS : 0U) |
                              (program->has_reuse_flags ? HAS_REUSE_FLAGS : 0U) |
                              (program->has_issue_hints ? HAS_ISSUE_HINTS : 0U));
    bytes_add_number(out, program->count);
    uint64_t pc = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        const SassInstr *instr = program->instrs[i];
        bytes_add_number(out, fold_sign(instr->pc - pc));
        pc = instr->pc;
        bytes_add_number(out, instr->traced_fields != NULL);
        bytes_add_text(out, instr->traced_fields ? instr->traced_fields : instr->text);
        bytes_add_number(out, sass_control_bits(instr->control));
        /* Traces get passed on, and the recorder's folders are nobody else's business. */
        bytes_add_text(out, instr->source_file ? path_base_name(instr->source_file) : "");
        bytes_add_number(out, instr->source_line);
    }
}

static bool decode_text(char *text, bool traced, const SassStatementContext *context, SassInstr *instr)
{
    SmsimError unused;
    if (traced) {
        LineReader line = {.line = text, .length = strlen(text), .place = context->place, .error = &unused};
        StaticFields fields;
        if (!accelsim_decode_static_fields(&line, text, context->pc, context->sm_version, context->unknown,
                                           &fields))
            return false;
        *instr = fields.instr;
        return true;
    }
    SassStatement statement;
    if (!sass_parse_statement(text, context, &statement, &unused))
        return false;
    *instr = statement.instr;
    return true;
}

bool program_read(ByteCursor *in, SassProgram *program, StringSet *source_files, UnknownOpcodes *unknown,
                  Place place, SmsimError *error)
{
    SassStatementContext context = {
        .sm_version = take_at_most(in, UINT16_MAX), .place = place, .unknown = unknown};
    uint64_t flags = take_number(in);
    *program = (SassProgram){.has_control_bits = flags & HAS_CONTROL_BITS,
                             .has_issue_hints = flags & HAS_ISSUE_HINTS,
                             .has_reuse_flags = flags & HAS_REUSE_FLAGS};
    for (uint32_t count = take_count(in); count-- && !in->failed;) {
        context.pc += (uint32_t)take_signed(in);
        bool traced = take_at_most(in, 1);
        char *text = take_text(in);
        SassInstr instr;
        bool decoded = strlen(text) <= 2 * MAX_LINE_BYTES && decode_text(text, traced, &context, &instr);
        free(text);
        in->failed |= !decoded;
        if (!decoded)
            break;
        instr.control = sass_control_from_bundle(take_number(in), 0);
        char *file = take_text(in);
        in->failed |= strlen(file) > PATH_MAX;
        if (file[0]) {
            size_t index = string_set_add(source_files, file, strlen(file));
            instr.source_file = source_files->strings[index];
        }
        free(file);
        instr.source_line = take_at_most(in, UINT32_MAX);
        sass_program_add(program, &instr);
        if (!sass_program_check_size(program, place, error) ||
            !input_limit_check(MOST_SOURCE_FILES, source_files->count, place, error))
            return false;
    }
    return true;
}
