/* A folder of tables with figures from hardware, and what smsim gives for each; see docs/validation.md. */
#ifndef SMSIM_VALIDATE_SUITE_H
#define SMSIM_VALIDATE_SUITE_H

#include "base/text.h"

#include <stdint.h>

typedef enum { UNIT_CYCLES, UNIT_MS, UNIT_RANK, UNIT_COUNT } FigureUnit;
typedef enum { SET_FIT, SET_TEST, SET_COUNT } ProgramSet;
extern const char *const program_set_names[SET_COUNT];

/* One real GPU, and the conditions that it was measured under. */
typedef struct {
    const char *name;
    const char *gpu;
    const char *group; /* setups that are judged together */
    const char *folder;
    const char *settings; /* separated by spaces */
    const char *source;
    bool cold_cache;
    FigureUnit unit; /* ranks are milliseconds at a clock that is not known */
} SuiteSetup;

typedef struct {
    const char *name;
    const char *origin;
    ProgramSet set;
} SuiteProgram;

typedef enum { CASE_NOT_RUN, CASE_DONE, CASE_FAILED } CaseState;

/* Figures that a table lacks are 0. */
typedef struct {
    size_t setup;
    size_t program;
    const char *command;
    const char *stand_in; /* a command for one of our own kernels, or empty */
    uint32_t launch;      /* from 1; 0 sums them all */
    double scale;         /* how many times as much work the hardware did */
    double hardware;      /* in cycles once the case has run */
    double spread;
    double hardware_instructions;
    double accelsim_cycles;

    CaseState state;
    bool stood_in;
    const char *failure;
    double cycles;
    double instructions;
    size_t launches;
} SuiteCase;

/* One figure of a microbenchmark, against the range of those that are published. */
typedef struct {
    const char *generation;
    const char *gpu;
    const char *settings;
    const char *program; /* a .cu file */
    const char *figure;  /* NAME or NAME@X */
    const char *source;
    double low;
    double high;

    CaseState state;
    const char *failure;
    double value;
} SuiteQuantity;

typedef struct {
    const char *cases;
    const char *reason;
} SuiteExclusion;

#define LIST_OF(Item)                                                                                        \
    struct {                                                                                                 \
        Item *items;                                                                                         \
        size_t count;                                                                                        \
        size_t capacity;                                                                                     \
    }

typedef struct {
    char *folder;
    StringSet texts;
    LIST_OF(SuiteSetup) setups;
    LIST_OF(SuiteProgram) programs;
    LIST_OF(SuiteCase) cases;
    LIST_OF(SuiteQuantity) quantities;
    LIST_OF(SuiteExclusion) exclusions;
} Suite;

/* With `only`, keeps the cases whose SETUP/PROGRAM/SET matches, and the quantities whose GPU/FIGURE/micro
 * does. Free the suite whatever this returns. */
bool suite_read(Suite *suite, const char *folder, const char *only, SmsimError *error);
void suite_free(Suite *suite);
/* A copy that lives as long as the suite. */
const char *suite_keep(Suite *suite, const char *text);

typedef struct {
    const char *programs;        /* the folder of binaries; may be NULL */
    const SmsimOptions *options; /* its settings apply to every case */
    uint32_t workers;
    bool (*progress)(void *context, size_t done, size_t count);
    void *progress_context;
} SuiteRun;

/* A case that fails says why, and does not stop the others. */
bool suite_run(Suite *suite, const SuiteRun *run, SmsimError *error);

#endif
