#include "sim/model/stats/counters.h"

static const struct {
    const char *name;
    char letter;
    const char *meaning;
} stalls[] = {
#define X(id, name, letter, meaning) {name, letter, meaning},
    STALL_TABLE(X)
#undef X
};

const char *stall_name(Stall stall)
{
    return stalls[stall].name;
}

char stall_letter(Stall stall)
{
    return stalls[stall].letter;
}

const char *stall_meaning(Stall stall)
{
    return stalls[stall].meaning;
}

const char *pipe_name(Pipe pipe)
{
    static const char *const names[PIPE_NONE + 1] = {"alu",     "fma", "fp16", "fp64", "xu",  "tensor",
                                                     "uniform", "cbu", "adu",  "lsu",  "tex", ""};
    return names[pipe];
}
