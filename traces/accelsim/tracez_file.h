/* The .tracez container of Accel-Sim 2.0. Numbers are little-endian, and of 32 bits unless marked.
 *
 *     header text, 0
 *     dictionary bytes, lines a chunk, zstd dictionary
 *     for each warp:  lines, chunks, for each chunk: bytes, zstd frame of instruction lines
 *     index:          blocks, for each: BlockEntry, for each warp: lines, chunks, offset (64), lines of each
 * chunk the index's offset (64) */
#ifndef SMSIM_ACCELSIM_TRACEZ_FILE_H
#define SMSIM_ACCELSIM_TRACEZ_FILE_H

#include "base/line_reader.h"

typedef struct TracezFile TracezFile;

typedef struct {
    uint32_t id[3];
    uint32_t cluster[3];
    uint32_t id_in_cluster[3];
    uint32_t rank;
    uint32_t warps;
} BlockEntry;

/* Gives the header's text to `lines`, which later takes each chunk. NULL on failure. */
TracezFile *tracez_open(const char *path, LineReader *lines, SmsimError *error);
void tracez_close(TracezFile *file);

/* Go through the index in order: each block, each of its warps, each of their chunks. */
bool tracez_has_block(const TracezFile *file);
bool tracez_next_block(TracezFile *file, BlockEntry *entry);
bool tracez_next_warp(TracezFile *file, uint32_t *chunks);
/* With NULL for `lines` it passes over the chunk. */
bool tracez_next_chunk(TracezFile *file, LineReader *lines, uint32_t *promised_lines);

#endif
