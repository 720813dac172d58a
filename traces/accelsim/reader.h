/* One trace file being read; grouped.c, raw.c and tracez.c read the kinds of body. */
#ifndef SMSIM_ACCELSIM_READER_H
#define SMSIM_ACCELSIM_READER_H

#include "base/map.h"
#include "traces/accelsim/line_parser.h"
#include "traces/accelsim/tracez_file.h"
#include "traces/accelsim/warp_sorter.h"
#include "traces/block_store.h"

#define CUT_REMEDY "The file was cut short or edited; copy or record it again."

typedef struct {
    KernelReader reader;
    const Kernel *kernel;
    Workload *workload;
    SmsimError *error;
    LineReader lines;
    LineParser parser;
    BlockStore store;
    bool columns_known;
    WarpSorter *sorter;    /* raw files only */
    TracezFile *container; /* these two are for .tracez files only */
    char *warp_name;

    /* A file has its blocks row by row, so those of a later cluster wait here. */
    TraceBlock **held;
    size_t held_count;
    size_t held_capacity;
    Map held_numbers; /* from 1, by order of launch */
    uint64_t blocks_launched;

    uint64_t blocks_read;
    uint64_t first_missing_block;
    bool found_missing_block;
} TraceReader;

/* These set *block to NULL after the last one, and note in *filled_warps which warps have instructions. */
bool accelsim_read_grouped_block(TraceReader *reader, TraceBlock **block, uint64_t *filled_warps);
bool accelsim_read_raw_block(TraceReader *reader, TraceBlock **block, uint64_t *filled_warps);
bool accelsim_read_tracez_block(TraceReader *reader, TraceBlock **block, uint64_t *filled_warps);
bool accelsim_sort_raw_body(TraceReader *reader);
/* Reads grouped instruction lines up to the next line of structure, which it leaves to be read again. */
bool accelsim_read_instructions(TraceReader *reader, uint64_t *found);

/* These check a position against the header's launch, at the current line. */
bool accelsim_check_block(const TraceReader *reader, const uint32_t id[3]);
bool accelsim_check_warp(const TraceReader *reader, uint64_t warp);

uint64_t accelsim_block_number(const Kernel *kernel, const uint32_t id[3]);
void accelsim_block_id(const Kernel *kernel, uint64_t number, uint32_t id[3]);

#endif
