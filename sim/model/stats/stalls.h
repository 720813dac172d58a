/* The state of a resident warp in a cycle, under Nsight Compute's names. */
#ifndef SMSIM_STATS_STALLS_H
#define SMSIM_STATS_STALLS_H

#define STALL_TABLE(X)                                                                                       \
    X(SELECTED, "selected", 'I', "issued")                                                                   \
    X(NOT_SELECTED, "not_selected", 'n', "ready, but another warp issued")                                   \
    X(WAIT, "wait", 'w', "a fixed-latency result or stall count")                                            \
    X(SHORT_SCOREBOARD, "short_scoreboard", 's', "shared memory, the SFU, a constant or a special register") \
    X(LONG_SCOREBOARD, "long_scoreboard", 'L', "global, local or texture memory, or an mbarrier")            \
    X(GMMA, "gmma", 'g', "a warpgroup's matrix product")                                                     \
    X(MATH_PIPE_THROTTLE, "math_pipe_throttle", 'p', "its pipe is busy")                                     \
    X(MIO_THROTTLE, "mio_throttle", 'm', "the queue to shared memory or the SFU is full")                    \
    X(LG_THROTTLE, "lg_throttle", 'q', "the queue to global and local memory is full")                       \
    X(TEX_THROTTLE, "tex_throttle", 't', "the texture unit is busy")                                         \
    X(DISPATCH_STALL, "dispatch_stall", 'd', "a register bank conflict")                                     \
    X(BARRIER, "barrier", 'B', "other warps have not reached the barrier")                                   \
    X(MEMBAR, "membar", 'M', "a memory fence")                                                               \
    X(BRANCH_RESOLVING, "branch_resolving", 'j', "a taken branch")                                           \
    X(NO_INSTRUCTION, "no_instruction", 'f', "its next instruction is being fetched")                        \
    X(IMC_MISS, "imc_miss", 'c', "a constant operand missed its cache")                                      \
    X(SLEEPING, "sleeping", 'z', "NANOSLEEP, or griddepcontrol.wait")                                        \
    X(DRAIN, "drain", 'x', "it has exited, but its memory operations have not")

#define X(id, name, letter, meaning) STALL_##id,
typedef enum { STALL_TABLE(X) STALL_COUNT } Stall;
#undef X

const char *stall_name(Stall stall);
/* What stands for it in a timeline. */
char stall_letter(Stall stall);
const char *stall_meaning(Stall stall);

#endif
