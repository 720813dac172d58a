#include "sim/model/memory/host_memory.h"
#include "tests/support/paper_link.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

#define START (1ULL << 32)
#define PAGE (64 * KIB)
enum { FAULT = 20000, BLOCK = 10000, MOVE = PAGE / 16, MUCH_LATER = 10000000 };

static Counters counted;

static void note(HostMemory *host, TransferKind kind, uint64_t detail)
{
    host_memory_note(host, &(Transfer){{kind, START, 4 * MIB, detail}});
}

static HostMemory *written_by_host(const char *set)
{
    HostMemory *host =
        host_memory_new(&load_config(PAPER_LINK_GPU, formatted(PAPER_LINK " %s", set))->values);
    keep(host);
    note(host, TRANSFER_NOTE_MANAGED, 0);
    note(host, TRANSFER_NOTE_HOST_WROTE, 0);
    return host;
}

static Whereabouts touch(HostMemory *host, uint64_t page, bool writes, Cycle now)
{
    return managed_access(&host->pager, host_memory_find(host, START)->managed, START + page * PAGE, writes,
                          now, &counted);
}

/* How long an access waits when nothing else goes on. */
static Cycle wait_for(HostMemory *host, uint64_t page, bool writes)
{
    static Cycle now;
    now += MUCH_LATER;
    return max_u64(touch(host, page, writes, now).ready, now) - now;
}

Test(managed, a_fault_takes_the_batch_the_block_and_the_page_and_later_accesses_wait_for_it)
{
    HostMemory *host = written_by_host("");
    assert_equal(touch(host, 0, false, 100).ready, 100 + FAULT + BLOCK + MOVE);
    assert_equal(touch(host, 0, true, 200).ready, 100 + FAULT + BLOCK + MOVE);
    cr_assert(counted.page_faults == 1 && counted.migrated_bytes == PAGE);
    assert_equal(wait_for(host, 0, true), 0);
    note(host, TRANSFER_NOTE_HOST_READ, 0);
    assert_equal(wait_for(host, 0, false), FAULT + BLOCK + MOVE);
    note(host, TRANSFER_NOTE_DISCARDED, 0);
    assert_equal(wait_for(host, 16, true), FAULT + BLOCK);
}

Test(managed, faults_share_a_batch_until_it_closes_or_is_full)
{
    HostMemory *host = written_by_host("managed.batch_faults=3");
    touch(host, 0, false, 0);
    assert_equal(touch(host, 16, false, 10).ready, FAULT + BLOCK + 2 * MOVE);
    assert_equal(touch(host, 32, false, 20).ready, FAULT + 2 * BLOCK + 3 * MOVE);
    assert_equal(touch(host, 48, false, 30).ready, 2 * FAULT + 3 * BLOCK + 4 * MOVE);
    assert_equal(touch(host, 8, false, 2 * FAULT + 2 * BLOCK + 3 * MOVE + 1).ready,
                 3 * FAULT + 4 * BLOCK + 5 * MOVE);
    assert_equal(counted.fault_batches, 3);
}

/* Three pages of four are more than 51%, then five of eight, and so on. */
Test(managed, a_walk_through_a_block_faults_on_ever_larger_groups)
{
    HostMemory *host = written_by_host("");
    for (uint64_t page = 0; page < 32; page++) {
        uint64_t fetched = page < 2 ? 1 : page & (page - 1) ? 0 : page;
        assert_equal(wait_for(host, page, false), fetched ? FAULT + BLOCK + fetched * MOVE : 0);
    }
    assert_equal(counted.migrated_bytes, 2 * MIB);
}

Test(managed, a_read_mostly_page_is_on_both_sides_until_one_writes)
{
    HostMemory *host = written_by_host("");
    note(host, TRANSFER_NOTE_ADVICE, ADVICE_READ_MOSTLY);
    assert_equal(wait_for(host, 0, false), FAULT + BLOCK + MOVE);
    note(host, TRANSFER_NOTE_HOST_READ, 0);
    assert_equal(wait_for(host, 0, false), 0);
    assert_equal(wait_for(host, 0, true), FAULT + BLOCK);
    note(host, TRANSFER_NOTE_HOST_WROTE, 0);
    assert_equal(wait_for(host, 0, false), FAULT + BLOCK + MOVE);
}

Test(managed, advice_can_keep_a_page_on_the_host)
{
    HostMemory *host = written_by_host("");
    note(host, TRANSFER_NOTE_ADVICE, ADVICE_PREFER_HOST);
    assert_equal(wait_for(host, 0, true), FAULT + BLOCK);
    note(host, TRANSFER_NOTE_ADVICE, ADVICE_PREFER_NEITHER);
    note(host, TRANSFER_NOTE_ADVICE, ADVICE_ACCESSED_BY_DEVICE);
    assert_equal(wait_for(host, 16, true), 0);
    cr_assert(touch(host, 0, true, 0).is_remote && touch(host, 16, true, 0).is_remote);
    assert_equal(counted.migrated_bytes, 0);
}

Test(managed, without_demand_paging_a_launch_waits_for_all_that_is_not_attached_to_the_host)
{
    HostMemory *host = written_by_host("managed.demand_paging=false");
    assert_equal(host_memory_move_for_launch(host, 5, &counted), 5 + 4 * MIB / 16);
    assert_equal(host_memory_move_for_launch(host, MUCH_LATER, &counted), MUCH_LATER);
    note(host, TRANSFER_NOTE_HOST_WROTE, 0);
    note(host, TRANSFER_NOTE_ADVICE, ADVICE_ATTACH_TO_HOST);
    assert_equal(host_memory_move_for_launch(host, MUCH_LATER, &counted), MUCH_LATER);
    assert_equal(counted.page_faults, 0);
}

Test(managed, an_integrated_gpu_has_nothing_beyond_a_link)
{
    cr_assert_null(host_memory_find(written_by_host("host.integrated=true"), START));
}

Test(managed, ranges_are_found_as_in_a_plain_table)
{
    enum { UNITS = 200 };
    Random random = {3};
    HostMemory *host = host_memory_new(&load_config(PAPER_LINK_GPU, "")->values);
    uint32_t owners[UNITS + 8] = {0};
    for (uint32_t round = 1; round < 3000; round++) {
        uint32_t first = random_below(&random, UNITS), end = first + 1 + random_below(&random, 8);
        TransferKind kind = TRANSFER_NOTE_PINNED + random_below(&random, 3);
        host_memory_note(host, &(Transfer){{kind, first * KIB, (end - first) * KIB}});
        for (uint32_t unit = first; unit < end; unit++) {
            for (uint32_t other = 0, owner = owners[unit]; owner && other < COUNT_OF(owners); other++)
                owners[other] = owners[other] == owner ? 0 : owners[other];
        }
        for (uint32_t unit = first; unit < end && kind != TRANSFER_NOTE_FREED; unit++)
            owners[unit] = 2 * round + (kind == TRANSFER_NOTE_MANAGED);
        for (uint32_t unit = 0; unit < COUNT_OF(owners); unit++) {
            const HostRange *found = host_memory_find(host, unit * KIB + random_below(&random, KIB));
            if (found ? !owners[unit] || (found->managed != NULL) != owners[unit] % 2 : owners[unit] != 0)
                cr_assert_fail("round %u, unit %u", round, unit);
        }
    }
    host_memory_free(host);
}
