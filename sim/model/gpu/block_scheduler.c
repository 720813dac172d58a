#include "sim/model/gpu/block_scheduler.h"

#include "base/alloc.h"
#include "sim/model/memory/l2_layout.h"

#include <string.h>

typedef struct {
    const Occupancy *kernel;
    uint32_t blocks;
} Resident;

struct SmAccount {
    uint32_t used[LIMIT_COUNT];
    uint32_t carveout_bytes; /* can change only while the SM is empty */
    uint32_t current_blocks;
    uint32_t rank;
    Resident *residents; /* the kernels that have blocks here */
    size_t resident_count;
    size_t resident_capacity;
};

static BlockPolicy new_policy(const GpuConfig *config)
{
    PolicyUnit *unit = policy_unit_new(config, SMSIM_GPU, 0);
    return !unit ? (BlockPolicy){0}
                 : (BlockPolicy){.unit = unit,
                                 .resident = alloc_zeroed(config->gpu_sms, sizeof(uint32_t)),
                                 .limits = alloc_zeroed(config->gpu_sms, sizeof(uint32_t)),
                                 .room = alloc_zeroed(config->gpu_sms, sizeof(uint32_t)),
                                 .room_by_rank = alloc_zeroed(config->gpu_sms, 1)};
}

static void free_policy(BlockPolicy *policy)
{
    policy_unit_free(policy->unit);
    free(policy->resident);
    free(policy->limits);
    free(policy->room);
    free(policy->room_by_rank);
}

void block_scheduler_init(BlockScheduler *scheduler, const GpuConfig *config)
{
    *scheduler = (BlockScheduler){
        .config = config,
        .usable_sms = config->gpu_sms,
        .accounts = alloc_zeroed(config->gpu_sms, sizeof(SmAccount)),
        .sm_by_rank = alloc_zeroed(config->gpu_sms, sizeof(uint32_t)),
        .room_by_rank = alloc_zeroed(config->gpu_sms, 1),
        .policy = new_policy(config),
    };
    /* The first SM of every TPC, then the second. Consecutive TPCs are in different GPCs. */
    uint32_t rank = 0;
    for (uint32_t first = 0; first < config->gpu_sms_per_tpc; first++) {
        for (uint32_t sm = first; sm < config->gpu_sms; sm += config->gpu_sms_per_tpc) {
            scheduler->accounts[sm].rank = rank;
            scheduler->sm_by_rank[rank++] = sm;
        }
    }
}

void block_scheduler_free(BlockScheduler *scheduler)
{
    for (uint32_t sm = 0; sm < scheduler->config->gpu_sms; sm++)
        free(scheduler->accounts[sm].residents);
    free(scheduler->accounts);
    free(scheduler->sm_by_rank);
    free(scheduler->room_by_rank);
    free_policy(&scheduler->policy);
}

static Resident *find_resident(const SmAccount *account, const Occupancy *kernel)
{
    for (size_t i = 0; i < account->resident_count; i++) {
        if (account->residents[i].kernel == kernel)
            return &account->residents[i];
    }
    return NULL;
}

static void add_block(SmAccount *account, const Occupancy *kernel)
{
    Resident *resident = find_resident(account, kernel);
    if (resident) {
        resident->blocks++;
        return;
    }
    account->residents = alloc_reserve(account->residents, &account->resident_capacity,
                                       account->resident_count + 1, sizeof(Resident));
    account->residents[account->resident_count++] = (Resident){kernel, 1};
}

uint32_t block_scheduler_held(const BlockScheduler *scheduler, uint32_t sm, const Occupancy *occupancy)
{
    const Resident *resident = find_resident(&scheduler->accounts[sm], occupancy);
    return resident ? resident->blocks : 0;
}

static uint32_t most_blocks_on(const BlockScheduler *scheduler, uint32_t sm)
{
    const GpuConfig *config = scheduler->config;
    const Confinement *within = &scheduler->confinement;
    if ((within->sms && sm - within->first_sm >= within->sms) ||
        (within->die && l2_die_of_partition(config, l2_partition_of_sm(config, sm)) != within->die - 1))
        return 0;
    return within->most_blocks ? within->most_blocks : scheduler->current->blocks_per_sm;
}

static void update_room(BlockScheduler *scheduler, const SmAccount *account)
{
    const GpuConfig *config = scheduler->config;
    const Occupancy *occupancy = scheduler->current;
    uint32_t most = most_blocks_on(scheduler, scheduler->sm_by_rank[account->rank]);
    uint32_t room = most - min_u32(most, account->current_blocks);
    const uint32_t capacity[LIMIT_COUNT] = {[LIMIT_WARPS] = config_max_warps(config),
                                            [LIMIT_REGISTERS] = config->sm_registers,
                                            [LIMIT_SHARED] = account->carveout_bytes,
                                            [LIMIT_BLOCKS] = config->sm_max_blocks,
                                            [LIMIT_BARRIERS] = occupancy_barriers(config)};
    for (int limit = 0; limit < LIMIT_COUNT && account->used[LIMIT_BLOCKS]; limit++) {
        if (occupancy->block_needs[limit])
            room = min_u32(room, (capacity[limit] - account->used[limit]) / occupancy->block_needs[limit]);
    }
    scheduler->room_by_rank[account->rank] = (uint8_t)room;
}

static uint32_t roomiest_sm(const BlockScheduler *scheduler, const uint8_t *rooms)
{
    uint32_t sms = scheduler->usable_sms;
    uint8_t most = 0;
    for (uint32_t rank = 0; rank < sms; rank++)
        most = rooms[rank] > most ? rooms[rank] : most;
    return most ? scheduler->sm_by_rank[(const uint8_t *)memchr(rooms, most, sms) - rooms] : NO_SM;
}

/* For pairs, a TPC's first SM has the room of both. */
static uint32_t cluster_room(const BlockScheduler *scheduler, const uint8_t *room_by_rank, uint32_t rank)
{
    uint32_t sm = scheduler->sm_by_rank[rank];
    if (!scheduler->places_pairs)
        return room_by_rank[rank];
    if (sm % 2 || sm + 1 == scheduler->config->gpu_sms)
        return 0;
    return 2 * min_u32(room_by_rank[rank], room_by_rank[scheduler->accounts[sm + 1].rank]);
}

static bool choose_gpc(BlockScheduler *scheduler, const uint8_t *room_by_rank)
{
    const GpuConfig *config = scheduler->config;
    uint32_t rooms[MAX_GPCS] = {0};
    for (uint32_t rank = 0; rank < config->gpu_sms; rank++)
        rooms[config_gpc_of_sm(config, scheduler->sm_by_rank[rank])] +=
            cluster_room(scheduler, room_by_rank, rank);
    scheduler->gpc = 0;
    for (uint32_t gpc = 1; gpc < config_gpcs(config); gpc++)
        scheduler->gpc = rooms[gpc] > rooms[scheduler->gpc] ? gpc : scheduler->gpc;
    return rooms[scheduler->gpc] >= scheduler->current->cluster_blocks;
}

static uint32_t roomiest_sm_of_gpc(const BlockScheduler *scheduler, const uint8_t *room_by_rank)
{
    uint32_t best = NO_SM, most = 0;
    for (uint32_t rank = 0; rank < scheduler->config->gpu_sms; rank++) {
        uint32_t sm = scheduler->sm_by_rank[rank];
        uint32_t room = cluster_room(scheduler, room_by_rank, rank);
        if (room > most && config_gpc_of_sm(scheduler->config, sm) == scheduler->gpc) {
            most = room;
            best = sm;
        }
    }
    return best;
}

void block_scheduler_confine(BlockScheduler *scheduler, Confinement confinement)
{
    if (memcmp(&scheduler->confinement, &confinement, sizeof confinement) == 0)
        return;
    scheduler->confinement = confinement;
    scheduler->policy.refused = NULL;
    scheduler->is_stale = true;
}

void block_scheduler_select(BlockScheduler *scheduler, const Occupancy *occupancy)
{
    if (scheduler->current == occupancy && !scheduler->is_stale)
        return;
    scheduler->is_stale = false;
    scheduler->current = occupancy;
    for (uint32_t sm = 0; sm < scheduler->config->gpu_sms; sm++) {
        scheduler->accounts[sm].current_blocks = block_scheduler_held(scheduler, sm, occupancy);
        update_room(scheduler, &scheduler->accounts[sm]);
    }
}

uint32_t block_scheduler_choose(BlockScheduler *scheduler, const uint8_t *room_by_rank, bool starts_cluster)
{
    if (!scheduler->current->cluster_blocks)
        return roomiest_sm(scheduler, room_by_rank);
    if (scheduler->partner && room_by_rank[scheduler->accounts[scheduler->partner].rank])
        return scheduler->partner;
    return !starts_cluster || choose_gpc(scheduler, room_by_rank)
               ? roomiest_sm_of_gpc(scheduler, room_by_rank)
               : NO_SM;
}

void block_scheduler_take(BlockScheduler *scheduler, uint32_t sm)
{
    const Occupancy *occupancy = scheduler->current;
    SmAccount *account = &scheduler->accounts[sm];
    if (account->used[LIMIT_BLOCKS] == 0)
        account->carveout_bytes = max_u32(occupancy->carveout_bytes, scheduler->least_carveout_bytes);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        account->used[limit] += occupancy->block_needs[limit];
    scheduler->resident_blocks++;
    scheduler->partner =
        scheduler->places_pairs && !scheduler->partner && sm + 1 < scheduler->config->gpu_sms ? sm + 1 : 0;
    scheduler->policy.refused = NULL;
    account->current_blocks++;
    add_block(account, occupancy);
    update_room(scheduler, account);
}

uint32_t block_scheduler_place(BlockScheduler *scheduler, const Occupancy *occupancy, bool starts_cluster)
{
    block_scheduler_select(scheduler, occupancy);
    uint32_t sm = block_scheduler_choose(scheduler, scheduler->room_by_rank, starts_cluster);
    if (sm != NO_SM)
        block_scheduler_take(scheduler, sm);
    return sm;
}

void block_scheduler_release(BlockScheduler *scheduler, uint32_t sm, const Occupancy *occupancy)
{
    SmAccount *account = &scheduler->accounts[sm];
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        account->used[limit] -= occupancy->block_needs[limit];
    scheduler->resident_blocks--;
    scheduler->policy.refused = NULL;
    account->current_blocks -= occupancy == scheduler->current;
    Resident *resident = find_resident(account, occupancy);
    if (!--resident->blocks)
        *resident = account->residents[--account->resident_count];
    update_room(scheduler, account);
}

uint32_t block_scheduler_rank(const BlockScheduler *scheduler, uint32_t sm)
{
    return scheduler->accounts[sm].rank;
}

uint32_t block_scheduler_l1_bytes(const BlockScheduler *scheduler, uint32_t sm)
{
    uint32_t bytes = scheduler->config->l1_size_kib * 1024;
    return scheduler->config->l1_unified ? bytes - min_u32(bytes, scheduler->accounts[sm].carveout_bytes)
                                         : bytes;
}
