#include "isa/exec/memory_log.h"

#include <stdarg.h>
#include <stdio.h>

Place exec_place(const ExecWarp *warp, const ExecInstr *in)
{
    const ExecProgram *program = warp->launch->program;
    const SassInstr *sass = program->sass.instrs[in - program->code];
    return sass->source_file ? (Place){sass->source_file, sass->source_line}
                             : place_of(program->module->name);
}

void exec_fault(ExecWarp *warp, const ExecInstr *in, uint32_t lane, const char *remedy, const char *cause,
                ...)
{
    if (warp->block->log) {
        warp->block->log->is_spoiled = true;
        return;
    }
    SmsimError *fault = &warp->launch->device->fault;
    if (fault->status != SMSIM_OK)
        return;
    char what[1024];
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(what, sizeof what, cause, arguments);
    va_end(arguments);

    const ExecProgram *program = warp->launch->program;
    const SassInstr *sass = program->sass.instrs[in - program->code];
    const uint32_t *block = warp->block->id;
    uint32_t thread[3];
    exec_thread_id(warp, lane, thread);
    char *kernel = demangle(program->kernel->name);
    error_set(fault, SMSIM_FAILED, exec_place(warp, in), remedy,
              "%s\n  in kernel %.1000s\n  at PC 0x%04x%s: %.300s\n  in block (%u,%u,%u), thread (%u,%u,%u): "
              "warp %u, lane %u",
              what, kernel, sass->pc,
              sass->source_file ? "" : " (compile with -lineinfo for the source line)", sass->text, block[0],
              block[1], block[2], thread[0], thread[1], thread[2], warp->number, lane);
    free(kernel);
}

void exec_stop_at_end_of_code(ExecWarp *warp)
{
    warp->index = 0;
    if (warp->alive)
        exec_fault(warp, warp->code, lowest_bit(warp->alive), "Record the program again.",
                   "the kernel ran past the end of its code");
}
