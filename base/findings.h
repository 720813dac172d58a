/* What --check finds: code that is wrong, though it may give the right result. */
#ifndef SMSIM_BASE_FINDINGS_H
#define SMSIM_BASE_FINDINGS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    FINDING_SHARED_RACE,
    FINDING_GLOBAL_RACE,
    FINDING_UNWRITTEN_SHARED,
    FINDING_UNWRITTEN_GLOBAL,
    FINDING_UNFINISHED_COPY,
    FINDING_DIVERGENT_BARRIER,
    FINDING_WRONG_LANES,
    FINDING_KINDS
} FindingKind;

/* One thread at one instruction. */
typedef struct {
    const char *action; /* what the thread does there, as a constant phrase such as "reads it" */
    char *file;         /* NULL without source lines */
    uint32_t line;
    uint32_t pc;
    char *instruction;
    uint32_t block[3];
    uint32_t thread[3];
} FindingSide;

/* Has the first case of one kind at the same lines of a kernel. */
typedef struct {
    FindingKind kind;
    char *kernel;    /* demangled */
    uint32_t launch; /* from 1 */
    char *location;  /* of the memory, or the lane that a shuffle read; may be NULL */
    uint64_t count;  /* of warp instructions */
    size_t side_count;
    FindingSide sides[2];
} Finding;

enum { MOST_FINDINGS = 100 };

typedef struct {
    Finding *all;
    size_t count;
    size_t capacity;
    uint64_t unlisted_cases; /* beyond MOST_FINDINGS */
} Findings;

void findings_free(Findings *findings);

#endif
