/* CRC-64 checksums, which identify texts and other bytes in hash tables, caches and results. */
#ifndef SMSIM_BASE_CHECKSUM_H
#define SMSIM_BASE_CHECKSUM_H

#include <lzma.h>
#include <string.h>

/* Continues the checksum of earlier bytes; begin with 0. */
static inline uint64_t checksum_add(uint64_t checksum, const void *data, size_t size)
{
    return lzma_crc64(data, size, checksum);
}

/* 0 for an empty text. */
static inline uint64_t checksum_of(const char *text)
{
    return checksum_add(0, text, strlen(text));
}

#endif
