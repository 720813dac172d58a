#include "traces/input/input_kind.h"

#include "base/files.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "traces/accelsim/accelsim.h"
#include "traces/native/format.h"

#include <elf.h>

#define INPUT_KINDS                                                                                          \
    "Give a .cu file, a program, an .smt or Accel-Sim trace, a kernel list, their folder, or a SASS "        \
    "listing."

static bool detect_binary(const char *path, InputKind *kind)
{
    Elf64_Ehdr start = {0};
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(&start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    if (file && (ends_with(path, ".smt") ||
                 (size >= NATIVE_MAGIC_BYTES && memcmp(&start, NATIVE_MAGIC, NATIVE_MAGIC_BYTES) == 0)))
        *kind = INPUT_NATIVE;
    else if (memcmp(start.e_ident, ELFMAG, SELFMAG) == 0)
        *kind = start.e_machine == EM_CUDA ? INPUT_CUBIN : INPUT_PROGRAM;
    else if (file && ends_with(path, ".cu"))
        *kind = INPUT_CUDA_SOURCE;
    else
        return false;
    return true;
}

static bool detect_text(const char *path, InputKind *kind, SmsimError *error)
{
    LineReader lines;
    if (!line_reader_open(&lines, path, error))
        return false;
    bool found = false;
    while (!found && line_reader_next(&lines))
        found = lines.line[0] != '#' || starts_with(lines.line, "#traces") ||
                starts_with(lines.line, "#BEGIN_TB");
    bool binary = found && strlen(lines.line) < lines.length;
    /* A trace begins with "-kernel name", and a control code of maxas may begin with "--". */
    if (found && ((lines.line[0] == '-' && lines.line[1] != '-') || lines.line[0] == '#'))
        *kind = INPUT_TRACE;
    else if (starts_with(path_base_name(path), "kernelslist") || (found && accelsim_is_list_line(lines.line)))
        *kind = INPUT_LIST;
    else
        *kind = INPUT_LISTING;
    line_reader_close(&lines);
    if (lines.failed)
        return false;
    if (binary || ends_with(path, ".ptx"))
        return bad_input(error, place_of(path), INPUT_KINDS, "%s",
                         binary ? "this is binary data of no known kind"
                                : "PTX runs only as part of a program");
    return found || bad_input(error, place_of(path), INPUT_KINDS, "the file is empty");
}

bool input_kind_detect(const char *path, InputKind *kind, SmsimError *error)
{
    *kind = INPUT_FOLDER;
    return path_is_folder(path) || detect_binary(path, kind) || detect_text(path, kind, error);
}

bool input_kind_accepts(InputKind kind, const char *path, const SmsimOptions *options, SmsimError *error)
{
    if (kind != INPUT_LISTING && kind != INPUT_CUBIN &&
        (options->listing_warps || options->listing_blocks || options->listing_repeat))
        return bad_input(
            error, place_of(path), "Leave these options out.",
            "--warps, --blocks and --repeat are for SASS listings; this input has its own launches");
    if (kind > INPUT_LIST && options->cubin_count)
        return bad_input(error, place_of(path), "Leave the option out.", "--cubin is for Accel-Sim traces");
    if (kind < INPUT_CUDA_SOURCE && options->arguments && options->arguments[0])
        return bad_input(error, place_of(path), "Leave out what follows `--`.",
                         "only a program or a .cu file takes arguments");
    if (kind < INPUT_CUDA_SOURCE && options->check)
        return bad_input(error, place_of(path), "Give the program or its .cu file.",
                         "--check must execute the kernels, which a trace or a listing does not");
    if (options->check && options->timing_only)
        return bad_input(error, place_of("--check"), "Use --sample in place of --timing-only.",
                         "it needs every block to be executed");
    return true;
}
