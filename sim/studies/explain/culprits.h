/* The source lines, or without them the instructions, that use most of a resource. */
#ifndef SMSIM_EXPLAIN_CULPRITS_H
#define SMSIM_EXPLAIN_CULPRITS_H

#include "sim/studies/explain/explain.h"

enum { MAX_CULPRITS = 3 };

typedef struct {
    InstructionResult instr; /* its heaviest, summed over the launches; the baseline owns the strings */
    uint32_t instructions;   /* of the line, that use the resource */
    double percent;
} Culprit;

/* Heaviest first. Returns how many. */
size_t find_culprits(const Explanation *explanation, size_t kernel, const WhatIf *what_if,
                     Culprit culprits[MAX_CULPRITS]);

#endif
