#include "sim/model/sm/banks.h"

#include "base/vectorised.h"
#include "sim/model/sm/lanes.h"

enum { MAX_LANE_WORDS = 4 };

/* Words that are fewer than the banks apart cannot conflict. This tests it cheaply, and may miss a case. */
static inline bool within_one_row(const uint64_t *addresses, uint32_t count, uint32_t word_shift,
                                  uint32_t banks)
{
    uint64_t start = addresses[0] >> word_shift << word_shift, distances = 0;
    if (count == WARP_LANES) {
        for (size_t i = 0; i < WARP_LANES; i++)
            distances |= addresses[i] - start;
    } else {
        for (size_t i = 0; i < count; i++)
            distances |= addresses[i] - start;
    }
    return distances >> word_shift < banks;
}

/* A pass serves one word from each bank, and every lane that wants that word. */
static uint32_t group_passes(BankLayout layout, const uint64_t *addresses, uint32_t count,
                             uint32_t lane_words, BankUse use)
{
    uint32_t word_shift = lowest_bit(layout.bank_bytes);
    bool power_of_two = (layout.banks & (layout.banks - 1)) == 0;
    /* Wide accesses are aligned, so the first word of each stands for the rest. */
    if (layout.banks % lane_words == 0)
        lane_words = 1;

    if (use != BANKS_ATOMIC && lane_words == 1 && within_one_row(addresses, count, word_shift, layout.banks))
        return 1;

    uint8_t latest[MAX_BANKS] = {0}; /* each bank's distinct words, as a list through `earlier`; 0 ends it */
    uint8_t earlier[WARP_LANES * MAX_LANE_WORDS + 1];
    uint8_t depth[WARP_LANES * MAX_LANE_WORDS + 1];
    uint64_t words[WARP_LANES * MAX_LANE_WORDS + 1];
    depth[0] = 0;
    uint8_t distinct = 0;
    uint32_t passes = 0;
    for (uint32_t part = 0; part < lane_words; part++) {
        for (uint32_t i = 0; i < count; i++) {
            uint64_t word = (addresses[i] >> word_shift) + part;
            uint64_t bank = power_of_two ? word & (layout.banks - 1) : word % layout.banks;
            uint8_t seen = use == BANKS_ATOMIC ? 0 : latest[bank];
            while (seen && words[seen] != word)
                seen = earlier[seen];
            if (seen)
                continue;
            words[++distinct] = word;
            earlier[distinct] = latest[bank];
            depth[distinct] = (uint8_t)(depth[latest[bank]] + 1);
            latest[bank] = distinct;
            passes = max_u32(passes, depth[distinct]);
        }
    }
    return passes;
}

static bool lanes_pair_up(uint32_t lanes, const uint64_t *addresses, uint32_t partner_bit)
{
    if (lanes == UINT32_MAX) {
        uint64_t differences = 0;
        for (size_t quad = 0; quad < WARP_LANES; quad += 4)
            differences |= (addresses[quad] ^ addresses[quad + partner_bit]) |
                           (addresses[quad + 3] ^ addresses[quad + 3 - partner_bit]);
        return !differences;
    }
    for (uint32_t lane = 0, rank = 0; lane < WARP_LANES; rank += (lanes >> lane++) & 1) {
        uint32_t partner = lane | partner_bit;
        if (partner != lane && (lanes >> lane) & (lanes >> partner) & 1 &&
            addresses[rank] != addresses[bit_count(lanes & (uint32_t)low_bits(partner))])
            return false;
    }
    return true;
}

/* 64-bit accesses are served by half warps and 128-bit ones by quarters. A load whose lanes share addresses
 * in pairs, with the next lane or the one after it, is served in groups twice as large. */
static uint32_t lanes_per_group(const WarpStep *step, const uint64_t *addresses, uint32_t lane_words,
                                BankUse use)
{
    uint32_t lanes = WARP_LANES / lane_words;
    if (lane_words > 1 && use == BANKS_LOAD &&
        (lanes_pair_up(step->lanes, addresses, 1) || lanes_pair_up(step->lanes, addresses, 2)))
        lanes *= 2;
    return lanes;
}

VECTORISED static BankCost cost_by_groups(BankLayout layout, const WarpStep *step, uint32_t lane_words,
                                          BankUse use)
{
    uint64_t storage[WARP_LANES];
    const uint64_t *addresses = active_addresses(step, storage);
    uint32_t group_lanes = lanes_per_group(step, addresses, lane_words, use);
    BankCost cost = {0, 0};
    for (uint64_t lanes = step->lanes; lanes; lanes >>= group_lanes) {
        uint32_t count = bit_count((uint32_t)(lanes & low_bits(group_lanes)));
        if (count == 0)
            continue;
        cost.passes += group_passes(layout, addresses, count, lane_words, use);
        cost.ideal_passes++;
        addresses += count;
    }
    return cost;
}

/* A row is as long as in the wide mode, and a bank serves all its words of one row at once. So each address
 * can stand for the wide word of its bank and row. */
static WarpStep as_wide_words(BankLayout layout, const WarpStep *step, uint64_t wide[WARP_LANES])
{
    uint64_t row_bytes = (uint64_t)layout.banks * layout.bank_bytes;
    for (uint32_t i = 0; i < bit_count(step->lanes); i++) {
        uint64_t address = step_address(step, i);
        wide[i] = address / row_bytes * row_bytes + address / 4 % layout.banks * layout.bank_bytes;
    }
    return (WarpStep){step->lanes, ADDRESSES_LISTED, step->space, wide};
}

static BankCost cost_in_narrow_mode(BankLayout layout, const WarpStep *step, uint32_t lane_words, BankUse use)
{
    uint64_t wide[WARP_LANES] = {0};
    WarpStep widened = as_wide_words(layout, step, wide);
    return cost_by_groups(layout, &widened, lane_words, use);
}

BankCost banks_cost(BankLayout layout, const WarpStep *step, uint32_t lane_bytes, BankUse use)
{
    uint32_t lane_words = max_u32(1, lane_bytes >> lowest_bit(layout.bank_bytes));
    if (layout.narrow_mode)
        return cost_in_narrow_mode(layout, step, lane_words, use);
    if (layout.banks >= WARP_LANES && use != BANKS_ATOMIC) {
        if (lane_words == 1 && (is_uniform(step) || is_contiguous(step, lane_bytes)))
            return (BankCost){1, 1};
        if (step->lanes == UINT32_MAX && is_contiguous(step, lane_bytes))
            return (BankCost){lane_words, lane_words};
    }
    return cost_by_groups(layout, step, lane_words, use);
}

/* Moving all addresses by whole words only renames the banks. */
BankCost banks_cost_again(AddressShapes *seen, BankLayout layout, const WarpStep *step, uint32_t lane_bytes,
                          BankUse use)
{
    if (step->form != ADDRESSES_LISTED || step->lanes != UINT32_MAX || layout.narrow_mode)
        return banks_cost(layout, step, lane_bytes, use);
    uint32_t first_byte = (uint32_t)step->addresses[0] & (layout.bank_bytes - 1);
    uint32_t *known = address_shapes_find(seen, step->addresses, first_byte << 8 | lane_bytes << 2 | use);
    if (RARELY(!*known)) {
        BankCost cost = banks_cost(layout, step, lane_bytes, use);
        *known = cost.passes << 16 | cost.ideal_passes;
    }
    return (BankCost){*known >> 16, *known & UINT16_MAX};
}

/* A lane shares the pass of an earlier lane that wants its word. Otherwise it comes after the earlier lanes
 * that use its bank. */
static uint32_t pass_in_group(BankLayout layout, const uint64_t *addresses, const uint8_t *passes,
                              uint32_t lane, uint32_t first_pass, BankUse use)
{
    uint64_t word = addresses[lane] / layout.bank_bytes;
    uint32_t pass = first_pass;
    for (uint32_t earlier = 0; earlier < lane; earlier++) {
        uint64_t other = addresses[earlier] / layout.bank_bytes;
        if (other == word && use != BANKS_ATOMIC)
            return passes[earlier];
        if (other % layout.banks == word % layout.banks)
            pass = max_u32(pass, passes[earlier] + 1U);
    }
    return pass;
}

void banks_assign_passes(BankLayout layout, const WarpStep *step, uint32_t lane_bytes, BankUse use,
                         uint8_t passes[WARP_LANES])
{
    uint64_t storage[WARP_LANES] = {0};
    WarpStep widened = layout.narrow_mode ? as_wide_words(layout, step, storage) : *step;
    const uint64_t *addresses = active_addresses(&widened, storage);
    uint32_t lane_words = max_u32(1, lane_bytes / layout.bank_bytes), first_pass = 0;
    uint32_t group_lanes = lanes_per_group(step, addresses, lane_words, use);
    for (uint64_t lanes = step->lanes; lanes; lanes >>= group_lanes) {
        uint32_t count = bit_count((uint32_t)(lanes & low_bits(group_lanes)));
        for (uint32_t lane = 0; lane < count; lane++)
            passes[lane] = (uint8_t)pass_in_group(layout, addresses, passes, lane, first_pass, use);
        first_pass += count ? group_passes(layout, addresses, count, lane_words, use) : 0;
        addresses += count;
        passes += count;
    }
}
