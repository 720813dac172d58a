/* The smsim library: run an input on a GPU configuration and report the result.
 * Calls share no state, print nothing themselves, and abort only when the host runs out of memory. */
#ifndef SMSIM_H
#define SMSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SMSIM_VERSION "1.0.0"

/* The values are the command line's exit codes. */
typedef enum { SMSIM_OK = 0, SMSIM_FAILED = 1, SMSIM_BAD_INPUT = 2 } SmsimStatus;

typedef struct {
    SmsimStatus status;
    char place[1024]; /* "file:line", a flag or a kernel; may be empty */
    char cause[4096];
    char remedy[1024];
} SmsimError;

typedef struct {
    size_t kernels_done;
    size_t kernels;
    uint64_t blocks_done;
    uint64_t blocks;
    uint64_t cycle;
    /* If set, the counts are not: a simulated program is about to go on, and may print. */
    bool program_is_running;
    /* If set, a sentence for the user, sent once: for example, that a kernel cannot be sampled. */
    const char *notice;
} SmsimProgress;

/* A GPU's configuration. A run takes a copy, so one can serve many runs, on any threads. */
typedef struct SmsimConfig SmsimConfig;

/* `gpu` is a built-in name or an INI file. Returns NULL on bad input. */
SmsimConfig *smsim_config_load(const char *gpu, SmsimError *error);
/* A refused value changes nothing. Whether the keys fit each other is checked when a run starts. */
bool smsim_config_set(SmsimConfig *config, const char *key, const char *value, SmsimError *error);
/* The caller frees the text. Returns NULL if there is no such key. */
char *smsim_config_get(const SmsimConfig *config, const char *key);
void smsim_config_free(SmsimConfig *config);

/* Adds the plug-in in a .c or .so file; see smsim_policy.h. A .c file is compiled first, and the result is
 * cached. The code stays loaded until the process ends. */
bool smsim_config_load_plugin(SmsimConfig *config, const char *path, SmsimError *error);

/* The same for runs that take their GPU from the input. Returns NULL on failure. */
typedef struct SmsimPlugins SmsimPlugins;
SmsimPlugins *smsim_plugins_load(const char *const *paths, size_t count, SmsimError *error);
void smsim_plugins_free(SmsimPlugins *plugins);

/* A warp whose next instruction could issue now. */
typedef struct {
    uint64_t block; /* in order of dispatch */
    uint32_t warp;  /* in its block */
    uint32_t place; /* in the sub-core, below 64; it keeps this for life */
    uint32_t pc;
    const char *pipe; /* "alu", "fma", "lsu" and so on; "" if it needs none */
    uint64_t ready_since;
    uint32_t loads_in_flight;
    bool issued_last; /* it is in the place that issued last */
} SmsimWarp;

typedef struct {
    uint64_t cycle;
    uint32_t sm;
    uint32_t subcore;
    const SmsimWarp *warps; /* oldest first */
    size_t count;           /* at least 1 */
    /* These have a bit for each place in the sub-core. */
    uint64_t resident_places;
    uint64_t ready_places;        /* `warps`, and those that wait only for a busy pipe */
    uint64_t parked_places;       /* those that wait for memory or at a barrier */
    uint64_t suspended_places;    /* those that have parked or ended since this sub-core's last call */
    const uint8_t *places_by_age; /* of all resident warps, oldest first */
    uint32_t last_place;          /* the one that issued last */
    bool last_yielded;            /* its instruction had the yield flag, or it has ended */
} SmsimIssue;

/* Called for every issue. Returns an index into `warps`; one out of range counts as the last. */
typedef size_t (*SmsimScheduler)(void *context, const SmsimIssue *issue);

/* Takes the place of sm.scheduler_policy. It is short for a plug-in with one hook and no state. */
void smsim_config_use_scheduler(SmsimConfig *config, const char *name, SmsimScheduler pick, void *context);

typedef struct {
    uint64_t address;
    uint64_t note; /* the policy's own; 0 for a new line */
} SmsimLine;

typedef struct {
    const char *name;
    /* `lines` is a full set, least recently used first, whose notes may be changed. Returns the index of the
     * one to evict; one out of range counts as the last. */
    size_t (*evict)(void *context, SmsimLine *lines, size_t count);
    /* May be NULL. Called for each hit, and for each new line. */
    void (*touch)(void *context, SmsimLine *line, bool is_hit);
    void *context;
} SmsimReplacement;

typedef enum { SMSIM_L1, SMSIM_L2 } SmsimCache;

/* Takes the place of LRU. */
void smsim_config_use_replacement(SmsimConfig *config, SmsimCache cache, SmsimReplacement policy);

/* Zero-initialise, then set what differs from the defaults. */
typedef struct {
    const SmsimConfig *config;   /* if set, in place of `gpu` */
    const char *gpu;             /* built-in name or INI path; NULL follows the input's generation */
    const char *const *settings; /* "key=value" overrides, applied in order */
    size_t setting_count;
    const char *kernel_regex; /* POSIX extended, tried on mangled and demangled names and NVTX ranges */
    const char *launches;     /* such as "1,5..8" or "100..", counted from 1 among the kernels that match */
    bool sample;              /* estimate large grids and repeated launches from a part */
    bool timing_only;         /* with `sample`: a program's other blocks are not executed */
    bool cold_cache;          /* flush before each kernel */
    bool serial;              /* one kernel at a time */
    bool unknown_opcodes_as_alu;
    bool per_instruction; /* report every instruction, not only the most stalled */
    uint64_t max_cycles;  /* 0: no limit */
    uint32_t threads;     /* the most that a run may use; 0 means 1. The result is the same for any number */
    uint32_t listing_warps;    /* per block; 0 means 1 */
    uint32_t listing_blocks;   /* 0 means 1 */
    uint32_t listing_repeat;   /* 0 means 1 */
    const char *const *cubins; /* that add control bits and source lines to an Accel-Sim trace */
    size_t cubin_count;
    /* These are for programs and .cu files. */
    bool is_program;              /* the input is a command, looked up in PATH, even if it is a script */
    const char *const *arguments; /* ends with NULL; may be NULL */
    bool allow_out_of_bounds;     /* such loads give 0 and such stores are dropped, with a warning */
    bool program_output_to_stderr;
    const char *runtime_folder; /* of the stand-ins for CUDA; NULL means those that came with the library */
    /* Called now and then during the run. Returning false cuts it short. */
    bool (*progress)(void *context, const SmsimProgress *progress);
    void *progress_context;
    /* These choose among the launches that `kernel_regex` and `launches` leave. 0 is no limit. */
    uint32_t first;              /* launches of each kernel */
    uint32_t stop_after;         /* launches in all; a program is ended once they are done */
    const SmsimPlugins *plugins; /* added to the GPU before `settings`, which reach their parameters */
    int32_t program_output;      /* a file descriptor for the program's standard output and error; 0 for the
                                    caller's */
    uint32_t check; /* 1: look for races and the like in a program. If there are any, the run fails */
    uint64_t
        seeds; /* further runs, each with a small disturbance of its own, which give the result a spread */
} SmsimOptions;

typedef struct SmsimResult SmsimResult;

/* Simulates a .cu file, a program, a trace, a kernel list, a folder or a SASS listing.
 * Returns NULL, with `error` set, on bad input. A run that faults, deadlocks or is cut short returns the
 * result so far and sets error->status to SMSIM_FAILED. */
SmsimResult *smsim_run(const char *input, const SmsimOptions *options, SmsimError *error);

/* An input that is ready to be replayed many times. A program is recorded for options->gpu or
 * options->config, in a temporary file. A replay runs it again, without its output, if its work depends on
 * timing or on something that differs in the replay's GPU. */
typedef struct SmsimTrace SmsimTrace;

/* Returns NULL on failure. */
SmsimTrace *smsim_trace_open(const char *input, const SmsimOptions *options, SmsimError *error);
/* As smsim_run. The options that describe the input were taken by smsim_trace_open, and are ignored. */
SmsimResult *smsim_replay(const SmsimTrace *trace, const SmsimOptions *options, SmsimError *error);
void smsim_trace_close(SmsimTrace *trace);

/* The cycles in which at least one kernel runs. */
uint64_t smsim_result_cycles(const SmsimResult *result);
uint64_t smsim_result_warp_instructions(const SmsimResult *result);

/* Kernels are launches, counted from 0. */
#define SMSIM_WHOLE_RUN SIZE_MAX
size_t smsim_result_kernels(const SmsimResult *result);
/* Demangled. Returns NULL past the last. */
const char *smsim_result_kernel_name(const SmsimResult *result, size_t kernel);
/* The NVTX ranges around the launch, as in "outer > domain@inner". Returns NULL if there were none. */
const char *smsim_result_kernel_range(const SmsimResult *result, size_t kernel);
/* Whether it is a call of cuBLAS or cuRAND, which is timed with a kernel that is not NVIDIA's. */
bool smsim_result_is_stand_in(const SmsimResult *result, size_t kernel);
/* `name` is "cycles", "warp_instructions", "warp_cycles", "energy_j", "power_w", a stall state, a metric of
 * Nsight Compute that is not about the launch, or a plug-in's counter. Returns NAN if there is no such name
 * or kernel. */
double smsim_result_value(const SmsimResult *result, size_t kernel, const char *name);

/* The simulated program's; -1 if the input was not a program. */
int smsim_result_exit_code(const SmsimResult *result);

/* The caller frees the returned text. */
char *smsim_result_summary(const SmsimResult *result);
char *smsim_result_json(const SmsimResult *result);

/* Returns NULL past the last warning. */
const char *smsim_result_warning(const SmsimResult *result, size_t index);

void smsim_result_free(SmsimResult *result);

typedef struct {
    size_t kernels;
    uint64_t warp_instructions;
    uint64_t bytes;
    int exit_code;  /* as smsim_result_exit_code */
    char *warnings; /* one a line; the caller frees them, whatever smsim_trace returns */
} SmsimRecording;

/* Records an input as an .smt file. After a failure, whatever was at `output` is still there. */
bool smsim_trace(const char *input, const SmsimOptions *options, const char *output,
                 SmsimRecording *recording, SmsimError *error);

/* What a command of the same name prints and writes. A form that it does not have is NULL. */
typedef struct {
    char *text;
    char *json;
    char *csv;
    char *html;
} SmsimReport;

/* Each of the calls below fills in the report as far as it got, and returns whether error->status is
 * SMSIM_OK. Free the report either way. For the studies, options->threads of 0 means one for each core. In C,
 * call them through the macros at the end of this file, which pass `size`. */
void smsim_report_free(SmsimReport *report);

/* As smsim_run. `with_page` adds the interactive report, which slows the run. */
bool smsim_report_run_sized(size_t size, const char *input, const SmsimOptions *options, bool with_page,
                            SmsimReport *report, SmsimError *error);
bool smsim_report_explain_sized(size_t size, const char *input, const SmsimOptions *options,
                                SmsimReport *report, SmsimError *error);

typedef struct {
    const char *const *axes; /* each as for --vary: "KEY=A,B,C" */
    size_t axis_count;
    const char *const
        *plugins; /* their files, as a sweep takes neither options->plugins nor options->config */
    size_t plugin_count;
    const char *results;            /* a folder that keeps finished points for later sweeps; may be NULL */
    const char *const *more_inputs; /* which make a suite with the first */
    size_t more_input_count;
    const char *baseline; /* as for --baseline; may be NULL */
} SmsimSweep;

bool smsim_report_sweep_sized(size_t size, const char *input, const SmsimOptions *options,
                              const SmsimSweep *sweep, SmsimReport *report, SmsimError *error);

typedef struct {
    const char *const *inputs;
    size_t input_count;
    const char *const *sms; /* for each input, "FIRST..LAST"; with none, all share every SM */
    size_t sms_count;
} SmsimShare;

bool smsim_report_share_sized(size_t size, const SmsimOptions *options, const SmsimShare *inputs,
                              SmsimReport *report, SmsimError *error);

typedef struct {
    uint32_t threads;
    uint32_t registers; /* of a thread */
    uint32_t shared_bytes;
} SmsimBlockNeeds;

/* The options give the GPU. */
bool smsim_report_occupancy_sized(size_t size, const SmsimOptions *options, const SmsimBlockNeeds *block,
                                  SmsimReport *report, SmsimError *error);
bool smsim_report_gpus(SmsimReport *report, SmsimError *error);

/* SmsimOptions grows at its end, so each call passes the size that it was compiled with. The first four,
 * called without these macros, read the fields before `first`. Bindings to other languages call these.
 * A call that sets a field which this release lacks is refused. */
SmsimResult *smsim_run_sized(size_t size, const char *input, const SmsimOptions *options, SmsimError *error);
SmsimTrace *smsim_trace_open_sized(size_t size, const char *input, const SmsimOptions *options,
                                   SmsimError *error);
SmsimResult *smsim_replay_sized(size_t size, const SmsimTrace *trace, const SmsimOptions *options,
                                SmsimError *error);
bool smsim_trace_sized(size_t size, const char *input, const SmsimOptions *options, const char *output,
                       SmsimRecording *recording, SmsimError *error);
/* NOLINTBEGIN(readability-identifier-naming) */
#define smsim_report_run(...) smsim_report_run_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_report_explain(...) smsim_report_explain_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_report_sweep(...) smsim_report_sweep_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_report_share(...) smsim_report_share_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_report_occupancy(...) smsim_report_occupancy_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_run(...) smsim_run_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_trace_open(...) smsim_trace_open_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_replay(...) smsim_replay_sized(sizeof(SmsimOptions), __VA_ARGS__)
#define smsim_trace(...) smsim_trace_sized(sizeof(SmsimOptions), __VA_ARGS__)
/* NOLINTEND(readability-identifier-naming) */

#endif
