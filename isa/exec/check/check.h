/* Finds races, reads of unwritten memory, and barriers and shuffles with the wrong lanes, as kernels run. It
 * changes no value and no cycle, and must be used from one thread. docs/checking.md has the rules. */
#ifndef SMSIM_CHECK_CHECK_H
#define SMSIM_CHECK_CHECK_H

#include "base/findings.h"
#include "isa/exec/state.h"

Checker *checker_new(Findings *findings, Warnings *warnings);
void checker_free(Checker *checker);

/* Makes the program's instructions call the checker in launches that have one. A second call does nothing. */
void check_add_hooks(ExecProgram *program);
/* Call these around a launch, if its device has a checker. */
void check_begin_launch(ExecLaunch *launch, uint32_t number);
void check_end_launch(ExecLaunch *launch);

/* These tell it of global memory, and ignore a NULL checker. Only an allocation that it is told of can be
 * unwritten. */
void check_note_allocation(Checker *checker, uint64_t address, uint64_t bytes);
void check_note_written(Checker *checker, const DeviceMemory *memory, uint64_t address, uint64_t bytes);
/* The allocation that holds the address is freed, or may have been written anywhere. */
void check_forget_allocation(Checker *checker, const DeviceMemory *memory, uint64_t address);
void check_forget_allocations(Checker *checker);

#endif
