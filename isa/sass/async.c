#include "isa/sass/async.h"

#include "base/alloc.h"
#include "base/text.h"
#include "isa/sass/instruction.h"

SassAsync sass_decode_async(const char *mnemonic)
{
    /* The first that matches. A bulk copy names where it goes, and then where it comes from. */
    static const struct {
        const char *start;
        SassAsync kind;
    } kinds[] = {
        {"SYNCS.PHASECHK", ASYNC_TEST},
        {"SYNCS", ASYNC_UPDATE},
        {"ARRIVES", ASYNC_ARRIVE_AFTER_COPIES},
        {"STAS", ASYNC_REMOTE_STORE},
        {"REDAS", ASYNC_REMOTE_STORE},
        {"UBLKCP.S.S", ASYNC_BULK_TO_PEER},
        {"UBLKRED.S.S", ASYNC_BULK_TO_PEER},
        {"UBLKCP.G", ASYNC_BULK_STORE},
        {"UBLKCP", ASYNC_BULK_LOAD},
        {"UBLKRED", ASYNC_BULK_REDUCE},
        {"UBLKPF", ASYNC_BULK_PREFETCH},
        {"UTMALDG", ASYNC_BULK_LOAD},
        {"UTMASTG", ASYNC_BULK_STORE},
        {"UTMAREDG", ASYNC_BULK_REDUCE},
        {"UTMAPF", ASYNC_BULK_PREFETCH},
        {"UCGABAR_ARV", ASYNC_CLUSTER_ARRIVE},
        {"UCGABAR_WAIT", ASYNC_CLUSTER_WAIT},
        {"USETMAXREG.DEALLOC", ASYNC_FREE_REGISTERS},
        {"USETMAXREG", ASYNC_CLAIM_REGISTERS},
        {"UMEMSETS", ASYNC_FILL},
        {"UGETNEXTWORKID", ASYNC_CANCEL_CLUSTER},
        {"UTCCP", ASYNC_QUEUED_COPY},
        {"UTCSHIFT", ASYNC_QUEUED_SHIFT},
        {"UTCBAR", ASYNC_QUEUED_COMMIT},
        {"UTCATOMSWS.AND", ASYNC_FREE_COLUMNS},
        {"UTCATOMSWS", ASYNC_CLAIM_COLUMNS},
        {"UTC", ASYNC_QUEUED_PRODUCT},
        {"UVIRTCOUNT", ASYNC_RELINQUISH},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (starts_with(mnemonic, kinds[i].start))
            return sass_has_modifier(mnemonic, "TRYWAIT") ? ASYNC_TRY_WAIT : kinds[i].kind;
    }
    return ASYNC_NONE;
}
