/* Which partition of L2 is the home of each page, and so which die's DRAM holds it. */
#ifndef SMSIM_MEMORY_PAGE_HOMES_H
#define SMSIM_MEMORY_PAGE_HOMES_H

#include "base/map.h"
#include "sim/model/memory/l2_layout.h"

/* Only the exchange may use it. Zero-initialise it. */
typedef struct {
    Map touched; /* by page: the partition that used it first, plus one */
} PageHomes;

/* As l2_locate, except that a page which has been claimed is where it was claimed. */
static inline L2Location page_homes_locate(const PageHomes *homes, const L2Layout *layout, uint64_t line)
{
    L2Location location = l2_locate(layout, line);
    uint32_t claimed = homes->touched.count ? map_get(&homes->touched, line >> layout->partition_shift) : 0;
    location.home = claimed ? (uint16_t)(claimed - 1) : location.home;
    return location;
}

/* For first-touch placement. Returns the page's home, which is this partition unless another came first. */
static inline uint16_t page_homes_claim(PageHomes *homes, const L2Layout *layout, uint64_t line,
                                        uint32_t partition)
{
    uint32_t *claimed = map_slot(&homes->touched, line >> layout->partition_shift);
    *claimed = *claimed ? *claimed : partition + 1;
    return (uint16_t)(*claimed - 1);
}

#endif
