/* One DRAM channel between a fake L2, which hands over a list of requests, and a log of what it does. */
#ifndef SMSIM_TESTS_DRAM_BENCH_H
#define SMSIM_TESTS_DRAM_BENCH_H

#include "sim/model/memory/dram_channel.h"

enum { MAX_BENCH_REQUESTS = 600 };

typedef struct {
    Cycle arrival;
    uint16_t bank;
    uint32_t row;
    uint8_t sectors;
    bool is_write;
} BenchRequest;

typedef struct {
    uint32_t request; /* its index in the list */
    DramPlan plan;
} BenchService;

typedef struct {
    Cycle ready[MAX_BENCH_REQUESTS];         /* of each read */
    BenchService served[MAX_BENCH_REQUESTS]; /* in the order of service */
    uint32_t served_count;
    Cycle first_write_room; /* 0 if the write queue never filled */
    Counters counters;
} BenchLog;

/* The requests are in order of arrival. With a `window` of 0 all are handed over first; otherwise time passes
 * in steps of that many cycles, and each step hands over its own. */
BenchLog *run_dram_channel(const GpuConfig *config, const BenchRequest *requests, uint32_t count,
                           Cycle window);

#endif
