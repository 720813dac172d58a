/* Waits through memory, such as a loop that polls a flag.
 *
 * A signal is a write that such a loop can be waiting for. Both sides count the signals to each word. A
 * recording keeps one poll of each wait, with the counts that ended it, and one turn of the loop. A replay
 * goes round that loop until its own counts are as high.
 *
 * A search is a row of waits at evenly spaced addresses that ends where it finds a signal from some other
 * instruction, as when a scan looks back for a finished prefix. A replay makes it shorter or longer to suit.
 */
#ifndef SMSIM_NATIVE_WAITS_H
#define SMSIM_NATIVE_WAITS_H

#include "base/bytes.h"
#include "base/map.h"
#include "traces/stream.h"

typedef struct {
    uint32_t counts[WARP_LANES];
    bool continues; /* the warp's next poll is the same search's next */
} PollMark;

/* The steps from one poll up to the next. */
typedef struct {
    uint64_t *words;
    uint32_t count;
    uint32_t next_poll; /* its instruction */
} Turn;

typedef struct {
    uint32_t instruction; /* that makes the first poll */
    uint32_t enough;      /* a count that was seen to end any wait there; UINT32_MAX if none was */
    MemorySpace space;
    bool searches;
    Turn turn;
} WaitSite;

enum { MAX_SEARCH_WRITERS = 32 };

typedef struct {
    uint64_t shift;  /* of the addresses, from one poll to the next */
    uint64_t lowest; /* of the addresses at which it has seen signals */
    uint64_t highest;
    uint32_t passed_writers[MAX_SEARCH_WRITERS]; /* the instructions whose signals do not end it */
    uint32_t passed_count;
    Turn round;
} Search;

typedef struct {
    WaitSite *sites;
    size_t count;
    size_t capacity;
    Search search;
} WaitSites;

Turn turn_copy(const uint64_t *words, size_t count, uint32_t next_poll);

/* NULL if absent. */
WaitSite *wait_sites_find(const WaitSites *sites, uint32_t instruction);
WaitSite *wait_sites_add(WaitSites *sites, uint32_t instruction);
bool wait_sites_poll_global(const WaitSites *sites);
void wait_sites_write(Bytes *out, const WaitSites *sites);
void wait_sites_read(ByteCursor *in, WaitSites *sites, uint32_t instruction_count);
void wait_sites_free(WaitSites *sites);

/* What a block sees. Each may be NULL, if nothing polls that space. */
typedef struct {
    Map *global;
    Map *shared;
    Map *global_writers; /* the instruction, plus one, that last signalled each word */
} Signals;

/* Call this for every step that is not a poll. */
void signals_note(Signals signals, const SassProgram *program, const uint64_t *words);
/* And this for every call of a TraceBlock's `deliver`. */
void signals_note_delivery(Map *shared, uint32_t offset);
/* NO_WRITER if there has been no signal. */
uint32_t signals_writer(Signals signals, uint64_t address);
#define NO_WRITER UINT32_MAX
/* One for each lane of the step. */
void signals_count(Signals signals, const WarpStep *step, uint32_t counts[WARP_LANES]);

static inline bool writes_memory(const SassInstr *instr)
{
    return instr->class == SASS_STORE || instr->class == SASS_ATOMIC || instr->class == SASS_REDUCTION ||
           instr->class == SASS_HOPPER_ASYNC;
}

#endif
