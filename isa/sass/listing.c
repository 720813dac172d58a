#include "isa/sass/listing.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/files.h"
#include "base/numeric.h"
#include "isa/sass/directives.h"
#include "isa/sass/gdb_dump.h"
#include "isa/sass/maxas.h"

typedef struct {
    SassListing *listing;
    LineReader lines;
    UnknownOpcodes *unknown;
    SmsimError *error;
    Warnings *warnings; /* may be NULL */
    uint32_t sm_version;
    bool guesses_sm_version;
    bool in_data;          /* inside a section that is not code */
    Map functions_by_name; /* the number of each that has ended, plus one */
    uint32_t shared_owner; /* that of the function whose shared memory this section is, or 0 */
    uint64_t shared_bytes;
    ListingComments comments;
    MaxasFile maxas;
    SassFunction *function;
    bool has_heading;             /* something other than a label began the function, so no label ends it */
    Map targets;                  /* checksums of the names that its branches use */
    ControlTextKind control_text; /* of its instructions */
    uint32_t controlled;          /* instructions of this function that have control bits */
    uint32_t words_seen;          /* encoding words of the latest instruction */
    uint64_t bundle_word;         /* Kepler to Pascal: the latest control word */
    bool has_bundle_word;
    const char *source_file;
    uint32_t source_line;
    bool in_inline_chain; /* the latest line named the code that the next one was inlined from */
    uint64_t kept_items;  /* instructions and labels */
    uint64_t kept_bytes;
} Parser;

static void end_function(Parser *parser)
{
    SassFunction *function = parser->function;
    parser->function = NULL;
    if (!function)
        return;
    SassProgram *program = &function->program;
    if (program->count == 0) {
        sass_function_free(function);
        parser->listing->count--;
        return;
    }
    sass_function_finish(function);
    *map_slot(&parser->functions_by_name, checksum_of(function->name)) = (uint32_t)parser->listing->count;
    bool is_controlled = parser->controlled >= program->count;
    program->has_issue_hints = is_controlled && function->sm_version < SASS_MAXWELL;
    program->has_control_bits = is_controlled && !program->has_issue_hints;
    /* Kepler reuses operands with no flag, and maxas adds the flags to a file that names its registers. */
    program->has_reuse_flags = function->sm_version >= SASS_MAXWELL && !parser->maxas.names_registers;
}

static void begin_function(Parser *parser, const char *name, size_t length)
{
    end_function(parser);
    SassListing *listing = parser->listing;
    listing->functions =
        alloc_reserve(listing->functions, &listing->capacity, listing->count + 1, sizeof(SassFunction));
    parser->function = &listing->functions[listing->count++];
    *parser->function = (SassFunction){.name = copy_span(name, length)};
    parser->kept_bytes += length;
    parser->in_data = false;
    parser->has_heading = true;
    map_free(&parser->targets);
    parser->targets = (Map){0};
    parser->controlled = 0;
    parser->words_seen = 0;
    parser->has_bundle_word = false;
    parser->source_file = NULL;
}

static uint32_t number_after(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);
    return found ? (uint32_t)min_u64(strtoul(found + strlen(marker), NULL, 10), UINT16_MAX) : 0;
}

/* 0 changes nothing. */
static void set_sm_version(Parser *parser, uint32_t version)
{
    parser->sm_version = version ? version : parser->sm_version;
    parser->guesses_sm_version &= !version;
}

static void begin_section(Parser *parser, const char *section)
{
    static const char code[] = ".text.", shared[] = ".nv.shared.";
    size_t length = strcspn(section, ",");
    parser->in_data = true;
    parser->shared_owner = 0;
    parser->shared_bytes = 0;
    if (starts_with(section, code)) {
        begin_function(parser, section + strlen(code), length - strlen(code));
    } else if (starts_with(section, shared)) {
        end_function(parser);
        parser->shared_owner = map_get(&parser->functions_by_name,
                                       checksum_add(0, section + strlen(shared), length - strlen(shared)));
    }
}

/* Handles what the disassemblers print around the code; returns false for any other line. */
static bool read_heading(Parser *parser, const char *code)
{
    if (starts_with(code, ".section") && is_blank(code[strlen(".section")])) {
        begin_section(parser, skip_blanks(code + strlen(".section")));
    } else if (starts_with(code, ".zero") && parser->shared_owner) {
        parser->shared_bytes += strtoull(code + strlen(".zero"), NULL, 0);
        sass_function_set_shared(&parser->listing->functions[parser->shared_owner - 1], parser->shared_bytes);
    } else if (starts_with(code, "Function :")) {
        const char *name = skip_blanks(code + strlen("Function :"));
        begin_function(parser, name, strlen(name));
    } else if (starts_with(code, "Fatbin ")) {
        parser->in_data = true;
    } else if (starts_with(code, "code for sm_") || starts_with(code, ".target") ||
               starts_with(code, ".headerflags")) {
        uint32_t version = max_u32(number_after(code, "sm_"), number_after(code, " EF_CUDA_SM"));
        version = version ? version : number_after(code, "\"EF_CUDA_SM");
        set_sm_version(parser, version);
    } else if (starts_with(code, ".__elf_flags")) { /* CuAssembler's; the target is in the lowest byte */
        uint32_t version = strtoul(code + strlen(".__elf_flags"), NULL, 0) & UINT8_MAX;
        set_sm_version(parser, version >= SASS_MAXWELL ? version : 0);
    } else if (starts_with(code, ".sectioninfo") && parser->function) {
        parser->function->registers = number_after(code, "SHI_REGISTERS=");
    } else {
        bool is_markdown_fence = starts_with(code, "```");
        return parser->in_data || is_markdown_fence || (code[0] == '.' && !strchr(code, ':'));
    }
    return true;
}

static void set_control(Parser *parser, SassInstr *instr, SassControl control)
{
    instr->control = control;
    parser->controlled++;
}

static bool check_size(Parser *parser)
{
    return line_reader_check_limit(&parser->lines, MOST_LISTING_ITEMS, parser->kept_items) &&
           line_reader_check_limit(&parser->lines, MOST_LISTING_KERNELS, parser->listing->count) &&
           line_reader_check_limit(&parser->lines, MOST_KEPT_TEXT_BYTES, parser->kept_bytes) &&
           line_reader_check_limit(&parser->lines, MOST_SOURCE_FILES, parser->listing->source_files.count);
}

static void begin_unnamed_function(Parser *parser)
{
    const char *name = path_base_name(parser->lines.place.name);
    begin_function(parser, name, strlen(name));
    parser->has_heading = false;
}

/* An assembler places the instructions itself, whatever PCs their comments still show. */
static uint32_t pc_of(const Parser *parser, const ListingLine *line)
{
    const SassProgram *program = &parser->function->program;
    if (!line->control.kind)
        return line->has_pc ? line->pc : program->end_pc;
    return program->count == 0 && parser->sm_version < SASS_VOLTA ? sizeof parser->bundle_word
                                                                  : program->end_pc;
}

/* Control bits order nothing unless every instruction has them. */
static bool check_control_text(Parser *parser, ControlTextKind kind)
{
    if (parser->function->program.count == 0)
        parser->control_text = kind;
    if (kind && parser->sm_version < SASS_MAXWELL)
        return bad_input(parser->error, parser->lines.place, "Choose a GPU of Maxwell or later.",
                         "Fermi and Kepler do not have these control codes");
    return !kind == !parser->control_text ||
           bad_input(parser->error, parser->lines.place,
                     "Give one to every instruction of the function, or to none.",
                     "this instruction has %s control code, unlike the ones before it", kind ? "a" : "no");
}

static void note_target(Parser *parser, const SassInstr *instr)
{
    if (instr->class != SASS_BRANCH && !strchr(instr->text, '`'))
        return;
    const char *name = instr->text + strlen(instr->text);
    while (name > instr->text && !strchr(" ,(", name[-1]))
        name--;
    *map_slot(&parser->targets, checksum_add(0, name, strcspn(name, ")"))) = 1;
    /* The first label was that of a loop, so it does not name the function. */
    if (strcmp(instr->opcode->name, "BRA") == 0 && strcmp(name, parser->function->name) == 0) {
        free(parser->function->name);
        parser->function->name = copy_string(path_base_name(parser->lines.place.name));
    }
}

static bool add_instruction(Parser *parser, const char *text, ListingLine *line)
{
    if (!parser->function)
        begin_unnamed_function(parser);
    if (!check_control_text(parser, line->control.kind))
        return false;
    SassFunction *function = parser->function;
    SassProgram *program = &function->program;
    function->sm_version = parser->sm_version;
    SassStatementContext context = {.pc = pc_of(parser, line),
                                    .sm_version = parser->sm_version,
                                    .place = parser->lines.place,
                                    .unknown = parser->unknown};
    SassStatement statement;
    if (!sass_parse_statement(text, &context, &statement, parser->error))
        return false;
    statement.instr.source_file = parser->source_file;
    statement.instr.source_line =
        parser->source_file ? parser->source_line : (uint32_t)parser->lines.place.line;
    if (line->control.kind)
        set_control(parser, &statement.instr, line->control.control);
    else if (parser->has_bundle_word && parser->sm_version < SASS_MAXWELL && context.pc % 64 >= 8)
        set_control(parser, &statement.instr,
                    sass_control_from_hint(parser->bundle_word, context.pc % 64 / 8 - 1, parser->sm_version));
    else if (parser->has_bundle_word && parser->sm_version >= SASS_MAXWELL && context.pc % 32 >= 8)
        set_control(parser, &statement.instr,
                    sass_control_from_bundle(parser->bundle_word, context.pc % 32 / 8 - 1));
    line->has_pc = false;
    line->control = (ControlText){0};
    if (!parser->has_heading)
        note_target(parser, &statement.instr);
    parser->words_seen = 0;
    parser->kept_items++;
    parser->kept_bytes += strlen(text);

    uint32_t index = sass_program_add(program, &statement.instr);
    function->steps =
        alloc_reserve(function->steps, &function->step_capacity, index + 1, sizeof(SassListingStep));
    function->steps[index] = (SassListingStep){
        .lanes = starts_with_any_case(text, "@!PT") || starts_with_any_case(text, "@!UPT") ? 0 : UINT32_MAX,
        .stride_bytes = statement.instr.class == SASS_CONSTANT_LOAD ? 0 : statement.instr.memory.lane_bytes,
        .address_register = statement.address_register,
        .address_offset = statement.address_offset,
    };
    return sass_program_check_size(program, context.place, parser->error) && check_size(parser);
}

/* Volta and later print two words for each instruction. The others print one and, from Kepler on, a control
 * word before each third or seventh instruction. */
static void read_word(Parser *parser, uint64_t word)
{
    SassProgram *program = parser->function ? &parser->function->program : NULL;
    bool has_instruction = program && program->count;
    parser->words_seen++;
    if (has_instruction && parser->words_seen == 1) {
        parser->function->steps[program->count - 1].low_word = word;
    } else if (sass_generation(parser->sm_version)->scheduling == SCHEDULING_INLINE) {
        if (has_instruction && parser->words_seen == 2)
            set_control(parser, program->instrs[program->count - 1], sass_control_from_high_word(word));
    } else if (sass_generation(parser->sm_version)->bundle_bytes &&
               (!has_instruction || parser->words_seen == 2)) {
        parser->bundle_word = word;
        parser->has_bundle_word = true;
    }
}

/* Compiler Explorer shows only a label before each function. A C++ name always starts one. Any other label
 * starts a function if the code before it cannot reach it. */
static bool names_function(const Parser *parser, const char *label)
{
    if ((parser->function && parser->has_heading) || !label[0] || label[0] == '.' || label[0] == '$')
        return false;
    if (starts_with(label, "_Z") || strchr(label, '(') || !parser->function)
        return true;
    return !map_get(&parser->targets, checksum_of(label)) && sass_function_has_ended(parser->function);
}

static void add_label(Parser *parser, const char *label, bool stands_alone)
{
    const char *name = label + (starts_with(label, ".text.") ? strlen(".text.") : 0);
    if (stands_alone && names_function(parser, name)) {
        begin_function(parser, name, strlen(name));
        parser->has_heading = false;
    }
    SassFunction *function = parser->function;
    if (!function)
        return;
    sass_function_add_label(function, label);
    parser->kept_items++;
    parser->kept_bytes += strlen(label);
}

/* Reads `//## File "a.h", line 3 inlined at "b.cu", line 9`, which is followed by a line for b.cu. Of such a
 * chain it keeps the innermost place that is not in a toolkit's or the system's headers. */
static void read_source_place(Parser *parser, const char *quoted)
{
    bool settled = parser->in_inline_chain && !strstr(parser->source_file, "/include/");
    parser->in_inline_chain = strstr(quoted, " inlined at ") != NULL;
    if (settled)
        return;
    StringSet *files = &parser->listing->source_files;
    size_t known = files->count, length = strcspn(quoted, "\""), file = string_set_add(files, quoted, length);
    parser->kept_bytes += file == known ? length : 0;
    parser->source_file = files->strings[file];
    const char *number = strstr(quoted, "\", line ");
    parser->source_line = number ? (uint32_t)strtoul(number + strlen("\", line "), NULL, 10) : 0;
}

static void warn(Parser *parser, const char *words, const char *why)
{
    if (parser->warnings)
        warnings_add(parser->warnings, parser->lines.place, "'%.48s' changes nothing: %s", words, why);
}

/* Applies the line's comments to its instructions, the last `count` of the function. */
static bool apply_directives(Parser *parser, uint32_t count)
{
    Text *comment = &parser->comments.text;
    SassDirectives directives = sass_directives_read(comment->data);
    bool is_access = false;
    for (uint32_t back = count; back > 0; back--) {
        uint32_t index = parser->function->program.count - back;
        const SassInstr *instr = parser->function->program.instrs[index];
        SassListingStep *step = &parser->function->steps[index];
        step->stride_bytes = directives.has_stride ? directives.stride_bytes : step->stride_bytes;
        step->lanes = directives.has_lanes ? directives.lanes : step->lanes;
        step->stream = directives.stream;
        is_access |= sass_accesses_memory(instr) || instr->class == SASS_CONSTANT_LOAD;
    }
    if (count && directives.is_mistake)
        return bad_input(parser->error, parser->lines.place, "Write " SASS_DIRECTIVE_FORMS ".",
                         "'%s' is not valid", directives.doubt);
    comment->data[strcspn(comment->data, ";")] = '\0';
    const char *words = text_trim(comment->data + strspn(comment->data, "/* \t"));
    bool is_plain = sass_is_only_directives(&directives);
    if (count && directives.doubt[0] && (is_access || is_plain))
        warn(parser, directives.doubt, "if it is meant to, write " SASS_DIRECTIVE_FORMS);
    else if (is_plain && !count)
        warn(parser, words, "put it on its instruction's line");
    else if (is_plain && !is_access && !directives.has_lanes)
        warn(parser, words, "the instruction does not access memory");
    return true;
}

/* The header of a file of maxas is in comments, so it counts only once a control code has shown the format.
 */
static bool add_maxas_instruction(Parser *parser, const char *text, ListingLine *line)
{
    MaxasFile *maxas = &parser->maxas;
    set_sm_version(parser, maxas->sm_version            ? maxas->sm_version
                           : parser->guesses_sm_version ? SASS_MAXWELL
                                                        : 0);
    if (maxas->kernel) {
        begin_function(parser, maxas->kernel, strlen(maxas->kernel));
        parser->function->registers = min_u32(maxas->registers, SASS_RZ);
        parser->function->shared_bytes = maxas->shared_bytes;
        free(maxas->kernel);
        maxas->kernel = NULL;
    }
    char *plain = maxas_expand(maxas, text, parser->lines.place, parser->error);
    bool added = plain && add_instruction(parser, plain, line);
    free(plain);
    return added;
}

/* A semicolon ends a statement, but many assemblers take it to begin a comment. */
static bool is_comment(const char *after_semicolon)
{
    if (!*skip_blanks(after_semicolon))
        return false;
    SassDirectives directives = sass_directives_read(after_semicolon);
    return sass_is_only_directives(&directives) || directives.is_mistake;
}

/* *count is the number of instructions that the line adds to the latest function. */
static bool read_statements(Parser *parser, ListingLine *line, uint32_t *count)
{
    bool is_maxas = line->control.kind == CONTROL_TEXT_MAXAS;
    for (char *rest = line->code, *text; (text = strsep(&rest, ";"));) {
        const char *label = listing_take_label(&text);
        text = listing_bare_statement(text);
        if (label)
            add_label(parser, label, !text[0] && !*count);
        if (text[0] && !(is_maxas ? add_maxas_instruction : add_instruction)(parser, text, line))
            return false;
        *count += text[0] != '\0';
        if (rest && (is_maxas || (*count == 1 && text[0] && is_comment(rest)))) {
            text_append(&parser->comments.text, "%s%s", parser->comments.text.length ? ";" : "", rest);
            break;
        }
    }
    return true;
}

static bool read_code(Parser *parser, ListingLine *line)
{
    uint32_t count = 0;
    if (!read_statements(parser, line, &count))
        return false;
    for (size_t i = 0; i < line->word_count; i++)
        read_word(parser, line->words[i]);
    if (!parser->comments.text.length)
        return true;
    if (!count)
        maxas_read_comment(&parser->maxas, parser->comments.text.data);
    return apply_directives(parser, count);
}

static bool read_line(Parser *parser)
{
    if (starts_with(parser->lines.line, "//## File \"")) {
        read_source_place(parser, strchr(parser->lines.line, '"') + 1);
        return true;
    }
    parser->in_inline_chain = false;
    line_reader_plain_punctuation(&parser->lines);
    ListingLine line = {.code = parser->lines.line};
    if (parser->maxas.part == MAXAS_IN_COMMENT)
        return maxas_read_markup(&parser->maxas, line.code, parser->lines.place, parser->error);
    listing_line_strip(&line, &parser->comments);
    if (maxas_is_markup(&parser->maxas, line.code))
        return maxas_read_markup(&parser->maxas, line.code, parser->lines.place, parser->error);
    if (read_heading(parser, line.code))
        return true;
    if (!sass_control_text_read(line.code, &line.control, parser->lines.place, parser->error))
        return false;
    line.code += line.control.length;
    return read_code(parser, &line);
}

static bool read_lines(Parser *parser)
{
    bool ok = true;
    while (ok && line_reader_next(&parser->lines))
        ok = read_line(parser) && check_size(parser);
    return ok && !parser->lines.failed;
}

static bool read_gdb_dump(Parser *parser)
{
    GdbDump dump;
    bool ok = gdb_dump_read(&dump, &parser->lines);
    for (size_t i = 0; ok && i < dump.count; i++) {
        GdbInstruction *instruction = &dump.instructions[i];
        const char *name = dump.functions[instruction->function];
        if (i == 0 || instruction->function != instruction[-1].function) {
            name = name ? name : path_base_name(parser->lines.place.name);
            begin_function(parser, name, strlen(name));
        }
        /* An encoding's length tells the older generations from the newer. */
        if (instruction->line.word_count == 1 && parser->guesses_sm_version)
            set_sm_version(parser, SASS_MAXWELL);
        parser->lines.place.line = instruction->line_number;
        listing_line_strip(&instruction->line, &parser->comments);
        ok = read_code(parser, &instruction->line) && check_size(parser);
    }
    gdb_dump_free(&dump);
    return ok;
}

static bool parse(Parser *parser, const char *path, bool (*read)(Parser *parser))
{
    *parser->listing = (SassListing){0};
    bool ok = line_reader_open(&parser->lines, path, parser->error) && read(parser);
    end_function(parser);
    line_reader_close(&parser->lines);
    free(parser->comments.text.data);
    maxas_free(&parser->maxas);
    map_free(&parser->targets);
    map_free(&parser->functions_by_name);
    if (ok && parser->listing->count == 0)
        return bad_input(parser->error, place_of(path),
                         "Give a SASS listing, an Accel-Sim trace, a kernel list or their folder.",
                         "the file holds no instructions");
    return ok;
}

bool sass_listing_read(SassListing *listing, const char *path, uint32_t default_sm_version,
                       UnknownOpcodes *unknown, SmsimError *error)
{
    Parser parser = {
        .listing = listing, .unknown = unknown, .error = error, .sm_version = default_sm_version};
    return parse(&parser, path, read_lines);
}

bool sass_listing_read_from_user(SassListing *listing, const char *path, uint32_t default_sm_version,
                                 bool names_gpu, UnknownOpcodes *unknown, Warnings *warnings,
                                 SmsimError *error)
{
    Parser parser = {.listing = listing,
                     .unknown = unknown,
                     .error = error,
                     .warnings = warnings,
                     .sm_version = default_sm_version,
                     .guesses_sm_version = !names_gpu};
    return parse(&parser, path, gdb_dump_detect(path) ? read_gdb_dump : read_lines);
}

void sass_listing_free(SassListing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        sass_function_free(&listing->functions[i]);
    string_set_free(&listing->source_files);
    free(listing->functions);
    *listing = (SassListing){0};
}

const SassFunction *sass_listing_find(const SassListing *listing, const char *name)
{
    for (size_t i = 0; i < listing->count; i++) {
        if (strcmp(listing->functions[i].name, name) == 0)
            return &listing->functions[i];
    }
    return NULL;
}
