/* A footprint as a frame: runs of consecutive lines that were touched alike. */
#ifndef SMSIM_NATIVE_FOOTPRINT_CODEC_H
#define SMSIM_NATIVE_FOOTPRINT_CODEC_H

#include "base/bytes.h"
#include "traces/footprint.h"

void footprint_write(Bytes *out, const TouchedLine *lines, size_t count);
/* Reads to the end of `in`, or until it fails. */
void footprint_read(ByteCursor *in, FootprintSink sink);

#endif
