#include "traces/native/waits.h"

enum { WORD_BYTES = 4, MBARRIER_BYTES = 8 };

WaitSite *wait_sites_find(const WaitSites *sites, uint32_t instruction)
{
    for (size_t i = 0; i < sites->count; i++) {
        if (sites->sites[i].instruction == instruction)
            return &sites->sites[i];
    }
    return NULL;
}

WaitSite *wait_sites_add(WaitSites *sites, uint32_t instruction)
{
    sites->sites = alloc_reserve(sites->sites, &sites->capacity, sites->count + 1, sizeof(WaitSite));
    sites->sites[sites->count] = (WaitSite){.instruction = instruction};
    return &sites->sites[sites->count++];
}

Turn turn_copy(const uint64_t *words, size_t count, uint32_t next_poll)
{
    Turn turn = {alloc_zeroed(count, sizeof *words), (uint32_t)count, next_poll};
    if (count)
        memcpy(turn.words, words, count * sizeof *words);
    return turn;
}

static void turn_write(Bytes *out, const Turn *turn)
{
    bytes_add_number(out, turn->next_poll);
    bytes_add_number(out, turn->count);
    bytes_add_numbers(out, turn->words, turn->count);
}

void wait_sites_write(Bytes *out, const WaitSites *sites)
{
    bytes_add_number(out, sites->count);
    for (size_t i = 0; i < sites->count; i++) {
        const WaitSite *site = &sites->sites[i];
        bytes_add_numbers(
            out, (const uint64_t[]){site->instruction, site->enough, site->space, site->searches}, 4);
        turn_write(out, &site->turn);
    }
    const Search *search = &sites->search;
    bytes_add_numbers(
        out,
        (const uint64_t[]){fold_sign(search->shift), search->lowest, search->highest, search->passed_count},
        4);
    for (uint32_t i = 0; i < search->passed_count; i++)
        bytes_add_number(out, search->passed_writers[i]);
    turn_write(out, &search->round);
}

static Turn turn_read(ByteCursor *in, uint32_t instruction_count)
{
    Turn turn = {.next_poll = take_at_most(in, instruction_count - 1)};
    turn.count = take_count(in);
    turn.words = alloc_zeroed(turn.count, sizeof(uint64_t));
    for (uint32_t word = 0; word < turn.count; word++)
        turn.words[word] = take_number(in);
    uint32_t word = 0;
    for (; word < turn.count; word += step_words(turn.words[word]))
        in->failed |= step_index(turn.words[word]) >= instruction_count ||
                      step_form(turn.words[word]) > ADDRESSES_LISTED;
    in->failed |= word != turn.count;
    return turn;
}

void wait_sites_read(ByteCursor *in, WaitSites *sites, uint32_t instruction_count)
{
    for (uint32_t count = take_at_most(in, instruction_count); count-- && !in->failed;) {
        WaitSite *site = wait_sites_add(sites, take_at_most(in, instruction_count - 1));
        site->enough = take_at_most(in, UINT32_MAX);
        site->space = (MemorySpace)take_at_most(in, SPACE_LOCAL);
        site->searches = take_at_most(in, 1);
        site->turn = turn_read(in, instruction_count);
    }
    Search *search = &sites->search;
    search->shift = take_signed(in);
    search->lowest = take_number(in);
    search->highest = take_number(in);
    search->passed_count = take_at_most(in, MAX_SEARCH_WRITERS);
    for (uint32_t i = 0; i < search->passed_count; i++)
        search->passed_writers[i] = take_at_most(in, instruction_count - 1);
    search->round = turn_read(in, instruction_count);
}

bool wait_sites_poll_global(const WaitSites *sites)
{
    for (size_t i = 0; i < sites->count; i++) {
        if (sites->sites[i].space != SPACE_SHARED)
            return true;
    }
    return false;
}

void wait_sites_free(WaitSites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        free(sites->sites[i].turn.words);
    free(sites->search.round.words);
    free(sites->sites);
}

static Map *counts_for(Signals signals, const WarpStep *step)
{
    if (step->form == ADDRESSES_NONE)
        return NULL;
    return step->space == SPACE_GLOBAL ? signals.global : step->space == SPACE_SHARED ? signals.shared : NULL;
}

void signals_note(Signals signals, const SassProgram *program, const uint64_t *words)
{
    const SassInstr *instr = program->instrs[step_index(*words)];
    WarpStep step = step_view(words);
    Map *counts =
        writes_memory(instr) && instr->async != ASYNC_ARRIVE_AFTER_COPIES ? counts_for(signals, &step) : NULL;
    /* A plain global store may stay in L1 or be reordered, so no correct program waits for one. */
    if (!counts || (instr->class == SASS_STORE && step.space == SPACE_GLOBAL && !instr->memory.strong))
        return;
    uint32_t size =
        divide_up(instr->class == SASS_HOPPER_ASYNC ? MBARRIER_BYTES : instr->memory.lane_bytes, WORD_BYTES);
    for (uint32_t lane = 0; lane < bit_count(step.lanes); lane++) {
        for (uint64_t word = address_without_marks(step_address(&step, lane)) / WORD_BYTES, end = word + size;
             word < end; word++) {
            ++*map_slot(counts, word);
            if (step.space == SPACE_GLOBAL)
                *map_slot(signals.global_writers, word) = step_index(*words) + 1;
        }
    }
}

void signals_note_delivery(Map *shared, uint32_t offset)
{
    for (uint32_t word = 0; word < MBARRIER_BYTES / WORD_BYTES; word++)
        ++*map_slot(shared, offset / WORD_BYTES + word);
}

uint32_t signals_writer(Signals signals, uint64_t address)
{
    return signals.global_writers ? map_get(signals.global_writers, address / WORD_BYTES) - 1 : NO_WRITER;
}

void signals_count(Signals signals, const WarpStep *step, uint32_t counts[WARP_LANES])
{
    const Map *map = counts_for(signals, step);
    for (uint32_t lane = 0; lane < bit_count(step->lanes); lane++)
        counts[lane] = map ? map_get(map, address_without_marks(step_address(step, lane)) / WORD_BYTES) : 0;
}
