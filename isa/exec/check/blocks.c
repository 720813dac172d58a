/* The records of launches and blocks. */
#include "isa/exec/check/check_state.h"

Checker *checker_new(Findings *findings, Warnings *warnings)
{
    Checker *checker = alloc_zeroed(1, sizeof *checker);
    checker->findings = findings;
    checker->warnings = warnings;
    return checker;
}

void checker_free(Checker *checker)
{
    if (!checker)
        return;
    check_forget_allocations(checker);
    map_free(&checker->finding_numbers);
    free(checker);
}

void history_free(History *history)
{
    sparse_free(&history->writes);
    sparse_free(&history->reads);
}

void check_begin_launch(ExecLaunch *launch, uint32_t number)
{
    launch->checked = alloc_uninitialised(1, sizeof(CheckedLaunch));
    *launch->checked = (CheckedLaunch){.checker = launch->device->checker, .number = number, .now = 1};
}

void check_end_launch(ExecLaunch *launch)
{
    history_free(&launch->checked->global);
    sparse_free(&launch->checked->published);
    free(launch->checked);
}

static void release_block(Attachment *attachment, const ExecBlock *exec)
{
    CheckedBlock *block = (CheckedBlock *)attachment;
    for (uint32_t i = 0; i < exec->warp_count; i++) {
        free(block->warps[i].copies.all);
        free(block->warps[i].undefined);
    }
    for (size_t page = 0; page < block->mbarriers.page_count; page++) {
        CheckedMbarrier **mbarriers = (CheckedMbarrier **)block->mbarriers.pages[page];
        for (size_t i = 0; i < SPARSE_PAGE_ITEMS; i++) {
            free(mbarriers[i] ? mbarriers[i]->copies.all : NULL);
            free(mbarriers[i]);
        }
    }
    sparse_free(&block->mbarriers);
    history_free(&block->shared);
    free(block);
}

CheckedBlock *checked_block(ExecBlock *block, const ExecLaunch *launch)
{
    if (block->attachment)
        return (CheckedBlock *)block->attachment;
    CheckedBlock *made = alloc_zeroed(1, sizeof *made + block->warp_count * sizeof(CheckedWarp));
    made->attachment.release = release_block;
    made->number = (block->id[2] * launch->grid[1] + block->id[1]) * launch->grid[0] + block->id[0];
    block->attachment = &made->attachment;
    return made;
}

CheckedMbarrier *checked_mbarrier(CheckedBlock *block, uint32_t offset)
{
    CheckedMbarrier **slot =
        sparse_make(&block->mbarriers, offset / sizeof(uint64_t), sizeof(CheckedMbarrier *));
    if (!*slot)
        *slot = alloc_zeroed(1, sizeof **slot);
    return *slot;
}
